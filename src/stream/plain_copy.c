#include "src/stream/plain_copy.h"

#include "graphs/tuning.h"
#include "src/stream/barrier.h"
#include "src/stream/shortcut.h"

enum { HUB = 1 }; /* the set of the first queue alone */

/* What one queue moves. */
struct block {
    tp_queue *queue;
    struct tp_shortcut shortcut;
    struct tp_loan slot; /* if the caller stages */
};

/* Queue b moves block b. Those past the last block have only to be kept in order. */
struct call {
    tp_context *context;
    tp_queue *const *queues;
    int queue_count, block_count;
    enum tp_return when;
    bool will_wait;
    bool per_queue; /* a block need follow only its own queue's work */
    bool were_idle; /* the queues were seen to have no work */
    int issued;     /* blocks */
    struct block blocks[TP_MAX_DEVICES];
};

static int device_of(const struct tp_plain *plain)
{
    return plain->side[plain->side[TP_DST].owner == TP_HOST ? TP_SRC : TP_DST].owner;
}

static bool add_block(struct call *call, const struct tp_plain *plain)
{
    struct block *block = &call->blocks[call->block_count];
    block->queue = call->queues[call->block_count++];
    block->slot.count = 0;
    return (call->queue_count == 1 || device_of(plain) == block->queue->device) &&
           tp_shortcut_find(plain, call->context, block->queue->stream.gpu, &block->shortcut);
}

static bool repeats_a_queue(const struct call *call)
{
    for (int q = 1; q < call->queue_count; q++)
        for (int before = 0; before < q; before++)
            if (call->queues[before] == call->queues[q])
                return true;
    return false;
}

static bool has_one_queue_per_device(const struct call *call)
{
    uint32_t devices = 0;
    for (int q = 0; q < call->queue_count; q++)
        devices |= 1U << call->queues[q]->device;
    return __builtin_popcount(devices) == call->queue_count;
}

static bool find_dealt_blocks(struct call *call, const tp_transfer *transfer)
{
    struct tp_plain plains[TP_MAX_DEVICES];
    const int count = tp_plain_blocks_of(transfer, call->context->settings.devices, plains);
    if (count < 1 || count > call->queue_count || !has_one_queue_per_device(call))
        return false;
    int64_t staged_bytes = 0;
    for (int b = 0; b < count; b++) {
        const struct tp_shortcut *shortcut = &call->blocks[b].shortcut;
        /* CUDA would refuse a bad copy only once the blocks before it had been written. A
         * kernel's block has been located already. */
        if (!add_block(call, &plains[b]) ||
            !(shortcut->by_kernel ||
              tp_plain_is_on_gpu(&plains[b], tp_other_side(shortcut->far_side), call->context,
                                 call->queues[b]->stream.gpu)))
            return false;
        if (shortcut->staging != TP_NOT_STAGED)
            staged_bytes += tp_move_bytes(&shortcut->device_move);
    }
    return count == 1 || staged_bytes < TP_WAKE_BYTES;
}

static bool find_blocks(struct call *call, const tp_transfer *transfer)
{
    struct tp_plain plain;
    if (tp_plain_of(transfer, call->context->settings.devices, &plain))
        return !repeats_a_queue(call) && add_block(call, &plain);
    return find_dealt_blocks(call, transfer);
}

/* Pageable memory is staged within the call. So one that must return at once needs idle queues,
 * and any upload must let earlier work finish writing its source. A program that is preloaded
 * allows for the driver's not waiting, and may count on it. */
static bool needs_idle_queues(const struct call *call, const struct tp_shortcut *shortcut)
{
    const bool leaves_order_to_driver =
        shortcut->staging == TP_STAGED_BY_DRIVER &&
        (call->context->driver->is_host || call->context->settings.is_preloaded);
    return shortcut->staging != TP_NOT_STAGED &&
           (call->when == TP_RETURN_AT_ONCE ||
            (shortcut->far_side == TP_SRC && !leaves_order_to_driver));
}

static bool must_wait_for(const struct call *call, const struct tp_shortcut *shortcut)
{
    return (shortcut->staging != TP_NOT_STAGED && shortcut->far_side == TP_DST) ||
           (shortcut->staging == TP_STAGED_BY_DRIVER && call->context->driver->is_host);
}

static uint32_t busy_queues(const struct call *call)
{
    return (1U << call->block_count) - 1;
}

static bool order_queues(const struct call *call, uint32_t earlier, uint32_t later)
{
    if (call->queue_count == 1 || (earlier | later) == HUB)
        return true;
    tp_lock_queues(call->queues, call->queue_count);
    const tp_status status = tp_barrier(call->queues, call->queue_count, earlier, later);
    tp_unlock_queues(call->queues, call->queue_count);
    return status == TP_OK;
}

/* One wait for the hub costs less than one for each queue. */
static bool see_queues_idle(const struct call *call)
{
    if (call->when == TP_RETURN_AT_ONCE)
        return tp_queues_are_idle(call->queues, call->queue_count);
    return order_queues(call, call->per_queue ? busy_queues(call) : TP_ALL_QUEUES, 0) &&
           call->context->driver->stream_finish(call->queues[0]->stream, nullptr) == TP_OK;
}

/* Writing around the cache is slow on lines that have been in it, so that has its own half of the
 * chunk. */
static bool borrow_slot(struct block *block)
{
    const tp_queue *queue = block->queue;
    struct tp_shortcut *shortcut = &block->shortcut;
    tp_arena_lend_idle(&queue->context->gpu_of[queue->device]->arena[TP_RING_PINNED], &block->slot);
    if (block->slot.count == 0)
        return false;
    const uintptr_t slot =
        (uintptr_t)block->slot.chunks[0]->memory +
        (shortcut->caller_move.hints & TP_MOVE_BYPASS_CACHE ? TP_CHUNK_BYTES / 2 : 0);
    if (shortcut->far_side == TP_SRC)
        shortcut->caller_move.dst = shortcut->device_move.src = slot;
    else
        shortcut->device_move.dst = shortcut->caller_move.src = slot;
    return true;
}

static bool prepare(struct call *call)
{
    for (struct block *block = call->blocks; block < call->blocks + call->block_count; block++) {
        call->will_wait |= must_wait_for(call, &block->shortcut);
        if (!call->were_idle && needs_idle_queues(call, &block->shortcut)) {
            if (!see_queues_idle(call))
                return false;
            call->were_idle = true;
        }
        if (block->shortcut.staging == TP_STAGED_BY_CALLER && !borrow_slot(block))
            return false;
    }
    return call->were_idle || call->per_queue ||
           order_queues(call, TP_ALL_QUEUES, busy_queues(call));
}

static void stage(const struct block *block, enum tp_side side)
{
    if (block->shortcut.staging == TP_STAGED_BY_CALLER && block->shortcut.far_side == side)
        tp_pool_run(&block->queue->context->pool, &block->shortcut.caller_move,
                    (struct tp_label){.kind = side == TP_SRC ? TP_TASK_PACK : TP_TASK_UNPACK});
}

static const struct block *last_block(const struct call *call)
{
    return &call->blocks[call->block_count - 1];
}

static tp_status wait_for_queues(const struct call *call)
{
    const uint32_t unordered = call->per_queue ? ~busy_queues(call) : 0;
    return tp_finish_queues(call->queues, call->queue_count, last_block(call)->queue,
                            busy_queues(call), unordered);
}

/* A beacon would come too late after the driver's download, and after a barrier. */
static void expect_end(const struct call *call)
{
    const struct block *last = last_block(call);
    if ((last->shortcut.staging == TP_STAGED_BY_DRIVER && last->shortcut.far_side == TP_DST) ||
        (!call->will_wait && call->queue_count > 1))
        return;
    int64_t link_bytes = 0;
    for (const struct block *block = call->blocks; block <= last; block++) {
        const struct tp_move *move = &block->shortcut.device_move;
        link_bytes +=
            tp_move_bytes(move) / (move->hints & TP_MOVE_OVER_LINK ? 1 : TP_LOCAL_SPEEDUP);
    }
    tp_beacon_expect(last->queue, link_bytes);
}

static bool issue(struct call *call)
{
    uint64_t tasks = 0;
    for (; call->issued < call->block_count; call->issued++) {
        const struct block *block = &call->blocks[call->issued];
        const struct tp_shortcut *shortcut = &block->shortcut;
        stage(block, TP_SRC);
        if (tp_shortcut_issue(shortcut, call->context->driver, block->queue->stream) != TP_OK)
            return false;
        tasks += shortcut->staging == TP_STAGED_BY_CALLER ? 2 : 1;
    }
    if (!call->will_wait && !order_queues(call, busy_queues(call), TP_ALL_QUEUES))
        return false;
    call->context->planned_tasks += tasks;
    expect_end(call);
    return true;
}

static tp_status finish(const struct call *call)
{
    TP_TRY(wait_for_queues(call));
    for (int b = 0; b < call->block_count; b++)
        stage(&call->blocks[b], TP_DST);
    return TP_OK;
}

/* After a failure to start, the long way finds the cause. */
static bool run(struct call *call, tp_handle *handle, tp_status *status)
{
    const bool has_started = prepare(call) && issue(call);
    if (has_started && call->will_wait)
        *status = finish(call);
    else if (!has_started && call->issued > 0)
        wait_for_queues(call);
    const bool is_in_flight = has_started && !call->will_wait;
    for (struct block *block = call->blocks; block < call->blocks + call->block_count; block++)
        if (block->slot.count > 0)
            tp_loan_return(&block->slot, is_in_flight ? block->queue : nullptr);

    if (is_in_flight)
        tp_stream_hand_out(call->queues, call->queue_count, call->when, handle);
    else if (has_started && handle)
        *handle = (tp_handle){};
    return has_started;
}

bool tp_stream_copy_plainly(const tp_transfer *transfer, tp_queue *const queues[], int count,
                            enum tp_return when, tp_handle *handle, tp_status *status)
{
    /* Clearing the blocks would show in a small copy. */
    struct call call;
    call.context = queues[0]->context;
    call.queues = queues;
    call.queue_count = count;
    call.block_count = call.issued = 0;
    call.when = when;
    call.will_wait = when == TP_RETURN_DONE;
    call.were_idle = false;
    if (!tp_shortcuts_are_allowed(&call.context->settings, when) || !find_blocks(&call, transfer) ||
        !tp_queues_are_live(queues, count))
        return false;
    /* A queue with no block is left to the barrier, unless it is about to be waited for. */
    call.per_queue = transfer->starts_per_queue && (call.will_wait || call.block_count == count);
    *status = tp_queues_follow(queues, count);
    return *status != TP_OK || run(&call, handle, status);
}
