#include "src/stream/plain_copy.h"

#include "graphs/tuning.h"
#include "src/stream/barrier.h"
#include "src/stream/shortcut.h"

/* What one queue moves. */
struct block {
    tp_queue *queue;
    struct tp_shortcut shortcut;
    struct tp_loan slot; /* if the caller stages */
};

/* Queue b moves block b. Those past the last block have only to be waited for. */
struct call {
    tp_context *context;
    tp_queue *const *queues;
    int queue_count, block_count;
    enum tp_return when;
    struct block blocks[TP_MAX_DEVICES];
};

static bool needs_no_barrier(const struct call *call, const tp_transfer *transfer)
{
    return transfer && transfer->starts_per_queue && call->when == TP_RETURN_DONE;
}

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
    if (count < 2 || count > call->queue_count || !has_one_queue_per_device(call))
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
    return staged_bytes < TP_WAKE_BYTES;
}

static bool find_blocks(struct call *call, const tp_transfer *transfer)
{
    struct tp_plain plain;
    if (call->queue_count > 1 && !needs_no_barrier(call, transfer))
        return false;
    if (tp_plain_of(transfer, call->context->settings.devices, &plain))
        return add_block(call, &plain);
    return call->queue_count > 1 && find_dealt_blocks(call, transfer);
}

/* Pageable memory is staged within the call. So one that must return at once needs an idle queue,
 * and any upload must let earlier work finish writing its source. A program that is preloaded
 * allows for the driver's not waiting, and may count on it. */
static bool is_ready_to_stage(const struct call *call, const struct block *block)
{
    const struct tp_driver *driver = call->context->driver;
    bool is_idle = false;
    if (call->when == TP_RETURN_AT_ONCE)
        return driver->stream_finish(block->queue->stream, &is_idle) == TP_OK && is_idle;
    const bool leaves_order_to_driver = block->shortcut.staging == TP_STAGED_BY_DRIVER &&
                                        (driver->is_host || call->context->settings.is_preloaded);
    return block->shortcut.far_side == TP_DST || leaves_order_to_driver ||
           driver->stream_finish(block->queue->stream, nullptr) == TP_OK;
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
        const enum tp_staging staging = block->shortcut.staging;
        if ((staging != TP_NOT_STAGED && !is_ready_to_stage(call, block)) ||
            (staging == TP_STAGED_BY_CALLER && !borrow_slot(block)))
            return false;
    }
    return true;
}

static void stage(const struct block *block, enum tp_side side)
{
    if (block->shortcut.staging == TP_STAGED_BY_CALLER && block->shortcut.far_side == side)
        tp_pool_run(&block->queue->context->pool, &block->shortcut.caller_move,
                    (struct tp_label){.kind = side == TP_SRC ? TP_TASK_PACK : TP_TASK_UNPACK});
}

static tp_status wait_for_queues(const struct call *call)
{
    const uint32_t busy = (1U << call->block_count) - 1;
    return tp_finish_queues(call->queues, call->queue_count, call->queues[call->block_count - 1],
                            busy, ~busy);
}

/* Leaves nothing in flight if it fails. */
static bool issue(const struct call *call)
{
    int64_t link_bytes = 0;
    uint64_t tasks = 0;
    for (const struct block *block = call->blocks; block < call->blocks + call->block_count;
         block++) {
        const struct tp_shortcut *shortcut = &block->shortcut;
        stage(block, TP_SRC);
        if (tp_shortcut_issue(shortcut, call->context->driver, block->queue->stream) != TP_OK) {
            if (block > call->blocks)
                wait_for_queues(call);
            return false;
        }
        tasks += shortcut->staging == TP_STAGED_BY_CALLER ? 2 : 1;
        const bool is_local = !(shortcut->device_move.hints & TP_MOVE_OVER_LINK);
        link_bytes += tp_move_bytes(&shortcut->device_move) / (is_local ? TP_LOCAL_SPEEDUP : 1);
    }
    call->context->planned_tasks += tasks;
    const struct block *last = &call->blocks[call->block_count - 1];
    /* The driver's download is over by now, or nearly. */
    if (last->shortcut.staging != TP_STAGED_BY_DRIVER || last->shortcut.far_side == TP_SRC)
        tp_beacon_expect(last->queue, link_bytes);
    return true;
}

static bool must_wait(const struct call *call)
{
    const struct tp_shortcut *shortcut = &call->blocks->shortcut;
    return call->when == TP_RETURN_DONE ||
           (shortcut->staging != TP_NOT_STAGED && shortcut->far_side == TP_DST) ||
           (shortcut->staging == TP_STAGED_BY_DRIVER && call->context->driver->is_host);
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
    const bool has_started = prepare(call) && issue(call), waits = must_wait(call);
    if (has_started && waits)
        *status = finish(call);
    for (struct block *block = call->blocks; block < call->blocks + call->block_count; block++)
        if (block->slot.count > 0)
            tp_loan_return(&block->slot, has_started && !waits ? block->queue : nullptr);

    if (has_started && !waits)
        tp_stream_hand_out(call->queues[0], call->when, handle);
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
    call.block_count = 0;
    call.when = when;
    if (!tp_shortcuts_are_allowed(&call.context->settings, when) || !find_blocks(&call, transfer) ||
        !tp_queues_are_live(queues, count))
        return false;
    *status = tp_queues_follow(queues, count);
    return *status != TP_OK || run(&call, handle, status);
}
