/* A route is the way that a region's bytes travel: hops, with a staging slot between each two. */
#ifndef TP_GRAPHS_ROUTE_H
#define TP_GRAPHS_ROUTE_H

#include "graphs/ring.h"
#include "graphs/tuning.h"

/* How a worker's GPU gets at some memory, nearest first. */
enum tp_reach {
    TP_LOCAL,    /* its own memory */
    TP_REMOTE,   /* another GPU's or managed memory: by copy engine only */
    TP_MAPPED,   /* pinned host memory: by copy engine or kernel */
    TP_PAGEABLE, /* through a pinned slot, or slowly by the driver */
    TP_REACHES
};

struct tp_hop {
    enum tp_task_kind kind;
    enum tp_engine engine;
    uint64_t hints;
    struct tp_ring *ring; /* that it writes to; NULL for the last hop */
    enum tp_side order;   /* the side in whose order its slot is packed */
};

struct tp_route {
    int worker;
    enum tp_reach reach[TP_SIDES];
    enum tp_side far_side; /* the side that is slower to reach, so pieces follow its order */
    struct tp_view view[TP_SIDES]; /* of the whole region */
    bool straddles;                /* the far side does */
    int64_t item_bytes;
    bool follows_kernel; /* some earlier piece of its worker ends in one; set by the planner */

    int hops;
    struct tp_hop hop[TP_MAX_HOPS];
    int64_t piece_elements; /* the most in a piece; no more than its slots hold */
    bool lacks_staging;
};

static inline enum tp_side tp_far_side(const enum tp_reach reach[TP_SIDES])
{
    return reach[TP_DST] > reach[TP_SRC] ? TP_DST : TP_SRC;
}

/* Finds the route's worker and its two ends. One of the next two calls then gives it hops. */
void tp_route_locate(struct tp_route *route, const struct tp_region *region,
                     const struct tp_item *item, const struct tp_plan_request *request);

static inline bool tp_route_stays_on_host(const struct tp_route *route)
{
    return route->reach[TP_SRC] >= TP_MAPPED && route->reach[TP_DST] >= TP_MAPPED;
}

/* Whether its bytes leave the memory of one GPU, or of the host. */
static inline bool tp_route_has_link(const struct tp_route *route)
{
    return route->reach[route->far_side] != TP_LOCAL && !tp_route_stays_on_host(route);
}

tp_status tp_route_choose(struct tp_route *route, const struct tp_region *region,
                          const tp_transfer *transfer, const struct tp_plan_request *request,
                          struct tp_rings *rings);

/* A route whose every hop can take a table of moves: the CPU's, and at most one kernel. Returns
 * false if there is none. */
bool tp_route_choose_for_table(struct tp_route *route, const struct tp_region *region,
                               const tp_transfer *transfer, const struct tp_plan_request *request,
                               struct tp_rings *rings);

/* What the CPU does while it stages, so that the narrower type crosses the link. */
static inline uint64_t tp_staged_conversion(enum tp_side far_side)
{
    return far_side == TP_SRC ? TP_NARROWS : TP_WIDENS;
}

/* Whether the CPU transposes a transfer of so many bytes for each device while it stages them. */
static inline bool tp_staging_transposes(enum tp_side far_side, int64_t bytes)
{
    return bytes <= (far_side == TP_SRC ? TP_TRANSPOSING_PACK_BYTES : TP_TRANSPOSING_UNPACK_BYTES);
}

#endif
