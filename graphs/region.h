/* Cutting and fusing. A region is a regular pattern of tiles that all go from one part of the
 * source to one part of the destination. Fused tiles are never visited one by one, so the cost of
 * a cut follows the number of regions, not the size of the matrix. */
#ifndef TP_GRAPHS_REGION_H
#define TP_GRAPHS_REGION_H

#include "graphs/layout.h"

/* `count` stretches of `length` indices, the first at `start`, `stride` apart. */
struct tp_run {
    int64_t start, length, count, stride;
};

struct tp_region {
    struct tp_run run[TP_AXES];
};

/* The dimensions of a view: the one that steps within a stretch of an axis, and between two. */
static inline int tp_within(enum tp_axis axis)
{
    return 2 * (int)axis;
}

static inline int tp_between(enum tp_axis axis)
{
    return 2 * (int)axis + 1;
}

/* Where a region's elements lie. */
struct tp_view {
    uintptr_t address;
    int64_t size; /* of an element */
    int64_t stride[TP_MOVE_DIMS];
};

/* Walks a part of one axis, from edge to edge of both layouts and of unfused tiles. */
struct tp_axis_cut {
    struct tp_edges {
        int64_t every; /* 0 if there are none */
        int64_t phase; /* how far index 0 is past one */
    } edges[TP_SIDES + 1];
    int64_t next, end;
    int64_t period; /* after which the edges and owners repeat */
    int64_t period_end;
    struct tp_run
        ragged; /* a short stretch at either end that comes next, if its length is not 0 */
};

struct tp_axis_cut tp_axis_cut_begin(const tp_transfer *transfer, enum tp_axis axis, bool fuse,
                                     struct tp_interval indices);
bool tp_axis_cut_next(struct tp_axis_cut *cut, struct tp_run *run);

/* A lower bound on the number of runs, found without walking. */
int64_t tp_axis_cut_least_runs(const struct tp_axis_cut *cut);

static inline int64_t tp_region_elements(const struct tp_region *region)
{
    const struct tp_run rows = region->run[TP_ROWS], cols = region->run[TP_COLS];
    return rows.length * rows.count * cols.length * cols.count;
}

/* A block is one stretch of rows by one of columns. They are numbered down the rows first. */
static inline int64_t tp_region_blocks(const struct tp_region *region)
{
    return region->run[TP_ROWS].count * region->run[TP_COLS].count;
}

struct tp_region tp_region_block(const struct tp_region *region, int64_t index);

/* Whether its blocks are in different tiles of a table. No view then holds for that side. */
static inline bool tp_region_is_scattered(const struct tp_region *region,
                                          const tp_transfer *transfer)
{
    return (transfer->src.storage == TP_TILE_TABLE || transfer->dst.storage == TP_TILE_TABLE) &&
           tp_region_blocks(region) > 1;
}

int tp_region_part(const struct tp_region *region, const tp_transfer *transfer, enum tp_side side);

struct tp_view tp_region_view(const struct tp_region *region, const tp_transfer *transfer,
                              enum tp_side side);

/* The region packed without gaps at `address`, in the order in which `side` holds it. */
struct tp_view tp_region_packed_view(const struct tp_region *region, const tp_transfer *transfer,
                                     enum tp_side side, int64_t elem_size, uintptr_t address);

/* From where to where a region goes in one move, and how. */
struct tp_passage {
    struct tp_view end[TP_SIDES];
    uint64_t hints;
    uint64_t effects; /* TP_MASKS counts only if some of the region is outside the triangle */
};

struct tp_move tp_region_move(const struct tp_region *region, const tp_transfer *transfer,
                              const struct tp_passage *passage);

/* Cuts a region into pieces of at most `elements`, each as contiguous as can be on `side`. */
struct tp_grid tp_region_grid(const struct tp_region *region, const tp_transfer *transfer,
                              enum tp_side side, int64_t elements);
struct tp_region tp_region_piece(const struct tp_region *region, const tp_transfer *transfer,
                                 enum tp_side side, const struct tp_grid *grid, int64_t index);

#endif
