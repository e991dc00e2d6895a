#include "codelets/kernels.h"

#include "graphs/arithmetic.h"

namespace
{

constexpr int THREADS = 256;
constexpr int TILE = 32;
constexpr int TILE_ROWS = THREADS / TILE;

constexpr int WORD_SIZES = 5; // 1 to 16 bytes

// This many blocks keep the link busy, and leave most of the GPU to the caller.
constexpr int64_t LINK_BLOCKS = 128;
constexpr int64_t LOCAL_BLOCKS = 1 << 16;

// In a short table, up to this many blocks share an entry.
constexpr int64_t MOST_SHARES = 16;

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

// The widest word that a move can be made of, as a power of two.
__host__ __device__ int log_word_of(const tp_move &move)
{
    const uint64_t bits =
        tp_move_alignment_bits(&move, false) | tp_move_alignment_bits(&move, true);
    int log_word = 0;
    while (log_word < WORD_SIZES - 1 && !(bits >> log_word & 1))
        log_word++;
    return log_word;
}

// Each run gets `lanes` threads. With a `line_mask` they start at the line in which the run starts
// on the leading side, so that no line is shared between two warps.
struct Spread {
    uint64_t lanes, total;
    uintptr_t line_mask;
};

__host__ __device__ Spread spread_of(const tp_move &move, int log_word)
{
    constexpr uint64_t LINE = TP_LINK_LINE;
    const uint64_t width = move.width, word = 1U << log_word;
    const bool follow_lines =
        move.hints & TP_MOVE_OVER_LINK && width >= LINE &&
        tp_move_alignment_bits(&move, move.hints & TP_MOVE_DST_LEADS) % LINE != 0;
    const uint64_t lanes =
        (follow_lines ? (width + 2 * LINE - word - 1) / LINE * LINE : width) >> log_word;
    return {lanes, lanes * tp_move_runs(&move), follow_lines ? LINE - 1 : 0};
}

// The share of one of the `blocks` that make the move together.
template <typename Word>
__device__ void copy_share(const tp_move &move, Spread spread, uint64_t block, uint64_t blocks)
{
    for (uint64_t t = block * THREADS + threadIdx.x; t < spread.total; t += blocks * THREADS) {
        const uint64_t run = t / spread.lanes;
        uintptr_t src = move.src, dst = move.dst;
        seek<0>(move, run, src, dst);
        const uintptr_t skew = (move.hints & TP_MOVE_DST_LEADS ? dst : src) & spread.line_mask;
        const uint64_t at = (t - run * spread.lanes) * sizeof(Word) - skew; // wraps before the run
        if (at < static_cast<uint64_t>(move.width))
            *reinterpret_cast<Word *>(dst + at) = *reinterpret_cast<const Word *>(src + at);
    }
}

template <typename Word>
__global__ void __launch_bounds__(THREADS) copy_kernel(const tp_move move, const Spread spread)
{
    copy_share<Word>(move, spread, blockIdx.x, gridDim.x);
}

// Each entry is made by `shares` blocks. The table is across the link, so a block reads its entry
// once, as one line.
__global__ void __launch_bounds__(THREADS)
    table_kernel(const tp_move *table, uint32_t entries, uint32_t shares)
{
    __shared__ tp_move move;
    for (uint32_t t = blockIdx.x; t < entries * shares; t += gridDim.x) {
        if (threadIdx.x < sizeof move / sizeof(uint32_t))
            reinterpret_cast<uint32_t *>(&move)[threadIdx.x] =
                reinterpret_cast<const uint32_t *>(&table[t / shares])[threadIdx.x];
        __syncthreads();
        const int log_word = log_word_of(move);
        const Spread spread = spread_of(move, log_word);
        if (log_word == 0)
            copy_share<uint8_t>(move, spread, t % shares, shares);
        else if (log_word == 1)
            copy_share<uint16_t>(move, spread, t % shares, shares);
        else if (log_word == 2)
            copy_share<uint32_t>(move, spread, t % shares, shares);
        else if (log_word == 3)
            copy_share<uint2>(move, spread, t % shares, shares);
        else
            copy_share<uint4>(move, spread, t % shares, shares);
        __syncthreads();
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

const Variant variants[WORD_SIZES] = {variant<uint8_t>(), variant<uint16_t>(), variant<uint32_t>(),
                                      variant<uint2>(), variant<uint4>()};

cudaError_t launch(const void *kernel, const tp_move &move, int64_t blocks, void **arguments,
                   cudaStream_t stream)
{
    blocks = tp_min(blocks, move.hints & TP_MOVE_OVER_LINK ? LINK_BLOCKS : LOCAL_BLOCKS);
    return cudaLaunchKernel(kernel, dim3(static_cast<unsigned>(blocks)), dim3(THREADS), arguments,
                            0, stream);
}

cudaError_t launch_copy(const void *kernel, tp_move move, int log_word, cudaStream_t stream)
{
    Spread spread = spread_of(move, log_word);
    void *arguments[] = {&move, &spread};
    return launch(kernel, move, tp_ceil_div(spread.total, THREADS), arguments, stream);
}

cudaError_t launch_table(tp_move move, cudaStream_t stream)
{
    uint32_t entries = tp_move_runs(&move);
    uint32_t shares = tp_clamp(LINK_BLOCKS / entries, 1, MOST_SHARES);
    void *arguments[] = {&move.src, &entries, &shares};
    return launch(reinterpret_cast<const void *>(table_kernel), move, int64_t{entries} * shares,
                  arguments, stream);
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
    if (move->hints & TP_MOVE_TABLE)
        return launch_table(*move, stream);
    const int log_word = log_word_of(*move);
    const int64_t words = move->width >> log_word;
    const Variant &kernels = variants[log_word];
    const int cross = tp_move_cross(move);
    if (cross > 0 && words <= 2 &&
        tp_min(move->dim[0].count, move->dim[cross].count) >= LEAST_TILE_SIDE)
        return launch_transpose(kernels.transpose[words - 1], *move, cross, stream);
    return launch_copy(kernels.copy, *move, log_word, stream);
}

cudaError_t tp_kernels_load(void)
{
    cudaFuncAttributes attributes;
    for (const Variant &kernels : variants) {
        const void *const all[] = {kernels.copy, kernels.transpose[0], kernels.transpose[1]};
        for (const void *kernel : all) {
            const cudaError_t error = cudaFuncGetAttributes(&attributes, kernel);
            if (error != cudaSuccess)
                return error;
        }
    }
    return cudaFuncGetAttributes(&attributes, table_kernel);
}
