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

void tp_progress_close(struct tp_progress *progress, const struct tp_driver *driver)
{
    tp_progress_reach(progress, progress->issued);
    pthread_mutex_lock(&progress->lock);
    while (progress->marks) {
        struct tp_mark *mark = progress->marks;
        if (mark->waiters > 0) {
            pthread_cond_wait(&progress->changed, &progress->lock);
            continue;
        }
        DL_DELETE(progress->marks, mark);
        driver->event_destroy(mark->event);
        free(mark);
    }
    progress->mark_count = 0;
    progress->failed = 0;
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

void tp_progress_finish_deferred(struct tp_progress *progress, uint64_t ticket, tp_status status,
                                 const char *message)
{
    pthread_mutex_lock(&progress->lock);
    if (status != TP_OK && progress->failed == 0) {
        progress->failure = status;
        snprintf(progress->failure_message, sizeof progress->failure_message, "%s", message);
        progress->failed = ticket;
    }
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

static tp_status report_failure(struct tp_progress *progress, uint64_t ticket, bool forget)
{
    if (progress->failed == 0)
        return TP_OK;
    tp_status status = TP_OK;
    pthread_mutex_lock(&progress->lock);
    if (progress->failed != 0 && progress->failed <= ticket)
        status = tp_fail(progress->failure, "%s", progress->failure_message);
    if (forget)
        progress->failed = 0;
    pthread_mutex_unlock(&progress->lock);
    return status;
}

tp_status tp_progress_take_failure(struct tp_progress *progress)
{
    return report_failure(progress, UINT64_MAX, true);
}

/* The oldest mark that covers the ticket, which is made now if there is none. */
static tp_status find_mark(tp_queue *queue, uint64_t ticket, struct tp_mark **found)
{
    for (*found = queue->progress.marks; *found; *found = (*found)->next)
        if ((*found)->ticket >= ticket)
            return TP_OK;
    TP_TRY(tp_queue_check_waitable(queue));
    TP_TRY(add_mark(queue));
    *found = queue->progress.marks->prev;
    return TP_OK;
}

static tp_status finish_in_stream(tp_queue *queue, uint64_t ticket, bool *done)
{
    struct tp_progress *progress = &queue->progress;
    if (!done && progress->reached < ticket && tp_beacon_is_timely(queue) &&
        tp_queue_check_waitable(queue) == TP_OK && tp_beacon_watch(tp_beacon_place(queue)))
        tp_progress_reach(progress, ticket);
    struct tp_mark *mark = NULL;
    pthread_mutex_lock(&progress->lock);
    tp_status status = progress->reached >= ticket ? TP_OK : find_mark(queue, ticket, &mark);
    if (mark) {
        mark->waiters++;
        pthread_mutex_unlock(&progress->lock);
        status = queue->context->driver->event_finish(mark->event, done);
        if (status == TP_OK && (!done || *done))
            tp_progress_reach(progress, mark->ticket);
        pthread_mutex_lock(&progress->lock);
        mark->waiters--;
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

    struct tp_progress *progress = &handle.queue->progress;
    if (handle.deferred)
        tp_progress_settle(progress, handle.ticket, done);
    else
        TP_TRY(finish_in_stream(handle.queue, handle.ticket, done));
    return report_failure(progress, handle.ticket, false);
}

tp_status tp_handle_wait(tp_handle handle)
{
    return finish(handle, NULL);
}

tp_status tp_handle_test(tp_handle handle, bool *done)
{
    if (!done)
        return tp_fail_null("the place for the answer");
    *done = true;
    return finish(handle, done);
}
