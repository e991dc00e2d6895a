#include "src/stream/plain_call.h"

static int device_of(const struct tp_plain *plain)
{
    return plain->side[plain->side[TP_DST].owner == TP_HOST ? TP_SRC : TP_DST].owner;
}

static bool must_wait_for(const struct tp_plain_call *call, const struct tp_shortcut *shortcut)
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

static bool add_block(struct tp_plain_call *call, const struct tp_plain *plain)
{
    struct tp_ordering *ordering = &call->ordering;
    const int worker = worker_for(ordering, device_of(plain));
    if (worker == TP_NONE)
        return false;
    struct tp_block *block = &call->blocks[call->block_count++];
    block->queue = ordering->queues[worker];
    ordering->workers |= 1U << worker;
    if (!tp_shortcut_find(plain, call->context, block->queue->stream.gpu, &call->far,
                          &block->shortcut))
        return false;
    ordering->will_wait |= must_wait_for(call, &block->shortcut);
    return true;
}

static bool find_dealt_blocks(struct tp_plain_call *call, const tp_transfer *transfer)
{
    struct tp_plain plains[TP_MAX_DEVICES];
    const int count = tp_plain_blocks_of(transfer, call->context->settings.devices, plains);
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
    return count > 0;
}

static bool find_blocks(struct tp_plain_call *call, const tp_transfer *transfer)
{
    struct tp_plain plain;
    if (tp_plain_of(transfer, call->context->settings.devices, &plain))
        return add_block(call, &plain);
    return find_dealt_blocks(call, transfer);
}

/* True if they take the staging. Beside a solver's threads, a lone block that goes to the driver
 * has been weighed already. */
static bool offer_to_threads(const struct tp_plain_call *call)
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
    return tp_pool_offer(&call->context->pool, cost);
}

bool tp_plain_call_find(struct tp_plain_call *call, const tp_transfer *transfer,
                        tp_queue *const queues[], int count, enum tp_return when)
{
    /* Clearing the blocks would show in a small copy. */
    call->context = queues[0]->context;
    call->when = when;
    call->ordering = (struct tp_ordering){queues, count, .will_wait = when == TP_RETURN_DONE};
    call->far = (struct tp_place){};
    call->snapshot = nullptr;
    call->block_count = call->chunk.count = call->issued = 0;
    if (!tp_shortcuts_are_allowed(&call->context->settings, when) || !find_blocks(call, transfer) ||
        offer_to_threads(call))
        return false;
    call->ordering.per_queue = transfer->starts_per_queue;
    return tp_queues_are_live(queues, count);
}
