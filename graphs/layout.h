/* The arithmetic of layouts, in terms of the axes of a transfer's source. */
#ifndef TP_GRAPHS_LAYOUT_H
#define TP_GRAPHS_LAYOUT_H

#include "graphs/element.h"
#include "graphs/tuning.h"

/* Far beyond any address space, and small enough that a few offsets still add up in 64 bits. */
constexpr int64_t TP_MOST_BYTES = INT64_C(1) << 58;

/* tp_layout_device() as an initialiser, which builds it in place. One type describes both sides, so
 * it drops the const; a source is never written. */
#define TP_LAYOUT_OF_ARRAY(owner_, array, ld_)                                              \
    {                                                                                       \
        {1, 1, 0}, {1, 1, 0}, .data = {(void *)(uintptr_t)(array)}, .ld = {ld_}, .owner = { \
            owner_                                                                          \
        }                                                                                   \
    }

enum tp_axis { TP_ROWS, TP_COLS, TP_AXES };

static inline enum tp_axis tp_other_axis(enum tp_axis axis)
{
    return axis == TP_ROWS ? TP_COLS : TP_ROWS;
}

static inline const tp_layout *tp_side_layout(const tp_transfer *transfer, enum tp_side side)
{
    return side == TP_SRC ? &transfer->src : &transfer->dst;
}

static inline tp_layout *tp_side_layout_to_edit(tp_transfer *transfer, enum tp_side side)
{
    return side == TP_SRC ? &transfer->src : &transfer->dst;
}

static inline const char *tp_side_name(enum tp_side side)
{
    return side == TP_SRC ? "source" : "destination";
}

/* The source's axis that a side calls its own `axis`, and the other way round. */
static inline enum tp_axis tp_side_axis(const tp_transfer *transfer, enum tp_side side,
                                        enum tp_axis axis)
{
    return side == TP_DST && transfer->op != TP_COPY ? tp_other_axis(axis) : axis;
}

/* The rows or the columns, as a side calls them, that the transfer has. */
static inline int64_t tp_side_length(const tp_transfer *transfer, enum tp_side side,
                                     enum tp_axis axis)
{
    return tp_side_axis(transfer, side, axis) == TP_ROWS ? transfer->m : transfer->n;
}

/* The axis along which a side's elements are neighbours in memory. */
static inline enum tp_axis tp_inner_axis(const tp_transfer *transfer, enum tp_side side)
{
    return tp_side_axis(transfer, side,
                        tp_side_layout(transfer, side)->is_row_major ? TP_COLS : TP_ROWS);
}

/* Whether the elements change their order in memory, whatever the operation is called. */
static inline bool tp_transfer_crosses(const tp_transfer *transfer)
{
    return tp_inner_axis(transfer, TP_SRC) != tp_inner_axis(transfer, TP_DST);
}

static inline int64_t tp_transfer_nb(const tp_transfer *transfer)
{
    return transfer->nb > 0 ? transfer->nb : TP_DEFAULT_NB;
}

static inline bool tp_transfer_is_empty(const tp_transfer *transfer)
{
    return transfer->m == 0 || transfer->n == 0;
}

static inline int tp_layout_parts(const tp_layout *layout)
{
    return layout->rows.parts * layout->cols.parts;
}

static inline int64_t tp_transfer_parts(const tp_transfer *transfer)
{
    return tp_max(tp_layout_parts(&transfer->src), tp_layout_parts(&transfer->dst));
}

/* The indices from `first` up to `end`. */
struct tp_interval {
    int64_t first, end;
};

static inline int64_t tp_interval_length(struct tp_interval interval)
{
    return interval.end - interval.first;
}

/* How one side lays out one axis. */
struct tp_ruler {
    tp_cycle cycle;
    int64_t tile;            /* 0 if there are none */
    int64_t whole;           /* the size of the matrix that the layout describes */
    struct tp_interval used; /* of that, by the transfer */
    int weight;              /* of a step along the grid, in the numbering of parts */
};

static inline struct tp_ruler tp_ruler_of(const tp_transfer *transfer, enum tp_side side,
                                          enum tp_axis axis)
{
    const tp_layout *layout = tp_side_layout(transfer, side);
    const int64_t length = axis == TP_ROWS ? transfer->m : transfer->n;
    struct tp_ruler ruler =
        tp_side_axis(transfer, side, axis) == TP_ROWS
            ? (struct tp_ruler){layout->rows, layout->mb, layout->m, {.first = layout->i}, 1}
            : (struct tp_ruler){
                  layout->cols, layout->nb, layout->n, {.first = layout->j}, layout->rows.parts};
    ruler.used.end = ruler.used.first + length;
    if (!layout->is_sub)
        ruler.whole = length;
    return ruler;
}

/* Where a part is along the grid. */
static inline int tp_ruler_position(const struct tp_ruler *ruler, int part)
{
    return ruler->cycle.parts == 1 ? 0 : part / ruler->weight % ruler->cycle.parts;
}

/* The indices, within a part, that the transfer uses. */
static inline struct tp_interval tp_ruler_local(const struct tp_ruler *ruler, int part)
{
    if (ruler->cycle.parts == 1)
        return ruler->used;
    const int position = tp_ruler_position(ruler, part);
    return (struct tp_interval){tp_cycle_count(ruler->cycle, position, ruler->used.first),
                                tp_cycle_count(ruler->cycle, position, ruler->used.end)};
}

/* The tiles that hold some indices, of which there must be at least one. */
static inline struct tp_interval tp_tiles_over(struct tp_interval indices, int64_t tile)
{
    return (struct tp_interval){indices.first / tile, tp_ceil_div(indices.end, tile)};
}

bool tp_part_is_used(const tp_transfer *transfer, enum tp_side side, int part);

/* A bit for each device that holds a used part, and one for the host. The owners must be valid. */
constexpr uint32_t TP_HOST_BIT = UINT32_C(1) << TP_MAX_DEVICES;
uint32_t tp_side_owners(const tp_transfer *transfer, enum tp_side side);

/* Where an element lies, and the strides in bytes from there. */
struct tp_spot {
    int part;
    uintptr_t address;
    int64_t step[TP_AXES];      /* to the next index, short of an edge */
    int64_t tile_step[TP_AXES]; /* to the next of its part's contiguous tiles */
    void *const *pointer;       /* from which the address comes */
};

/* `local` counts within the part, or for a table within the whole matrix. */
void tp_spot_in_part(struct tp_spot *spot, const tp_transfer *transfer, enum tp_side side, int part,
                     const int64_t local[TP_AXES]);

void tp_spot_at(struct tp_spot *spot, const tp_transfer *transfer, enum tp_side side,
                const int64_t index[TP_AXES]);

#endif
