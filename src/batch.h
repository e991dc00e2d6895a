/* A batch is a list of transfers, bound and sorted into levels that run one after another. */
#ifndef TP_BATCH_H
#define TP_BATCH_H

#include "src/job.h"

struct tp_level {
    int first, count;
    bool follows_other_devices;
};

struct tp_batch {
    struct tp_item *items;
    int count;
    struct tp_level *levels;
    int level_count; /* at least 1 */
    bool has_tiles;
};

/* Fails past TP_MAX_BATCH. */
tp_status tp_batch_check_count(int64_t count);

/* Checks the transfers, and copies all but their tables. Call tp_batch_release() afterwards, also
 * on failure. */
tp_status tp_batch_make(struct tp_batch *batch, const tp_transfer transfers[], int count,
                        tp_context *context);
void tp_batch_release(struct tp_batch *batch);

static inline void tp_batch_assign(const struct tp_batch *batch, int level, struct tp_job *job)
{
    tp_job_assign(job, &batch->items[batch->levels[level].first], batch->levels[level].count);
}

/* Submits each level as a plan on the job's queues. `handle` may be NULL. */
tp_status tp_batch_submit(const struct tp_batch *batch, struct tp_job *job, tp_handle *handle);

#endif
