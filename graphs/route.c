#include "graphs/route.h"

#include "graphs/status.h"
#include "graphs/tuning.h"

/* How a worker's GPU gets at some memory, nearest first. */
enum reach {
    LOCAL,    /* its own memory */
    REMOTE,   /* another GPU's or managed memory: by copy engine only */
    MAPPED,   /* pinned host memory: by copy engine or kernel */
    PAGEABLE, /* through a pinned slot, or slowly by the driver */
};

struct end {
    enum reach reach;
    struct tp_view view;
};

struct router {
    struct tp_route *route;
    const struct tp_region *region;
    const struct tp_plan_request *request;
    struct tp_rings *rings;
    struct end end[TP_SIDES];
    bool staged;
};

static enum reach reach_of(const struct tp_place *place, int gpu)
{
    switch (place->memory) {
    case TP_MEMORY_PAGEABLE:
        return PAGEABLE;
    case TP_MEMORY_PINNED:
        return MAPPED;
    case TP_MEMORY_DEVICE:
        return place->gpu == gpu ? LOCAL : REMOTE;
    case TP_MEMORY_MANAGED:
        break;
    }
    return REMOTE;
}

static bool is_host(enum reach reach)
{
    return reach >= MAPPED;
}

static bool kernels_reach(enum reach reach)
{
    return reach == LOCAL || reach == MAPPED;
}

static int worker_for(const struct tp_plan_request *request, const int part[TP_SIDES])
{
    for (int side = TP_DST; side >= TP_SRC; side--) {
        const int owner = tp_side_layout(request->transfer, (enum tp_side)side)->owner[part[side]];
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
    return tp_region_packed_view(router->region, router->request->transfer, side, 0);
}

bool tp_move_suits_copy_engine(const struct tp_move *move)
{
    if (!tp_move_is_flat(move)) {
        const struct tp_grid calls = tp_move_copy_calls(move);
        const int64_t count = tp_grid_cells(&calls);
        if (count > 1)
            return move->width >= TP_BYTES_PER_COPY_RUN &&
                   tp_move_bytes(move) / count >= TP_BYTES_PER_COPY_CALL;
    }
    const bool writes = move->hints & TP_MOVE_DST_LEADS;
    const int64_t pitch = writes ? move->dim[0].dst : move->dim[0].src, runs = tp_move_runs(move);
    if (move->hints & TP_MOVE_OVER_LINK) {
        if (pitch >= TP_SPARSE_PITCH_BYTES)
            return move->width >= TP_SPARSE_RUN_BYTES || runs < TP_SPARSE_RUNS;
        /* A kernel can read across gaps, but must write around them. */
        if (pitch > move->width && (writes || pitch > TP_DENSE_PITCH_BYTES))
            return true;
    }
    return move->width >= TP_DENSE_RUN_BYTES || runs < TP_DENSE_RUNS;
}

/* The GPU's whole share as one move, from `src` to `dst`. */
static struct tp_move device_move(const struct router *router, const struct tp_view *src,
                                  const struct tp_view *dst)
{
    const enum tp_side far = router->route->far_side;
    const uint64_t hints = led_by(far) | (router->end[far].reach == LOCAL ? 0 : TP_MOVE_OVER_LINK);
    return tp_region_move(router->region, router->request->transfer->elem_size, src, dst, hints);
}

static struct tp_ring *ring_of(const struct router *router, enum tp_ring_kind kind)
{
    return tp_rings_get(router->rings, router->request, router->route->worker, kind,
                        router->staged);
}

static void add_hop(struct tp_route *route, enum tp_task_kind kind, enum tp_engine engine,
                    uint64_t hints)
{
    route->hop[route->hops++] = (struct tp_hop){.kind = kind, .engine = engine, .hints = hints};
}

/* Makes the latest hop end in a slot, from which the next one will read. */
static void add_slot(struct tp_route *route, struct tp_ring *ring, enum tp_side order)
{
    route->hop[route->hops - 1].ring = ring;
    route->hop[route->hops - 1].order = order;
    route->piece_bytes = tp_min(route->piece_bytes, ring->slot_bytes);
}

static enum tp_task_kind copy_kind(enum reach from, enum reach to)
{
    if (is_host(from) == is_host(to))
        return TP_TASK_COPY;
    return is_host(from) ? TP_TASK_H2D : TP_TASK_D2H;
}

static enum tp_task_kind direct_kind(const struct router *router, enum reach from, enum reach to)
{
    return router->request->transfer->op == TP_TRANSPOSE ? TP_TASK_TRANSPOSE : copy_kind(from, to);
}

/* Whether to move the bytes in their own order and rearrange them in scratch memory, which keeps
 * the link's time off the GPU's cores. */
static bool wants_scratch(const struct router *router)
{
    const tp_transfer *transfer = router->request->transfer;
    const enum tp_side side = router->route->far_side;
    const struct end *far = &router->end[side];
    if (far->reach == LOCAL)
        return false;
    if (!kernels_reach(router->end[TP_SRC].reach) || !kernels_reach(router->end[TP_DST].reach))
        return transfer->op == TP_TRANSPOSE;
    const struct tp_view slot = packed(router, side);
    const struct tp_move crossing = side == TP_SRC ? device_move(router, &far->view, &slot)
                                                   : device_move(router, &slot, &far->view);
    const uint64_t column_bits =
        far->view.address | (uint64_t)tp_max(far->view.stride[0], far->view.stride[2]);
    const bool is_small = tp_transfer_bytes(transfer) <=
                          (column_bits % TP_LINK_LINE || router->staged ? TP_MAPPED_KERNEL_BYTES
                                                                        : TP_ALIGNED_KERNEL_BYTES);
    return !(is_small && router->request->fuse) && tp_move_suits_copy_engine(&crossing);
}

/* Adds the hops that the GPU makes. */
static void add_device_hops(const struct router *router)
{
    struct tp_route *route = router->route;
    const struct end *src = &router->end[TP_SRC], *dst = &router->end[TP_DST];
    const uint64_t hints = led_by(route->far_side);
    const enum tp_task_kind kind = direct_kind(router, src->reach, dst->reach);

    const struct tp_move direct = device_move(router, &src->view, &dst->view);
    if (tp_move_suits_copy_engine(&direct)) {
        add_hop(route, kind, TP_ENGINE_COPY, hints);
        return;
    }
    struct tp_ring *scratch = wants_scratch(router) ? ring_of(router, TP_RING_SCRATCH) : NULL;
    if (scratch) {
        if (src->reach != LOCAL) {
            add_hop(route, copy_kind(src->reach, LOCAL), TP_ENGINE_COPY, led_by(TP_SRC));
            add_slot(route, scratch, TP_SRC);
        }
        add_hop(route, direct_kind(router, LOCAL, LOCAL), TP_ENGINE_KERNEL, hints);
        if (dst->reach != LOCAL) {
            add_slot(route, scratch, TP_DST);
            add_hop(route, copy_kind(LOCAL, dst->reach), TP_ENGINE_COPY, led_by(TP_DST));
        }
    } else if (kernels_reach(src->reach) && kernels_reach(dst->reach)) {
        add_hop(route, kind, TP_ENGINE_KERNEL, direct.hints);
    } else {
        add_hop(route, kind, TP_ENGINE_COPY, hints);
    }
}

static uint64_t cache_hints(const struct router *router, uint64_t shares_slot)
{
    const int64_t bytes = tp_transfer_bytes(router->request->transfer);
    return (bytes >= TP_BYPASS_BYTES ? TP_MOVE_BYPASS_CACHE : 0) |
           (bytes >= TP_SHARE_SLOTS_BYTES && router->request->threads >= TP_SHARE_SLOTS_THREADS
                ? shares_slot
                : 0);
}

/* Adds the GPU's hops, with a pinned slot standing in for the pageable side. */
static void add_staged_hops(struct router *router, struct tp_ring *pinned)
{
    struct tp_route *route = router->route;
    const enum tp_side side = route->far_side;
    router->end[side] = (struct end){MAPPED, packed(router, side)};

    if (side == TP_SRC) {
        add_hop(route, TP_TASK_PACK, TP_ENGINE_CPU, cache_hints(router, TP_MOVE_SHARES_DST));
        add_slot(route, pinned, side);
    }
    add_device_hops(router);
    if (side == TP_DST) {
        add_slot(route, pinned, side);
        add_hop(route, TP_TASK_UNPACK, TP_ENGINE_CPU,
                led_by(side) | cache_hints(router, TP_MOVE_SHARES_SRC));
    }
}

tp_status tp_route_choose(struct tp_route *route, const struct tp_region *region,
                          const struct tp_plan_request *request, struct tp_rings *rings)
{
    const tp_transfer *transfer = request->transfer;
    const int part[TP_SIDES] = {tp_region_part(region, transfer, TP_SRC),
                                tp_region_part(region, transfer, TP_DST)};
    route->worker = worker_for(request, part);
    route->hops = 0;
    route->piece_bytes = INT64_MAX;
    route->lacks_staging = false;

    struct router router = {.route = route, .region = region, .request = request, .rings = rings};
    for (enum tp_side side = TP_SRC; side < TP_SIDES; side++) {
        route->view[side] = tp_region_view(region, transfer, side);
        router.end[side] = (struct end){
            reach_of(&request->place[side][part[side]], request->workers[route->worker].gpu),
            route->view[side]};
    }
    const enum reach src = router.end[TP_SRC].reach, dst = router.end[TP_DST].reach;
    const enum tp_side far = route->far_side = dst > src ? TP_DST : TP_SRC;

    if (is_host(src) && is_host(dst)) {
        add_hop(route, direct_kind(&router, src, dst), TP_ENGINE_CPU, 0);
        return TP_OK;
    }
    if (router.end[far].reach == PAGEABLE) {
        router.staged = true;
        struct tp_ring *pinned = ring_of(&router, TP_RING_PINNED);
        if (pinned) {
            add_staged_hops(&router, pinned);
            return TP_OK;
        }
        if (request->place[far][part[far]].straddles)
            return tp_fail(TP_ERROR_MEMORY,
                           "the host matrix is only partly pinned, so it must be staged, but no "
                           "staging memory is free");
        route->lacks_staging = true;
    }
    add_device_hops(&router);
    return TP_OK;
}
