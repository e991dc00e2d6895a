/* How far a queue has got. Each transfer takes a ticket, and they finish in the tickets' order.
 * A ticket is only a number: an event is recorded for it when somebody wants to wait. */
#ifndef TP_PROGRESS_H
#define TP_PROGRESS_H

#include "src/device/driver.h"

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
    _Atomic uint64_t failed; /* the first such transfer that failed, or 0 */

    pthread_mutex_t lock;
    pthread_cond_t changed;
    struct tp_mark *marks; /* oldest first */
    int mark_count;
    tp_status failure;
    char failure_message[TP_MESSAGE_BYTES];
};

void tp_progress_init(struct tp_progress *progress);

/* Counts every ticket as reached, and frees the marks. The queue must be drained. */
void tp_progress_close(struct tp_progress *progress, const struct tp_driver *driver);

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
                                 const char *message);

/* Waits for deferred transfers up to `ticket`, or, given `done`, only looks. */
void tp_progress_settle(struct tp_progress *progress, uint64_t ticket, bool *done);

/* Reports the first deferred transfer that failed, and forgets it. */
tp_status tp_progress_take_failure(struct tp_progress *progress);

#endif
