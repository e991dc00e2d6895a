#include "src/context.h"
#include "src/queue.h"

tp_status tp_event_create(tp_context *context, int device, bool timed, tp_event **event)
{
    if (!event)
        return tp_fail_null("the place for the event");
    *event = nullptr;
    TP_TRY(tp_context_acquire_device(&context, device));
    return tp_context_release(
        context, context->driver->event_create(context->gpu_of[device]->ordinal, timed, event));
}

tp_status tp_event_destroy(tp_context *context, tp_event *event)
{
    if (!event)
        return TP_OK;
    TP_TRY(tp_context_acquire(&context));
    context->driver->event_destroy(event);
    return tp_context_release(context, TP_OK);
}

tp_status tp_event_wait(tp_context *context, tp_event *event)
{
    if (!event)
        return tp_fail_null("the event");
    TP_TRY(tp_context_acquire(&context));
    return tp_context_release(context, context->driver->event_finish(event, nullptr));
}

tp_status tp_queue_record(tp_queue *queue, tp_event *event)
{
    TP_TRY(tp_queue_check(queue));
    if (!event)
        return tp_fail_null("the event");
    TP_TRY(tp_queue_follow(queue));
    return queue->context->driver->record(queue->stream, event);
}

tp_status tp_queue_await(tp_queue *queue, tp_event *event)
{
    TP_TRY(tp_queue_check(queue));
    if (!event)
        return tp_fail_null("the event");
    return queue->context->driver->await(queue->stream, event);
}
