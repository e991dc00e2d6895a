#include "src/stream/executor.h"

#include "graphs/tuning.h"
#include "src/stream/issue.h"

#include <stdlib.h>
#include <string.h>

/* Larger plans gain nothing from a graph, and take long to instantiate. */
enum { MOST_CACHED_TASKS = 4096 };

struct execution {
    struct tp_job *job;
    const struct tp_driver *driver;
    enum tp_return when;
    bool done; /* every task was seen to finish */
};

static int by_address(const void *left, const void *right)
{
    const uintptr_t a = (uintptr_t) * (tp_queue *const *)left;
    const uintptr_t b = (uintptr_t) * (tp_queue *const *)right;
    return (a > b) - (a < b);
}

/* In one order for all threads, so that they cannot deadlock. */
static void lock_queues(const struct tp_job *job)
{
    tp_queue *sorted[TP_MAX_QUEUES];
    memcpy((void *)sorted, (const void *)job->queues,
           (size_t)job->queue_count * sizeof(tp_queue *));
    qsort((void *)sorted, (size_t)job->queue_count, sizeof(tp_queue *), by_address);
    for (int q = 0; q < job->queue_count; q++)
        pthread_mutex_lock(&sorted[q]->issue_lock);
}

static void unlock_queues(const struct tp_job *job)
{
    for (int q = 0; q < job->queue_count; q++)
        pthread_mutex_unlock(&job->queues[q]->issue_lock);
}

static bool has_tasks(const struct tp_job *job, int queue)
{
    return queue < job->request.worker_count && tp_job_has_tasks_for(job, queue);
}

/* Makes the hub wait for the other queues, or only for those with tasks. */
static tp_status gather(const struct execution *run, bool all)
{
    const struct tp_job *job = run->job;
    for (int q = 1; q < job->queue_count; q++)
        if (all || has_tasks(job, q))
            TP_TRY(tp_lanes_order(&job->queues[q]->lanes, run->driver, job->queues[q]->stream,
                                  job->queues[0]->stream));
    return TP_OK;
}

/* Makes the other queues, or only those with tasks, wait for the hub. */
static tp_status scatter(const struct execution *run, bool all)
{
    const struct tp_job *job = run->job;
    const tp_queue *hub = job->queues[0];
    if (all ? job->queue_count == 1 : job->plan.workers <= 1)
        return TP_OK;
    TP_TRY(run->driver->record(hub->stream, hub->lanes.fence));
    for (int q = 1; q < job->queue_count; q++)
        if (all || has_tasks(job, q))
            TP_TRY(run->driver->await(job->queues[q]->stream, hub->lanes.fence));
    return TP_OK;
}

static tp_status wait_for_hub(const struct execution *run)
{
    return run->driver->stream_finish(run->job->queues[0]->stream, NULL);
}

static bool touches_pageable(const struct tp_plan *plan)
{
    return plan->cpu_reads || plan->cpu_writes || plan->lacks_staging;
}

static bool is_graph_executor(const struct tp_job *job)
{
    return job->context->settings.executor == TP_EXECUTOR_GRAPH;
}

static tp_status find_graphs(struct tp_job *job, const struct tp_cached_plan **cached)
{
    const struct tp_plan *plan = &job->plan;
    const bool has_several_tasks = plan->count > __builtin_popcount(plan->workers);
    const bool gains = has_several_tasks && !touches_pageable(plan) &&
                       plan->count <= MOST_CACHED_TASKS && plan->pieces >= TP_GRAPH_PIECES;
    *cached = NULL;
    if (job->captured || plan->lacks_staging || !(gains || is_graph_executor(job)))
        return TP_OK;
    return tp_graph_cache_find(&job->queues[0]->graphs, job, is_graph_executor(job), cached);
}

static tp_status launch_graphs(const struct execution *run, const struct tp_cached_plan *cached)
{
    struct tp_job *job = run->job;
    for (int w = 0; w < job->request.worker_count; w++)
        if (cached->graphs[w])
            TP_TRY(run->driver->launch(job->queues[w]->stream, cached->graphs[w]));
    job->context->graph_launches++;
    return TP_OK;
}

static tp_status issue_directly(struct execution *run)
{
    struct tp_job *job = run->job;
    const struct tp_plan *plan = &job->plan;
    if (job->captured)
        return tp_issue_plan(job, TP_CPU_IN_GRAPH);
    if (!touches_pageable(plan))
        return tp_issue_plan(job, TP_CPU_IN_STREAM);

    if (run->when == TP_RETURN_AT_ONCE && !plan->lacks_staging) {
        /* On an idle queue, a small transfer is over before a host function would have begun. */
        bool idle = false;
        if (plan->pieces == 1 && tp_transfer_bytes(job->request.transfer) < TP_WAKE_BYTES)
            TP_TRY(run->driver->stream_finish(job->queues[0]->stream, &idle));
        if (!idle)
            return tp_issue_plan(job, TP_CPU_IN_STREAM);
    } else if (plan->cpu_reads || plan->lacks_staging || plan->pieces > 1) {
        /* Earlier work may still be writing the source. The driver's own copy would not wait. */
        TP_TRY(wait_for_hub(run));
    }
    if (plan->pieces > 1 && tp_transfer_bytes(job->request.transfer) >= TP_WAKE_BYTES)
        tp_pool_wake(&job->context->pool);
    TP_TRY(tp_issue_plan(job, TP_CPU_NOW));
    run->done = !plan->device_writes;
    return TP_OK;
}

static tp_status issue_tasks(struct execution *run, bool *must_wait)
{
    const struct tp_plan *plan = &run->job->plan;
    const struct tp_cached_plan *cached;
    TP_TRY(find_graphs(run->job, &cached));
    if (!run->job->captured && run->when == TP_RETURN_HOST_FREE)
        *must_wait |= plan->lacks_staging || (cached && touches_pageable(plan));
    return cached ? launch_graphs(run, cached) : issue_directly(run);
}

/* Issues the plan after the work of all the queues, and before their later work. */
static tp_status issue_between_barriers(struct execution *run, bool *must_wait)
{
    TP_TRY(gather(run, true));
    TP_TRY(scatter(run, false));
    if (run->job->plan.count > 0)
        TP_TRY(issue_tasks(run, must_wait));
    if (run->done)
        return TP_OK;
    TP_TRY(gather(run, false));
    return *must_wait ? TP_OK : scatter(run, true);
}

static tp_status execute(struct execution *run)
{
    const struct tp_job *job = run->job;
    /* A chain on one queue touches nothing but its stream. */
    const bool locks = job->queue_count > 1 || job->plan.pieces > 1 || is_graph_executor(job);
    bool must_wait = run->when == TP_RETURN_DONE;
    if (locks)
        lock_queues(job);
    const tp_status status = issue_between_barriers(run, &must_wait);
    if (locks)
        unlock_queues(job);

    if (status != TP_OK && !job->captured) {
        /* The caller gets no handle, so its buffers must be free on return. */
        for (int w = 0; w < job->request.worker_count; w++)
            run->driver->stream_finish(job->queues[w]->stream, NULL);
    } else if (must_wait && !run->done) {
        TP_TRY(wait_for_hub(run));
        run->done = true;
    }
    return status;
}

void tp_stream_hand_out(tp_queue *queue, enum tp_return when, tp_handle *handle)
{
    const uint64_t ticket = tp_progress_issue(&queue->progress);
    if (handle)
        *handle = (tp_handle){.queue = queue, .ticket = ticket};
    /* Without the mark, a wait is still right; it only covers later work too. */
    if (handle && when == TP_RETURN_AT_ONCE)
        tp_progress_mark(queue);
}

tp_status tp_stream_execute(struct tp_job *job, enum tp_return when, tp_handle *handle)
{
    for (int q = 0; q < job->queue_count; q++)
        tp_queue_settle(job->queues[q]);

    struct execution run = {.job = job, .driver = job->context->driver, .when = when};
    tp_status status = tp_job_plan(job, TP_EXECUTOR_STREAM);
    if (status == TP_OK)
        status = execute(&run);
    tp_job_release(job, !run.done);
    TP_TRY(status);

    if (!job->captured && !run.done) {
        for (int q = 0; q < job->queue_count; q++)
            tp_stream_hand_out(job->queues[q], when, q == 0 ? handle : NULL);
    } else if (handle) {
        *handle = (tp_handle){.refusal = job->captured ? TP_ERROR_CAPTURE : TP_OK};
    }
    return TP_OK;
}
