#include "graphs/route.h"

#include "graphs/engine.h"
#include "graphs/status.h"
#include "graphs/triangle.h"

struct end {
    enum tp_reach reach;
    struct tp_view view;
};

struct router {
    struct tp_route *route;
    const struct tp_region *region;
    const tp_transfer *transfer;
    const struct tp_plan_request *request;
    struct tp_rings *rings;
    struct end end[TP_SIDES];
    bool staged;
    bool staging_transposes;
    uint64_t effects; /* that are left to the GPU */
};

static enum tp_reach reach_of(const struct tp_place *place, int gpu, tp_triangle triangle)
{
    switch (place->memory) {
    case TP_MEMORY_PAGEABLE:
        return TP_PAGEABLE;
    case TP_MEMORY_PINNED:
        return TP_MAPPED;
    case TP_MEMORY_DEVICE:
        return place->gpu == gpu ? TP_LOCAL : TP_REMOTE;
    case TP_MEMORY_MANAGED:
        break;
    }
    /* A kernel moves its pages to the GPU, which pays only if it spares a call for each column. */
    return triangle == TP_WHOLE ? TP_REMOTE : TP_LOCAL;
}

static bool is_host(enum tp_reach reach)
{
    return reach >= TP_MAPPED;
}

static bool kernels_reach(enum tp_reach reach)
{
    return reach == TP_LOCAL || reach == TP_MAPPED;
}

static int worker_for(const struct tp_plan_request *request, const tp_transfer *transfer,
                      const struct tp_view view[TP_SIDES])
{
    for (int side = TP_DST; side >= TP_SRC; side--) {
        const int owner = tp_side_layout(transfer, (enum tp_side)side)->owner[view[side].part];
        for (int w = 0; w < request->worker_count; w++)
            if (request->workers[w].device == owner)
                return w;
    }
    return 0;
}

static uint64_t led_by(enum tp_side side)
{
    return side == TP_DST ? TP_MOVE_DST_LEADS : 0;
}

static struct tp_view packed(const struct router *router, enum tp_side side)
{
    return tp_region_packed_view(router->region, router->transfer, side,
                                 router->end[side].view.size, 0);
}

static uint64_t device_hints(const struct tp_route *route)
{
    const enum tp_side far = route->far_side;
    return led_by(far) | (route->reach[far] == TP_LOCAL ? 0 : TP_MOVE_OVER_LINK);
}

/* The GPU's whole share as one move, from `src` to `dst`. */
static struct tp_move device_move(const struct router *router, const struct tp_view *src,
                                  const struct tp_view *dst, uint64_t effects)
{
    const struct tp_passage passage = {{*src, *dst}, device_hints(router->route), effects};
    return tp_region_move(router->region, router->transfer, &passage);
}

static struct tp_ring *ring_of(const struct router *router, enum tp_ring_kind kind, bool is_vital)
{
    const struct tp_ring_name name = {router->route->worker, kind, router->route->far_side,
                                      is_vital};
    return tp_rings_get(router->rings, router->request, name, router->transfer, router->staged);
}

static void add_hop(struct tp_route *route, enum tp_task_kind kind, enum tp_engine engine,
                    uint64_t hints)
{
    route->hop[route->hops++] = (struct tp_hop){.kind = kind, .engine = engine, .hints = hints};
}

/* Makes the latest hop end in a slot, which holds that side's elements in that side's order. */
static void add_slot(const struct router *router, struct tp_ring *ring, enum tp_side side)
{
    struct tp_route *route = router->route;
    route->hop[route->hops - 1].ring = ring;
    route->hop[route->hops - 1].order = side;
    route->piece_elements =
        tp_min(route->piece_elements, ring->slot_bytes / router->end[side].view.size);
}

static enum tp_task_kind hop_kind(bool crosses, enum tp_reach from, enum tp_reach to)
{
    return tp_move_kind(crosses, is_host(from), is_host(to));
}

static bool kernels_reach_both_ends(const struct router *router)
{
    return kernels_reach(router->end[TP_SRC].reach) && kernels_reach(router->end[TP_DST].reach);
}

/* Between the far side and a slot that holds it in its own order. */
static struct tp_move crossing_move(const struct router *router)
{
    const enum tp_side side = router->route->far_side;
    const struct tp_view slot = packed(router, side), *far = &router->end[side].view;
    return side == TP_SRC ? device_move(router, far, &slot, 0) : device_move(router, &slot, far, 0);
}

/* Whether to move the bytes in their own order and rearrange them in scratch memory, which keeps
 * the link's time off the GPU's cores. */
static bool wants_scratch(const struct router *router, const struct tp_move *direct)
{
    const enum tp_side side = router->route->far_side;
    const struct end *far = &router->end[side];
    if (far->reach == TP_LOCAL)
        return false;
    if (!kernels_reach_both_ends(router))
        return tp_transfer_crosses(router->transfer) || router->effects & TP_ARITHMETIC ||
               (router->effects & TP_MASKS && router->end[TP_DST].reach == TP_LOCAL);
    /* A copy engine would move what the mask leaves out, too. */
    if (router->effects & TP_MASKS)
        return false;
    const struct tp_move crossing = crossing_move(router);
    const uint64_t column_bits =
        far->view.address | (uint64_t)tp_max(far->view.stride[0], far->view.stride[2]);
    const bool is_small = router->route->item_bytes / tp_transfer_parts(router->transfer) <=
                          tp_mapped_kernel_bytes(direct, column_bits, router->staged);
    return !(is_small && router->request->fuse) && tp_move_suits_copy_engine(&crossing);
}

static void add_hops_through(const struct router *router, struct tp_ring *scratch)
{
    struct tp_route *route = router->route;
    const enum tp_reach src = router->end[TP_SRC].reach, dst = router->end[TP_DST].reach;
    if (src != TP_LOCAL) {
        add_hop(route, hop_kind(false, src, TP_LOCAL), TP_ENGINE_COPY, led_by(TP_SRC));
        add_slot(router, scratch, TP_SRC);
    }
    add_hop(route, hop_kind(tp_transfer_crosses(router->transfer), TP_LOCAL, TP_LOCAL),
            TP_ENGINE_KERNEL, led_by(route->far_side));
    if (dst != TP_LOCAL) {
        add_slot(router, scratch, TP_DST);
        add_hop(route, hop_kind(false, TP_LOCAL, dst), TP_ENGINE_COPY, led_by(TP_DST));
    }
}

/* A stream takes longer to pass from a kernel to a copy engine than to start another kernel. */
static bool stays_with_kernels(const struct router *router)
{
    return router->route->follows_kernel && router->request->fuse && !router->staged &&
           router->route->item_bytes <= TP_MAPPED_KERNEL_BYTES && kernels_reach_both_ends(router);
}

/* Adds the hops that the GPU makes. */
static tp_status add_device_hops(const struct router *router)
{
    struct tp_route *route = router->route;
    const struct end *src = &router->end[TP_SRC], *dst = &router->end[TP_DST];
    const enum tp_task_kind kind =
        hop_kind(tp_transfer_crosses(router->transfer) && !router->staging_transposes, src->reach,
                 dst->reach);
    const struct tp_move direct = device_move(router, &src->view, &dst->view, router->effects);
    const bool by_copy_engine = !tp_region_is_scattered(router->region, router->transfer) &&
                                !stays_with_kernels(router) && tp_move_suits_copy_engine(&direct);
    const bool needs_scratch = router->effects & TP_ARITHMETIC && !kernels_reach_both_ends(router);

    struct tp_ring *scratch = !by_copy_engine && wants_scratch(router, &direct)
                                  ? ring_of(router, TP_RING_SCRATCH, needs_scratch)
                                  : nullptr;
    if (scratch)
        add_hops_through(router, scratch);
    else if (needs_scratch)
        return tp_fail_memory("the scratch memory of a conversion");
    else if (!by_copy_engine && kernels_reach_both_ends(router))
        add_hop(route, kind, TP_ENGINE_KERNEL, direct.hints);
    else
        add_hop(route, kind, TP_ENGINE_COPY, led_by(route->far_side));
    return TP_OK;
}

static uint64_t cache_hints(const struct router *router, uint64_t shares_slot)
{
    const int64_t bytes = router->request->bytes;
    return (bytes >= TP_BYPASS_BYTES ? TP_MOVE_BYPASS_CACHE : 0) |
           (bytes >= TP_SHARE_SLOTS_BYTES && router->request->staffing.threads >= TP_LINK_THREADS
                ? shares_slot
                : 0);
}

/* Adds the GPU's hops, with a pinned slot standing in for the pageable side. */
static tp_status add_staged_hops(struct router *router, struct tp_ring *pinned,
                                 tp_status (*add_own_hops)(const struct router *router))
{
    struct tp_route *route = router->route;
    const enum tp_side side = route->far_side;
    if (router->effects & tp_staged_conversion(side)) {
        router->effects &= TP_MASKS;
        router->end[side].view.size = router->end[tp_other_side(side)].view.size;
    }
    const enum tp_side order = router->staging_transposes ? tp_other_side(side) : side;
    router->end[side] = (struct end){TP_MAPPED, packed(router, order)};

    if (side == TP_SRC) {
        add_hop(route, TP_TASK_PACK, TP_ENGINE_CPU, cache_hints(router, TP_MOVE_SHARES_DST));
        add_slot(router, pinned, order);
    }
    TP_TRY(add_own_hops(router));
    if (side == TP_DST) {
        add_slot(router, pinned, order);
        add_hop(route, TP_TASK_UNPACK, TP_ENGINE_CPU,
                led_by(side) | cache_hints(router, TP_MOVE_SHARES_SRC));
    }
    return TP_OK;
}

void tp_route_locate(struct tp_route *route, const struct tp_region *region,
                     const struct tp_item *item, const struct tp_plan_request *request)
{
    const tp_transfer *transfer = &item->transfer;
    struct tp_view *view = route->view;
    tp_region_views(region, transfer, view);
    route->item_bytes = tp_item_bytes(item);
    route->worker = worker_for(request, transfer, view);
    for (enum tp_side side = TP_SRC; side < TP_SIDES; side++)
        route->reach[side] = reach_of(&item->place[side][view[side].part],
                                      request->workers[route->worker].gpu, transfer->triangle);
    route->far_side = tp_far_side(route->reach);
    route->straddles = item->place[route->far_side][view[route->far_side].part].straddles;
}

static struct router start_route(struct tp_route *route, const struct tp_region *region,
                                 const tp_transfer *transfer, const struct tp_plan_request *request,
                                 struct tp_rings *rings)
{
    route->hops = 0;
    route->piece_elements = INT64_MAX;
    route->lacks_staging = false;
    const bool masks = tp_triangle_position(transfer->triangle, region) != TP_INSIDE;
    return (struct router){.route = route,
                           .region = region,
                           .transfer = transfer,
                           .request = request,
                           .rings = rings,
                           .end = {{route->reach[TP_SRC], route->view[TP_SRC]},
                                   {route->reach[TP_DST], route->view[TP_DST]}},
                           .staged = route->reach[route->far_side] == TP_PAGEABLE,
                           .effects = tp_transfer_arithmetic(transfer) | (masks ? TP_MASKS : 0)};
}

/* Even from pinned memory, enough cores convert a matrix faster than its doubles cross the link. */
static bool cores_convert_sooner(const struct router *router)
{
    const struct tp_route *route = router->route;
    return router->effects & tp_staged_conversion(route->far_side) &&
           route->reach[route->far_side] == TP_MAPPED && router->request->may_stage_pinned &&
           router->request->staffing.threads >= TP_LINK_THREADS &&
           route->item_bytes >= TP_CPU_CONVERSION_BYTES;
}

static bool driver_beats_lone_core(const struct router *router)
{
    const struct tp_plan_request *request = router->request;
    if (!request->may_block || request->staffing.threads > 1 || !request->fuse || router->effects ||
        router->route->straddles || router->route->item_bytes < TP_WAKE_BYTES ||
        router->transfer->tiles || tp_region_is_scattered(router->region, router->transfer))
        return false;
    const struct tp_move crossing = crossing_move(router);
    struct router unstaged = *router;
    unstaged.staged = false;
    return crossing.width >= TP_DRIVER_RUN_BYTES && tp_move_is_flat(&crossing) &&
           (!tp_transfer_crosses(router->transfer) || ring_of(&unstaged, TP_RING_SCRATCH, false));
}

static bool core_transposes_sooner(const struct router *router)
{
    const struct tp_route *route = router->route;
    return tp_transfer_crosses(router->transfer) && router->request->fuse && !router->effects &&
           route->reach[tp_other_side(route->far_side)] == TP_LOCAL &&
           !tp_region_is_scattered(router->region, router->transfer) &&
           tp_staging_transposes(route->far_side,
                                 route->item_bytes / tp_transfer_parts(router->transfer));
}

static void add_host_hop(const struct router *router)
{
    struct tp_route *route = router->route;
    add_hop(
        route,
        hop_kind(tp_transfer_crosses(router->transfer), route->reach[TP_SRC], route->reach[TP_DST]),
        TP_ENGINE_CPU, router->request->bytes >= TP_HOST_BYPASS_BYTES ? TP_MOVE_BYPASS_CACHE : 0);
}

tp_status tp_route_choose(struct tp_route *route, const struct tp_region *region,
                          const tp_transfer *transfer, const struct tp_plan_request *request,
                          struct tp_rings *rings)
{
    struct router router = start_route(route, region, transfer, request, rings);
    if (tp_route_stays_on_host(route)) {
        add_host_hop(&router);
        return TP_OK;
    }
    const bool is_pageable = router.staged;
    router.staged = is_pageable ? !driver_beats_lone_core(&router) : cores_convert_sooner(&router);
    struct tp_ring *pinned = router.staged ? ring_of(&router, TP_RING_PINNED, false) : nullptr;
    if (pinned) {
        router.staging_transposes = core_transposes_sooner(&router);
        return add_staged_hops(&router, pinned, add_device_hops);
    }
    router.staged = is_pageable;
    if (is_pageable) {
        if (route->straddles)
            return tp_fail(TP_ERROR_MEMORY,
                           "the host matrix is only partly pinned, so it must be staged, but no "
                           "staging memory is free");
        route->lacks_staging = true;
    }
    return add_device_hops(&router);
}

static tp_status add_kernel_hop(const struct router *router)
{
    struct tp_route *route = router->route;
    add_hop(route, hop_kind(false, route->reach[TP_SRC], route->reach[TP_DST]), TP_ENGINE_KERNEL,
            device_hints(route));
    return TP_OK;
}

/* StarPU gives each task to one worker, so the CPU's work is cut up though it needs no slot. */
static void add_host_table_hop(const struct router *router)
{
    add_host_hop(router);
    router->route->piece_elements =
        tp_clamp(router->request->bytes / TP_STAGED_PIECES, TP_LEAST_SLOT_BYTES, TP_CHUNK_BYTES) /
        router->end[TP_SRC].view.size;
}

bool tp_route_choose_for_table(struct tp_route *route, const struct tp_region *region,
                               const tp_transfer *transfer, const struct tp_plan_request *request,
                               struct tp_rings *rings)
{
    const bool suits_kernel = route->reach[tp_other_side(route->far_side)] == TP_LOCAL &&
                              route->reach[route->far_side] != TP_REMOTE;
    if (!suits_kernel && !tp_route_stays_on_host(route))
        return false;
    struct router router = start_route(route, region, transfer, request, rings);
    if (!suits_kernel) {
        add_host_table_hop(&router);
        return true;
    }
    if (!router.staged)
        return add_kernel_hop(&router) == TP_OK;
    struct tp_ring *pinned = ring_of(&router, TP_RING_PINNED, false);
    return pinned && add_staged_hops(&router, pinned, add_kernel_hop) == TP_OK;
}
