// Transposes through tiles in shared memory. Part of kernels.cu.
#ifndef TP_CODELETS_KERNELS_TRANSPOSE_CUH
#define TP_CODELETS_KERNELS_TRANSPOSE_CUH

#include "codelets/kernels_element.cuh"

constexpr int WARP = 32;

// Registers are rationed so that this many blocks fit on a multiprocessor.
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
constexpr int RESIDENT_BLOCKS = 3;
#else
constexpr int RESIDENT_BLOCKS = 2;
#endif

// A GPU's memory is written in sectors of this many bytes, and slowly if two blocks share one. So
// each row of a tile starts up to `Reach` elements early, where its sector does.
constexpr int SECTOR = 32;

template <int Side, int Threads, int Reach> struct TileShape {
    static constexpr int SIDE = Side, THREADS = Threads, REACH = Reach, WARPS = Threads / WARP;
    static constexpr int MARGIN = (Reach + WARPS - 1) / WARPS * WARPS;
};

// For the link, which gains from many blocks and must carry nothing twice, and for thin matrices.
using SmallTile = TileShape<32, 256, 0>;

template <typename Element> struct Large {
    static constexpr int SIZE = sizeof(typename Element::To);
    static constexpr bool IS_NARROW = SIZE <= 8 && sizeof(typename Element::From) <= 8;
    static constexpr int SIDE = IS_NARROW ? 64 : 32, REACH = (SECTOR - 1) / SIZE;
};

template <typename Element>
using LargeTile = TileShape<Large<Element>::SIDE, 512, Large<Element>::REACH>;

// Calls `visit` for this thread's elements in the lines from `First` on. Neighbouring threads have
// neighbouring x.
template <typename Tile, int First, typename Visit> __device__ void for_own_elements(Visit visit)
{
    int own = 0;
#pragma unroll
    for (int y = First; y < Tile::SIDE; y += Tile::WARPS)
#pragma unroll
        for (int x = 0; x < Tile::SIDE; x += WARP)
            visit(own++, x + static_cast<int>(threadIdx.x % WARP),
                  y + static_cast<int>(threadIdx.x / WARP));
}

// `is_kept` takes a row and a column of the source, counted from the tile's corner.
template <typename Element, typename Tile, typename IsKept>
__device__ bool transpose_tile(const tp_move &move, Point corner, int reach,
                               typename Element::To (*tile)[Tile::SIDE + 1], IsKept is_kept)
{
    using From = typename Element::From;
    using To = typename Element::To;
    From read[(Tile::MARGIN + Tile::SIDE) * Tile::SIDE / Tile::THREADS] = {};
    bool overflows = false;
    for_own_elements<Tile, -Tile::MARGIN>([&](int own, int x, int y) {
        if (is_kept(x, y))
            read[own] = reinterpret_cast<const From *>(corner.src + y * move.dim[1].src)[x];
    });
    for_own_elements<Tile, -Tile::MARGIN>([&](int own, int x, int y) {
        tile[Tile::MARGIN + y][x] = Element::make(read[own], move.effects, overflows);
    });
    __syncthreads();
    for_own_elements<Tile, 0>([&](int, int x, int y) {
        const uintptr_t row = corner.dst + y * move.dim[0].dst;
        const int col =
            x - static_cast<int>(Tile::REACH > 0 && reach > 0 ? row % SECTOR / sizeof(To) : 0);
        if (is_kept(y, col))
            reinterpret_cast<To *>(row)[col] = tile[Tile::MARGIN + col][y];
    });
    return overflows;
}

// Dimension 0 is contiguous in the source, and dimension 1 in the destination. The grid's x and y
// go along these two, and its z along the others. `reach` is the tile's, or 0 if none is needed.
template <typename Element, typename Tile>
__global__ void __launch_bounds__(Tile::THREADS, RESIDENT_BLOCKS)
    transpose_kernel(const tp_move move, int reach)
{
    constexpr int64_t SIDE = Tile::SIDE;
    __shared__ typename Element::To tile[Tile::MARGIN + SIDE][SIDE + 1];
    const tp_dim &rows = move.dim[0], &cols = move.dim[1];

    for (int64_t k = blockIdx.z; k < move.dim[2].count * move.dim[3].count; k += gridDim.z)
        for (int64_t j = blockIdx.y * SIDE; j < cols.count + reach; j += gridDim.y * SIDE)
            for (int64_t i = blockIdx.x * SIDE; i < rows.count; i += gridDim.x * SIDE) {
                Point corner = seek<2>(move, k);
                corner.step(rows, i);
                corner.step(cols, j);
                const int m = min(rows.count - i, SIDE), n = min(cols.count - j, SIDE);
                const int first = j > 0 ? -reach : 0;
                const auto is_in_matrix = [=](int row, int col) {
                    return row < m && col >= first && col < n;
                };
                const auto is_in_triangle = [&](int row, int col) {
                    return is_in_matrix(row, col) &&
                           corner.depth + row * rows.depth + col * cols.depth >= 0;
                };
                report(
                    move,
                    move.effects & TP_MASKS
                        ? transpose_tile<Element, Tile>(move, corner, reach, tile, is_in_triangle)
                        : transpose_tile<Element, Tile>(move, corner, reach, tile, is_in_matrix));
                __syncthreads();
            }
}

#endif
