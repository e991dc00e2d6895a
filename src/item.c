#include "src/item.h"

#include "graphs/survey.h"
#include "src/context.h"
#include "src/tiles.h"

static bool is_host(tp_memory memory)
{
    return memory == TP_MEMORY_PAGEABLE || memory == TP_MEMORY_PINNED;
}

/* The tiles of a part take one route, so it must suit them all. */
static tp_status merge_places(struct tp_place *all, const struct tp_place *one, enum tp_side side)
{
    if (is_host(all->memory) && is_host(one->memory))
        all->memory = all->memory == one->memory ? all->memory : TP_MEMORY_PAGEABLE;
    else if (all->memory != one->memory ||
             (all->memory == TP_MEMORY_DEVICE && all->gpu != one->gpu))
        return tp_fail(TP_ERROR_ARGUMENT,
                       "the %s has tiles with one owner that are in different memories",
                       tp_side_name(side));
    all->straddles |= one->straddles;
    all->allocation += one->allocation;
    return TP_OK;
}

static tp_status locate_side(struct tp_item *item, enum tp_side side,
                             const struct tp_survey *survey, const struct tp_driver *driver)
{
    struct tp_place *places = item->place[side], place;
    for (int p = 0; p < tp_layout_parts(tp_side_layout(&item->transfer, side)); p++)
        places[p] = (struct tp_place){.memory = TP_MEMORY_DEVICE};

    uint32_t located = 0;
    for (size_t s = 0; s < survey->count; s++) {
        const struct tp_footprint *footprint = &survey->stores[s].footprint;
        const int part = survey->stores[s].owner;
        /* Tiles often come from one allocation, and then the driver is asked only once. */
        if (s == 0 || footprint->start < place.start || footprint->end > place.end)
            TP_TRY(driver->locate((const void *)footprint->start, footprint->end - footprint->start,
                                  &place));
        if (located >> part & 1)
            TP_TRY(merge_places(&places[part], &place, side));
        else
            places[part] = place;
        located |= 1U << part;
    }
    return TP_OK;
}

static tp_status check_flag(const tp_transfer *transfer, const struct tp_driver *driver)
{
    if (!tp_transfer_reports_overflow(transfer))
        return TP_OK;
    struct tp_place place;
    TP_TRY(driver->locate(transfer->overflow, sizeof *transfer->overflow, &place));
    if (place.memory == TP_MEMORY_PINNED)
        return TP_OK;
    return tp_fail(TP_ERROR_ARGUMENT, "the overflow flag must be in pinned memory, unless the "
                                      "transfer is a blocking one that is not recorded");
}

static tp_status bind_surveyed(struct tp_item *item, const struct tp_survey surveys[TP_SIDES],
                               tp_context *context)
{
    TP_TRY(check_flag(&item->transfer, context->driver));
    TP_TRY(tp_tiles_bind(item, context));
    for (enum tp_side side = TP_SRC; side < TP_SIDES; side++)
        TP_TRY(locate_side(item, side, &surveys[side], context->driver));
    if (context->gpu_count > 1)
        tp_context_connect(context, tp_side_owners(&item->transfer, TP_DST) & ~TP_HOST_BIT,
                           tp_side_owners(&item->transfer, TP_SRC) & ~TP_HOST_BIT);
    return TP_OK;
}

tp_status tp_item_bind(struct tp_item *item, const tp_transfer *transfer, tp_context *context)
{
    struct tp_survey surveys[TP_SIDES];
    TP_TRY(tp_survey_transfer(surveys, transfer, context->settings.devices));
    tp_item_init(item, transfer);
    const tp_status status = bind_surveyed(item, surveys, context);
    tp_survey_release(&surveys[TP_SRC]);
    tp_survey_release(&surveys[TP_DST]);
    return status;
}

tp_status tp_item_bind_side(struct tp_item *item, const tp_transfer *transfer, enum tp_side side,
                            const tp_context *context)
{
    struct tp_survey survey;
    TP_TRY(tp_transfer_check(transfer));
    TP_TRY(tp_survey_side(&survey, transfer, side, context->settings.devices));
    tp_item_init(item, transfer);
    const tp_status status = locate_side(item, side, &survey, context->driver);
    tp_survey_release(&survey);
    return status;
}
