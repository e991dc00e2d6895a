#include "src/stream/barrier.h"

#include "src/context.h"

/* While any stream has work, a wait takes 2 us even for an idle one, and an event a fifth of that.
 * So many waits are over before a beacon lights up. */
enum { HIDDEN_WAITS = 2 };

static tp_status wait_for(const tp_queue *queue, bool *idle)
{
    return queue->context->driver->stream_finish(queue->stream, idle);
}

/* Puts the later work of the `followers` among `queues` after the present work of `leader`. */
static tp_status lead(tp_queue *leader, tp_queue *const queues[], int count, uint32_t followers)
{
    const struct tp_driver *driver = leader->context->driver;
    pthread_mutex_lock(&leader->issue_lock);
    tp_status status = driver->record(leader->stream, leader->lanes.fence);
    for (int q = 0; q < count && status == TP_OK; q++)
        if (followers >> q & 1)
            status = driver->await(queues[q]->stream, leader->lanes.fence);
    pthread_mutex_unlock(&leader->issue_lock);
    return status;
}

static tp_status join(tp_queue *leader, tp_queue *follower)
{
    return lead(leader, &follower, 1, TP_ALL_QUEUES);
}

tp_status tp_barrier(tp_queue *const queues[], int count, uint32_t earlier, uint32_t later)
{
    for (int q = 1; q < count; q++)
        if (earlier >> q & 1)
            TP_TRY(join(queues[q], queues[0]));
    const uint32_t spokes = later & ~1U;
    return count > 1 && spokes ? lead(queues[0], queues, count, spokes) : TP_OK;
}

/* A queue with no task is left to the barrier, unless the caller is about to wait for it anyway. */
static bool starts_per_queue(const struct tp_ordering *ordering)
{
    return ordering->per_queue &&
           (ordering->will_wait || __builtin_popcount(ordering->workers) == ordering->count);
}

bool tp_ordering_finds_idle(struct tp_ordering *ordering)
{
    bool idle = true;
    for (int q = 0; idle && !ordering->were_idle && q < ordering->count; q++)
        if (wait_for(ordering->queues[q], &idle) != TP_OK)
            return false;
    ordering->were_idle = idle;
    return idle;
}

tp_status tp_ordering_drain(struct tp_ordering *ordering)
{
    const uint32_t followed = starts_per_queue(ordering) ? ordering->workers : TP_ALL_QUEUES;
    for (int q = 0; !ordering->were_idle && q < ordering->count; q++)
        if (followed >> q & 1)
            TP_TRY(wait_for(ordering->queues[q], nullptr));
    ordering->were_idle = true;
    return TP_OK;
}

tp_status tp_ordering_begin(const struct tp_ordering *ordering)
{
    if (ordering->were_idle || starts_per_queue(ordering))
        return TP_OK;
    return tp_barrier(ordering->queues, ordering->count, TP_ALL_QUEUES, ordering->workers);
}

/* After a barrier it is too late for a beacon. */
tp_status tp_ordering_end(const struct tp_ordering *ordering, int64_t link_bytes)
{
    if (ordering->count == 1)
        tp_beacon_expect(ordering->queues[0], link_bytes);
    return tp_barrier(ordering->queues, ordering->count, ordering->workers, TP_ALL_QUEUES);
}

/* Makes `last` follow some of the other queues instead, and returns the rest. A worker on another
 * GPU is still waited for, since only that would tell of its failure. */
static uint32_t spare_waits(const struct tp_ordering *ordering, tp_queue *last, uint32_t pending)
{
    int waits = 0;
    for (int q = ordering->count - 1; q >= 0; q--) {
        tp_queue *queue = ordering->queues[q];
        if (!(pending >> q & 1) || queue == last)
            continue;
        if (ordering->workers >> q & 1 &&
            (waits < HIDDEN_WAITS || queue->stream.gpu != last->stream.gpu))
            waits++;
        else if (join(queue, last) == TP_OK)
            pending &= ~(1U << q);
    }
    return pending;
}

tp_status tp_ordering_finish(const struct tp_ordering *ordering, tp_queue *last, int64_t link_bytes)
{
    /* Without a barrier, the workers have not waited for the other queues. */
    uint32_t pending = starts_per_queue(ordering) ? TP_ALL_QUEUES : ordering->workers;
    struct tp_watch watch = {};
    if (tp_beacon_suits(last, link_bytes)) {
        pending = spare_waits(ordering, last, pending);
        watch = tp_beacon_place(last);
    }
    tp_status status = TP_OK;
    for (int q = 0; q < ordering->count; q++)
        if (pending >> q & 1 && ordering->queues[q] != last)
            status = tp_first_failure(status, wait_for(ordering->queues[q], nullptr));
    return tp_first_failure(status, tp_beacon_wait(last, watch));
}
