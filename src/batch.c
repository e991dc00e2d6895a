#include "src/batch.h"

#include "graphs/order.h"
#include "src/rehearsal.h"
#include "src/starpu/executor.h"
#include "src/stream/executor.h"

#include <stdlib.h>

tp_status tp_batch_check_count(int64_t count)
{
    if (count < 0)
        return tp_fail(TP_ERROR_ARGUMENT, "the number of transfers is negative");
    if (count > TP_MAX_BATCH)
        return tp_fail(TP_ERROR_LIMIT, "a batch or a recording holds at most %d transfers",
                       TP_MAX_BATCH);
    return TP_OK;
}

/* Says which transfer the latest message is about. */
static tp_status blame(int transfer, tp_status status)
{
    const struct tp_message cause = tp_message_keep();
    return tp_fail(status, "transfer %d: %s", transfer, cause.text);
}

static tp_status bind_items(struct tp_batch *batch, const tp_transfer transfers[],
                            tp_context *context)
{
    for (int t = 0; t < batch->count; t++) {
        const tp_status status = tp_item_bind(&batch->items[t], &transfers[t], context);
        if (status != TP_OK)
            return blame(t, status);
        batch->has_tiles |= batch->items[t].transfer.tiles != nullptr;
    }
    return TP_OK;
}

struct tiles_use {
    uintptr_t tiles;
    int transfer;
};

static int by_tiles(const void *left, const void *right)
{
    const struct tiles_use *a = left, *b = right;
    return a->tiles != b->tiles ? (a->tiles > b->tiles) - (a->tiles < b->tiles)
                                : a->transfer - b->transfer;
}

static tp_status check_tiles_differ(const struct tp_item items[], int count)
{
    struct tiles_use *uses = malloc((size_t)count * sizeof *uses);
    if (!uses)
        return tp_fail_memory("a batch");
    for (int t = 0; t < count; t++)
        uses[t] = (struct tiles_use){(uintptr_t)items[t].transfer.tiles, t};
    qsort(uses, (size_t)count, sizeof *uses, by_tiles);
    tp_status status = TP_OK;
    for (int u = 1; u < count && status == TP_OK; u++)
        if (uses[u].tiles != 0 && uses[u].tiles == uses[u - 1].tiles)
            status = tp_fail(TP_ERROR_ARGUMENT, "transfers %d and %d have the same tiles",
                             uses[u - 1].transfer, uses[u].transfer);
    free(uses);
    return status;
}

/* Puts each level's items together, in their own order. */
static tp_status sort_items(struct tp_batch *batch, const struct tp_rank ranks[])
{
    struct tp_item *sorted = malloc((size_t)batch->count * sizeof *sorted);
    if (!sorted)
        return tp_fail_memory("a batch");
    for (int l = 0, first = 0; l < batch->level_count; l++) {
        batch->levels[l].first = first;
        first += batch->levels[l].count;
        batch->levels[l].count = 0;
    }
    for (int t = 0; t < batch->count; t++) {
        struct tp_level *level = &batch->levels[ranks[t].level];
        sorted[level->first + level->count++] = batch->items[t];
    }
    free(batch->items);
    batch->items = sorted;
    return TP_OK;
}

static tp_status fill(struct tp_batch *batch, const tp_transfer transfers[], struct tp_rank ranks[],
                      tp_context *context)
{
    TP_TRY(bind_items(batch, transfers, context));
    if (batch->has_tiles)
        TP_TRY(check_tiles_differ(batch->items, batch->count));
    TP_TRY(tp_order_transfers(transfers, batch->count, ranks));
    for (int t = 0; t < batch->count; t++) {
        struct tp_level *level = &batch->levels[ranks[t].level];
        level->count++;
        level->follows_other_devices |= ranks[t].follows_other_devices;
        batch->level_count = (int)tp_max(batch->level_count, ranks[t].level + 1);
    }
    return batch->count > 1 && batch->level_count > 1 ? sort_items(batch, ranks) : TP_OK;
}

tp_status tp_batch_make(struct tp_batch *batch, const tp_transfer transfers[], int count,
                        tp_context *context)
{
    *batch = (struct tp_batch){.count = count, .level_count = 1};
    TP_TRY(tp_batch_check_count(count));
    if (!transfers && count != 0)
        return tp_fail_null("the list of transfers");
    const size_t room = (size_t)count + 1;
    batch->items = malloc(room * sizeof *batch->items);
    batch->levels = calloc(room, sizeof *batch->levels);
    struct tp_rank *ranks = malloc(room * sizeof *ranks);
    const tp_status status = batch->items && batch->levels && ranks
                                 ? fill(batch, transfers, ranks, context)
                                 : tp_fail_memory("a batch");
    free(ranks);
    return status;
}

void tp_batch_release(struct tp_batch *batch)
{
    free(batch->items);
    free(batch->levels);
    *batch = (struct tp_batch){};
}

/* A level that has too many tasks must be refused before another has run. */
static tp_status rehearse(const struct tp_batch *batch, struct tp_job *job, tp_executor executor)
{
    for (int l = 0; l < batch->level_count; l++) {
        struct tp_plan plan;
        tp_batch_assign(batch, l, job);
        /* Each piece has an element or more. */
        if (job->request.bytes <= TP_MAX_TASKS / TP_MAX_HOPS)
            continue;
        const tp_status status =
            tp_rehearse(&plan, job->request, &job->context->settings, executor);
        tp_plan_release(&plan);
        TP_TRY(status);
    }
    return TP_OK;
}

tp_status tp_batch_submit(const struct tp_batch *batch, struct tp_job *job, tp_handle *handle)
{
    const bool on_starpu = tp_job_suits_starpu(job, batch->has_tiles);
    if (batch->level_count > 1)
        TP_TRY(rehearse(batch, job, on_starpu ? TP_EXECUTOR_STARPU : TP_EXECUTOR_STREAM));
    for (int l = 0; l < batch->level_count; l++) {
        tp_handle *wanted = l == batch->level_count - 1 ? handle : nullptr;
        tp_batch_assign(batch, l, job);
        const tp_status status = on_starpu ? tp_starpu_execute(job, false, wanted)
                                           : tp_stream_execute(job, TP_RETURN_AT_ONCE, wanted);
        if (status != TP_OK)
            return l > 0 ? tp_job_abandon(job, status) : status;
    }
    return TP_OK;
}
