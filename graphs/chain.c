#include "graphs/chain.h"

#include "graphs/status.h"

/* The hop that does the arithmetic. Slots before it hold the source's type. */
static int computing_hop(const struct tp_route *route, uint64_t arithmetic)
{
    const int far_hop = route->far_side == TP_SRC ? 0 : route->hops - 1;
    if (route->hop[far_hop].engine == TP_ENGINE_CPU &&
        arithmetic & tp_staged_conversion(route->far_side))
        return far_hop;
    int hop = route->hops - 1;
    while (hop > 0 && route->hop[hop].engine != TP_ENGINE_KERNEL)
        hop--;
    return hop;
}

struct tp_passage tp_route_passage(const struct tp_route *route, int hop,
                                   const tp_transfer *transfer, const struct tp_region *piece,
                                   const struct tp_view view[TP_SIDES], const uintptr_t slots[])
{
    const uint64_t arithmetic = tp_transfer_arithmetic(transfer);
    const int computing = computing_hop(route, arithmetic), last = route->hops - 1;
    struct tp_view end[TP_SIDES] = {view[TP_SRC], view[TP_DST]};
    for (enum tp_side side = TP_SRC; side < TP_SIDES; side++) {
        const int filler = side == TP_SRC ? hop - 1 : hop;
        if (filler >= 0 && filler < last)
            end[side] = tp_region_packed_view(piece, transfer, route->hop[filler].order,
                                              view[filler < computing ? TP_SRC : TP_DST].size,
                                              slots[filler]);
    }
    /* A copy engine needs a call for each line of a mask, so it fills slots whole. */
    const bool masks = route->hop[hop].engine != TP_ENGINE_COPY || hop == last;
    return (struct tp_passage){{end[TP_SRC], end[TP_DST]},
                               route->hop[hop].hints,
                               (hop == computing ? arithmetic : 0) | (masks ? TP_MASKS : 0)};
}

tp_status tp_route_add_chain(const struct tp_route *route, struct tp_plan *plan,
                             struct tp_chain *chain)
{
    TP_TRY(tp_plan_reserve(plan, route->hops));
    chain->tasks = &plan->tasks[plan->count];
    for (int h = 0; h < route->hops; h++) {
        const struct tp_hop *hop = &route->hop[h];
        const int32_t index = plan->count++;
        struct tp_task *task = &plan->tasks[index];
        *task = (struct tp_task){
            .tile = TP_NONE,
            .kind = hop->kind,
            .engine = hop->engine,
            .worker = route->worker,
            .after = {[TP_EDGE_DATA] = h > 0 ? index - 1 : TP_NONE, [TP_EDGE_REUSE] = TP_NONE},
            .slot = hop->ring ? tp_ring_take(hop->ring) : TP_NONE,
        };
        if (hop->ring) {
            chain->slots[h] = hop->ring->address[task->slot];
            task->after[TP_EDGE_REUSE] = hop->ring->last_reader[task->slot];
            hop->ring->last_reader[task->slot] = index + 1;
        }
    }
    plan->pieces++;
    plan->workers |= 1U << route->worker;
    plan->cpu_reads |= route->hop[0].engine == TP_ENGINE_CPU;
    plan->cpu_writes |= route->hop[route->hops - 1].engine == TP_ENGINE_CPU;
    plan->device_writes |= route->hop[route->hops - 1].engine != TP_ENGINE_CPU;
    plan->lacks_staging |= route->lacks_staging;
    return TP_OK;
}
