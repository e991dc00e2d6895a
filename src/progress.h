/* How far a queue has got. Each transfer takes a ticket, and they finish in the tickets' order.
 * A ticket is only a number: an event is recorded for it when somebody wants to wait. */
#ifndef TP_PROGRESS_H
#define TP_PROGRESS_H

#include "src/device/driver.h"
#include "src/failures.h"

#include <pthread.h>
#include <stdatomic.h>

/* An event that is reached once every transfer up to `ticket` is done. */
struct tp_mark {
    struct tp_mark *prev, *next;
    tp_event *event;
    uint64_t ticket;
    int waiters;
};

struct tp_progress {
    _Atomic uint64_t issued, reached; /* of which the second speaks only for the stream */
    /* The last ticket given to a transfer that runs outside the stream, and the last one done. */
    _Atomic uint64_t deferred, deferred_done;

    pthread_mutex_t lock;
    pthread_cond_t changed;
    struct tp_mark *marks; /* oldest first */
    int mark_count;
    int waiters; /* that use the queue, which cannot close meanwhile */
    struct tp_failures failures;
};

void tp_progress_init(struct tp_progress *progress);

/* Counts every ticket as reached, and frees the marks. `drained` is the outcome of the wait for the
 * queue's stream. */
void tp_progress_close(struct tp_progress *progress, const struct tp_driver *driver,
                       tp_status drained);

/* The ticket of a transfer that has just been put in the stream. */
static inline uint64_t tp_progress_issue(struct tp_progress *progress)
{
    return ++progress->issued;
}

static inline bool tp_progress_is_idle(const struct tp_progress *progress)
{
    return progress->reached == progress->issued;
}

void tp_progress_reach(struct tp_progress *progress, uint64_t ticket);

/* Records an event for the latest ticket, so that waiting for it will not wait for later work. */
tp_status tp_progress_mark(tp_queue *queue);

/* The ticket of a transfer that runs outside the stream, and the news of its end. `message` is read
 * only if it failed. */
uint64_t tp_progress_defer(struct tp_progress *progress);
void tp_progress_finish_deferred(struct tp_progress *progress, uint64_t ticket, tp_status status,
                                 const struct tp_message *message);

/* The last ticket of either kind that is ready to be waited for. */
uint64_t tp_progress_latest(struct tp_progress *progress);

/* Waits for deferred transfers up to `ticket`, or, given `done`, only looks. */
void tp_progress_settle(struct tp_progress *progress, uint64_t ticket, bool *done);

/* Read before a wait for the queue, so that each of several waiters hears of a failure. */
static inline uint64_t tp_progress_reported(const struct tp_progress *progress)
{
    return progress->failures.reported;
}

/* Reports the first failure above `reported` and up to `ticket`, which later waits will not. */
tp_status tp_progress_report(struct tp_progress *progress, uint64_t reported, uint64_t ticket);

#endif
