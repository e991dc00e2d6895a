#include "graphs/plan.h"

#include "graphs/bundle.h"
#include "graphs/chain.h"
#include "graphs/scatter.h"
#include "graphs/status.h"
#include "graphs/triangle.h"

#include <stdlib.h>
#include <string.h>

/* Some elements of an item that nobody waits for separately. */
struct window {
    int32_t item, tile;
    bool bundles; /* its small regions are too many to travel alone */
};

/* A routed region, and how far its pieces have been added. */
struct flow {
    struct tp_region region;
    struct window window;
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
    uint32_t kernel_workers; /* a bit for each one with a piece that ends in a kernel */
    int64_t shards;          /* that travel apart */
};

static tp_status check_task_count(int64_t count)
{
    if (count <= TP_MAX_TASKS)
        return TP_OK;
    return tp_fail(TP_ERROR_LIMIT,
                   "the transfer needs more than %d tasks; use larger blocks, sizes of which one "
                   "divides the other, or fused tiles",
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

static const tp_transfer *transfer_of(const struct builder *builder, struct window window)
{
    return &builder->request->items[window.item].transfer;
}

/* `entries` is for a scattered piece, and NULL otherwise. */
static tp_status add_chain(struct builder *builder, const struct flow *flow,
                           const struct tp_region *piece, const struct tp_view view[TP_SIDES],
                           struct tp_move entries[])
{
    const struct tp_route *route = &flow->route;
    const tp_transfer *transfer = transfer_of(builder, flow->window);
    struct tp_chain chain;
    TP_TRY(tp_route_add_chain(route, builder->plan, &chain));
    for (int h = 0; h < route->hops; h++) {
        const struct tp_passage passage =
            tp_route_passage(route, h, transfer, piece, view, chain.slots);
        const bool scatters =
            entries && h == (tp_scatter_side(transfer) == TP_SRC ? 0 : route->hops - 1);
        struct tp_task *task = &chain.tasks[h];
        task->move = scatters ? tp_scatter_move(piece, transfer, &passage, entries)
                              : tp_region_move(piece, transfer, &passage);
        task->region = *piece;
        task->item = flow->window.item;
        task->tile = flow->window.tile;
    }
    builder->kernel_workers |= (uint32_t)(route->hop[route->hops - 1].engine == TP_ENGINE_KERNEL)
                               << route->worker;
    builder->plan->has_tables |= entries != nullptr;
    return TP_OK;
}

static tp_status add_piece(struct builder *builder, const struct flow *flow,
                           const struct tp_region *piece, const struct tp_view view[TP_SIDES])
{
    const tp_transfer *transfer = transfer_of(builder, flow->window);
    if (tp_triangle_position(transfer->triangle, piece) == TP_OUTSIDE)
        return TP_OK;
    if (!tp_region_is_scattered(piece, transfer))
        return add_chain(builder, flow, piece, view, nullptr);

    const struct tp_lender *lender = &builder->request->lender;
    const int64_t shards = tp_region_shards(piece, transfer);
    struct tp_move *entries =
        shards <= TP_MOST_ENTRIES ? lender->table(lender->self, shards) : nullptr;
    if (entries)
        return add_chain(builder, flow, piece, view, entries);
    for (int64_t s = 0; s < shards; s++) {
        struct tp_region shard;
        struct tp_view shard_view[TP_SIDES];
        if (!tp_region_shard(piece, transfer, s, &shard))
            continue;
        tp_region_views(&shard, transfer, shard_view);
        TP_TRY(add_chain(builder, flow, &shard, shard_view, nullptr));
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
            const tp_transfer *transfer = transfer_of(builder, flow->window);
            const struct tp_region piece = tp_region_piece(
                &flow->region, transfer, flow->route.far_side, &flow->grid, flow->added++);
            struct tp_view view[TP_SIDES];
            tp_region_views(&piece, transfer, view);
            TP_TRY(add_piece(builder, flow, &piece, view));
            more = true;
        }
    }
    builder->flow_count = 0;
    return TP_OK;
}

/* Starts the next flow, and finds its two ends. */
static struct flow *locate_flow(struct builder *builder, struct window window,
                                const struct tp_region *region)
{
    struct flow *flow = &builder->flows[builder->flow_count];
    flow->window = window;
    tp_route_locate(&flow->route, region, &builder->request->items[window.item], builder->request);
    return flow;
}

static tp_status add_flow(struct builder *builder, struct flow *flow,
                          const struct tp_region *region)
{
    const tp_transfer *transfer = transfer_of(builder, flow->window);
    if (flow->window.bundles && tp_bundler_take(&builder->bundler, transfer, region, &flow->route))
        return TP_OK;
    flow->route.follows_kernel = builder->kernel_workers >> flow->route.worker & 1;
    TP_TRY(tp_route_choose(&flow->route, region, transfer, builder->request, &builder->rings));
    const int64_t elements = tp_region_elements(region);
    int64_t most = flow->route.piece_elements;
    if (tp_region_is_scattered(region, transfer))
        most = tp_min(most,
                      tp_saturating_mul(region->run[TP_ROWS].length * region->run[TP_COLS].length,
                                        TP_MOST_ENTRIES));
    if (elements <= most)
        return add_piece(builder, flow, region, flow->route.view);

    flow->region = *region;
    flow->grid = tp_region_grid(region, transfer, flow->route.far_side, most);
    flow->pieces = tp_grid_cells(&flow->grid);
    flow->added = 0;
    TP_TRY(check_task_count(flow->pieces * flow->route.hops));
    return ++builder->flow_count == TP_MAX_DEVICES ? drain_flows(builder) : TP_OK;
}

static void allow_bundles(struct builder *builder, struct window *window, bool is_worthwhile)
{
    window->bundles |= is_worthwhile && builder->request->fuse && window->tile == TP_NONE;
    builder->plan->is_patchwork |= window->bundles;
}

/* Adds a region as one flow, or if it is scattered maybe as one for each shard. */
static tp_status add_flows(struct builder *builder, struct window window,
                           const struct tp_region *region)
{
    if (tp_region_elements(region) == 0)
        return TP_OK;
    const tp_transfer *transfer = transfer_of(builder, window);
    struct flow *flow = locate_flow(builder, window, region);
    if (!tp_region_is_scattered(region, transfer) ||
        tp_scatter_is_possible(&flow->route, region, transfer, builder->request, &builder->rings))
        return add_flow(builder, flow, region);

    const int64_t shards = tp_region_shards(region, transfer);
    TP_TRY(check_task_count(builder->shards += shards));
    allow_bundles(builder, &window, builder->shards >= TP_BUNDLED_REGIONS);
    for (int64_t s = 0; s < shards; s++) {
        struct tp_region shard;
        if (tp_region_shard(region, transfer, s, &shard))
            TP_TRY(add_flow(builder, locate_flow(builder, window, &shard), &shard));
    }
    return TP_OK;
}

/* Adds what a cut along one axis finds inside the triangle, and leaves the rest in `region`. */
static tp_status add_inside(struct builder *builder, struct window window, struct tp_region *region,
                            enum tp_axis axis)
{
    if (tp_region_elements(region) == 0)
        return TP_OK;
    const struct tp_region inside =
        tp_triangle_split(transfer_of(builder, window)->triangle, region, axis);
    return add_flows(builder, window, &inside);
}

/* Cuts a region into panels, so that only a thin stair of blocks on the diagonal needs a mask. */
static tp_status add_stairs(struct builder *builder, struct window window, struct tp_region region,
                            enum tp_side side)
{
    const tp_transfer *transfer = transfer_of(builder, window);
    const enum tp_axis inner = tp_inner_axis(transfer, side);
    TP_TRY(add_inside(builder, window, &region, tp_other_axis(inner)));
    TP_TRY(add_inside(builder, window, &region, inner));
    const int64_t elements = tp_region_elements(&region);
    if (elements == 0)
        return TP_OK;

    builder->plan->is_patchwork = true;
    const struct tp_grid grid =
        tp_region_grid(&region, transfer, side,
                       tp_max(tp_ceil_div(elements, TP_STAIRS),
                              tp_ceil_div(TP_LEAST_STAIR_BYTES, tp_side_size(transfer, TP_SRC))));
    for (int64_t p = 0; p < tp_grid_cells(&grid); p++) {
        struct tp_region panel = tp_region_piece(&region, transfer, side, &grid, p);
        TP_TRY(add_inside(builder, window, &panel, inner));
        TP_TRY(add_flows(builder, window, &panel));
    }
    return TP_OK;
}

static tp_status add_region(struct builder *builder, struct window window,
                            const struct tp_region *region)
{
    const tp_transfer *transfer = transfer_of(builder, window);
    const enum tp_position position = tp_triangle_position(transfer->triangle, region);
    if (position == TP_OUTSIDE)
        return TP_OK;
    if (position == TP_ACROSS &&
        tp_region_elements(region) * tp_side_size(transfer, TP_SRC) > TP_LEAST_STAIR_BYTES) {
        const struct tp_route *route = &locate_flow(builder, window, region)->route;
        if (tp_route_has_link(route))
            return add_stairs(builder, window, *region, route->far_side);
    }
    return add_flows(builder, window, region);
}

static bool has_many_regions(const tp_transfer *transfer, const struct tp_axis_cut *rows,
                             const struct tp_axis_cut *cols)
{
    /* One set of edges leaves a part few regions, and counting them would delay small calls. */
    if (rows->edge_count + cols->edge_count < 2)
        return false;
    const int64_t many = TP_BUNDLED_REGIONS * tp_transfer_parts(transfer);
    return tp_axis_cut_count(*rows, many) * tp_axis_cut_count(*cols, many) >= many;
}

static tp_status add_window(struct builder *builder, struct window window, struct tp_interval i,
                            struct tp_interval j)
{
    const struct tp_plan_request *request = builder->request;
    const tp_transfer *transfer = transfer_of(builder, window);
    const struct tp_axis_cut all_rows = tp_axis_cut_begin(transfer, TP_ROWS, request->fuse, i);
    struct tp_axis_cut cols = tp_axis_cut_begin(transfer, TP_COLS, request->fuse, j);
    TP_TRY(check_task_count(all_rows.least_runs * cols.least_runs));

    allow_bundles(builder, &window,
                  request->item_count >= TP_BUNDLED_TRANSFERS ||
                      has_many_regions(transfer, &all_rows, &cols));

    struct tp_region region;
    while (tp_axis_cut_next(&cols, &region.run[TP_COLS]))
        for (struct tp_axis_cut rows = all_rows; tp_axis_cut_next(&rows, &region.run[TP_ROWS]);)
            TP_TRY(add_region(builder, window, &region));
    return TP_OK;
}

static tp_status add_item(struct builder *builder, int32_t index)
{
    const struct tp_item *item = &builder->request->items[index];
    const int64_t m = item->transfer.m, n = item->transfer.n;
    const int64_t mb = item->grain[TP_ROWS], nb = item->grain[TP_COLS];
    struct window window = {.item = index, .tile = TP_NONE};
    if (tp_transfer_is_empty(&item->transfer))
        return TP_OK;
    if (mb == 0)
        return add_window(builder, window, item->window[TP_ROWS], item->window[TP_COLS]);

    builder->plan->has_tiles = true;
    window.tile = 0;
    for (int64_t j = 0; j < n; j += nb)
        for (int64_t i = 0; i < m; i += mb, window.tile++) {
            TP_TRY(add_window(builder, window, (struct tp_interval){i, tp_min(i + mb, m)},
                              (struct tp_interval){j, tp_min(j + nb, n)}));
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
    plan->is_patchwork = request->item_count > 1;

    struct builder builder;
    builder.plan = plan;
    builder.request = request;
    builder.flow_count = 0;
    builder.kernel_workers = 0;
    builder.shards = 0;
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
