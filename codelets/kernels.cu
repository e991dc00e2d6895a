#include "codelets/kernels.h"

#include "codelets/kernels_element.cuh"
#include "codelets/kernels_transpose.cuh"

#include <algorithm>
#include <array>
#include <cuda/std/bit>

namespace
{

constexpr int THREADS = 256;

// This many blocks keep the link busy, and leave most of the GPU to the caller.
constexpr int64_t LINK_BLOCKS = 128;
constexpr int64_t LOCAL_BLOCKS = 1 << 16;

// In a short table, up to this many blocks share an entry. Their reads of it take turns on the
// link.
constexpr int64_t MOST_SHARES = 16;
constexpr int64_t LOCAL_TABLE_BLOCKS = 1024;

// Smaller matrices make too few large tiles to keep a GPU busy.
constexpr int64_t LEAST_LARGE_ELEMENTS = 1 << 18;

// Thinner matrices leave most of a tile empty, and do as well in the copy kernel.
constexpr int64_t LEAST_TILE_SIDE = 8;

// Each run gets `lanes` threads. With a `line_mask` they start at the line in which the run starts
// on the leading side, so that no line is shared between two warps.
struct Spread {
    uint64_t lanes, total;
    uintptr_t line_mask;
    uint64_t src_step = 1, dst_step = 1; // from one word of a run to the next, in words
};

__host__ __device__ Spread spread_of(const tp_move &move, int kind)
{
    constexpr uint64_t LINE = TP_LINK_LINE;
    const uint64_t width = move.width, word = word_of(move, kind);
    const bool over_link = move.hints & TP_MOVE_OVER_LINK, writes = move.hints & TP_MOVE_DST_LEADS;
    const bool follow_lines =
        over_link && width >= LINE && tp_move_alignment_bits(&move, writes) % LINE != 0;
    uint64_t lanes = (follow_lines ? (width + 2 * LINE - word - 1) / LINE * LINE : width) / word;
    // A short run with a line to itself would cross the link twice if two warps shared it.
    if (over_link && width < LINE && tp_move_pitch(&move) >= TP_LINK_LINE)
        lanes = cuda::std::bit_ceil(lanes);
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
            *reinterpret_cast<typename Element::To *>(point.dst + at * spread.dst_step) =
                Element::make(*reinterpret_cast<const From *>(point.src + at * spread.src_step),
                              move.effects, overflows);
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

struct Transpose {
    const void *kernel;
    int side, threads, reach;
};

template <typename Element, typename Tile> Transpose transpose()
{
    return {reinterpret_cast<const void *>(transpose_kernel<Element, Tile>), Tile::SIDE,
            Tile::THREADS, Tile::REACH};
}

struct Transposes {
    Transpose small, large;
};

template <typename Element> Transposes transposes()
{
    return {transpose<Element, SmallTile>(), transpose<Element, LargeTile<Element>>()};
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

cudaError_t launch(const void *kernel, dim3 blocks, int threads, void **arguments, tp_launcher how)
{
    const cudaKernelNodeParams call = {
        const_cast<void *>(kernel), blocks, dim3(threads), 0, arguments, nullptr};
    return how.launch(&call, how.where);
}

cudaError_t launch_copy(tp_move move, int kind, Spread spread, tp_launcher how)
{
    void *arguments[] = {&move, &spread};
    return launch(variants[kind].copy,
                  tp_min(tp_ceil_div(spread.total, THREADS), most_blocks(move)), THREADS, arguments,
                  how);
}

// Each host column is a run, whose elements lie apart on the GPU. Its memory is slow at that, but
// still far quicker than the link.
cudaError_t launch_by_columns(const tp_move &move, int kind, tp_launcher how)
{
    tp_move columns = move;
    columns.width *= move.dim[0].count;
    std::copy(move.dim + 1, move.dim + TP_MOVE_DIMS, columns.dim);
    columns.dim[TP_MOVE_DIMS - 1] = {1, 0, 0, 0};
    Spread spread = spread_of(columns, kind);
    spread.src_step = move.dim[0].src / move.width;
    spread.dst_step = move.dim[0].dst / move.width;
    return launch_copy(columns, kind, spread, how);
}

cudaError_t launch_table(tp_move move, tp_launcher how)
{
    uint32_t entries = tp_move_runs(&move);
    uint32_t shares =
        tp_clamp(tp_min(most_blocks(move), LOCAL_TABLE_BLOCKS) / entries, 1, MOST_SHARES);
    void *arguments[] = {&move.src, &entries, &shares};
    return launch(reinterpret_cast<const void *>(table_kernel),
                  tp_min(int64_t{entries} * shares, most_blocks(move)), THREADS, arguments, how);
}

// As many blocks as there are tiles, up to `most`.
dim3 grid_for(const tp_move &planes, int side, int reach, int64_t most)
{
    const int64_t wanted[] = {tp_ceil_div(planes.dim[0].count, side),
                              tp_ceil_div(planes.dim[1].count + reach, side),
                              planes.dim[2].count * planes.dim[3].count};
    int64_t blocks[3];
    for (int d = 0; d < 3; d++) {
        const int64_t rounds = tp_ceil_div(wanted[d], tp_min(most, UINT16_MAX));
        blocks[d] = tp_ceil_div(wanted[d], rounds);
        most = tp_ceil_div(most, blocks[d]);
    }
    return dim3(blocks[0], blocks[1], blocks[2]);
}

cudaError_t launch_transpose(const Transposes &kernels, const tp_move &move, int cross,
                             tp_launcher how)
{
    const bool dst_leads = move.hints & TP_MOVE_DST_LEADS;
    tp_move planes = move;
    planes.dim[cross] = move.dim[1];
    planes.dim[0] = move.dim[dst_leads ? cross : 0];
    planes.dim[1] = move.dim[dst_leads ? 0 : cross];
    const bool is_large = !(move.hints & TP_MOVE_OVER_LINK) &&
                          tp_min(planes.dim[0].count, planes.dim[1].count) > SmallTile::SIDE &&
                          tp_move_runs(&move) >= LEAST_LARGE_ELEMENTS;
    const Transpose &chosen = is_large ? kernels.large : kernels.small;
    const uint64_t starts = planes.dst | planes.dim[0].dst | planes.dim[2].dst | planes.dim[3].dst;
    int reach = starts % SECTOR != 0 ? chosen.reach : 0;
    void *arguments[] = {&planes, &reach};
    return launch(chosen.kernel, grid_for(planes, chosen.side, reach, most_blocks(move)),
                  chosen.threads, arguments, how);
}

} // namespace

cudaError_t tp_kernel_move(const tp_move *move, tp_launcher how)
{
    if (move->hints & TP_MOVE_TABLE)
        return launch_table(*move, how);
    const int kind = kind_of(*move);
    if (tp_move_goes_by_columns(move))
        return launch_by_columns(*move, kind, how);
    const int64_t words = move->width / word_of(*move, kind);
    const int cross = tp_move_cross(move);
    if (cross > 0 && words <= 2 &&
        tp_min(move->dim[0].count, move->dim[cross].count) >= LEAST_TILE_SIDE)
        return launch_transpose(variants[kind].transpose[words - 1], *move, cross, how);
    return launch_copy(*move, kind, spread_of(*move, kind), how);
}

cudaError_t tp_kernels_load(void)
{
    cudaFuncAttributes attributes;
    for (const Variant &kernels : variants)
        for (const void *kernel :
             {kernels.copy, kernels.transpose[0].small.kernel, kernels.transpose[0].large.kernel,
              kernels.transpose[1].small.kernel, kernels.transpose[1].large.kernel}) {
            const cudaError_t error = cudaFuncGetAttributes(&attributes, kernel);
            if (error != cudaSuccess)
                return error;
        }
    return cudaFuncGetAttributes(&attributes, table_kernel);
}
