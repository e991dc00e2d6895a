#include "graphs/plan.h"

#include "graphs/bundle.h"
#include "graphs/status.h"

#include <stdlib.h>
#include <string.h>

/* A routed region, and how far its pieces have been added. */
struct flow {
    struct tp_region region;
    int32_t item, tile;
    struct tp_route route;
    struct tp_grid grid;
    int64_t pieces, added;
};

struct builder {
    struct tp_plan *plan;
    const struct tp_plan_request *request;
    struct tp_rings rings;
    struct tp_bundler bundler;
    struct flow flows[TP_MAX_DEVICES];
    int flow_count;
};

static tp_status check_task_count(int64_t count)
{
    if (count <= TP_MAX_TASKS)
        return TP_OK;
    return tp_fail(TP_ERROR_LIMIT,
                   "the transfer needs more than %d tasks; use larger blocks, or let tiles fuse",
                   TP_MAX_TASKS);
}

tp_status tp_plan_reserve(struct tp_plan *plan, int hops)
{
    if (plan->count + hops <= plan->capacity)
        return TP_OK;
    TP_TRY(check_task_count(plan->count + hops));
    const int32_t capacity = (int32_t)tp_min(4 * (int64_t)plan->capacity, TP_MAX_TASKS);
    struct tp_task *tasks = malloc((size_t)capacity * sizeof *tasks);
    if (!tasks)
        return tp_fail_memory("a plan");
    memcpy(tasks, plan->tasks, (size_t)plan->count * sizeof *tasks);
    tp_plan_release(plan);
    plan->tasks = tasks;
    plan->capacity = capacity;
    return TP_OK;
}

static const tp_transfer *transfer_of(const struct builder *builder, const struct flow *flow)
{
    return &builder->request->items[flow->item].transfer;
}

static tp_status add_piece(struct builder *builder, const struct flow *flow,
                           const struct tp_region *piece, const struct tp_view view[TP_SIDES])
{
    const struct tp_route *route = &flow->route;
    const tp_transfer *transfer = transfer_of(builder, flow);
    struct tp_chain chain;
    TP_TRY(tp_route_add_chain(route, builder->plan, &chain));

    struct tp_view from = view[TP_SRC];
    for (int h = 0; h < route->hops; h++) {
        const struct tp_hop *hop = &route->hop[h];
        const struct tp_view to =
            hop->ring ? tp_region_packed_view(piece, transfer, hop->order, chain.slots[h])
                      : view[TP_DST];
        struct tp_task *task = &chain.tasks[h];
        task->move = tp_region_move(piece, transfer->elem_size, &from, &to, hop->hints);
        task->region = *piece;
        task->item = flow->item;
        task->tile = flow->tile;
        from = to;
    }
    return TP_OK;
}

/* Takes a piece from each flow in turn, so that every device's link is busy from the start. */
static tp_status drain_flows(struct builder *builder)
{
    for (bool more = true; more;) {
        more = false;
        for (int f = 0; f < builder->flow_count; f++) {
            struct flow *flow = &builder->flows[f];
            if (flow->added == flow->pieces)
                continue;
            const tp_transfer *transfer = transfer_of(builder, flow);
            const struct tp_region piece = tp_region_piece(
                &flow->region, transfer, flow->route.far_side, &flow->grid, flow->added++);
            const struct tp_view view[TP_SIDES] = {tp_region_view(&piece, transfer, TP_SRC),
                                                   tp_region_view(&piece, transfer, TP_DST)};
            TP_TRY(add_piece(builder, flow, &piece, view));
            more = true;
        }
    }
    builder->flow_count = 0;
    return TP_OK;
}

static tp_status add_region(struct builder *builder, int32_t item, int32_t tile,
                            const struct tp_region *region)
{
    const struct tp_plan_request *request = builder->request;
    const tp_transfer *transfer = &request->items[item].transfer;
    struct flow *flow = &builder->flows[builder->flow_count];
    flow->item = item;
    flow->tile = tile;
    tp_route_locate(&flow->route, region, &request->items[item], request);
    if (tile == TP_NONE && tp_bundler_take(&builder->bundler, transfer, region, &flow->route))
        return TP_OK;
    TP_TRY(tp_route_choose(&flow->route, region, transfer, request, &builder->rings));
    if (tp_region_elements(region) * transfer->elem_size <= flow->route.piece_bytes)
        return add_piece(builder, flow, region, flow->route.view);

    flow->region = *region;
    flow->grid = tp_region_grid(region, transfer, flow->route.far_side, flow->route.piece_bytes);
    flow->pieces = tp_grid_cells(&flow->grid);
    flow->added = 0;
    TP_TRY(check_task_count(flow->pieces * flow->route.hops));
    return ++builder->flow_count == TP_MAX_DEVICES ? drain_flows(builder) : TP_OK;
}

/* Adds the m by n elements from (i, j) on, which nobody waits for separately. */
static tp_status add_window(struct builder *builder, int32_t item, int32_t tile, int64_t i,
                            int64_t j, int64_t m, int64_t n)
{
    const tp_transfer *transfer = &builder->request->items[item].transfer;
    const bool fuse = builder->request->fuse;
    const struct tp_axis_cut all_rows = tp_axis_cut_begin(transfer, TP_ROWS, fuse, i, m);
    struct tp_axis_cut cols = tp_axis_cut_begin(transfer, TP_COLS, fuse, j, n);
    TP_TRY(check_task_count(tp_axis_cut_least_runs(&all_rows) * tp_axis_cut_least_runs(&cols)));

    struct tp_region region;
    while (tp_axis_cut_next(&cols, &region.run[TP_COLS]))
        for (struct tp_axis_cut rows = all_rows; tp_axis_cut_next(&rows, &region.run[TP_ROWS]);)
            TP_TRY(add_region(builder, item, tile, &region));
    return TP_OK;
}

static tp_status add_item(struct builder *builder, int32_t index)
{
    const struct tp_item *item = &builder->request->items[index];
    const int64_t m = item->transfer.m, n = item->transfer.n;
    const int64_t mb = item->grain[TP_ROWS], nb = item->grain[TP_COLS];
    if (m == 0 || n == 0)
        return TP_OK;
    if (mb == 0) {
        const int64_t i = item->first[TP_ROWS], j = item->first[TP_COLS];
        return add_window(builder, index, TP_NONE, i, j, m - i, n - j);
    }

    builder->plan->has_tiles = true;
    int32_t tile = 0;
    for (int64_t j = 0; j < n; j += nb)
        for (int64_t i = 0; i < m; i += mb) {
            TP_TRY(add_window(builder, index, tile++, i, j, tp_min(mb, m - i), tp_min(nb, n - j)));
            TP_TRY(drain_flows(builder));
        }
    return TP_OK;
}

static tp_status add_items(struct builder *builder)
{
    for (int32_t item = 0; item < builder->request->item_count; item++)
        TP_TRY(add_item(builder, item));
    TP_TRY(drain_flows(builder));
    return tp_bundler_add_tasks(&builder->bundler, builder->plan);
}

tp_status tp_plan_build(struct tp_plan *plan, const struct tp_plan_request *request)
{
    /* Small copies come by the thousand, so the large arrays here are left uninitialised. */
    memset(plan, 0, offsetof(struct tp_plan, few));
    plan->tasks = plan->few;
    plan->capacity = TP_MAX_HOPS;
    plan->has_several_items = request->item_count > 1;

    struct builder builder;
    builder.plan = plan;
    builder.request = request;
    builder.flow_count = 0;
    builder.bundler = (struct tp_bundler){.request = request, .rings = &builder.rings};
    memset(builder.rings.opened, 0, sizeof builder.rings.opened);

    const tp_status status = add_items(&builder);
    free(builder.bundler.members);
    return status;
}

struct tp_label tp_task_label(const struct tp_task *task, const struct tp_plan_request *request)
{
    const int64_t nb = tp_transfer_nb(&request->items[task->item].transfer);
    const struct tp_run *run = task->region.run;
    return (struct tp_label){task->kind,
                             tp_tile_number(run[TP_ROWS].start / nb, run[TP_COLS].start / nb)};
}

void tp_plan_release(struct tp_plan *plan)
{
    if (plan->tasks != plan->few)
        free(plan->tasks);
    plan->tasks = plan->few;
}
