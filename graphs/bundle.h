/* Fusing regions that follow no pattern. Small regions that travel the same way are set aside while
 * a plan is built, and then become the entries of a table, which one task moves. */
#ifndef TP_GRAPHS_BUNDLE_H
#define TP_GRAPHS_BUNDLE_H

#include "graphs/route.h"

/* Starts zeroed but for the first two members. Free `members` afterwards. */
struct tp_bundler {
    const struct tp_plan_request *request;
    struct tp_rings *rings;

    struct tp_member *members;
    int32_t count, capacity;
};

/* Takes a region whose route has been located. Returns false if it should travel alone. */
bool tp_bundler_take(struct tp_bundler *bundler, const tp_transfer *transfer,
                     const struct tp_region *region, struct tp_route *route);

tp_status tp_bundler_add_tasks(struct tp_bundler *bundler, struct tp_plan *plan);

#endif
