#include "src/stream/barrier.h"

#include "src/context.h"

#include <stdlib.h>
#include <string.h>

static int by_address(const void *left, const void *right)
{
    const uintptr_t a = (uintptr_t)*(tp_queue *const *)left;
    const uintptr_t b = (uintptr_t)*(tp_queue *const *)right;
    return (a > b) - (a < b);
}

/* In one order for all threads, so that they cannot deadlock. */
void tp_lock_queues(tp_queue *const queues[], int count)
{
    tp_queue *sorted[TP_MAX_QUEUES];
    memcpy((void *)sorted, (const void *)queues, (size_t)count * sizeof(tp_queue *));
    qsort((void *)sorted, (size_t)count, sizeof(tp_queue *), by_address);
    for (int q = 0; q < count; q++)
        pthread_mutex_lock(&sorted[q]->issue_lock);
}

void tp_unlock_queues(tp_queue *const queues[], int count)
{
    for (int q = 0; q < count; q++)
        pthread_mutex_unlock(&queues[q]->issue_lock);
}

tp_status tp_barrier(tp_queue *const queues[], int count, uint32_t earlier, uint32_t later)
{
    const struct tp_driver *driver = queues[0]->context->driver;
    const tp_queue *hub = queues[0];
    for (int q = 1; q < count; q++)
        if (earlier >> q & 1)
            TP_TRY(tp_lanes_order(&queues[q]->lanes, driver, queues[q]->stream, hub->stream));
    if (count == 1 || later <= 1)
        return TP_OK;
    TP_TRY(driver->record(hub->stream, hub->lanes.fence));
    for (int q = 1; q < count; q++)
        if (later >> q & 1)
            TP_TRY(driver->await(queues[q]->stream, hub->lanes.fence));
    return TP_OK;
}

bool tp_queues_are_idle(tp_queue *const queues[], int count)
{
    bool idle = true;
    for (int q = 0; idle && q < count; q++)
        if (queues[q]->context->driver->stream_finish(queues[q]->stream, &idle) != TP_OK)
            return false;
    return idle;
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
