#include "graphs/scatter.h"

bool tp_scatter_is_possible(struct tp_route *route, const struct tp_region *region,
                            const tp_transfer *transfer, const struct tp_plan_request *request,
                            struct tp_rings *rings)
{
    /* Only a few blocks of threads share an entry. That outruns the link, but not a GPU's
     * memory. */
    const int64_t shards = tp_region_shards(region, transfer);
    const int64_t shard_bytes =
        tp_region_elements(region) / shards * tp_side_size(transfer, TP_SRC);
    return transfer->src.storage != transfer->dst.storage && shards >= TP_SCATTERED_SHARDS &&
           route->reach[tp_scatter_side(transfer)] == TP_LOCAL &&
           (tp_route_has_link(route) || shard_bytes <= TP_CHUNK_BYTES) &&
           tp_route_choose_for_table(route, region, transfer, request, rings);
}

struct tp_move tp_scatter_move(const struct tp_region *piece, const tp_transfer *transfer,
                               const struct tp_passage *passage, struct tp_move entries[])
{
    const enum tp_side side = tp_scatter_side(transfer), other = tp_other_side(side);
    const int64_t rows = tp_region_shards_along(piece, transfer, TP_ROWS);
    const int64_t shards = tp_region_shards(piece, transfer);
    const int64_t *stride = passage->end[other].stride;
    int64_t count = 0;
    for (int64_t s = 0; s < shards; s++) {
        struct tp_region shard;
        if (!tp_region_shard(piece, transfer, s, &shard))
            continue;
        struct tp_passage own = *passage;
        own.end[side] = tp_region_view(&shard, transfer, side);
        own.end[other].address += (uintptr_t)(s % rows * stride[tp_between(TP_ROWS)] +
                                              s / rows * stride[tp_between(TP_COLS)]);
        entries[count++] = tp_region_move(&shard, transfer, &own);
    }
    return tp_move_of_table(entries, count, count * tp_move_bytes(&entries[0]));
}
