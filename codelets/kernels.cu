#include "codelets/kernels.h"

#include "codelets/kernels_element.cuh"

#include <array>

namespace
{

constexpr int THREADS = 256;
constexpr int WARP = 32;

// This many blocks keep the link busy, and leave most of the GPU to the caller.
constexpr int64_t LINK_BLOCKS = 128;
constexpr int64_t LOCAL_BLOCKS = 1 << 16;

// In a short table, blocks share an entry until there are this many, or each has this little.
constexpr int64_t LOCAL_TABLE_BLOCKS = 2048;
constexpr int64_t LEAST_SHARE_BYTES = 2048;

// Thinner matrices leave most of a tile empty, and do as well in the copy kernel.
constexpr int64_t LEAST_TILE_SIDE = 8;

// Large tiles have more bytes in flight, but a GPU needs this many of them to be busy.
constexpr int SMALL_TILE = 32, LARGE_TILE = 64;
constexpr int64_t LEAST_LARGE_TILES = 512;

struct Point {
    uintptr_t src, dst;
    int64_t depth;

    __device__ void step(const tp_dim &dim, int64_t steps)
    {
        src += steps * dim.src;
        dst += steps * dim.dst;
        depth += steps * dim.depth;
    }
};

// Point `index` of the dimensions from `First` on.
template <int First> __device__ Point seek(const tp_move &move, uint64_t index)
{
    Point point = {move.src, move.dst, move.depth};
#pragma unroll
    for (int d = First; d < TP_MOVE_DIMS; d++) {
        if (index == 0)
            break;
        const uint64_t count = move.dim[d].count;
        const uint64_t rest = index < count ? 0 : index / count;
        point.step(move.dim[d], index - rest * count);
        index = rest;
    }
    return point;
}

__device__ void report(const tp_move &move, bool overflows)
{
    if (overflows && move.overflow)
        *move.overflow = 1;
}

// Each run gets `lanes` threads. With a `line_mask` they start at the line in which the run starts
// on the leading side, so that no line is shared between two warps.
struct Spread {
    uint64_t lanes, total;
    uintptr_t line_mask;
};

__host__ __device__ Spread spread_of(const tp_move &move, int kind)
{
    constexpr uint64_t LINE = TP_LINK_LINE;
    const uint64_t width = move.width, word = word_of(move, kind);
    const bool follow_lines =
        move.hints & TP_MOVE_OVER_LINK && width >= LINE &&
        tp_move_alignment_bits(&move, move.hints & TP_MOVE_DST_LEADS) % LINE != 0;
    const uint64_t lanes =
        (follow_lines ? (width + 2 * LINE - word - 1) / LINE * LINE : width) / word;
    return {lanes, lanes * tp_move_runs(&move), follow_lines ? LINE - 1 : 0};
}

// The share of one of the `blocks` that make the move together.
template <typename Element>
__device__ void copy_share(const tp_move &move, Spread spread, uint64_t block, uint64_t blocks)
{
    using From = typename Element::From;
    bool overflows = false;
    for (uint64_t t = block * THREADS + threadIdx.x; t < spread.total; t += blocks * THREADS) {
        const uint64_t run = spread.lanes == 1 ? t : t / spread.lanes;
        const Point point = seek<0>(move, run);
        const uintptr_t skew =
            (move.hints & TP_MOVE_DST_LEADS ? point.dst : point.src) & spread.line_mask;
        const uint64_t at = (t - run * spread.lanes) * sizeof(From) - skew; // wraps before the run
        if (at < static_cast<uint64_t>(move.width) && point.depth >= 0)
            *reinterpret_cast<typename Element::To *>(point.dst + at) = Element::make(
                *reinterpret_cast<const From *>(point.src + at), move.effects, overflows);
    }
    report(move, overflows);
}

template <typename Element>
__global__ void __launch_bounds__(THREADS) copy_kernel(const tp_move move, const Spread spread)
{
    copy_share<Element>(move, spread, blockIdx.x, gridDim.x);
}

template <typename... Elements>
__device__ void copy_any_share(List<Elements...>, const tp_move &move, uint64_t block,
                               uint64_t blocks)
{
    int kind = kind_of(move);
    const Spread spread = spread_of(move, kind);
    ((kind-- == 0 && (copy_share<Elements>(move, spread, block, blocks), true)) || ...);
}

// Each entry is made by `shares` blocks. The table is across the link, so a block reads its entry
// once.
__global__ void __launch_bounds__(THREADS)
    table_kernel(const tp_move *table, uint32_t entries, uint32_t shares)
{
    __shared__ tp_move move;
    for (uint32_t t = blockIdx.x; t < entries * shares; t += gridDim.x) {
        if (threadIdx.x < sizeof move / sizeof(uint64_t))
            reinterpret_cast<uint64_t *>(&move)[threadIdx.x] =
                reinterpret_cast<const uint64_t *>(&table[t / shares])[threadIdx.x];
        __syncthreads();
        copy_any_share(Kinds{}, move, t % shares, shares);
        __syncthreads();
    }
}

// Calls `visit` for this thread's elements of a tile. Neighbouring threads have neighbouring x.
template <int Side, typename Visit> __device__ void for_own_elements(Visit visit)
{
    constexpr int ROWS = THREADS / WARP;
    int own = 0;
#pragma unroll
    for (int y = 0; y < Side; y += ROWS)
#pragma unroll
        for (int x = 0; x < Side; x += WARP)
            visit(own++, x + threadIdx.x % WARP, y + threadIdx.x / WARP);
}

// Dimension 0 is contiguous in the source, and dimension 1 in the destination. The grid's x and y
// go along these two, and its z along the others.
template <typename Element, int Side>
__global__ void __launch_bounds__(THREADS) transpose_kernel(const tp_move move)
{
    using From = typename Element::From;
    using To = typename Element::To;
    __shared__ To tile[Side][Side + 1];
    const tp_dim rows = move.dim[0], cols = move.dim[1];
    bool overflows = false;

    for (int64_t k = blockIdx.z; k < move.dim[2].count * move.dim[3].count; k += gridDim.z)
        for (int64_t j = int64_t{blockIdx.y} * Side; j < cols.count; j += int64_t{gridDim.y} * Side)
            for (int64_t i = int64_t{blockIdx.x} * Side; i < rows.count;
                 i += int64_t{gridDim.x} * Side) {
                Point corner = seek<2>(move, k);
                corner.step(rows, i);
                corner.step(cols, j);
                const int m = min(rows.count - i, int64_t{Side});
                const int n = min(cols.count - j, int64_t{Side});
                const bool is_whole = m == Side && n == Side && !(move.effects & TP_MASKS);
                const auto is_kept = [&](int row, int col) {
                    return is_whole || (row < m && col < n &&
                                        corner.depth + row * rows.depth + col * cols.depth >= 0);
                };

                From read[Side * Side / THREADS] = {};
                for_own_elements<Side>([&](int own, int x, int y) {
                    if (is_kept(x, y))
                        read[own] = reinterpret_cast<const From *>(corner.src + y * cols.src)[x];
                });
                for_own_elements<Side>([&](int own, int x, int y) {
                    tile[y][x] = Element::make(read[own], move.effects, overflows);
                });
                __syncthreads();
                for_own_elements<Side>([&](int, int x, int y) {
                    if (is_kept(y, x))
                        reinterpret_cast<To *>(corner.dst + y * rows.dst)[x] = tile[x][y];
                });
                __syncthreads();
            }
    report(move, overflows);
}

struct Transposes {
    const void *small, *large; // the same, if a large tile would not fit in shared memory
};

template <typename Element> Transposes transposes()
{
    constexpr int SIDE = sizeof(typename Element::To) <= 8 && sizeof(typename Element::From) <= 8
                             ? LARGE_TILE
                             : SMALL_TILE;
    return {reinterpret_cast<const void *>(transpose_kernel<Element, SMALL_TILE>),
            reinterpret_cast<const void *>(transpose_kernel<Element, SIDE>)};
}

// The kernels for one kind of element; the transposes are for elements of one word and of two.
struct Variant {
    const void *copy;
    Transposes transpose[2];
};

template <typename Element> Variant variant(Element)
{
    return {reinterpret_cast<const void *>(copy_kernel<Element>),
            {transposes<Element>(), transposes<Element>()}};
}

template <typename Word> Variant variant(Verbatim<Word>)
{
    return {reinterpret_cast<const void *>(copy_kernel<Verbatim<Word>>),
            {transposes<Verbatim<Word>>(), transposes<Verbatim<Pair<Word>>>()}};
}

template <typename... Elements> std::array<Variant, KINDS> variants_of(List<Elements...>)
{
    return {variant(Elements{})...};
}

const std::array<Variant, KINDS> variants = variants_of(Kinds{});

int64_t most_blocks(const tp_move &move)
{
    return move.hints & TP_MOVE_OVER_LINK ? LINK_BLOCKS : LOCAL_BLOCKS;
}

cudaError_t launch(const void *kernel, const tp_move &move, int64_t blocks, void **arguments,
                   cudaStream_t stream)
{
    return cudaLaunchKernel(kernel, dim3(tp_min(blocks, most_blocks(move))), dim3(THREADS),
                            arguments, 0, stream);
}

cudaError_t launch_copy(tp_move move, int kind, cudaStream_t stream)
{
    Spread spread = spread_of(move, kind);
    void *arguments[] = {&move, &spread};
    return launch(variants[kind].copy, move, tp_ceil_div(spread.total, THREADS), arguments, stream);
}

cudaError_t launch_table(tp_move move, cudaStream_t stream)
{
    uint32_t entries = tp_move_runs(&move);
    uint32_t shares = tp_clamp(tp_min(most_blocks(move), LOCAL_TABLE_BLOCKS) / entries, 1,
                               tp_ceil_div(move.width, LEAST_SHARE_BYTES));
    void *arguments[] = {&move.src, &entries, &shares};
    return launch(reinterpret_cast<const void *>(table_kernel), move, int64_t{entries} * shares,
                  arguments, stream);
}

// As many blocks as there are tiles, up to `most`.
dim3 grid_for(const tp_move &planes, int side, int64_t most)
{
    const int64_t wanted[] = {tp_ceil_div(planes.dim[0].count, side),
                              tp_ceil_div(planes.dim[1].count, side),
                              planes.dim[2].count * planes.dim[3].count};
    int64_t blocks[3];
    for (int d = 0; d < 3; d++) {
        const int64_t rounds = tp_ceil_div(wanted[d], tp_min(most, UINT16_MAX));
        blocks[d] = tp_ceil_div(wanted[d], rounds);
        most = tp_ceil_div(most, blocks[d]);
    }
    return dim3(blocks[0], blocks[1], blocks[2]);
}

cudaError_t launch_transpose(Transposes kernels, const tp_move &move, int cross,
                             cudaStream_t stream)
{
    const bool dst_leads = move.hints & TP_MOVE_DST_LEADS;
    tp_move planes = move;
    planes.dim[cross] = move.dim[1];
    planes.dim[0] = move.dim[dst_leads ? cross : 0];
    planes.dim[1] = move.dim[dst_leads ? 0 : cross];
    const bool is_large = kernels.large != kernels.small && !(move.hints & TP_MOVE_OVER_LINK) &&
                          tp_min(planes.dim[0].count, planes.dim[1].count) >= LARGE_TILE &&
                          tp_move_runs(&move) >= LEAST_LARGE_TILES * LARGE_TILE * LARGE_TILE;
    void *arguments[] = {&planes};
    return cudaLaunchKernel(is_large ? kernels.large : kernels.small,
                            grid_for(planes, is_large ? LARGE_TILE : SMALL_TILE, most_blocks(move)),
                            dim3(THREADS), arguments, 0, stream);
}

} // namespace

cudaError_t tp_kernel_move(const tp_move *move, cudaStream_t stream)
{
    if (move->hints & TP_MOVE_TABLE)
        return launch_table(*move, stream);
    const int kind = kind_of(*move);
    const int64_t words = move->width / word_of(*move, kind);
    const int cross = tp_move_cross(move);
    if (cross > 0 && words <= 2 &&
        tp_min(move->dim[0].count, move->dim[cross].count) >= LEAST_TILE_SIDE)
        return launch_transpose(variants[kind].transpose[words - 1], *move, cross, stream);
    return launch_copy(*move, kind, stream);
}

cudaError_t tp_kernels_load(void)
{
    cudaFuncAttributes attributes;
    for (const Variant &kernels : variants)
        for (const void *kernel :
             {kernels.copy, kernels.transpose[0].small, kernels.transpose[0].large,
              kernels.transpose[1].small, kernels.transpose[1].large}) {
            const cudaError_t error = cudaFuncGetAttributes(&attributes, kernel);
            if (error != cudaSuccess)
                return error;
        }
    return cudaFuncGetAttributes(&attributes, table_kernel);
}
