#include "src/context.h"

static tp_status allocate(tp_context *context, int device, tp_memory memory, size_t bytes,
                          void **pointer)
{
    if (!pointer)
        return tp_fail_null("the place for the pointer");
    *pointer = nullptr;
    if (bytes == 0)
        return tp_fail(TP_ERROR_ARGUMENT, "cannot allocate 0 bytes");
    TP_TRY(tp_context_acquire_device(&context, device));
    /* Pinned memory serves every GPU, so there is no reason to wake another than the current. */
    const int gpu = memory == TP_MEMORY_PINNED ? TP_NONE : context->gpu_of[device]->ordinal;
    return tp_context_release(context, context->driver->allocate(gpu, memory, bytes, pointer));
}

static tp_status release(tp_context *context, tp_memory memory, void *pointer)
{
    if (!pointer)
        return TP_OK;
    TP_TRY(tp_context_acquire(&context));
    return tp_context_release(context, context->driver->release(memory, pointer));
}

tp_status tp_device_alloc(tp_context *context, int device, size_t bytes, void **pointer)
{
    return allocate(context, device, TP_MEMORY_DEVICE, bytes, pointer);
}

tp_status tp_pinned_alloc(tp_context *context, size_t bytes, void **pointer)
{
    return allocate(context, 0, TP_MEMORY_PINNED, bytes, pointer);
}

tp_status tp_device_free(tp_context *context, void *pointer)
{
    return release(context, TP_MEMORY_DEVICE, pointer);
}

tp_status tp_pinned_free(tp_context *context, void *pointer)
{
    return release(context, TP_MEMORY_PINNED, pointer);
}

tp_status tp_memory_kind(tp_context *context, const void *pointer, tp_memory *kind)
{
    if (!kind)
        return tp_fail_null("the place for the kind");
    TP_TRY(tp_context_acquire(&context));
    struct tp_place place;
    const tp_status status = context->driver->locate(pointer, 1, &place);
    if (status == TP_OK)
        *kind = place.memory;
    return tp_context_release(context, status);
}
