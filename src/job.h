/* A job is a transfer bound to its queues: checked, located in memory, and then planned. */
#ifndef TP_JOB_H
#define TP_JOB_H

#include "src/context.h"
#include "src/queue.h"

/* Points into itself once it is planned. */
struct tp_job {
    tp_context *context;
    /* Each queue once, the workers first. The first of all is the hub that orders the others. */
    tp_queue *queues[TP_MAX_QUEUES];
    int queue_count;
    bool captured; /* by the caller; then only the captured queues are kept */

    struct tp_plan_request request;
    struct tp_plan plan;
    int loan_count;
    struct tp_job_loan {
        struct tp_loan loan;
        int worker;
    } loans[TP_RING_KINDS * TP_MAX_DEVICES];
};

/* Checks everything that can be wrong with the caller's input. Holds on to `transfer`, and to no
 * resource. */
tp_status tp_job_bind(struct tp_job *job, const tp_transfer *transfer, tp_queue *const queues[],
                      int count);

/* Plans the job, with staging memory for use after the queues' present work. Call tp_job_release()
 * afterwards, also on failure. */
tp_status tp_job_plan(struct tp_job *job, tp_executor executor);

/* `in_flight` says that the plan is still running in the workers' streams. */
void tp_job_release(struct tp_job *job, bool in_flight);

/* The signals of a worker's pinned ring; NULL if it has none. */
struct tp_signals *tp_job_signals(const struct tp_job *job, int worker);

static inline bool tp_job_has_tasks_for(const struct tp_job *job, int worker)
{
    return job->plan.workers >> worker & 1;
}

#endif
