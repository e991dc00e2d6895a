#include "graphs/bundle.h"

#include "graphs/chain.h"
#include "graphs/status.h"
#include "graphs/tuning.h"

#include <stdlib.h>

/* A part of a region, small enough for one entry of a table. */
struct tp_member {
    const tp_transfer *transfer;
    struct tp_region region;
    int way; /* its worker and both reaches in one number; TP_NONE once it has a task */
};

static int way_of(const struct tp_route *route)
{
    return (route->worker * TP_REACHES + (int)route->reach[TP_SRC]) * TP_REACHES +
           (int)route->reach[TP_DST];
}

/* Enough of a route to choose its hops. Members differ in size, so it counts in bytes. */
static struct tp_route located_route(const struct tp_member *member)
{
    const int way = member->way;
    struct tp_route route = {.worker = way / TP_REACHES / TP_REACHES,
                             .reach = {(enum tp_reach)(way / TP_REACHES % TP_REACHES),
                                       (enum tp_reach)(way % TP_REACHES)},
                             .view = {{.size = 1}, {.size = 1}}};
    route.far_side = tp_far_side(route.reach);
    return route;
}

static bool make_room(struct tp_bundler *bundler, int64_t members)
{
    if (bundler->count + members > TP_MAX_TASKS)
        return false;
    if (bundler->count + members > bundler->capacity) {
        const int64_t capacity =
            tp_max(2 * (bundler->count + members), bundler->request->item_count);
        struct tp_member *room = realloc(bundler->members, (size_t)capacity * sizeof *room);
        if (!room)
            return false;
        bundler->members = room;
        bundler->capacity = (int32_t)capacity;
    }
    return true;
}

/* The region is not scattered. */
static bool add_members(struct tp_bundler *bundler, const tp_transfer *transfer,
                        const struct tp_region *region, const struct tp_route *route)
{
    const int64_t size = tp_side_size(transfer, TP_SRC);
    const int64_t entry_bytes =
        tp_clamp(bundler->request->bytes / TP_ENTRIES, TP_LEAST_ENTRY_BYTES, TP_MOST_ENTRY_BYTES);
    const bool is_whole =
        tp_region_elements(region) * size <= entry_bytes || tp_route_stays_on_host(route);
    struct tp_grid grid;
    if (!is_whole)
        grid = tp_region_grid(region, transfer, route->far_side, entry_bytes / size);
    const int64_t members = is_whole ? 1 : tp_grid_cells(&grid);
    if (!make_room(bundler, members))
        return false;
    for (int64_t m = 0; m < members; m++)
        bundler->members[bundler->count++] = (struct tp_member){
            transfer,
            is_whole ? *region : tp_region_piece(region, transfer, route->far_side, &grid, m),
            way_of(route)};
    return true;
}

/* The cores share a larger region of the host's as it is. */
static bool is_small(const struct tp_route *route, int64_t bytes)
{
    return tp_route_stays_on_host(route) ? bytes < TP_WAKE_BYTES : bytes <= TP_BUNDLED_BYTES;
}

bool tp_bundler_take(struct tp_bundler *bundler, const tp_transfer *transfer,
                     const struct tp_region *region, struct tp_route *route)
{
    const struct tp_plan_request *request = bundler->request;
    const int64_t size = tp_side_size(transfer, TP_SRC),
                  shards = tp_region_shards(region, transfer);
    if (!is_small(route, tp_region_elements(region) * size) || shards > TP_BUNDLED_SHARDS ||
        size > TP_LEAST_ENTRY_BYTES || !request->lender.table(request->lender.self, 0) ||
        !tp_route_choose_for_table(route, region, transfer, request, bundler->rings))
        return false;

    const int32_t earlier = bundler->count;
    for (int64_t s = 0; s < shards; s++) {
        struct tp_region shard;
        if (tp_region_shard(region, transfer, s, &shard) &&
            !add_members(bundler, transfer, &shard, route)) {
            bundler->count = earlier;
            return false;
        }
    }
    return true;
}

/* A slot holds the narrower type. */
static int64_t bytes_of(const struct tp_member *member)
{
    return tp_region_elements(&member->region) *
           tp_min(tp_side_size(member->transfer, TP_SRC), tp_side_size(member->transfer, TP_DST));
}

/* In a slot, each member starts on a line of the link. */
static int64_t room_for(const struct tp_member *member)
{
    return tp_ceil_div(bytes_of(member), TP_LINK_LINE) * TP_LINK_LINE;
}

/* How many of the members from `first` on go its way, and fit in one piece and one table. */
static int32_t count_fitting(const struct tp_bundler *bundler, int32_t first,
                             const struct tp_route *route)
{
    const int way = bundler->members[first].way;
    int64_t room = route->piece_elements;
    int32_t count = 0;
    for (int32_t m = first; m < bundler->count && (count + 1) * route->hops <= TP_MOST_ENTRIES;
         m++) {
        if (bundler->members[m].way != way)
            continue;
        room -= room_for(&bundler->members[m]);
        if (room < 0)
            break;
        count++;
    }
    return count;
}

/* Gives a member its move on each hop, `stride` apart. */
static void place(struct tp_member *member, const struct tp_route *route, const uintptr_t slots[],
                  struct tp_move moves[], int32_t stride)
{
    struct tp_view view[TP_SIDES];
    tp_region_views(&member->region, member->transfer, view);
    for (int h = 0; h < route->hops; h++) {
        const struct tp_passage passage =
            tp_route_passage(route, h, member->transfer, &member->region, view, slots);
        moves[h * stride] = tp_region_move(&member->region, member->transfer, &passage);
    }
    member->way = TP_NONE;
}

/* Adds one piece, which starts with member `first`. Its route has at most one slot. */
static tp_status add_piece(const struct tp_bundler *bundler, struct tp_plan *plan, int32_t first)
{
    const struct tp_lender *lender = &bundler->request->lender;
    struct tp_member *member = &bundler->members[first];
    const int way = member->way;
    struct tp_route route = located_route(member);
    tp_route_choose_for_table(&route, &member->region, member->transfer, bundler->request,
                              bundler->rings);
    struct tp_chain chain = {};
    TP_TRY(tp_route_add_chain(&route, plan, &chain));

    const int32_t count =
        lender->table(lender->self, 0) ? count_fitting(bundler, first, &route) : 1;
    struct tp_move *entries = count > 1 ? lender->table(lender->self, route.hops * count) : nullptr;
    if (!entries) {
        struct tp_move moves[TP_MAX_HOPS];
        place(member, &route, chain.slots, moves, 1);
        for (int h = 0; h < route.hops; h++) {
            chain.tasks[h].move = moves[h];
            chain.tasks[h].region = member->region;
        }
        return TP_OK;
    }
    int64_t bytes = 0;
    for (int32_t e = 0; e < count; e++) {
        while (member->way != way)
            member++;
        place(member, &route, chain.slots, &entries[e], count);
        bytes += bytes_of(member);
        chain.slots[0] += (uintptr_t)room_for(member);
    }
    for (int h = 0; h < route.hops; h++)
        chain.tasks[h].move = tp_move_of_table(&entries[h * count], count, bytes);
    plan->has_tables = true;
    return TP_OK;
}

tp_status tp_bundler_add_tasks(struct tp_bundler *bundler, struct tp_plan *plan)
{
    for (int32_t m = 0; m < bundler->count; m++)
        if (bundler->members[m].way != TP_NONE)
            TP_TRY(add_piece(bundler, plan, m));
    return TP_OK;
}
