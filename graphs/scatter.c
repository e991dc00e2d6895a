#include "graphs/scatter.h"

#include "graphs/triangle.h"

bool tp_scatter_is_possible(struct tp_route *route, const struct tp_region *region,
                            const tp_transfer *transfer, const struct tp_plan_request *request,
                            struct tp_rings *rings)
{
    /* Only a few blocks of threads share an entry. That outruns the link, but not a GPU's memory.
     */
    const int64_t block_bytes =
        tp_region_elements(region) / tp_region_blocks(region) * tp_side_size(transfer, TP_SRC);
    return transfer->src.storage != transfer->dst.storage &&
           (tp_route_has_link(route) || block_bytes <= TP_CHUNK_BYTES) &&
           route->reach[tp_scatter_side(transfer)] == TP_LOCAL &&
           tp_region_blocks(region) >= TP_BUNDLED_TRANSFERS &&
           tp_route_choose_kernel(route, region, transfer, request, rings);
}

struct tp_move tp_scatter_move(const struct tp_region *piece, const tp_transfer *transfer,
                               const struct tp_passage *passage, struct tp_move entries[])
{
    const enum tp_side side = tp_scatter_side(transfer), other = tp_other_side(side);
    const int64_t rows = piece->run[TP_ROWS].count;
    int64_t count = 0;
    for (int64_t b = 0; b < tp_region_blocks(piece); b++) {
        const struct tp_region block = tp_region_block(piece, b);
        if (tp_triangle_position(transfer->triangle, &block) == TP_OUTSIDE)
            continue;
        struct tp_passage own = *passage;
        own.end[side] = tp_region_view(&block, transfer, side);
        own.end[other].address +=
            (uintptr_t)(b % rows * own.end[other].stride[tp_between(TP_ROWS)] +
                        b / rows * own.end[other].stride[tp_between(TP_COLS)]);
        entries[count++] = tp_region_move(&block, transfer, &own);
    }
    return tp_move_of_table(entries, count, count * tp_move_bytes(&entries[0]));
}
