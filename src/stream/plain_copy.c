#include "src/stream/plain_copy.h"

#include "graphs/tuning.h"
#include "src/stream/barrier.h"
#include "src/stream/shortcut.h"
#include "src/stream/snapshot.h"

struct block {
    tp_queue *queue;
    struct tp_shortcut shortcut;
};

struct call {
    tp_context *context;
    enum tp_return when;
    struct tp_ordering ordering;
    struct tp_place far;  /* of the latest block */
    struct tp_loan chunk; /* of the first block's device, for all that the caller stages */
    char *snapshot;       /* room for the other blocks, if the source is read early; or NULL */
    int block_count, issued;
    struct block blocks[TP_MAX_DEVICES];
};

static int device_of(const struct tp_plain *plain)
{
    return plain->side[plain->side[TP_DST].owner == TP_HOST ? TP_SRC : TP_DST].owner;
}

static bool must_wait_for(const struct call *call, const struct tp_shortcut *shortcut)
{
    return (shortcut->staging != TP_NOT_STAGED && shortcut->far_side == TP_DST) ||
           (shortcut->staging == TP_STAGED_BY_DRIVER && call->context->driver->is_host);
}

/* The first queue of the device, or the only one; otherwise TP_NONE. */
static int worker_for(const struct tp_ordering *ordering, int device)
{
    for (int q = 0; q < ordering->count; q++)
        if (ordering->queues[q]->device == device)
            return q;
    return ordering->count == 1 ? 0 : TP_NONE;
}

static bool add_block(struct call *call, const struct tp_plain *plain)
{
    struct tp_ordering *ordering = &call->ordering;
    const int worker = worker_for(ordering, device_of(plain));
    if (worker == TP_NONE)
        return false;
    struct block *block = &call->blocks[call->block_count++];
    block->queue = ordering->queues[worker];
    ordering->workers |= 1U << worker;
    if (!tp_shortcut_find(plain, call->context, block->queue->stream.gpu, &call->far,
                          &block->shortcut))
        return false;
    ordering->will_wait |= must_wait_for(call, &block->shortcut);
    return true;
}

static bool has_one_queue_per_device(const struct tp_ordering *ordering)
{
    uint32_t devices = 0;
    for (int q = 0; q < ordering->count; q++)
        devices |= 1U << ordering->queues[q]->device;
    return __builtin_popcount(devices) == ordering->count;
}

static bool find_dealt_blocks(struct call *call, const tp_transfer *transfer)
{
    struct tp_plain plains[TP_MAX_DEVICES];
    const int count = tp_plain_blocks_of(transfer, call->context->settings.devices, plains);
    if (count < 1 || !has_one_queue_per_device(&call->ordering))
        return false;
    for (int b = 0; b < count; b++) {
        const struct tp_shortcut *shortcut = &call->blocks[b].shortcut;
        /* CUDA would refuse a bad copy only once the blocks before it had been written. A
         * kernel's block has been located already. */
        if (!add_block(call, &plains[b]) ||
            !(shortcut->by_kernel ||
              tp_plain_is_on_gpu(&plains[b], tp_other_side(shortcut->far_side), call->context,
                                 call->blocks[b].queue->stream.gpu)))
            return false;
    }
    return true;
}

static bool find_blocks(struct call *call, const tp_transfer *transfer)
{
    struct tp_plain plain;
    if (tp_plain_of(transfer, call->context->settings.devices, &plain))
        return add_block(call, &plain);
    return find_dealt_blocks(call, transfer);
}

/* Beside a solver's threads, a lone block that goes to the driver has been weighed already. */
static bool is_work_for_threads(const struct call *call)
{
    const bool counts_driver = call->block_count > 1 || !call->context->settings.is_preloaded;
    int64_t cost = 0;
    for (int b = 0; b < call->block_count; b++) {
        const struct tp_shortcut *shortcut = &call->blocks[b].shortcut;
        if (shortcut->staging == TP_STAGED_BY_CALLER)
            cost += tp_pool_cost(&shortcut->caller_move);
        else if (shortcut->staging == TP_STAGED_BY_DRIVER && counts_driver)
            cost += tp_move_bytes(&shortcut->device_move);
    }
    return tp_pool_accepts(&call->context->pool, cost);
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

static bool see_queues_idle(struct call *call)
{
    return call->when == TP_RETURN_AT_ONCE ? tp_ordering_finds_idle(&call->ordering)
                                           : tp_ordering_drain(&call->ordering) == TP_OK;
}

static bool borrow_chunk(struct call *call)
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

static bool prepare(struct call *call)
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

static const struct block *last_block(const struct call *call)
{
    return &call->blocks[call->block_count - 1];
}

/* The bytes that would take as long on the link as the blocks have yet to. */
static int64_t link_bytes(const struct call *call)
{
    const struct block *last = last_block(call);
    if (last->shortcut.staging == TP_STAGED_BY_DRIVER && last->shortcut.far_side == TP_DST)
        return 0;
    int64_t bytes = 0;
    for (const struct block *block = call->blocks; block <= last; block++) {
        const struct tp_move *move = &block->shortcut.device_move;
        bytes += move->hints & TP_MOVE_OVER_LINK
                     ? tp_move_bytes(move)
                     : tp_ceil_div(tp_move_bytes(move), TP_LOCAL_SPEEDUP);
    }
    return bytes;
}

static bool issue(struct call *call)
{
    uint64_t tasks = 0;
    for (; call->issued < call->block_count; call->issued++) {
        const struct block *block = &call->blocks[call->issued];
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

static tp_status finish(const struct call *call)
{
    TP_TRY(tp_ordering_finish(&call->ordering, last_block(call)->queue, link_bytes(call)));
    for (int b = 0; b < call->block_count; b++)
        stage(&call->blocks[b].shortcut, TP_DST);
    return TP_OK;
}

static bool has_stale_snapshot(const struct call *call)
{
    for (int b = 0; call->snapshot && b < call->block_count; b++)
        if (!tp_snapshot_is_current(&call->blocks[b].shortcut))
            return true;
    return false;
}

/* If it returns false, the long way finds the cause of a failure, or writes over stale values. */
static bool run(struct call *call, tp_handle *handle, tp_status *status)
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
static bool suits_snapshot(const struct call *call)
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

static bool run_on_snapshot(struct call *call, tp_handle *handle, tp_status *status)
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
    /* Clearing the blocks would show in a small copy. */
    struct call call;
    call.context = queues[0]->context;
    call.when = when;
    call.ordering = (struct tp_ordering){queues, count, .will_wait = when == TP_RETURN_DONE};
    call.snapshot = nullptr;
    call.far = (struct tp_place){};
    call.chunk.count = call.block_count = call.issued = 0;
    if (!tp_shortcuts_are_allowed(&call.context->settings, when) || !find_blocks(&call, transfer) ||
        is_work_for_threads(&call) || !tp_queues_are_live(queues, count))
        return false;
    call.ordering.per_queue = transfer->starts_per_queue;
    *status = tp_queues_follow(queues, count);
    return *status != TP_OK ||
           (suits_snapshot(&call) ? run_on_snapshot : run)(&call, handle, status);
}
