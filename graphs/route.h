/* A route is the way that a region's bytes travel: hops, with a staging slot between each two. */
#ifndef TP_GRAPHS_ROUTE_H
#define TP_GRAPHS_ROUTE_H

#include "graphs/ring.h"

struct tp_hop {
    enum tp_task_kind kind;
    enum tp_engine engine;
    uint64_t hints;
    struct tp_ring *ring; /* that it writes to; NULL for the last hop */
    enum tp_side order;   /* the side in whose order its slot is packed */
};

struct tp_route {
    int worker;
    int hops;
    struct tp_hop hop[TP_MAX_HOPS];
    enum tp_side far_side; /* the side that is slower to reach, so pieces follow its order */
    struct tp_view view[TP_SIDES]; /* of the whole region */
    int64_t piece_bytes;           /* the most that its slots hold */
    bool lacks_staging;
};

/* Whether a copy engine would move it at the link's rate, or before a kernel had started. */
bool tp_move_suits_copy_engine(const struct tp_move *move);

tp_status tp_route_choose(struct tp_route *route, const struct tp_region *region,
                          const struct tp_plan_request *request, struct tp_rings *rings);

#endif
