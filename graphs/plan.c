#include "graphs/plan.h"

#include "graphs/route.h"
#include "graphs/status.h"

#include <stdlib.h>
#include <string.h>

/* A routed region, and how far its pieces have been added. */
struct flow {
    struct tp_region region;
    struct tp_route route;
    struct tp_grid grid;
    int64_t pieces, added;
};

struct builder {
    struct tp_plan *plan;
    const struct tp_plan_request *request;
    struct tp_rings rings;
    struct flow flows[TP_MAX_DEVICES];
    int flow_count;
};

static tp_status too_many_tasks(void)
{
    return tp_fail(TP_ERROR_LIMIT,
                   "the transfer needs more than %d tasks; use larger blocks, or let tiles fuse",
                   TP_MAX_TASKS);
}

static tp_status reserve(struct tp_plan *plan, int more)
{
    if (plan->count + more <= plan->capacity)
        return TP_OK;
    if (plan->count + more > TP_MAX_TASKS)
        return too_many_tasks();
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

/* Adds one task for each hop of a piece, with the edges that its slots call for. */
static tp_status add_piece(struct builder *builder, const struct tp_region *piece,
                           const struct tp_view view[TP_SIDES], const struct tp_route *route)
{
    struct tp_plan *plan = builder->plan;
    const tp_transfer *transfer = builder->request->transfer;
    TP_TRY(reserve(plan, route->hops));

    struct tp_view from = view[TP_SRC];
    for (int h = 0; h < route->hops; h++) {
        const struct tp_hop *hop = &route->hop[h];
        const int32_t index = plan->count++;
        const int slot = hop->ring ? tp_ring_take(hop->ring) : TP_NONE;
        const struct tp_view to =
            hop->ring ? tp_region_packed_view(piece, transfer, hop->order, hop->ring->address[slot])
                      : view[TP_DST];
        plan->tasks[index] = (struct tp_task){
            .move = tp_region_move(piece, transfer->elem_size, &from, &to, hop->hints),
            .region = *piece,
            .kind = hop->kind,
            .engine = hop->engine,
            .worker = route->worker,
            .after = {[TP_EDGE_DATA] = h > 0 ? index - 1 : TP_NONE,
                      [TP_EDGE_REUSE] = hop->ring ? hop->ring->last_reader[slot] : TP_NONE},
            .slot = slot,
        };
        if (hop->ring)
            hop->ring->last_reader[slot] = index + 1;
        from = to;
    }
    plan->pieces++;
    plan->workers |= 1U << route->worker;
    plan->cpu_reads |= route->hop[0].engine == TP_ENGINE_CPU;
    plan->cpu_writes |= route->hop[route->hops - 1].engine == TP_ENGINE_CPU;
    plan->device_writes |= route->hop[route->hops - 1].engine != TP_ENGINE_CPU;
    plan->lacks_staging |= route->lacks_staging;
    return TP_OK;
}

/* Takes a piece from each flow in turn, so that every device's link is busy from the start. */
static tp_status drain_flows(struct builder *builder)
{
    const tp_transfer *transfer = builder->request->transfer;
    for (bool more = true; more;) {
        more = false;
        for (int f = 0; f < builder->flow_count; f++) {
            struct flow *flow = &builder->flows[f];
            if (flow->added == flow->pieces)
                continue;
            const struct tp_region piece = tp_region_piece(
                &flow->region, transfer, flow->route.far_side, &flow->grid, flow->added++);
            const struct tp_view view[TP_SIDES] = {tp_region_view(&piece, transfer, TP_SRC),
                                                   tp_region_view(&piece, transfer, TP_DST)};
            TP_TRY(add_piece(builder, &piece, view, &flow->route));
            more = true;
        }
    }
    builder->flow_count = 0;
    return TP_OK;
}

static tp_status add_region(struct builder *builder, const struct tp_region *region)
{
    const tp_transfer *transfer = builder->request->transfer;
    struct flow *flow = &builder->flows[builder->flow_count];
    TP_TRY(tp_route_choose(&flow->route, region, builder->request, &builder->rings));
    if (tp_region_elements(region) * transfer->elem_size <= flow->route.piece_bytes)
        return add_piece(builder, region, flow->route.view, &flow->route);

    flow->region = *region;
    flow->grid = tp_region_grid(region, transfer, flow->route.far_side, flow->route.piece_bytes);
    flow->pieces = tp_grid_cells(&flow->grid);
    flow->added = 0;
    if (flow->pieces * flow->route.hops > TP_MAX_TASKS)
        return too_many_tasks();
    return ++builder->flow_count == TP_MAX_DEVICES ? drain_flows(builder) : TP_OK;
}

tp_status tp_plan_build(struct tp_plan *plan, const struct tp_plan_request *request)
{
    /* Small copies come by the thousand, so the large arrays here are left uninitialised. */
    memset(plan, 0, offsetof(struct tp_plan, few));
    plan->tasks = plan->few;
    plan->capacity = TP_MAX_HOPS;
    const tp_transfer *transfer = request->transfer;
    if (transfer->m == 0 || transfer->n == 0)
        return TP_OK;

    struct builder builder;
    builder.plan = plan;
    builder.request = request;
    builder.flow_count = 0;
    memset(builder.rings.opened, 0, sizeof builder.rings.opened);

    const struct tp_axis_cut all_rows = tp_axis_cut_begin(transfer, TP_ROWS, request->fuse);
    struct tp_axis_cut cols = tp_axis_cut_begin(transfer, TP_COLS, request->fuse);
    if (tp_axis_cut_least_runs(&all_rows) * tp_axis_cut_least_runs(&cols) > TP_MAX_TASKS)
        return too_many_tasks();

    struct tp_region region;
    while (tp_axis_cut_next(&cols, &region.run[TP_COLS]))
        for (struct tp_axis_cut rows = all_rows; tp_axis_cut_next(&rows, &region.run[TP_ROWS]);)
            TP_TRY(add_region(&builder, &region));
    return drain_flows(&builder);
}

void tp_plan_release(struct tp_plan *plan)
{
    if (plan->tasks != plan->few)
        free(plan->tasks);
    plan->tasks = plan->few;
}
