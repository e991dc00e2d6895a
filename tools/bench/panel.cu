#include "tools/bench/panel.h"

#include <cstdint>

namespace
{

constexpr int SIDE = 32, LINES = 8;

template <typename T> __global__ void transpose(int m, int n, block src, block dst)
{
    __shared__ T tile[SIDE][SIDE + 1];
    const unsigned down = (m + SIDE - 1) / SIDE;
    const int i = blockIdx.x % down * SIDE, j = blockIdx.x / down * SIDE;
    const int x = threadIdx.x, y = threadIdx.y;
    const T *from = reinterpret_cast<const T *>(src.data) + i + x + int64_t{j + y} * src.ld;
    T *to = reinterpret_cast<T *>(dst.data) + j + x + int64_t{i + y} * dst.ld;
#pragma unroll
    for (int k = 0; k < SIDE; k += LINES)
        if (i + x < m && j + y + k < n)
            tile[y + k][x] = __ldg(from + int64_t{k} * src.ld);
    __syncthreads();
#pragma unroll
    for (int k = 0; k < SIDE; k += LINES)
        if (j + x < n && i + y + k < m)
            to[int64_t{k} * dst.ld] = tile[x][y + k];
}

} // namespace

void panel_transpose(int elem_size, int m, int n, block src, block dst, cudaStream_t stream)
{
    const auto kernel = elem_size == 4   ? transpose<float>
                        : elem_size == 8 ? transpose<double>
                                         : transpose<double2>;
    const int tiles = ((m + SIDE - 1) / SIDE) * ((n + SIDE - 1) / SIDE);
    kernel<<<tiles, dim3(SIDE, LINES), 0, stream>>>(m, n, src, dst);
}
