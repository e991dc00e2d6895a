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
    const struct tp_driver *driver;
    enum tp_return when;
    bool will_wait;
    bool were_idle; /* the queues were seen to have no work */
    bool per_queue; /* no barrier comes before the tasks */
    bool done;      /* every task was seen to finish */
};

static tp_status wait_for_hub(const struct execution *run)
{
    return run->driver->stream_finish(run->job->queues[0]->stream, nullptr);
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
    const bool has_several_tasks =
        plan->count > MOST_DIRECT_TASKS * __builtin_popcount(plan->workers);
    const bool gains = has_several_tasks && !touches_pageable(plan) &&
                       plan->count <= MOST_CACHED_TASKS && plan->pieces > 1;
    /* Tables and tiles' events are not in the tasks, by which a graph is found again. */
    const bool can_cache = job->request.item_count == 1 && !plan->has_tables && !plan->has_tiles &&
                           !plan->lacks_staging;
    *cached = nullptr;
    if (tp_job_is_captured(job) || !can_cache || !(gains || is_graph_executor(job)))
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
    run->were_idle = !may_block && is_brief && tp_queues_are_idle(job->queues, job->queue_count);
    return may_block || run->were_idle ? TP_CPU_NOW : TP_CPU_IN_STREAM;
}

/* Earlier work may still be writing a source that the CPU or the driver is about to read. */
static tp_status wait_for_sources(const struct execution *run)
{
    const struct tp_job *job = run->job;
    if (run->were_idle)
        return TP_OK;
    TP_TRY(wait_for_hub(run));
    for (int32_t t = 0; job->plan.has_tiles && t < job->plan.count; t++) {
        tp_event *gate = tp_job_gate(job, &job->plan.tasks[t]);
        if (gate)
            TP_TRY(run->driver->event_finish(gate, nullptr));
    }
    return TP_OK;
}

static tp_status issue_tasks(struct execution *run, enum tp_cpu_tasks cpu_tasks)
{
    const struct tp_cached_plan *cached;
    TP_TRY(find_graphs(run->job, &cached));
    if (cached)
        return launch_graphs(run, cached);

    /* A download waits too if it has several pieces, so that the pool does not spin meanwhile. */
    const struct tp_plan *plan = &run->job->plan;
    if ((cpu_tasks == TP_CPU_NOW && (plan->cpu_reads || plan->pieces > 1)) ||
        (cpu_tasks != TP_CPU_IN_GRAPH && plan->lacks_staging))
        TP_TRY(wait_for_sources(run));
    TP_TRY(tp_issue_plan(run->job, cpu_tasks));
    run->done = cpu_tasks == TP_CPU_NOW && !plan->device_writes;
    return TP_OK;
}

/* A queue with no task is left to the barrier, unless the caller is about to wait for it anyway. */
static bool can_start_per_queue(const struct tp_job *job, bool will_wait)
{
    return job->request.item_count == 1 && job->request.items->transfer.starts_per_queue &&
           !job->stock && !touches_pageable(&job->plan) &&
           (will_wait || __builtin_popcount(job->plan.workers) == job->queue_count);
}

/* Issues the plan after the work of all the queues, and before their later work. */
static tp_status issue_between_barriers(struct execution *run, enum tp_cpu_tasks cpu_tasks)
{
    const struct tp_job *job = run->job;
    TP_TRY(tp_stock_await_rings(job->stock, job->queues[0]->stream));
    if (!run->per_queue && !run->were_idle)
        TP_TRY(tp_barrier(job->queues, job->queue_count, TP_ALL_QUEUES, job->plan.workers));
    if (job->plan.count > 0)
        TP_TRY(issue_tasks(run, cpu_tasks));
    if (run->done || run->will_wait)
        return TP_OK;
    TP_TRY(tp_barrier(job->queues, job->queue_count, job->plan.workers, TP_ALL_QUEUES));
    return tp_stock_pass_rings(job->stock, job->queues[0]->stream);
}

/* The queue that was given a task last, and so is likely to finish last. */
static tp_queue *last_queue(const struct tp_job *job)
{
    return job->queues[job->plan.count > 0 ? job->plan.tasks[job->plan.count - 1].worker : 0];
}

/* After a barrier, the workers have waited for the queues that have no tasks. */
static tp_status wait_for_workers(struct execution *run)
{
    const struct tp_job *job = run->job;
    const uint32_t idle = run->per_queue ? ~job->plan.workers : 0;
    run->done = true;
    return tp_finish_queues(job->queues, job->queue_count, last_queue(job), job->plan.workers,
                            idle);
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

static tp_status execute(struct execution *run)
{
    const struct tp_job *job = run->job;
    const enum tp_cpu_tasks cpu_tasks = place_cpu_tasks(run);
    const bool leaves_pageable_in_use =
        cpu_tasks == TP_CPU_NOW ? job->plan.lacks_staging
                                : cpu_tasks == TP_CPU_IN_STREAM && touches_pageable(&job->plan);
    run->will_wait =
        run->when == TP_RETURN_DONE || (run->when == TP_RETURN_HOST_FREE && leaves_pageable_in_use);
    run->per_queue = can_start_per_queue(job, run->will_wait);

    /* With no barrier, lane or graph, nothing is touched but the queues' streams. */
    const bool has_barrier = job->queue_count > 1 && !(run->will_wait && run->per_queue);
    const bool locks = has_barrier || tp_issue_needs_lanes(&job->plan) || is_graph_executor(job) ||
                       job->plan.pieces > __builtin_popcount(job->plan.workers);
    if (locks)
        tp_lock_queues(job->queues, job->queue_count);
    tp_status status = issue_between_barriers(run, cpu_tasks);
    if (locks)
        tp_unlock_queues(job->queues, job->queue_count);
    if (job->plan.has_tiles)
        status = arm_tiles(run->job, status);

    /* After a barrier it is too late for a beacon. */
    if (status == TP_OK && !run->done && job->plan.count > 0 &&
        (run->will_wait || job->queue_count == 1))
        tp_beacon_expect(last_queue(job), job->request.bytes);
    if (status == TP_OK)
        return run->will_wait && !run->done ? wait_for_workers(run) : TP_OK;
    /* The caller gets no handle, so its buffers must be free on return. */
    if (!tp_job_is_captured(job))
        wait_for_workers(run);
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
    struct execution run = {.job = job, .driver = job->context->driver, .when = when};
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
