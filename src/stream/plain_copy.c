#include "src/stream/plain_copy.h"

#include "graphs/tuning.h"
#include "src/stream/barrier.h"
#include "src/stream/shortcut.h"

struct call {
    tp_queue *const *queues; /* the first runs the transfer */
    int count;
    enum tp_return when;
    struct tp_shortcut shortcut;
    struct tp_loan slot; /* if the caller stages */
};

/* Whether the first queue runs the copy, and any others have only to be waited for. */
static bool first_queue_suffices(const struct call *call, const tp_transfer *transfer)
{
    const int device =
        transfer->dst.owner[0] != TP_HOST ? transfer->dst.owner[0] : transfer->src.owner[0];
    return call->count == 1 || (transfer->starts_per_queue && call->when == TP_RETURN_DONE &&
                                device == call->queues[0]->device);
}

/* Pageable memory is staged within the call. So one that must return at once needs an idle queue,
 * and any upload must let earlier work finish writing its source. A program that is preloaded
 * allows for the driver's not waiting, and may count on it. */
static bool is_ready_to_stage(const struct call *call)
{
    const tp_queue *queue = call->queues[0];
    const struct tp_driver *driver = queue->context->driver;
    bool is_idle = false;
    if (call->when == TP_RETURN_AT_ONCE)
        return driver->stream_finish(queue->stream, &is_idle) == TP_OK && is_idle;
    const bool leaves_order_to_driver = call->shortcut.staging == TP_STAGED_BY_DRIVER &&
                                        (driver->is_host || queue->context->settings.is_preloaded);
    return call->shortcut.far_side == TP_DST || leaves_order_to_driver ||
           driver->stream_finish(queue->stream, nullptr) == TP_OK;
}

/* Writing around the cache is slow on lines that have been in it, so that has its own half of the
 * chunk. */
static bool borrow_slot(struct call *call)
{
    const tp_queue *queue = call->queues[0];
    struct tp_shortcut *shortcut = &call->shortcut;
    tp_arena_lend_idle(&queue->context->gpu_of[queue->device]->arena[TP_RING_PINNED], &call->slot);
    if (call->slot.count == 0)
        return false;
    const uintptr_t slot =
        (uintptr_t)call->slot.chunks[0]->memory +
        (shortcut->caller_move.hints & TP_MOVE_BYPASS_CACHE ? TP_CHUNK_BYTES / 2 : 0);
    if (shortcut->far_side == TP_SRC)
        shortcut->caller_move.dst = shortcut->device_move.src = slot;
    else
        shortcut->device_move.dst = shortcut->caller_move.src = slot;
    return true;
}

static void stage(const struct call *call, enum tp_side side)
{
    if (call->shortcut.staging == TP_STAGED_BY_CALLER && call->shortcut.far_side == side)
        tp_pool_run(&call->queues[0]->context->pool, &call->shortcut.caller_move,
                    (struct tp_label){.kind = side == TP_SRC ? TP_TASK_PACK : TP_TASK_UNPACK});
}

static tp_status issue(const struct call *call)
{
    const struct tp_shortcut *shortcut = &call->shortcut;
    tp_queue *queue = call->queues[0];
    stage(call, TP_SRC);
    TP_TRY(tp_shortcut_issue(shortcut, queue->context->driver, queue->stream));

    queue->context->planned_tasks += shortcut->staging == TP_STAGED_BY_CALLER ? 2 : 1;
    const bool is_local = !(shortcut->device_move.hints & TP_MOVE_OVER_LINK);
    /* The driver's download is over by now, or nearly. */
    if (shortcut->staging != TP_STAGED_BY_DRIVER || shortcut->far_side == TP_SRC)
        tp_beacon_expect(queue,
                         tp_move_bytes(&shortcut->device_move) / (is_local ? TP_LOCAL_SPEEDUP : 1));
    return TP_OK;
}

static bool must_wait(const struct call *call)
{
    const enum tp_staging staging = call->shortcut.staging;
    return call->when == TP_RETURN_DONE ||
           (staging != TP_NOT_STAGED && call->shortcut.far_side == TP_DST) ||
           (staging == TP_STAGED_BY_DRIVER && call->queues[0]->context->driver->is_host);
}

static tp_status finish(const struct call *call)
{
    TP_TRY(tp_finish_queues(call->queues, call->count, call->queues[0], 0, TP_ALL_QUEUES));
    stage(call, TP_DST);
    return TP_OK;
}

/* After a failure to start, the long way finds the cause. */
static bool run(struct call *call, tp_handle *handle, tp_status *status)
{
    const enum tp_staging staging = call->shortcut.staging;
    if ((staging != TP_NOT_STAGED && !is_ready_to_stage(call)) ||
        (staging == TP_STAGED_BY_CALLER && !borrow_slot(call)))
        return false;
    const bool has_started = issue(call) == TP_OK, waits = must_wait(call);
    if (has_started && waits)
        *status = finish(call);
    if (staging == TP_STAGED_BY_CALLER)
        tp_loan_return(&call->slot, has_started && !waits ? call->queues[0] : nullptr);

    if (has_started && !waits)
        tp_stream_hand_out(call->queues[0], call->when, handle);
    else if (has_started && handle)
        *handle = (tp_handle){};
    return has_started;
}

bool tp_stream_copy_plainly(const tp_transfer *transfer, tp_queue *const queues[], int count,
                            enum tp_return when, tp_handle *handle, tp_status *status)
{
    const struct tp_settings *settings = &queues[0]->context->settings;
    struct tp_plain plain;
    struct call call;
    call.queues = queues;
    call.count = count;
    call.when = when;
    if (!tp_shortcuts_are_allowed(settings, when) ||
        !tp_plain_of(transfer, settings->devices, &plain) ||
        !first_queue_suffices(&call, transfer) ||
        !tp_shortcut_find(&plain, queues[0]->context, queues[0]->stream.gpu, &call.shortcut) ||
        !tp_queues_are_live(queues, count))
        return false;
    *status = tp_queues_follow(queues, count);
    return *status != TP_OK || run(&call, handle, status);
}
