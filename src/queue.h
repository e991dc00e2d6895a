#ifndef TP_QUEUE_H
#define TP_QUEUE_H

#include "src/progress.h"
#include "src/stream/graph_cache.h"
#include "src/stream/lanes.h"

struct tp_starpu_job;

struct tp_queue {
    /* Handles may outlive their queue. So a closed queue is kept for reuse, never freed, and its
     * tickets go on from where they were. */
    struct tp_queue *next_closed;
    struct tp_progress progress;

    _Atomic uint64_t closings; /* tells a queue from those that had its address before */

    tp_context *context;
    int device;
    struct tp_stream stream;
    bool owns_stream;
    bool is_default;
    _Atomic int64_t short_transfer_ns; /* when the latest transfer was issued, if it was short */

    pthread_mutex_t issue_lock; /* guards the next two */
    struct tp_lanes lanes;
    struct tp_graph_cache graphs;

    struct tp_starpu_job *last_job; /* unfinished, or NULL; guarded by the StarPU executor */
};

/* Waits for the queue's transfers on StarPU, after which its stream holds all of its work. */
static inline void tp_queue_settle(tp_queue *queue)
{
    tp_progress_settle(&queue->progress, UINT64_MAX, nullptr);
}

/* The same for work that must follow them. Reports one that failed, whose destination that work
 * might read. */
tp_status tp_queue_follow(tp_queue *queue);
tp_status tp_queues_follow(tp_queue *const queues[], int count);

/* A queue for the library's own captures, ordered with no other. It takes no reference. */
tp_status tp_queue_open_private(tp_context *context, int device, tp_queue **queue);

/* tp_queue_destroy(), for default and private queues too and without releasing the context. */
void tp_queue_close(tp_queue *queue);

/* Fails for NULL, and in a forked child. */
tp_status tp_queue_check(const tp_queue *queue);

/* Fails with TP_ERROR_CAPTURE if waiting for the queue would spoil the caller's capture. */
tp_status tp_queue_check_waitable(const tp_queue *queue);

/* Takes their issue locks. No queue may be listed twice. */
void tp_queues_lock(tp_queue *const queues[], int count);
void tp_queues_unlock(tp_queue *const queues[], int count);

/* Whether none of them is being captured. False if that cannot be told. */
bool tp_queues_are_live(tp_queue *const queues[], int count);

#endif
