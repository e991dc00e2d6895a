#include "src/stream/executor.h"

#include "graphs/tuning.h"
#include "src/stream/barrier.h"
#include "src/stream/issue.h"

#include <stdlib.h>

/* A launch costs as much as two calls on each device. Larger plans than these gain nothing from a
 * graph either, and take long to instantiate. */
enum { MOST_DIRECT_TASKS = 2, MOST_CACHED_TASKS = 4096 };

struct execution {
    struct tp_job *job;
    enum tp_return when;
    enum tp_cpu_tasks cpu_tasks;
    struct tp_ordering ordering;
    bool done; /* every task was seen to finish */
};

static bool touches_pageable(const struct tp_plan *plan)
{
    return plan->cpu_reads || plan->cpu_writes || plan->lacks_staging;
}

static bool is_graph_executor(const struct tp_job *job)
{
    return job->context->settings.executor == TP_EXECUTOR_GRAPH;
}

static bool wants_graphs(const struct tp_job *job)
{
    const struct tp_plan *plan = &job->plan;
    const bool has_several_tasks =
        plan->count > MOST_DIRECT_TASKS * __builtin_popcount(plan->workers);
    const bool gains = has_several_tasks && !touches_pageable(plan) &&
                       plan->count <= MOST_CACHED_TASKS && plan->pieces > 1;
    /* Tables and tiles' events are not in the tasks, by which a graph is found again. */
    const bool can_cache = job->request.item_count == 1 && !plan->has_tables && !plan->has_tiles &&
                           !plan->lacks_staging;
    return !tp_job_is_captured(job) && can_cache && (gains || is_graph_executor(job));
}

static tp_status launch_graphs(const struct tp_job *job, const struct tp_cached_plan *cached)
{
    for (int w = 0; w < job->request.worker_count; w++)
        if (cached->graphs[w])
            TP_TRY(job->context->driver->launch(job->queues[w]->stream, cached->graphs[w]));
    job->context->graph_launches++;
    return TP_OK;
}

static enum tp_cpu_tasks place_cpu_tasks(struct execution *run)
{
    const struct tp_job *job = run->job;
    if (tp_job_is_captured(job))
        return TP_CPU_IN_GRAPH;
    if (!touches_pageable(&job->plan) || job->plan.has_tiles ||
        (is_graph_executor(job) && !job->plan.lacks_staging))
        return TP_CPU_IN_STREAM;
    const bool may_block = run->when != TP_RETURN_AT_ONCE || job->plan.lacks_staging;
    const bool is_brief = job->request.bytes <= TP_STAGE_AT_ONCE_BYTES && job->request.fuse;
    return may_block || (is_brief && tp_ordering_finds_idle(&run->ordering)) ? TP_CPU_NOW
                                                                             : TP_CPU_IN_STREAM;
}

/* Earlier work may still be writing a source that the CPU or the driver is about to read. A
 * download waits too if it has several pieces, so that the pool does not spin meanwhile. */
static bool must_drain(const struct execution *run)
{
    const struct tp_plan *plan = &run->job->plan;
    return (run->cpu_tasks == TP_CPU_NOW && (plan->cpu_reads || plan->pieces > 1)) ||
           (run->cpu_tasks != TP_CPU_IN_GRAPH && plan->lacks_staging);
}

static tp_status drain_queues_and_gates(struct execution *run)
{
    const struct tp_job *job = run->job;
    TP_TRY(tp_ordering_drain(&run->ordering));
    for (int32_t t = 0; job->plan.has_tiles && t < job->plan.count; t++) {
        tp_event *gate = tp_job_gate(job, &job->plan.tasks[t]);
        if (gate)
            TP_TRY(job->context->driver->event_finish(gate, nullptr));
    }
    return TP_OK;
}

static tp_status launch_or_issue(struct execution *run, bool seeks_graphs)
{
    struct tp_job *job = run->job;
    const struct tp_cached_plan *cached = nullptr;
    if (seeks_graphs)
        TP_TRY(tp_graph_cache_find(&job->queues[0]->graphs, job, is_graph_executor(job), &cached));
    if (cached)
        return launch_graphs(job, cached);
    TP_TRY(tp_issue_plan(job, run->cpu_tasks));
    run->done = run->cpu_tasks == TP_CPU_NOW && !job->plan.device_writes;
    return TP_OK;
}

/* With no lane or graph, nothing is touched but the queues' streams. */
static tp_status issue_tasks(struct execution *run)
{
    const struct tp_job *job = run->job;
    const bool seeks_graphs = wants_graphs(job);
    if (!seeks_graphs && !tp_issue_needs_lanes(&job->plan))
        return launch_or_issue(run, seeks_graphs);
    tp_queues_lock(job->queues, job->request.worker_count);
    const tp_status status = launch_or_issue(run, seeks_graphs);
    tp_queues_unlock(job->queues, job->request.worker_count);
    return status;
}

/* The driver's own download of pageable memory is over when its call returns. */
static int64_t bytes_in_flight(const struct tp_job *job)
{
    const struct tp_plan *plan = &job->plan;
    const bool is_over = plan->lacks_staging && plan->tasks[plan->count - 1].kind == TP_TASK_D2H;
    return is_over ? 0 : job->request.bytes;
}

/* Issues the plan after the work of all the queues, and before their later work. */
static tp_status issue_between_barriers(struct execution *run)
{
    const struct tp_job *job = run->job;
    TP_TRY(tp_stock_await_rings(job->stock, job->queues[0]->stream));
    if (must_drain(run))
        TP_TRY(drain_queues_and_gates(run));
    TP_TRY(tp_ordering_begin(&run->ordering));
    if (job->plan.count > 0)
        TP_TRY(issue_tasks(run));
    if (run->done || run->ordering.will_wait)
        return TP_OK;
    TP_TRY(tp_ordering_end(&run->ordering, bytes_in_flight(job)));
    return tp_stock_pass_rings(job->stock, job->queues[0]->stream);
}

static tp_status wait_for_tasks(struct execution *run, int64_t link_bytes)
{
    const struct tp_plan *plan = &run->job->plan;
    const int last = plan->count > 0 ? plan->tasks[plan->count - 1].worker : 0;
    run->done = true;
    return tp_ordering_finish(&run->ordering, run->job->queues[last], link_bytes);
}

/* `status` is that of issuing them. */
static tp_status arm_tiles(struct tp_job *job, tp_status status)
{
    if (status == TP_OK)
        status = tp_tiles_arm(&job->marks,
                              job->capture == TP_CAPTURED_BY_CALLER ? job->queues[0] : nullptr);
    free(job->marks.list);
    job->marks = (struct tp_tile_marks){};
    return status;
}

static void choose_ordering(struct execution *run)
{
    const struct tp_job *job = run->job;
    run->ordering = (struct tp_ordering){
        .queues = job->queues,
        .count = job->queue_count,
        .workers = job->plan.workers,
        .per_queue = job->request.item_count == 1 &&
                     job->request.items->transfer.starts_per_queue && !job->stock &&
                     !touches_pageable(&job->plan),
    };
    run->cpu_tasks = place_cpu_tasks(run);
    const bool leaves_pageable_in_use =
        run->cpu_tasks == TP_CPU_NOW
            ? job->plan.lacks_staging
            : run->cpu_tasks == TP_CPU_IN_STREAM && touches_pageable(&job->plan);
    run->ordering.will_wait =
        run->when == TP_RETURN_DONE || (run->when == TP_RETURN_HOST_FREE && leaves_pageable_in_use);
}

static tp_status execute(struct execution *run)
{
    struct tp_job *job = run->job;
    choose_ordering(run);
    tp_status status = issue_between_barriers(run);
    if (job->plan.has_tiles)
        status = arm_tiles(job, status);
    if (status == TP_OK)
        return run->ordering.will_wait && !run->done ? wait_for_tasks(run, bytes_in_flight(job))
                                                     : TP_OK;
    /* The caller gets no handle, so its buffers must be free on return. So must the loans, and the
     * barrier may not have been reached. */
    run->ordering.workers = TP_ALL_QUEUES;
    if (!tp_job_is_captured(job))
        wait_for_tasks(run, 0);
    return status;
}

void tp_stream_hand_out(tp_queue *const queues[], int count, enum tp_return when, tp_handle *handle)
{
    const uint64_t ticket = tp_progress_issue(&queues[0]->progress);
    for (int q = 1; q < count; q++)
        tp_progress_issue(&queues[q]->progress);
    if (handle)
        *handle = (tp_handle){.queue = queues[0], .ticket = ticket};
    /* Without the mark, a wait is still right; it only covers later work too. */
    if (handle && when == TP_RETURN_AT_ONCE)
        tp_progress_mark(queues[0]);
}

/* Threads take some 40 us to wake, which is best spent planning. */
static void wake_pool_early(const struct tp_job *job, enum tp_return when)
{
    const int64_t bytes = job->request.bytes;
    if (bytes < TP_WAKE_BYTES || tp_job_is_captured(job))
        return;
    const struct tp_item *first = job->request.items;
    const bool is_pageable = first->place[TP_SRC][0].memory == TP_MEMORY_PAGEABLE ||
                             first->place[TP_DST][0].memory == TP_MEMORY_PAGEABLE;
    if (is_pageable && (when != TP_RETURN_AT_ONCE || bytes <= TP_STAGE_AT_ONCE_BYTES))
        tp_pool_wake(&job->context->pool);
}

/* The caller may have pinned a stretch within a pageable matrix, and CUDA refuses a copy that
 * starts there and ends outside. */
static bool has_copy_from_pinned(const struct tp_job *job)
{
    for (const struct tp_task *task = job->plan.tasks; task < job->plan.tasks + job->plan.count;
         task++) {
        const uintptr_t host = task->kind == TP_TASK_H2D ? task->move.src : task->move.dst;
        struct tp_place place;
        if ((task->kind == TP_TASK_H2D || task->kind == TP_TASK_D2H) &&
            job->context->driver->locate((const void *)host, 1, &place) == TP_OK &&
            place.memory == TP_MEMORY_PINNED)
            return true;
    }
    return false;
}

static struct tp_staffing staffing_now(const struct tp_job *job)
{
    struct tp_staffing staffing = tp_staffing_of(&job->context->settings, TP_EXECUTOR_STREAM);
    if (job->request.may_block && job->request.bytes <= TP_UNHELPED_BYTES &&
        tp_pool_lacks_cores(&job->context->pool))
        staffing.threads = 1;
    return staffing;
}

static tp_status plan_job(struct tp_job *job, enum tp_return when)
{
    const bool is_live = !tp_job_is_captured(job);
    job->request.may_stage_pinned = is_live && when != TP_RETURN_HOST_FREE;
    job->request.may_block = is_live && when != TP_RETURN_AT_ONCE && !is_graph_executor(job);
    TP_TRY(tp_job_plan(job, staffing_now(job)));
    if (!job->request.may_block || !job->plan.lacks_staging || !has_copy_from_pinned(job))
        return TP_OK;
    tp_job_release(job, true);
    job->request.may_block = false;
    return tp_job_plan(job, staffing_now(job));
}

tp_status tp_stream_execute(struct tp_job *job, enum tp_return when, tp_handle *handle)
{
    TP_TRY(tp_queues_follow(job->queues, job->queue_count));

    wake_pool_early(job, when);
    struct execution run = {.job = job, .when = when};
    tp_status status = plan_job(job, when);
    if (status == TP_OK)
        status = tp_job_await_loans(job);
    if (status == TP_OK)
        status = execute(&run);
    tp_job_release(job, !run.done);
    TP_TRY(status);

    if (!tp_job_is_captured(job) && !run.done)
        tp_stream_hand_out(job->queues, job->queue_count, when, handle);
    else if (handle)
        *handle = (tp_handle){.refusal = tp_job_is_captured(job) ? TP_ERROR_CAPTURE : TP_OK};
    return TP_OK;
}
