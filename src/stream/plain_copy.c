#include "src/stream/plain_copy.h"

#include "graphs/tuning.h"
#include "src/stream/plain_call.h"
#include "src/stream/snapshot.h"

static_assert(TP_LONE_BYTES + TP_MAX_DEVICES * TP_LINK_LINE <= TP_CHUNK_BYTES / 2);

/* Pageable memory is staged within the call. So one that must return at once needs idle queues,
 * and any upload must let earlier work finish writing its source. A program that is preloaded
 * allows for the driver's not waiting, and may count on it. */
static bool needs_idle_queues(const struct tp_plain_call *call, const struct tp_shortcut *shortcut)
{
    const bool leaves_order_to_driver =
        shortcut->staging == TP_STAGED_BY_DRIVER &&
        (call->context->driver->is_host || call->context->settings.is_preloaded);
    return shortcut->staging != TP_NOT_STAGED &&
           (call->when == TP_RETURN_AT_ONCE ||
            (shortcut->far_side == TP_SRC && !leaves_order_to_driver));
}

static bool see_queues_idle(struct tp_plain_call *call)
{
    return call->when == TP_RETURN_AT_ONCE ? tp_ordering_finds_idle(&call->ordering)
                                           : tp_ordering_drain(&call->ordering) == TP_OK;
}

static bool borrow_chunk(struct tp_plain_call *call)
{
    struct tp_gpu *gpu = call->context->gpu_of[call->blocks[0].queue->device];
    if (call->chunk.count == 0)
        tp_arena_lend_idle(&gpu->arena[TP_RING_PINNED], &call->chunk);
    return call->chunk.count > 0;
}

/* Writing around the cache is slow on lines that have been in it, so that has its own half of the
 * chunk. Returns the bytes that the slot takes. */
static uintptr_t place_slot(struct tp_shortcut *shortcut, uintptr_t slot)
{
    if (shortcut->far_side == TP_DST) {
        shortcut->device_move.dst = shortcut->caller_move.src = slot;
    } else {
        slot += shortcut->caller_move.hints & TP_MOVE_BYPASS_CACHE ? TP_CHUNK_BYTES / 2 : 0;
        shortcut->caller_move.dst = shortcut->device_move.src = slot;
    }
    return (uintptr_t)tp_ceil_div(tp_move_bytes(&shortcut->device_move), TP_LINK_LINE) *
           TP_LINK_LINE;
}

static bool prepare(struct tp_plain_call *call)
{
    uintptr_t used = 0;
    for (int b = 0; b < call->block_count; b++) {
        struct tp_shortcut *shortcut = &call->blocks[b].shortcut;
        if (!call->snapshot && needs_idle_queues(call, shortcut) && !see_queues_idle(call))
            return false;
        if (shortcut->staging == TP_STAGED_BY_CALLER) {
            if (!borrow_chunk(call))
                return false;
            used += place_slot(shortcut, (uintptr_t)call->chunk.chunks[0]->memory + used);
        } else if (call->snapshot) {
            used += place_slot(shortcut, (uintptr_t)call->snapshot + used);
        }
    }
    return tp_ordering_begin(&call->ordering) == TP_OK;
}

static void stage(const struct tp_shortcut *shortcut, enum tp_side side)
{
    if (shortcut->staging == TP_STAGED_BY_CALLER && shortcut->far_side == side)
        tp_move_alone(&shortcut->caller_move,
                      (struct tp_label){.kind = side == TP_SRC ? TP_TASK_PACK : TP_TASK_UNPACK});
}

static const struct tp_block *last_block(const struct tp_plain_call *call)
{
    return &call->blocks[call->block_count - 1];
}

/* The bytes that would take as long on the link as the blocks have yet to. */
static int64_t link_bytes(const struct tp_plain_call *call)
{
    const struct tp_block *last = last_block(call);
    if (last->shortcut.staging == TP_STAGED_BY_DRIVER && last->shortcut.far_side == TP_DST)
        return 0;
    int64_t bytes = 0;
    for (const struct tp_block *block = call->blocks; block <= last; block++) {
        const struct tp_move *move = &block->shortcut.device_move;
        bytes += move->hints & TP_MOVE_OVER_LINK
                     ? tp_move_bytes(move)
                     : tp_ceil_div(tp_move_bytes(move), TP_LOCAL_SPEEDUP);
    }
    return bytes;
}

static bool issue(struct tp_plain_call *call)
{
    uint64_t tasks = 0;
    for (; call->issued < call->block_count; call->issued++) {
        const struct tp_block *block = &call->blocks[call->issued];
        const struct tp_shortcut *shortcut = &block->shortcut;
        if (call->snapshot)
            tp_snapshot_take(shortcut);
        else
            stage(shortcut, TP_SRC);
        if (tp_shortcut_issue(shortcut, call->context->driver, block->queue->stream) != TP_OK)
            return false;
        tasks += shortcut->staging == TP_STAGED_BY_CALLER ? 2 : 1;
    }
    if (!call->ordering.will_wait && tp_ordering_end(&call->ordering, link_bytes(call)) != TP_OK)
        return false;
    call->context->planned_tasks += tasks;
    return true;
}

static tp_status finish(const struct tp_plain_call *call)
{
    TP_TRY(tp_ordering_finish(&call->ordering, last_block(call)->queue, link_bytes(call)));
    for (int b = 0; b < call->block_count; b++)
        stage(&call->blocks[b].shortcut, TP_DST);
    return TP_OK;
}

static bool has_stale_snapshot(const struct tp_plain_call *call)
{
    for (int b = 0; call->snapshot && b < call->block_count; b++)
        if (!tp_snapshot_is_current(&call->blocks[b].shortcut))
            return true;
    return false;
}

/* If it returns false, the long way finds the cause of a failure, or writes over stale values. */
static bool run(struct tp_plain_call *call, tp_handle *handle, tp_status *status)
{
    const struct tp_ordering *ordering = &call->ordering;
    bool is_made = prepare(call) && issue(call);
    if (is_made && ordering->will_wait) {
        *status = finish(call);
        is_made = *status != TP_OK || !has_stale_snapshot(call);
    } else if (!is_made && call->issued > 0) {
        tp_ordering_finish(ordering, last_block(call)->queue, 0);
    }
    const bool is_in_flight = is_made && !ordering->will_wait;
    if (call->chunk.count > 0)
        tp_loan_return(&call->chunk, is_in_flight ? call->blocks[0].queue : nullptr);

    if (is_in_flight)
        tp_stream_hand_out(ordering->queues, ordering->count, call->when, handle);
    else if (is_made && handle)
        *handle = (tp_handle){};
    return is_made;
}

/* Where the call would need a barrier instead, waiting for the queues is the cheaper. On host
 * devices a race detector would see the early read. */
static bool suits_snapshot(const struct tp_plain_call *call)
{
    if (call->when != TP_RETURN_DONE || (call->ordering.count > 1 && !call->ordering.per_queue) ||
        call->context->driver->is_host)
        return false;
    int64_t cost = 0;
    for (int b = 0; b < call->block_count; b++) {
        if (!needs_idle_queues(call, &call->blocks[b].shortcut))
            return false;
        cost += tp_snapshot_cost(&call->blocks[b].shortcut);
    }
    const int waits = __builtin_popcount(call->ordering.workers);
    return cost <= tp_min(waits * TP_SNAPSHOT_BYTES_PER_WAIT, TP_SNAPSHOT_BYTES);
}

static bool run_on_snapshot(struct tp_plain_call *call, tp_handle *handle, tp_status *status)
{
    alignas(TP_LINK_LINE) char snapshot[TP_SNAPSHOT_BYTES];
    for (int b = 0; b < call->block_count; b++)
        tp_snapshot_adopt(&call->blocks[b].shortcut);
    call->snapshot = snapshot;
    const bool is_made = run(call, handle, status);
    call->snapshot = nullptr;
    return is_made;
}

bool tp_stream_copy_plainly(const tp_transfer *transfer, tp_queue *const queues[], int count,
                            enum tp_return when, tp_handle *handle, tp_status *status)
{
    struct tp_plain_call call;
    if (!tp_plain_call_find(&call, transfer, queues, count, when))
        return false;
    *status = tp_queues_follow(queues, count);
    return *status != TP_OK ||
           (suits_snapshot(&call) ? run_on_snapshot : run)(&call, handle, status);
}
