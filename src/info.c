/* What callers can ask about a context and its devices. */
#include "src/context.h"

/* Several devices may share a GPU, so the driver's current GPU does not name one of them. */
static thread_local int selected_device;

tp_status tp_context_describe(tp_context *context, tp_context_info *info)
{
    if (!info)
        return tp_fail_null("the place for the description");
    TP_TRY(tp_context_acquire(&context));
    *info = (tp_context_info){.devices = context->settings.devices,
                              .host_devices = context->driver->is_host,
                              .executor = context->settings.executor,
                              .threads = context->settings.threads,
                              .fuse = context->settings.fuse,
                              .planned_tasks = context->planned_tasks,
                              .starpu_tasks = context->starpu_tasks,
                              .graph_launches = context->graph_launches};
    for (int g = 0; g < context->gpu_count; g++) {
        info->pinned_bytes += tp_arena_bytes(&context->gpus[g].arena[TP_RING_PINNED]);
        info->scratch_bytes += tp_arena_bytes(&context->gpus[g].arena[TP_RING_SCRATCH]);
        for (int kind = 0; kind < TP_RING_KINDS; kind++)
            info->graph_bytes += tp_arena_bytes(&context->gpus[g].graph_arena[kind]);
    }
    return tp_context_release(context, TP_OK);
}

tp_status tp_device_describe(tp_context *context, int device, tp_device_info *info)
{
    if (!info)
        return tp_fail_null("the place for the description");
    TP_TRY(tp_context_acquire_device(&context, device));
    return tp_context_release(context,
                              context->driver->describe(context->gpu_of[device]->ordinal, info));
}

tp_status tp_device_select(tp_context *context, int device)
{
    TP_TRY(tp_context_acquire_device(&context, device));
    const tp_status status = context->driver->select(context->gpu_of[device]->ordinal);
    if (status == TP_OK)
        selected_device = device;
    return tp_context_release(context, status);
}

static int device_on(const struct tp_settings *settings, int gpu)
{
    const int selected = selected_device < settings->devices ? selected_device : 0;
    for (int d = 0; settings->gpu_of[selected] != gpu && d < settings->devices; d++)
        if (settings->gpu_of[d] == gpu)
            return d;
    return selected;
}

tp_status tp_device_current(tp_context *context, int *device)
{
    if (!device)
        return tp_fail_null("the place for the device");
    TP_TRY(tp_context_acquire(&context));
    int gpu;
    const tp_status status = context->driver->current(&gpu);
    if (status == TP_OK)
        *device = device_on(&context->settings, gpu);
    return tp_context_release(context, status);
}
