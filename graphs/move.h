/* A move is what one task does to memory: it copies `width` bytes at every point of a box of up to
 * four strided dimensions. Copies, transposes and block-cyclic scatters differ only in strides. */
#ifndef TP_GRAPHS_MOVE_H
#define TP_GRAPHS_MOVE_H

#include "graphs/arithmetic.h"
#include "graphs/grid.h"

#ifdef __cplusplus
extern "C" {
#endif

#ifdef __CUDACC__
#define TP_ALSO_IN_KERNELS __host__ __device__
#else
#define TP_ALSO_IN_KERNELS
#endif

enum { TP_MOVE_DIMS = TP_GRID_DIMS - 1 };

/* PCIe moves host memory in lines of this size, and a line that is only partly moved is slow. */
enum { TP_LINK_LINE = 128 };

enum tp_move_hint {
    TP_MOVE_DST_LEADS = 1,    /* follow the destination's order in memory, not the source's */
    TP_MOVE_OVER_LINK = 2,    /* the leading side is across PCIe */
    TP_MOVE_BYPASS_CACHE = 4, /* no core will read the destination soon */
    TP_MOVE_SHARES_SRC = 8,   /* the source is a slot that a device will soon write again */
    TP_MOVE_SHARES_DST = 16,  /* the destination is a slot that a device will soon read */
    TP_MOVE_TABLE = 32,       /* it stands for other moves: see tp_move_of_table() */
};

/* A move with an effect goes element by element: its width is that of one in the source. */
enum tp_move_effect {
    TP_CONJUGATES = 1,
    TP_NARROWS = 2, /* doubles to floats */
    TP_WIDENS = 4,
    TP_ARITHMETIC = TP_CONJUGATES | TP_NARROWS | TP_WIDENS,
    TP_MASKS = 8, /* points of negative depth are left out */
};

struct tp_dim {
    int64_t count;
    int64_t src, dst; /* strides in bytes */
    int64_t depth;    /* gained at each step */
};

struct tp_move {
    uintptr_t src, dst;
    int64_t width;
    struct tp_dim dim[TP_MOVE_DIMS]; /* unused ones come last, with a count of 1 */
    uint64_t hints, effects;
    int64_t depth; /* of the first point: how far inside its triangle it is */
    int *overflow; /* set if narrowing overflows; or NULL */
};

TP_ALSO_IN_KERNELS static inline int64_t tp_move_dst_width(const struct tp_move *move)
{
    if (move->effects & TP_NARROWS)
        return move->width / 2;
    return move->effects & TP_WIDENS ? move->width * 2 : move->width;
}

/* Orders the dimensions as the leading side lies in memory, and merges those that continue one
 * another. The other calls expect a simplified move. */
void tp_move_simplify(struct tp_move *move);

TP_ALSO_IN_KERNELS static inline int64_t tp_move_runs(const struct tp_move *move)
{
    return move->dim[0].count * move->dim[1].count * move->dim[2].count * move->dim[3].count;
}

static inline int64_t tp_move_bytes(const struct tp_move *move)
{
    return move->width * tp_move_runs(move);
}

TP_ALSO_IN_KERNELS static inline int64_t tp_leading_stride(const struct tp_move *move,
                                                           struct tp_dim dim)
{
    return move->hints & TP_MOVE_DST_LEADS ? dim.dst : dim.src;
}

/* From one run to the next, on the leading side. */
TP_ALSO_IN_KERNELS static inline int64_t tp_move_pitch(const struct tp_move *move)
{
    return tp_leading_stride(move, move->dim[0]);
}

/* Every address and size on one side is a multiple of the lowest bit in this. */
TP_ALSO_IN_KERNELS static inline uint64_t tp_move_alignment_bits(const struct tp_move *move,
                                                                 bool of_dst)
{
    uint64_t bits =
        of_dst ? (uint64_t)tp_move_dst_width(move) | move->dst : (uint64_t)move->width | move->src;
    for (int d = 0; d < TP_MOVE_DIMS; d++)
        bits |= (uint64_t)(of_dst ? move->dim[d].dst : move->dim[d].src);
    return bits;
}

/* The most bytes that one thread of a kernel can take of a move with no effect. */
TP_ALSO_IN_KERNELS static inline int64_t tp_move_word(const struct tp_move *move)
{
    enum { WIDEST_WORD = 16 };
    const uint64_t bits =
        tp_move_alignment_bits(move, false) | tp_move_alignment_bits(move, true) | WIDEST_WORD;
    return (int64_t)(bits & -bits);
}

/* In a transpose, dimension 0 is contiguous on the leading side and another one on the other side.
 * Returns that other one, or 0 if the move is no transpose. */
int tp_move_cross(const struct tp_move *move);

/* Whether a kernel makes this transpose along the host's columns. It does if they are long and
 * start within lines of the link, which square tiles would cut. */
bool tp_move_goes_by_columns(const struct tp_move *move);

/* One move that stands for `count` others, of `bytes` in all. Its source is their table and its
 * width their mean size, so it is measured and cut as any move is. */
struct tp_move tp_move_of_table(const struct tp_move entries[], int64_t count, int64_t bytes);

/* A grid over the width and the dimensions, with one cell for the whole move. */
struct tp_grid tp_move_grid(const struct tp_move *move);

/* Whether a copy engine takes the move as one 1D or 2D copy. Quicker than counting the calls. */
static inline bool tp_move_is_flat(const struct tp_move *move)
{
    return !move->effects && move->dim[1].count == 1 &&
           (move->dim[0].src | move->dim[0].dst) <= INT32_MAX;
}

/* A grid whose cells are what a copy engine takes in one call: one, two or three dimensions.
 * Under a mask they are lines, which are yet to be clipped. */
struct tp_grid tp_move_copy_calls(const struct tp_move *move);

/* Leaves only what a mask keeps of a move of one dimension, and so drops the mask. That may leave
 * a count of 0. The result is not simplified. */
static inline void tp_move_clip(struct tp_move *line)
{
    struct tp_dim *dim = &line->dim[0];
    if (line->depth < 0) {
        const int64_t skipped =
            dim->depth > 0 ? tp_min(tp_ceil_div(-line->depth, dim->depth), dim->count) : dim->count;
        line->src += (uintptr_t)(skipped * dim->src);
        line->dst += (uintptr_t)(skipped * dim->dst);
        dim->count -= skipped;
    } else if (dim->depth < 0) {
        dim->count = tp_min(dim->count, line->depth / -dim->depth + 1);
    }
    line->depth = dim->depth = 0;
    line->effects &= TP_ARITHMETIC;
}

/* The part of a move in one cell of its grid, simplified. */
struct tp_move tp_move_part(const struct tp_move *move, const struct tp_grid *grid, int64_t index);

#ifdef __cplusplus
}
#endif
#endif
