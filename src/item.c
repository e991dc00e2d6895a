#include "src/item.h"

#include "graphs/overlap.h"
#include "graphs/store.h"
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
                             const struct tp_driver *driver)
{
    struct tp_place *places = item->place[side];
    for (int p = 0; p < tp_layout_parts(tp_side_layout(&item->transfer, side)); p++)
        places[p] = (struct tp_place){.memory = TP_MEMORY_DEVICE};

    uint32_t located = 0;
    const int64_t stores = tp_store_count(&item->transfer, side);
    for (int64_t s = 0; s < stores; s++) {
        const struct tp_store store = tp_store_of(&item->transfer, side, s);
        if (!store.pointer)
            continue;
        struct tp_place place;
        TP_TRY(driver->locate((const void *)store.footprint.start,
                              store.footprint.end - store.footprint.start, &place));
        if (located >> store.part & 1)
            TP_TRY(merge_places(&places[store.part], &place, side));
        else
            places[store.part] = place;
        located |= 1U << store.part;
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

/* A bit for each device that holds a part. */
static uint32_t owners_of(const struct tp_item *item, enum tp_side side)
{
    const tp_layout *layout = tp_side_layout(&item->transfer, side);
    uint32_t owners = 0;
    for (int p = 0; p < tp_layout_parts(layout); p++)
        if (layout->owner[p] != TP_HOST && tp_part_is_used(&item->transfer, side, p))
            owners |= 1U << layout->owner[p];
    return owners;
}

tp_status tp_item_bind(struct tp_item *item, const tp_transfer *transfer, tp_context *context)
{
    TP_TRY(tp_transfer_check_all(transfer, context->settings.devices));
    TP_TRY(check_flag(transfer, context->driver));
    tp_item_init(item, transfer);
    TP_TRY(tp_tiles_bind(item, context));
    TP_TRY(locate_side(item, TP_SRC, context->driver));
    TP_TRY(locate_side(item, TP_DST, context->driver));
    if (context->gpu_count > 1)
        tp_context_connect(context, owners_of(item, TP_DST), owners_of(item, TP_SRC));
    return TP_OK;
}

tp_status tp_item_bind_side(struct tp_item *item, const tp_transfer *transfer, enum tp_side side,
                            const tp_context *context)
{
    TP_TRY(tp_transfer_check(transfer));
    TP_TRY(tp_stores_check(transfer, side, context->settings.devices));
    tp_item_init(item, transfer);
    return locate_side(item, side, context->driver);
}
