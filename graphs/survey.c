#include "graphs/survey.h"

#include "graphs/status.h"

#include <inttypes.h>
#include <stdlib.h>

static tp_status fail_at_pointer(const tp_transfer *transfer, enum tp_side side,
                                 const struct tp_store *store, const char *fault)
{
    const tp_layout *layout = tp_side_layout(transfer, side);
    if (layout->storage != TP_TILE_TABLE)
        return tp_fail(TP_ERROR_ARGUMENT, "the pointer to part %d of the %s is %s", store->part,
                       tp_side_name(side), fault);
    const int64_t entry = store->pointer - layout->table;
    return tp_fail(
        TP_ERROR_ARGUMENT, "the pointer to tile (%" PRId64 ", %" PRId64 ") of the %s is %s",
        entry % layout->table_rows, entry / layout->table_rows, tp_side_name(side), fault);
}

static tp_status list_stores(struct tp_survey *survey, const tp_transfer *transfer,
                             enum tp_side side, int64_t count)
{
    const uintptr_t low_bits = tp_transfer_arithmetic(transfer)
                                   ? (uintptr_t)tp_type_real_size(tp_side_type(transfer, side)) - 1
                                   : 0;
    for (int32_t s = 0; s < count; s++) {
        const struct tp_store store = tp_store_of(transfer, side, s);
        if (!store.pointer)
            continue;
        if (!*store.pointer)
            return fail_at_pointer(transfer, side, &store, "NULL");
        if ((uintptr_t)*store.pointer & low_bits)
            return fail_at_pointer(transfer, side, &store, "not aligned for its type");
        survey->stores[survey->count++] = (struct tp_listed_footprint){
            .footprint = store.footprint, .owner = store.part, .store = s};
    }
    return TP_OK;
}

tp_status tp_survey_side(struct tp_survey *survey, const tp_transfer *transfer, enum tp_side side,
                         int devices)
{
    const tp_layout *layout = tp_side_layout(transfer, side);
    const int64_t count = tp_store_count(transfer, side);
    if (count > 0 && layout->storage == TP_TILE_TABLE && !layout->table)
        return tp_fail(TP_ERROR_ARGUMENT, "the %s's table of tiles is NULL", tp_side_name(side));
    for (int p = 0; p < tp_layout_parts(layout); p++)
        if ((layout->owner[p] < TP_HOST || layout->owner[p] >= devices) &&
            tp_part_is_used(transfer, side, p))
            return tp_fail(TP_ERROR_ARGUMENT, "the %s is on device %d, but the last device is %d",
                           tp_side_name(side), layout->owner[p], devices - 1);
    survey->count = 0;
    survey->stores =
        count <= TP_MAX_DEVICES ? survey->few : malloc((size_t)count * sizeof *survey->few);
    if (!survey->stores)
        return tp_fail_memory("a table of tiles");
    const tp_status status = list_stores(survey, transfer, side, count);
    if (status != TP_OK)
        tp_survey_release(survey);
    return status;
}

void tp_survey_release(const struct tp_survey *survey)
{
    if (survey->stores != survey->few)
        free(survey->stores);
}

/* The first of some writes that shares bytes with a store of `side`, or NULL. */
static const struct tp_listed_footprint *find_clash(const tp_transfer *transfer, enum tp_side side,
                                                    const struct tp_listed_footprint *store,
                                                    const struct tp_listed_footprint writes[],
                                                    size_t count)
{
    struct tp_footprint_search search = tp_footprints_search(writes, count, store->footprint);
    for (const struct tp_listed_footprint *write; (write = tp_footprints_next(&search));) {
        enum tp_position position = TP_ACROSS;
        tp_part_position_in_tiles((struct tp_part){transfer, side, store->owner},
                                  (struct tp_part){transfer, TP_DST, write->owner}, &position);
        if (position != TP_OUTSIDE &&
            tp_footprints_share_bytes(&store->footprint, &write->footprint))
            return write;
    }
    return nullptr;
}

static tp_status check_apart(const tp_transfer *transfer, struct tp_survey surveys[TP_SIDES])
{
    const struct tp_listed_footprint *writes = surveys[TP_DST].stores;
    const size_t count = tp_footprints_sort_and_join(surveys[TP_DST].stores, surveys[TP_DST].count);
    surveys[TP_DST].count = count;
    for (size_t w = 1; w < count; w++)
        if (writes[w].footprint.start < writes[w - 1].furthest_end &&
            find_clash(transfer, TP_DST, &writes[w], writes, w))
            return tp_fail(TP_ERROR_ARGUMENT, "two parts or tiles of the destination overlap at %p",
                           (void *)writes[w].footprint.start);

    for (size_t r = 0; r < surveys[TP_SRC].count; r++) {
        const struct tp_listed_footprint *read = &surveys[TP_SRC].stores[r];
        const struct tp_listed_footprint *write = find_clash(transfer, TP_SRC, read, writes, count);
        if (write)
            return tp_fail(TP_ERROR_ARGUMENT, "the source at %p and the destination at %p overlap",
                           (void *)read->footprint.start, (void *)write->footprint.start);
    }
    return TP_OK;
}

tp_status tp_survey_transfer(struct tp_survey surveys[TP_SIDES], const tp_transfer *transfer,
                             int devices)
{
    TP_TRY(tp_transfer_check(transfer));
    TP_TRY(tp_survey_side(&surveys[TP_SRC], transfer, TP_SRC, devices));
    tp_status status = tp_survey_side(&surveys[TP_DST], transfer, TP_DST, devices);
    if (status == TP_OK) {
        status = check_apart(transfer, surveys);
        if (status != TP_OK)
            tp_survey_release(&surveys[TP_DST]);
    }
    if (status != TP_OK)
        tp_survey_release(&surveys[TP_SRC]);
    return status;
}
