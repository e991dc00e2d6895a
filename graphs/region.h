/* A region is a regular pattern of tiles that all go from one part of the
 * source to one part of the destination. Fused tiles are never visited one by one, so the cost of
 * a cut follows the number of regions, not the size of the matrix. */
#ifndef TP_GRAPHS_REGION_H
#define TP_GRAPHS_REGION_H

#include "graphs/axis.h"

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
    int part; /* of the layout, unless they are packed */
};

static inline int64_t tp_region_elements(const struct tp_region *region)
{
    const struct tp_run rows = region->run[TP_ROWS], cols = region->run[TP_COLS];
    return rows.length * rows.count * cols.length * cols.count;
}

/* A region is scattered if it lies in several tiles of a table, and then no view holds for that
 * side. Its shards are the parts that lie in one. They are numbered down the rows first. */
int64_t tp_region_shards_along(const struct tp_region *region, const tp_transfer *transfer,
                               enum tp_axis axis);

static inline int64_t tp_region_shards(const struct tp_region *region, const tp_transfer *transfer)
{
    if (transfer->src.storage != TP_TILE_TABLE && transfer->dst.storage != TP_TILE_TABLE)
        return 1;
    return tp_region_shards_along(region, transfer, TP_ROWS) *
           tp_region_shards_along(region, transfer, TP_COLS);
}

static inline bool tp_region_is_scattered(const struct tp_region *region,
                                          const tp_transfer *transfer)
{
    return tp_region_shards(region, transfer) > 1;
}

/* Returns false if that shard is outside the transfer's triangle. */
bool tp_region_shard(const struct tp_region *region, const tp_transfer *transfer, int64_t index,
                     struct tp_region *shard);

struct tp_view tp_region_view(const struct tp_region *region, const tp_transfer *transfer,
                              enum tp_side side);

static inline void tp_region_views(const struct tp_region *region, const tp_transfer *transfer,
                                   struct tp_view view[TP_SIDES])
{
    for (enum tp_side side = TP_SRC; side < TP_SIDES; side++)
        view[side] = tp_region_view(region, transfer, side);
}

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

/* Cuts a region into pieces of at most `elements`, each as contiguous as can be on `side`. Those of
 * a scattered region keep its shards whole where they can. */
struct tp_grid tp_region_grid(const struct tp_region *region, const tp_transfer *transfer,
                              enum tp_side side, int64_t elements);
struct tp_region tp_region_piece(const struct tp_region *region, const tp_transfer *transfer,
                                 enum tp_side side, const struct tp_grid *grid, int64_t index);

#endif
