#include "src/progress.h"

#include "src/context.h"
#include "src/queue.h"

#include <stdlib.h>
#include <utlist.h>

/* Asking about an event costs a microsecond, so marks are left to pile up this far first. */
enum { UNCHECKED_MARKS = 16 };

void tp_progress_init(struct tp_progress *progress)
{
    *progress = (struct tp_progress){.lock = PTHREAD_MUTEX_INITIALIZER,
                                     .changed = PTHREAD_COND_INITIALIZER};
}

void tp_progress_reach(struct tp_progress *progress, uint64_t ticket)
{
    uint64_t reached = progress->reached;
    while (reached < ticket && !atomic_compare_exchange_weak(&progress->reached, &reached, ticket))
        continue;
}

static void free_oldest_mark(struct tp_progress *progress, const struct tp_driver *driver)
{
    struct tp_mark *mark = progress->marks;
    DL_DELETE(progress->marks, mark);
    progress->mark_count--;
    driver->event_destroy(mark->event);
    free(mark);
}

void tp_progress_close(struct tp_progress *progress, const struct tp_driver *driver,
                       tp_status drained)
{
    pthread_mutex_lock(&progress->lock);
    if (drained != TP_OK && !tp_progress_is_idle(progress))
        tp_failures_add(&progress->failures,
                        &(struct tp_failure){progress->reached + 1, progress->issued, drained,
                                             tp_message_keep()});
    progress->failures.reported = progress->issued;
    tp_progress_reach(progress, progress->issued);
    while (progress->waiters > 0)
        pthread_cond_wait(&progress->changed, &progress->lock);
    while (progress->marks)
        free_oldest_mark(progress, driver);
    pthread_mutex_unlock(&progress->lock);
}

static bool is_spent(struct tp_progress *progress, const struct tp_driver *driver,
                     const struct tp_mark *mark)
{
    bool done = false;
    if (mark->ticket > progress->reached && progress->mark_count >= UNCHECKED_MARKS &&
        driver->event_finish(mark->event, &done) == TP_OK && done)
        tp_progress_reach(progress, mark->ticket);
    return mark->ticket <= progress->reached && mark->waiters == 0;
}

static tp_status add_mark(tp_queue *queue)
{
    struct tp_progress *progress = &queue->progress;
    const struct tp_driver *driver = queue->context->driver;
    struct tp_mark *mark = progress->marks;
    if (mark && is_spent(progress, driver, mark)) {
        DL_DELETE(progress->marks, mark);
    } else {
        mark = calloc(1, sizeof *mark);
        if (!mark)
            return tp_fail_memory("a handle's event");
        const tp_status status = driver->event_create(queue->stream.gpu, false, &mark->event);
        if (status != TP_OK) {
            free(mark);
            return status;
        }
        progress->mark_count++;
    }
    const uint64_t issued = progress->issued;
    const tp_status status = driver->record(queue->stream, mark->event);
    mark->ticket = status == TP_OK ? issued : 0;
    DL_APPEND(progress->marks, mark);
    return status;
}

tp_status tp_progress_mark(tp_queue *queue)
{
    pthread_mutex_lock(&queue->progress.lock);
    const tp_status status = add_mark(queue);
    pthread_mutex_unlock(&queue->progress.lock);
    return status;
}

uint64_t tp_progress_defer(struct tp_progress *progress)
{
    pthread_mutex_lock(&progress->lock);
    const uint64_t ticket = tp_progress_issue(progress);
    progress->deferred = ticket;
    pthread_mutex_unlock(&progress->lock);
    return ticket;
}

uint64_t tp_progress_latest(struct tp_progress *progress)
{
    pthread_mutex_lock(&progress->lock);
    const uint64_t ticket = progress->issued;
    pthread_mutex_unlock(&progress->lock);
    return ticket;
}

void tp_progress_finish_deferred(struct tp_progress *progress, uint64_t ticket, tp_status status,
                                 const struct tp_message *message)
{
    pthread_mutex_lock(&progress->lock);
    if (status != TP_OK)
        tp_failures_add(&progress->failures,
                        &(struct tp_failure){ticket, ticket, status, *message});
    progress->deferred_done = ticket;
    pthread_cond_broadcast(&progress->changed);
    pthread_mutex_unlock(&progress->lock);
}

void tp_progress_settle(struct tp_progress *progress, uint64_t ticket, bool *done)
{
    const uint64_t deferred = progress->deferred;
    const uint64_t needed = ticket < deferred ? ticket : deferred;
    if (done) {
        *done = progress->deferred_done >= needed;
    } else if (progress->deferred_done < needed) {
        pthread_mutex_lock(&progress->lock);
        while (progress->deferred_done < needed)
            pthread_cond_wait(&progress->changed, &progress->lock);
        pthread_mutex_unlock(&progress->lock);
    }
}

static tp_status find_failure(struct tp_progress *progress, uint64_t reported, uint64_t ticket,
                              bool reports)
{
    if (progress->failures.count == 0)
        return TP_OK;
    pthread_mutex_lock(&progress->lock);
    const tp_status status = tp_failures_find(&progress->failures, reported, ticket);
    if (reports && ticket > progress->failures.reported)
        progress->failures.reported = ticket;
    pthread_mutex_unlock(&progress->lock);
    return status;
}

tp_status tp_progress_report(struct tp_progress *progress, uint64_t reported, uint64_t ticket)
{
    return find_failure(progress, reported, ticket, true);
}

/* The oldest mark that covers the ticket, which is made now if there is none. */
static tp_status find_mark(tp_queue *queue, uint64_t ticket, struct tp_mark **found)
{
    struct tp_progress *progress = &queue->progress;
    const struct tp_driver *driver = queue->context->driver;
    while (progress->mark_count > UNCHECKED_MARKS && progress->marks->ticket < ticket &&
           is_spent(progress, driver, progress->marks))
        free_oldest_mark(progress, driver);
    for (*found = progress->marks; *found; *found = (*found)->next)
        if ((*found)->ticket >= ticket)
            return TP_OK;
    TP_TRY(tp_queue_check_waitable(queue));
    TP_TRY(add_mark(queue));
    *found = progress->marks->prev;
    return TP_OK;
}

/* These two are called with the lock held, and let go of it while they wait. */

static tp_status finish_by_mark(tp_queue *queue, uint64_t ticket, bool *done)
{
    struct tp_progress *progress = &queue->progress;
    struct tp_mark *mark;
    TP_TRY(find_mark(queue, ticket, &mark));
    mark->waiters++;
    pthread_mutex_unlock(&progress->lock);
    const tp_status status = queue->context->driver->event_finish(mark->event, done);
    pthread_mutex_lock(&progress->lock);
    mark->waiters--;
    if (status == TP_OK && (!done || *done))
        tp_progress_reach(progress, mark->ticket);
    return status;
}

static tp_status finish_by_any_means(tp_queue *queue, uint64_t ticket, bool *done)
{
    struct tp_progress *progress = &queue->progress;
    if (!done && tp_beacon_is_timely(queue)) {
        pthread_mutex_unlock(&progress->lock);
        if (tp_queue_check_waitable(queue) == TP_OK && tp_beacon_watch(tp_beacon_place(queue)))
            tp_progress_reach(progress, ticket);
        pthread_mutex_lock(&progress->lock);
    }
    if (progress->reached >= ticket)
        return TP_OK;
    const tp_status status = finish_by_mark(queue, ticket, done);
    if (status == TP_OK || status == TP_ERROR_CAPTURE)
        return status;
    /* With no event to be had, the caller must still get its buffers back. */
    pthread_mutex_unlock(&progress->lock);
    const tp_status drained = queue->context->driver->stream_finish(queue->stream, done);
    pthread_mutex_lock(&progress->lock);
    return drained;
}

static tp_status finish_in_stream(tp_queue *queue, uint64_t ticket, bool *done)
{
    struct tp_progress *progress = &queue->progress;
    tp_status status = TP_OK;
    pthread_mutex_lock(&progress->lock);
    if (progress->reached < ticket) {
        progress->waiters++;
        status = tp_context_conclude(queue->context, finish_by_any_means(queue, ticket, done));
        if (--progress->waiters == 0)
            pthread_cond_broadcast(&progress->changed);
    }
    pthread_mutex_unlock(&progress->lock);
    return status;
}

static tp_status finish(tp_handle handle, bool *done)
{
    if (handle.refusal == TP_ERROR_CAPTURE)
        return tp_fail(handle.refusal, "the transfer was made during a capture, and has no end");
    if (handle.refusal != TP_OK)
        return tp_fail(handle.refusal, "the transfer was refused: %s",
                       tp_status_text(handle.refusal));
    if (!handle.queue)
        return TP_OK;
    TP_TRY(tp_check_not_forked());

    struct tp_progress *progress = &handle.queue->progress;
    const uint64_t reported = tp_progress_reported(progress);
    if (handle.deferred)
        tp_progress_settle(progress, handle.ticket, done);
    else
        TP_TRY(finish_in_stream(handle.queue, handle.ticket, done));
    if (done && !*done)
        return TP_OK;
    return find_failure(progress, reported < handle.ticket ? reported : handle.ticket - 1,
                        handle.ticket, false);
}

tp_status tp_handle_wait(tp_handle handle)
{
    return finish(handle, nullptr);
}

tp_status tp_handle_test(tp_handle handle, bool *done)
{
    if (!done)
        return tp_fail_null("the place for the answer");
    *done = true;
    const tp_status status = finish(handle, done);
    /* A transfer that failed is over, but one that cannot be asked about may not be. */
    if (status != TP_OK)
        *done = status != TP_ERROR_CAPTURE;
    return status;
}
