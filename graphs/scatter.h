/* Regions that lie in several tiles of a table. If the tiles are in the worker's own
 * memory, such a region travels as if they were contiguous, and a kernel over a table of its shards
 * makes the hop at their end. */
#ifndef TP_GRAPHS_SCATTER_H
#define TP_GRAPHS_SCATTER_H

#include "graphs/route.h"

/* Whether a region, whose route has been located, can travel so. */
bool tp_scatter_is_possible(struct tp_route *route, const struct tp_region *region,
                            const tp_transfer *transfer, const struct tp_plan_request *request,
                            struct tp_rings *rings);

static inline enum tp_side tp_scatter_side(const tp_transfer *transfer)
{
    return transfer->src.storage == TP_TILE_TABLE ? TP_SRC : TP_DST;
}

/* The hop at the tiles' end of a piece. `entries` has room for each of its shards. */
struct tp_move tp_scatter_move(const struct tp_region *piece, const tp_transfer *transfer,
                               const struct tp_passage *passage, struct tp_move entries[]);

#endif
