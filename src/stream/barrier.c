#include "src/stream/barrier.h"

#include <stdlib.h>
#include <string.h>

static int by_address(const void *left, const void *right)
{
    const uintptr_t a = (uintptr_t)*(tp_queue *const *)left;
    const uintptr_t b = (uintptr_t)*(tp_queue *const *)right;
    return (a > b) - (a < b);
}

/* In one order for all threads, so that they cannot deadlock. */
void tp_lock_queues(const struct tp_job *job)
{
    tp_queue *sorted[TP_MAX_QUEUES];
    memcpy((void *)sorted, (const void *)job->queues,
           (size_t)job->queue_count * sizeof(tp_queue *));
    qsort((void *)sorted, (size_t)job->queue_count, sizeof(tp_queue *), by_address);
    for (int q = 0; q < job->queue_count; q++)
        pthread_mutex_lock(&sorted[q]->issue_lock);
}

void tp_unlock_queues(const struct tp_job *job)
{
    for (int q = 0; q < job->queue_count; q++)
        pthread_mutex_unlock(&job->queues[q]->issue_lock);
}

tp_status tp_barrier(const struct tp_job *job, uint32_t earlier, uint32_t later)
{
    const struct tp_driver *driver = job->context->driver;
    const tp_queue *hub = job->queues[0];
    for (int q = 1; q < job->queue_count; q++)
        if (earlier >> q & 1)
            TP_TRY(tp_lanes_order(&job->queues[q]->lanes, driver, job->queues[q]->stream,
                                  hub->stream));
    if (job->queue_count == 1 || later <= 1)
        return TP_OK;
    TP_TRY(driver->record(hub->stream, hub->lanes.fence));
    for (int q = 1; q < job->queue_count; q++)
        if (later >> q & 1)
            TP_TRY(driver->await(job->queues[q]->stream, hub->lanes.fence));
    return TP_OK;
}

static tp_status join(tp_queue *queue, const tp_queue *later)
{
    pthread_mutex_lock(&queue->issue_lock);
    const tp_status status =
        tp_lanes_order(&queue->lanes, queue->context->driver, queue->stream, later->stream);
    pthread_mutex_unlock(&queue->issue_lock);
    return status;
}

/* While any stream has work, a wait for an idle one takes 2 us, and an event a fifth of that. */
tp_status tp_finish_queues(tp_queue *const queues[], int count, tp_queue *last, uint32_t busy,
                           uint32_t idle)
{
    const bool is_short = tp_beacon_is_timely(last);
    for (int q = 0; q < count; q++)
        if (idle >> q & 1 && queues[q] != last && !(is_short && join(queues[q], last) == TP_OK))
            busy |= 1U << q;
    const struct tp_watch watch = is_short ? tp_beacon_place(last) : (struct tp_watch){};
    tp_status status = TP_OK;
    for (int q = 0; q < count; q++)
        if (busy >> q & 1 && queues[q] != last)
            status = tp_first_failure(
                status, last->context->driver->stream_finish(queues[q]->stream, nullptr));
    return tp_first_failure(status, tp_beacon_wait(last, watch));
}
