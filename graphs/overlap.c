#include "graphs/overlap.h"

#include "graphs/status.h"
#include "graphs/store.h"

#include <stdlib.h>

/* The footprints of contiguous tiles are too coarse for two sub-matrices that share a tile. */
static bool are_apart_in_one_array(const tp_transfer *transfer, int src_part, int dst_part)
{
    const tp_layout *src = &transfer->src, *dst = &transfer->dst;
    if (src->storage != TP_TILED || dst->storage != TP_TILED ||
        src->data[src_part] != dst->data[dst_part] || src->ld[src_part] != dst->ld[dst_part] ||
        src->mb != dst->mb || src->nb != dst->nb || src->is_row_major != dst->is_row_major ||
        tp_side_size(transfer, TP_SRC) != tp_side_size(transfer, TP_DST))
        return false;
    for (enum tp_axis axis = TP_ROWS; axis < TP_AXES; axis++) {
        const struct tp_ruler of_src = tp_ruler_of(transfer, TP_SRC, axis),
                              of_dst = tp_ruler_of(transfer, TP_DST,
                                                   tp_side_axis(transfer, TP_DST, axis));
        const struct tp_interval read = tp_ruler_local(&of_src, src_part),
                                 written = tp_ruler_local(&of_dst, dst_part);
        if (read.end <= written.first || written.end <= read.first)
            return true;
    }
    return false;
}

static tp_status check_apart(const tp_transfer *transfer, struct tp_listed_footprint writes[])
{
    const size_t count = tp_stores_list(transfer, TP_DST, 0, writes);
    tp_footprints_sort(writes, count);
    for (size_t w = 1; w < count; w++)
        if (tp_footprints_share_bytes(&writes[w].footprint, &writes[w - 1].footprint))
            return tp_fail(TP_ERROR_ARGUMENT, "two parts or tiles of the destination overlap at %p",
                           (void *)writes[w].footprint.start);

    const int64_t reads = tp_store_count(transfer, TP_SRC);
    for (int64_t s = 0; s < reads; s++) {
        const struct tp_store read = tp_store_of(transfer, TP_SRC, s);
        struct tp_footprint_search search = tp_footprints_search(writes, count, read.footprint);
        for (const struct tp_listed_footprint *write; (write = tp_footprints_next(&search));)
            if (tp_footprints_share_bytes(&read.footprint, &write->footprint) &&
                !are_apart_in_one_array(transfer, read.part, write->store))
                return tp_fail(TP_ERROR_ARGUMENT,
                               "the source at %p and the destination at %p overlap",
                               (void *)read.footprint.start, (void *)write->footprint.start);
    }
    return TP_OK;
}

tp_status tp_transfer_check_all(const tp_transfer *transfer, int devices)
{
    TP_TRY(tp_transfer_check(transfer));
    TP_TRY(tp_stores_check(transfer, TP_SRC, devices));
    TP_TRY(tp_stores_check(transfer, TP_DST, devices));

    struct tp_listed_footprint few[TP_MAX_DEVICES];
    const size_t count = (size_t)tp_store_count(transfer, TP_DST);
    if (count <= TP_MAX_DEVICES)
        return check_apart(transfer, few);
    struct tp_listed_footprint *many = malloc(count * sizeof *many);
    const tp_status status =
        many ? check_apart(transfer, many) : tp_fail_memory("a table of tiles");
    free(many);
    return status;
}
