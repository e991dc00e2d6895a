#include "graphs/bundle.h"

#include "graphs/status.h"
#include "graphs/tuning.h"

#include <stdlib.h>

/* A part of a region, small enough for one entry of a table. */
struct tp_member {
    const tp_transfer *transfer;
    struct tp_region region;
    int way; /* its worker, far side and reach in one number; TP_NONE once it has a task */
};

static int way_of(const struct tp_route *route)
{
    const int direction = route->worker * TP_SIDES + (int)route->far_side;
    return direction * TP_REACHES + (int)route->reach[route->far_side];
}

static struct tp_route located_route(int way)
{
    const int direction = way / TP_REACHES;
    struct tp_route route = {.worker = direction / TP_SIDES,
                             .reach = {TP_LOCAL, TP_LOCAL},
                             .far_side = (enum tp_side)(direction % TP_SIDES)};
    route.reach[route.far_side] = (enum tp_reach)(way % TP_REACHES);
    return route;
}

static bool make_room(struct tp_bundler *bundler, int64_t members, int hops)
{
    const struct tp_lender *lender = &bundler->request->lender;
    if (!bundler->has_asked_for_table)
        bundler->spare_entries = lender->table(lender->self, &bundler->table);
    bundler->has_asked_for_table = true;
    if (bundler->spare_entries < members * hops)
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
    bundler->spare_entries -= members * hops;
    return true;
}

bool tp_bundler_take(struct tp_bundler *bundler, const tp_transfer *transfer,
                     const struct tp_region *region, struct tp_route *route)
{
    const struct tp_plan_request *request = bundler->request;
    const int64_t bytes = tp_region_elements(region) * transfer->elem_size;
    if (request->item_count < TP_BUNDLED_TRANSFERS || !request->fuse || bytes > TP_BUNDLED_BYTES ||
        transfer->elem_size > TP_ENTRY_BYTES ||
        !tp_route_choose_kernel(route, transfer, request, bundler->rings))
        return false;

    const bool is_whole = bytes <= TP_ENTRY_BYTES;
    struct tp_grid grid;
    if (!is_whole)
        grid = tp_region_grid(region, transfer, route->far_side, TP_ENTRY_BYTES);
    const int64_t members = is_whole ? 1 : tp_grid_cells(&grid);
    if (!make_room(bundler, members, route->hops))
        return false;
    for (int64_t m = 0; m < members; m++)
        bundler->members[bundler->count++] = (struct tp_member){
            transfer,
            is_whole ? *region : tp_region_piece(region, transfer, route->far_side, &grid, m),
            way_of(route)};
    return true;
}

static int64_t bytes_of(const struct tp_member *member)
{
    return tp_region_elements(&member->region) * member->transfer->elem_size;
}

/* In a slot, each member starts on a line of the link. */
static int64_t room_for(const struct tp_member *member)
{
    return tp_ceil_div(bytes_of(member), TP_LINK_LINE) * TP_LINK_LINE;
}

/* The member's move on one hop of a route, which has at most one slot. */
static struct tp_move entry_for(const struct tp_member *member, const struct tp_route *route,
                                int hop, uintptr_t in_slot)
{
    struct tp_view view[TP_SIDES];
    for (enum tp_side side = TP_SRC; side < TP_SIDES; side++) {
        const bool is_slot = side == TP_SRC ? hop > 0 : hop < route->hops - 1;
        view[side] = is_slot ? tp_region_packed_view(&member->region, member->transfer,
                                                     route->far_side, in_slot)
                             : tp_region_view(&member->region, member->transfer, side);
    }
    return tp_region_move(&member->region, member->transfer->elem_size, &view[TP_SRC],
                          &view[TP_DST], route->hop[hop].hints);
}

/* Adds one piece, of the members from `first` on that go its way and fit in its slot. */
static tp_status add_piece(const struct tp_bundler *bundler, struct tp_plan *plan, int32_t first)
{
    const int way = bundler->members[first].way;
    struct tp_route route = located_route(way);
    tp_route_choose_kernel(&route, bundler->members[first].transfer, bundler->request,
                           bundler->rings);
    struct tp_chain chain = {0};
    TP_TRY(tp_route_add_chain(&route, plan, &chain));

    for (int h = 0; h < route.hops; h++) {
        struct tp_move *entries = &bundler->table[plan->entries];
        int32_t count = 0;
        int64_t bytes = 0, room = 0;
        for (int32_t m = first; m < bundler->count; m++) {
            struct tp_member *member = &bundler->members[m];
            if (member->way != way)
                continue;
            if (room + room_for(member) > route.piece_bytes)
                break;
            entries[count++] = entry_for(member, &route, h, chain.slots[0] + (uintptr_t)room);
            bytes += bytes_of(member);
            room += room_for(member);
            if (h == route.hops - 1)
                member->way = TP_NONE;
        }
        chain.tasks[h].move = tp_move_of_table(entries, count, bytes);
        plan->entries += count;
    }
    return TP_OK;
}

tp_status tp_bundler_add_tasks(struct tp_bundler *bundler, struct tp_plan *plan)
{
    for (int32_t m = 0; m < bundler->count; m++)
        if (bundler->members[m].way != TP_NONE)
            TP_TRY(add_piece(bundler, plan, m));
    return TP_OK;
}
