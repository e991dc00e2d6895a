#include "codelets/kernels.h"

#include "graphs/arithmetic.h"

namespace
{

constexpr int THREADS = 256;
constexpr int TILE = 32;
constexpr int TILE_ROWS = THREADS / TILE;

// This many blocks keep the link busy, and leave most of the GPU to the caller.
constexpr int64_t LINK_BLOCKS = 128;
constexpr int64_t LOCAL_BLOCKS = 1 << 16;

// Thinner matrices leave most of a tile empty, and do as well in the copy kernel.
constexpr int64_t LEAST_TILE_SIDE = 8;

// Advances both addresses to point `index` of the dimensions from `First` on.
template <int First>
__device__ void seek(const tp_move &move, uint64_t index, uintptr_t &src, uintptr_t &dst)
{
#pragma unroll
    for (int d = First; d < TP_MOVE_DIMS; d++) {
        const uint64_t count = move.dim[d].count;
        const uint64_t rest = index < count ? 0 : index / count;
        src += (index - rest * count) * move.dim[d].src;
        dst += (index - rest * count) * move.dim[d].dst;
        index = rest;
    }
}

// Each run gets `lanes` threads. With a `line_mask` they start at the line in which the run starts
// on the leading side, so that no line is shared between two warps.
template <typename Word>
__global__ void __launch_bounds__(THREADS)
    copy_kernel(const tp_move move, uint64_t lanes, uint64_t total, uintptr_t line_mask)
{
    const uint64_t step = uint64_t{gridDim.x} * THREADS;
    for (uint64_t t = uint64_t{blockIdx.x} * THREADS + threadIdx.x; t < total; t += step) {
        const uint64_t run = t / lanes;
        uintptr_t src = move.src, dst = move.dst;
        seek<0>(move, run, src, dst);
        const uintptr_t skew = (move.hints & TP_MOVE_DST_LEADS ? dst : src) & line_mask;
        const uint64_t at = (t - run * lanes) * sizeof(Word) - skew; // wraps before the run
        if (at < static_cast<uint64_t>(move.width))
            *reinterpret_cast<Word *>(dst + at) = *reinterpret_cast<const Word *>(src + at);
    }
}

// A complex number that is aligned only as its parts are.
template <typename Word> struct Pair {
    Word first, second;
};

// Dimension 0 is contiguous in the source, and dimension 1 in the destination.
template <typename Element>
__global__ void __launch_bounds__(THREADS)
    transpose_kernel(const tp_move move, uint64_t row_tiles, uint64_t col_tiles, uint64_t total)
{
    __shared__ Element tile[TILE][TILE + 1];
    const tp_dim rows = move.dim[0], cols = move.dim[1];
    const int x = threadIdx.x % TILE, y = threadIdx.x / TILE;

    for (uint64_t t = blockIdx.x; t < total; t += gridDim.x) {
        const int64_t i = t % row_tiles * TILE, j = t / row_tiles % col_tiles * TILE;
        const int64_t m = rows.count - i, n = cols.count - j;
        uintptr_t src = move.src + i * rows.src + j * cols.src;
        uintptr_t dst = move.dst + i * rows.dst + j * cols.dst;
        seek<2>(move, t / row_tiles / col_tiles, src, dst);
#pragma unroll
        for (int k = 0; k < TILE; k += TILE_ROWS)
            if (x < m && y + k < n)
                tile[y + k][x] = reinterpret_cast<const Element *>(src + (y + k) * cols.src)[x];
        __syncthreads();
#pragma unroll
        for (int k = 0; k < TILE; k += TILE_ROWS)
            if (x < n && y + k < m)
                reinterpret_cast<Element *>(dst + (y + k) * rows.dst)[x] = tile[x][y + k];
        __syncthreads();
    }
}

// The kernels for one size of word; the transposes are for elements of one word and of two.
struct Variant {
    const void *copy, *transpose[2];
};

template <typename Word> Variant variant()
{
    return {reinterpret_cast<const void *>(copy_kernel<Word>),
            {reinterpret_cast<const void *>(transpose_kernel<Word>),
             reinterpret_cast<const void *>(transpose_kernel<Pair<Word>>)}};
}

constexpr int WORD_SIZES = 5;
const Variant variants[WORD_SIZES] = {variant<uint8_t>(), variant<uint16_t>(), variant<uint32_t>(),
                                      variant<uint2>(), variant<uint4>()};

cudaError_t launch(const void *kernel, const tp_move &move, int64_t blocks, void **arguments,
                   cudaStream_t stream)
{
    blocks = tp_min(blocks, move.hints & TP_MOVE_OVER_LINK ? LINK_BLOCKS : LOCAL_BLOCKS);
    return cudaLaunchKernel(kernel, dim3(static_cast<unsigned>(blocks)), dim3(THREADS), arguments,
                            0, stream);
}

cudaError_t launch_copy(const void *kernel, tp_move move, int64_t word, cudaStream_t stream)
{
    constexpr int64_t LINE = TP_LINK_LINE;
    const bool follow_lines =
        move.hints & TP_MOVE_OVER_LINK && move.width >= LINE &&
        tp_move_alignment_bits(&move, move.hints & TP_MOVE_DST_LEADS) % LINE != 0;
    uintptr_t line_mask = follow_lines ? LINE - 1 : 0;
    int64_t lanes =
        (follow_lines ? tp_ceil_div(move.width + LINE - word, LINE) * LINE : move.width) / word;
    int64_t total = lanes * tp_move_runs(&move);
    void *arguments[] = {&move, &lanes, &total, &line_mask};
    return launch(kernel, move, tp_ceil_div(total, THREADS), arguments, stream);
}

cudaError_t launch_transpose(const void *kernel, const tp_move &move, int cross,
                             cudaStream_t stream)
{
    const bool dst_leads = move.hints & TP_MOVE_DST_LEADS;
    tp_move planes = move;
    planes.dim[cross] = move.dim[1];
    planes.dim[0] = move.dim[dst_leads ? cross : 0];
    planes.dim[1] = move.dim[dst_leads ? 0 : cross];
    int64_t row_tiles = tp_ceil_div(planes.dim[0].count, TILE);
    int64_t col_tiles = tp_ceil_div(planes.dim[1].count, TILE);
    int64_t total = row_tiles * col_tiles * planes.dim[2].count * planes.dim[3].count;
    void *arguments[] = {&planes, &row_tiles, &col_tiles, &total};
    return launch(kernel, move, total, arguments, stream);
}

} // namespace

cudaError_t tp_kernel_move(const tp_move *move, cudaStream_t stream)
{
    const int log_word =
        __builtin_ctzll(tp_move_alignment_bits(move, false) | tp_move_alignment_bits(move, true) |
                        1U << (WORD_SIZES - 1));
    const int64_t words = move->width >> log_word;
    const Variant &kernels = variants[log_word];
    const int cross = tp_move_cross(move);
    if (cross > 0 && words <= 2 &&
        tp_min(move->dim[0].count, move->dim[cross].count) >= LEAST_TILE_SIDE)
        return launch_transpose(kernels.transpose[words - 1], *move, cross, stream);
    return launch_copy(kernels.copy, *move, int64_t{1} << log_word, stream);
}

cudaError_t tp_kernels_load(void)
{
    for (const Variant &kernels : variants) {
        const void *const all[] = {kernels.copy, kernels.transpose[0], kernels.transpose[1]};
        for (const void *kernel : all) {
            cudaFuncAttributes attributes;
            const cudaError_t error = cudaFuncGetAttributes(&attributes, kernel);
            if (error != cudaSuccess)
                return error;
        }
    }
    return cudaSuccess;
}
