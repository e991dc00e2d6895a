/* Orders a call's tasks among the other work of its queues, through the first of them, the hub. A
 * set of queues has a bit for each. Their issue locks must not be held. */
#ifndef TP_STREAM_BARRIER_H
#define TP_STREAM_BARRIER_H

#include "src/queue.h"

constexpr uint32_t TP_ALL_QUEUES = UINT32_MAX;

/* Puts the later work of the queues in `later` after the present work of those in `earlier`. The
 * hub counts among both. */
tp_status tp_barrier(tp_queue *const queues[], int count, uint32_t earlier, uint32_t later);

struct tp_ordering {
    tp_queue *const *queues;
    int count;
    uint32_t workers; /* the queues that get tasks */
    bool will_wait;   /* the call does, for its tasks */
    bool per_queue;   /* a task need follow only its own queue's work */
    bool were_idle;   /* the work that the tasks follow was seen to be done */
};

/* Whether the queues have no work. False too if that cannot be told. */
bool tp_ordering_finds_idle(struct tp_ordering *ordering);

/* Waits for the work that the tasks follow. */
tp_status tp_ordering_drain(struct tp_ordering *ordering);

/* Comes before the tasks are issued. */
tp_status tp_ordering_begin(const struct tp_ordering *ordering);

/* One of these comes after them: the first puts the queues' later work behind the tasks, and the
 * second waits. `last` got the last task. The tasks take as long as `link_bytes` do on the link;
 * that is 0 if they may be over already. */
tp_status tp_ordering_end(const struct tp_ordering *ordering, int64_t link_bytes);
tp_status tp_ordering_finish(const struct tp_ordering *ordering, tp_queue *last,
                             int64_t link_bytes);

#endif
