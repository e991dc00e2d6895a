/* Plans a transfer for an imagined machine, to print it. */
#include "src/rehearsal.h"
#include "src/tiles.h"

static tp_status imagine_machine(struct tp_plan_request *request, struct tp_item *item,
                                 tp_memory host_memory)
{
    uint32_t devices = 0;
    for (enum tp_side side = TP_SRC; side < TP_SIDES; side++) {
        const tp_layout *layout = tp_side_layout(&item->transfer, side);
        for (int p = 0; p < tp_layout_parts(layout); p++) {
            const int owner = layout->owner[p];
            if (owner < TP_HOST || owner >= TP_MAX_DEVICES)
                return tp_fail(TP_ERROR_ARGUMENT, "there can be no device %d", owner);
            item->place[side][p] = (struct tp_place){
                .memory = owner == TP_HOST ? host_memory : TP_MEMORY_DEVICE, .gpu = owner};
            devices |= owner == TP_HOST ? 0 : 1U << owner;
        }
    }
    for (int d = 0; d < TP_MAX_DEVICES; d++)
        if (devices >> d & 1 || (devices == 0 && d == 0))
            request->workers[request->worker_count++] = (struct tp_worker){d, d};
    return TP_OK;
}

tp_status tp_transfer_print_plan(const tp_transfer *transfer, const tp_config *config,
                                 tp_memory host_memory, tp_plan_format format, FILE *out)
{
    if (!out)
        return tp_fail_null("the file");
    if (host_memory != TP_MEMORY_PAGEABLE && host_memory != TP_MEMORY_PINNED)
        return tp_fail(TP_ERROR_ARGUMENT, "host memory is either pageable or pinned");
    if (format != TP_PLAN_TEXT && format != TP_PLAN_GRAPHVIZ)
        return tp_fail(TP_ERROR_ARGUMENT, "unknown format %d", (int)format);
    struct tp_settings settings;
    TP_TRY(tp_settings_read(&settings, config));
    TP_TRY(tp_transfer_check(transfer));
    struct tp_item item;
    tp_item_init(&item, transfer);
    TP_TRY(tp_tiles_bind(&item, nullptr));
    struct tp_plan_request request = {
        .items = &item, .item_count = 1, .bytes = tp_item_bytes(&item)};
    TP_TRY(imagine_machine(&request, &item, host_memory));

    struct tp_plan plan;
    const tp_status status = tp_rehearse(&plan, request, &settings, settings.executor);
    if (status == TP_OK)
        tp_plan_print(&plan, &request, format, out);
    tp_plan_release(&plan);
    return status;
}
