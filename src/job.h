/* A job is a set of queues, and the transfers that are planned and run on them as one. */
#ifndef TP_JOB_H
#define TP_JOB_H

#include "src/context.h"
#include "src/item.h"
#include "src/queue.h"
#include "src/stock.h"
#include "src/tiles.h"

/* Points into itself once it is planned. */
struct tp_job {
    tp_context *context;
    /* Each queue once, the workers first. The first of all is the hub that orders the others. */
    tp_queue *queues[TP_MAX_QUEUES];
    int queue_count;
    enum tp_capture capture; /* if the caller captures some queues, only those are kept */
    bool is_off_streams;     /* so memory that a queue has yet to finish with is of no use to it */
    struct tp_stock *stock;  /* of the graph being captured; made on first need */

    struct tp_tile_marks marks; /* that were issued, and are yet to be armed */

    struct tp_plan_request request;
    struct tp_plan plan;
    struct tp_signals *signals[TP_MAX_DEVICES]; /* of each worker that has pinned slots */
    struct tp_chunk *table;                     /* the latest, or NULL */
    int tables, loan_count;
    struct tp_job_loan {
        struct tp_loan loan;
        int worker;
    } loans[TP_MAX_DEVICES * TP_RING_KINDS * TP_SIDES + TP_JOB_TABLES];
};

tp_status tp_job_check_queues(tp_queue *const queues[], int count);

/* The queues must have been checked. The job has no transfer yet, and holds no resource. */
tp_status tp_job_open(struct tp_job *job, tp_queue *const queues[], int count);

/* Gives the job other transfers. They must stay where they are until it is released. */
void tp_job_assign(struct tp_job *job, const struct tp_item items[], int count);

/* Plans the job, with staging memory for use after the queues' present work. Call tp_job_release()
 * afterwards, also on failure. */
tp_status tp_job_plan(struct tp_job *job, struct tp_staffing staffing);

static inline tp_status tp_job_plan_for(struct tp_job *job, tp_executor executor)
{
    return tp_job_plan(job, tp_staffing_of(&job->context->settings, executor));
}

/* Puts the workers' streams after the last users of the job's memory. A stream is that already,
 * unless its handle has passed to another, as CUDA lets it while the first still has work. */
tp_status tp_job_await_loans(const struct tp_job *job);

/* `in_flight` says that the plan is still running in the workers' streams. */
void tp_job_release(struct tp_job *job, bool in_flight);

/* After a failure the caller gets no handle, so this waits for what was started. Returns
 * `status`. */
tp_status tp_job_abandon(const struct tp_job *job, tp_status status);

static inline bool tp_job_is_captured(const struct tp_job *job)
{
    return job->capture != TP_NOT_CAPTURED;
}

static inline bool tp_job_suits_starpu(const struct tp_job *job, bool has_tiles)
{
    return tp_context_uses_starpu(job->context, has_tiles) && !tp_job_is_captured(job);
}

static inline bool tp_job_has_tasks_for(const struct tp_job *job, int worker)
{
    return job->plan.workers >> worker & 1;
}

/* The worker's queue on a device, or NULL. */
static inline tp_queue *tp_job_queue_of(const struct tp_job *job, int device)
{
    for (int w = 0; w < job->request.worker_count; w++)
        if (job->queues[w]->device == device)
            return job->queues[w];
    return nullptr;
}

/* The tiles of a task that has a tile. */
static inline tp_tiles *tp_job_tiles(const struct tp_job *job, const struct tp_task *task)
{
    return job->request.items[task->item].transfer.tiles;
}

/* The event that a task waits for if it is the first of its piece, or NULL. */
static inline tp_event *tp_job_gate(const struct tp_job *job, const struct tp_task *task)
{
    return task->tile != TP_NONE && task->after[TP_EDGE_DATA] == TP_NONE
               ? tp_tiles_gate(tp_job_tiles(job, task), task->tile)
               : nullptr;
}

#endif
