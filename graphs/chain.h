/* Turns a route into the tasks that take one piece along it. */
#ifndef TP_GRAPHS_CHAIN_H
#define TP_GRAPHS_CHAIN_H

#include "graphs/route.h"

/* One hop of a piece that lies at `view` and passes through `slots`. */
struct tp_passage tp_route_passage(const struct tp_route *route, int hop,
                                   const tp_transfer *transfer, const struct tp_region *piece,
                                   const struct tp_view view[TP_SIDES], const uintptr_t slots[]);

/* The tasks that take one piece along a route, and the address of the slot that each one fills. */
struct tp_chain {
    struct tp_task *tasks; /* until the plan grows again */
    uintptr_t slots[TP_MAX_HOPS];
};

/* Adds a task for each hop, with the edges that its slots call for but with no move yet. */
tp_status tp_route_add_chain(const struct tp_route *route, struct tp_plan *plan,
                             struct tp_chain *chain);

#endif
