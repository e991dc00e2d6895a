#include "src/stream/plain_blocks.h"

#include "src/stream/barrier.h"
#include "src/stream/shortcut.h"

/* Queue b runs block b. Those past the last block have only to be waited for. */
struct call {
    tp_queue *const *queues;
    int queue_count, block_count;
    struct tp_shortcut blocks[TP_MAX_DEVICES];
};

static bool has_one_queue_per_device(const struct call *call)
{
    uint32_t devices = 0;
    for (int q = 0; q < call->queue_count; q++)
        devices |= 1U << call->queues[q]->device;
    return __builtin_popcount(devices) == call->queue_count;
}

static bool find_shortcuts(struct call *call, const tp_transfer *transfer)
{
    const tp_context *context = call->queues[0]->context;
    struct tp_plain plains[TP_MAX_DEVICES];
    call->block_count = tp_plain_blocks_of(transfer, context->settings.devices, plains);
    if (call->block_count < 2 || call->block_count > call->queue_count)
        return false;
    for (int b = 0; b < call->block_count; b++) {
        const tp_queue *queue = call->queues[b];
        struct tp_shortcut *block = &call->blocks[b];
        if (!tp_shortcut_find(&plains[b], context, queue->stream.gpu, block) ||
            block->staging != TP_NOT_STAGED)
            return false;
        /* CUDA would refuse a bad copy only once the blocks before it had been written. A
         * kernel's block has been located already. */
        const enum tp_side near_side = tp_other_side(block->far_side);
        if (plains[b].side[near_side].owner != queue->device ||
            !(block->by_kernel ||
              tp_plain_is_on_gpu(&plains[b], near_side, context, queue->stream.gpu)))
            return false;
    }
    return true;
}

static bool issue(const struct call *call)
{
    tp_context *context = call->queues[0]->context;
    int64_t bytes = 0;
    for (int b = 0; b < call->block_count; b++) {
        if (tp_shortcut_issue(&call->blocks[b], context->driver, call->queues[b]->stream) != TP_OK)
            return false;
        bytes += tp_move_bytes(&call->blocks[b].device_move);
    }
    context->planned_tasks += (uint64_t)call->block_count;
    tp_beacon_expect(call->queues[call->block_count - 1], bytes);
    return true;
}

bool tp_stream_run_blocks(const tp_transfer *transfer, tp_queue *const queues[], int count,
                          tp_status *status)
{
    struct call call;
    call.queues = queues;
    call.queue_count = count;
    if (!transfer || !transfer->starts_per_queue ||
        !tp_shortcuts_are_allowed(&queues[0]->context->settings, TP_RETURN_DONE) ||
        !has_one_queue_per_device(&call) || !find_shortcuts(&call, transfer) ||
        !tp_queues_are_live(queues, count))
        return false;
    *status = tp_queues_follow(queues, count);
    if (*status != TP_OK)
        return true;
    /* After a failure to start, the long way finds the cause. */
    const bool has_started = issue(&call);
    const uint32_t busy = (1U << call.block_count) - 1;
    *status = tp_finish_queues(queues, count, queues[call.block_count - 1], busy, ~busy);
    return has_started;
}
