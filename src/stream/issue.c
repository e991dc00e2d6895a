#include "src/stream/issue.h"

#include "src/range.h"
#include "src/stream/host_call.h"
#include "src/stream/schedule.h"

#include <sched.h>
#include <stdlib.h>

/* What a task holds while the plan is issued. */
struct holding {
    tp_event *event; /* recorded after it, while it has waiters */
    struct tp_pool_job pool_job;
};

struct worker {
    struct tp_relay *relay;
    struct tp_signals *signals;
    int32_t unawaited[TP_PINNED_SLOTS]; /* a task of the relay's that no stream waits for yet */
};

struct issuer {
    struct tp_job *job;
    const struct tp_driver *driver;
    const struct tp_task *tasks;
    enum tp_cpu_tasks cpu_tasks;
    int captured_worker; /* the only one whose tasks are issued, or TP_NONE for all */
    struct tp_schedule *schedule;
    struct holding *held;
    struct worker *workers;
};

static struct tp_lanes *lanes_of(const struct issuer *issuer, int worker)
{
    return &issuer->job->queues[worker]->lanes;
}

static struct tp_stream lane_stream(const struct issuer *issuer, int worker, int lane)
{
    const tp_queue *queue = issuer->job->queues[worker];
    return lane == TP_MAIN_LANE && issuer->captured_worker == TP_NONE ? queue->stream
                                                                      : queue->lanes.stream[lane];
}

static bool is_issued_here(const struct issuer *issuer, int worker)
{
    return issuer->captured_worker == TP_NONE || issuer->captured_worker == worker;
}

static struct tp_label label_of(const struct issuer *issuer, const struct tp_task *task)
{
    return tp_task_label(task, &issuer->job->request);
}

static struct tp_host_caller caller_of(const struct issuer *issuer, int worker,
                                       struct tp_stream stream)
{
    return (struct tp_host_caller){issuer->job->queues[worker], stream,
                                   issuer->cpu_tasks == TP_CPU_IN_GRAPH};
}

static tp_status put_on_stream(const struct issuer *issuer, const struct tp_task *task,
                               struct tp_stream stream)
{
    if (task->engine == TP_ENGINE_CPU)
        return tp_call_move(caller_of(issuer, task->worker, stream), &task->move,
                            label_of(issuer, task));
    tp_range_open(label_of(issuer, task));
    const tp_status status = tp_driver_issue(issuer->driver, stream, task);
    tp_range_close();
    return status;
}

static tp_status issue_in_order(const struct issuer *issuer)
{
    for (int32_t t = 0; t < issuer->job->plan.count; t++) {
        const struct tp_task *task = &issuer->tasks[t];
        tp_queue *queue = issuer->job->queues[task->worker];
        if (!is_issued_here(issuer, task->worker))
            continue;
        if (task->engine != TP_ENGINE_CPU || issuer->cpu_tasks != TP_CPU_NOW) {
            TP_TRY(put_on_stream(issuer, task, lane_stream(issuer, task->worker, TP_MAIN_LANE)));
            continue;
        }
        if (task->after[TP_EDGE_DATA] != TP_NONE)
            TP_TRY(
                tp_queue_finish_stream(queue, tp_beacon_suits(queue, tp_move_bytes(&task->move))));
        tp_pool_run(&queue->context->pool, &task->move, label_of(issuer, task));
    }
    return TP_OK;
}

static void stop_waiting(const struct issuer *issuer, int32_t before)
{
    if (--issuer->schedule->steps[before].waiters == 0) {
        tp_lanes_return_event(lanes_of(issuer, issuer->tasks[before].worker),
                              issuer->held[before].event);
        issuer->held[before].event = nullptr;
    }
}

static tp_status await_relay(const struct issuer *issuer, struct tp_stream stream, int32_t index)
{
    struct worker *worker = &issuer->workers[issuer->tasks[index].worker];
    const int slot = tp_pinned_slot(issuer->tasks, index);
    worker->unawaited[slot] = TP_NONE;
    return issuer->driver->await_signal(stream, &worker->signals->to_device[slot],
                                        tp_signal_of(index));
}

static tp_status order_lanes(const struct issuer *issuer, int worker, int earlier, int later)
{
    if (earlier == later)
        return TP_OK;
    return tp_lanes_order(lanes_of(issuer, worker), issuer->driver,
                          lane_stream(issuer, worker, earlier), lane_stream(issuer, worker, later));
}

static tp_status await_gate(const struct issuer *issuer, struct tp_stream stream, tp_event *gate)
{
    const struct tp_driver *driver = issuer->driver;
    return (issuer->job->capture == TP_CAPTURED_ALONE ? driver->await_at_launch
                                                      : driver->await)(stream, gate);
}

static tp_status issue_on_lane(const struct issuer *issuer, int32_t index)
{
    const struct tp_driver *driver = issuer->driver;
    const struct tp_task *task = &issuer->tasks[index];
    const struct tp_step *step = &issuer->schedule->steps[index];
    const struct worker *worker = &issuer->workers[task->worker];
    const struct tp_stream stream = lane_stream(issuer, task->worker, step->lane);
    tp_event *gate = tp_job_gate(issuer->job, task);
    if (gate)
        TP_TRY(await_gate(issuer, stream, gate));
    for (enum tp_edge edge = TP_EDGE_DATA; edge < TP_EDGES; edge++) {
        const int32_t before = tp_schedule_event_for(issuer->schedule, index, edge);
        if (before != TP_NONE) {
            TP_TRY(driver->await(stream, issuer->held[before].event));
            stop_waiting(issuer, before);
        }
        if (task->after[edge] != TP_NONE &&
            issuer->schedule->steps[task->after[edge]].venue == TP_ON_RELAY)
            TP_TRY(await_relay(issuer, stream, task->after[edge]));
    }
    TP_TRY(put_on_stream(issuer, task, stream));

    if (step->signal_slot != TP_NONE)
        TP_TRY(driver->signal(stream, &worker->signals->to_cpu[step->signal_slot],
                              tp_signal_of(index)));
    if (step->waiters == 0)
        return TP_OK;
    TP_TRY(tp_lanes_take_event(lanes_of(issuer, task->worker), driver, &issuer->held[index].event));
    return driver->record(stream, issuer->held[index].event);
}

/* A pack cannot wait for an event, so a lane does and then signals. It is not the piece's lane,
 * where the pack would also wait for the copies before it. */
static tp_status add_to_relay(const struct issuer *issuer, int32_t index)
{
    const struct tp_task *task = &issuer->tasks[index];
    struct worker *worker = &issuer->workers[task->worker];
    tp_event *gate = tp_job_gate(issuer->job, task);
    if (gate) {
        const struct tp_stream stream = lane_stream(issuer, task->worker, TP_GATE_LANE);
        TP_TRY(await_gate(issuer, stream, gate));
        TP_TRY(issuer->driver->signal(stream, &worker->signals->gates, tp_signal_of(index)));
        TP_TRY(
            order_lanes(issuer, task->worker, TP_GATE_LANE, issuer->schedule->steps[index].lane));
    }
    const int slot = tp_pinned_slot(issuer->tasks, index);
    tp_relay_add(worker->relay, &task->move, label_of(issuer, task), index, slot,
                 tp_awaited_by_cpu(task), gate != nullptr);
    worker->unawaited[slot] = index;
    return TP_OK;
}

/* Gathers the ends of a tile's pieces in one lane, and marks the tile there after the last. */
static tp_status report_to_tile(const struct issuer *issuer, int32_t index)
{
    const struct tp_task *task = &issuer->tasks[index];
    const struct tp_step *step = &issuer->schedule->steps[index];
    const int lane = tp_schedule_mark_lane(issuer->schedule, task->worker);
    const struct tp_stream stream = lane_stream(issuer, task->worker, lane);
    TP_TRY(order_lanes(issuer, task->worker, step->lane, lane));
    if (step->venue == TP_ON_RELAY)
        TP_TRY(await_relay(issuer, stream, index));
    if (!step->ends_tile)
        return TP_OK;
    struct tp_job *job = issuer->job;
    const struct tp_tile_share share = {tp_job_tiles(job, task), task->tile,
                                        job->queues[task->worker]->device};
    return tp_tiles_mark(share, stream, job->capture, &job->marks);
}

/* The calling thread walks the plan with two cursors, one over the tasks that it issues and one
 * over those that it posts to the pool. Each stops at a task that waits for the other kind. */
struct cursors {
    int32_t issued, posted;
    bool can_issue; /* more at once */
};

static bool pool_has_done(const struct issuer *issuer, struct cursors at, int32_t index)
{
    return index == TP_NONE || issuer->schedule->steps[index].venue != TP_ON_POOL ||
           (index < at.posted && tp_pool_job_is_done(&issuer->held[index].pool_job));
}

static tp_status advance_streams(const struct issuer *issuer, struct cursors *at)
{
    /* Each call takes microseconds, in which the pool may run out of work. */
    enum { MOST_AT_ONCE = 3 };
    at->can_issue = false;
    for (int calls = 0; at->issued < issuer->job->plan.count; at->issued++) {
        const struct tp_task *task = &issuer->tasks[at->issued];
        const enum tp_venue venue = issuer->schedule->steps[at->issued].venue;
        if (venue == TP_ON_POOL || !is_issued_here(issuer, task->worker))
            continue;
        if (!pool_has_done(issuer, *at, task->after[TP_EDGE_DATA]) ||
            !pool_has_done(issuer, *at, task->after[TP_EDGE_REUSE]))
            break;
        at->can_issue = calls++ == MOST_AT_ONCE;
        if (at->can_issue)
            break;
        TP_TRY((venue == TP_ON_RELAY ? add_to_relay : issue_on_lane)(issuer, at->issued));
        if (task->tile != TP_NONE && task->slot == TP_NONE)
            TP_TRY(report_to_tile(issuer, at->issued));
    }
    return TP_OK;
}

static tp_status advance_pool(const struct issuer *issuer, struct cursors *at)
{
    for (; at->posted < issuer->job->plan.count; at->posted++) {
        const struct tp_task *task = &issuer->tasks[at->posted];
        if (issuer->schedule->steps[at->posted].venue != TP_ON_POOL)
            continue;
        const int32_t before = tp_awaited_by_cpu(task);
        if (before != TP_NONE) {
            bool done = false;
            if (before < at->issued)
                TP_TRY(issuer->driver->event_finish(issuer->held[before].event, &done));
            if (!done)
                break;
            stop_waiting(issuer, before);
        }
        tp_pool_post(&issuer->job->context->pool, &issuer->held[at->posted].pool_job, &task->move,
                     label_of(issuer, task),
                     issuer->job->request.bytes >= TP_WAKE_BYTES ||
                         tp_pool_is_worth_sharing(&task->move));
    }
    return TP_OK;
}

static tp_status walk(const struct issuer *issuer)
{
    struct tp_pool *pool = &issuer->job->context->pool;
    const int32_t count = issuer->job->plan.count;
    struct cursors at = {};
    tp_status status;
    while ((status = advance_pool(issuer, &at)) == TP_OK &&
           (status = advance_streams(issuer, &at)) == TP_OK &&
           (at.issued < count || at.posted < count))
        if (!at.can_issue && !tp_pool_help(pool))
            sched_yield();
    for (int32_t t = 0; t < at.posted; t++)
        tp_pool_finish(pool, &issuer->held[t].pool_job);
    return status;
}

static tp_status open_worker(const struct issuer *issuer, int w)
{
    struct worker *worker = &issuer->workers[w];
    const struct tp_stream main = lane_stream(issuer, w, TP_MAIN_LANE);
    if (issuer->schedule->relayed[w] > 0) {
        worker->signals = issuer->job->signals[w];
        for (int slot = 0; slot < TP_PINNED_SLOTS; slot++)
            worker->unawaited[slot] = TP_NONE;
        TP_TRY(tp_call_relay(caller_of(issuer, w, main), worker->signals,
                             issuer->schedule->relayed[w], &worker->relay));
    }
    for (int lane = 0; lane < TP_LANES; lane++)
        if (issuer->schedule->side_lanes[w] & 1U << lane)
            TP_TRY(order_lanes(issuer, w, TP_MAIN_LANE, lane));
    return TP_OK;
}

/* Makes the main lane wait for everything that was issued. */
static tp_status close_worker(const struct issuer *issuer, int w)
{
    struct worker *worker = &issuer->workers[w];
    const struct tp_stream main = lane_stream(issuer, w, TP_MAIN_LANE);
    if (worker->relay)
        tp_relay_seal(worker->relay);
    for (int lane = 0; lane < TP_LANES; lane++)
        if (issuer->schedule->side_lanes[w] & 1U << lane)
            TP_TRY(order_lanes(issuer, w, lane, TP_MAIN_LANE));
    for (int slot = 0; worker->relay && slot < TP_PINNED_SLOTS; slot++)
        if (worker->unawaited[slot] != TP_NONE)
            TP_TRY(await_relay(issuer, main, worker->unawaited[slot]));
    return TP_OK;
}

/* After a failure the lanes and the relay may not be joined, so each is waited for by itself. */
static void abandon_worker(const struct issuer *issuer, int w)
{
    for (int lane = 0; lane < TP_LANES; lane++)
        if (lane == TP_MAIN_LANE || issuer->schedule->side_lanes[w] & 1U << lane)
            issuer->driver->stream_finish(lane_stream(issuer, w, lane), nullptr);
    tp_context_conclude(issuer->job->context, TP_ERROR_DEVICE);
    if (issuer->workers[w].relay)
        tp_relay_wait(issuer->workers[w].relay);
}

static tp_status issue_on_workers(const struct issuer *issuer)
{
    const int workers = issuer->job->request.worker_count;
    for (int w = 0; w < workers; w++)
        if (is_issued_here(issuer, w))
            TP_TRY(open_worker(issuer, w));
    return walk(issuer);
}

static tp_status issue_scheduled(const struct issuer *issuer)
{
    const int workers = issuer->job->request.worker_count;
    for (int w = 0; w < workers; w++)
        if (issuer->schedule->side_lanes[w])
            TP_TRY(tp_lanes_ensure_streams(lanes_of(issuer, w), issuer->driver));
    tp_status status = issue_on_workers(issuer);
    /* Even after a failure, a capture must get its lanes back. */
    for (int w = 0; w < workers; w++)
        if (is_issued_here(issuer, w))
            status = tp_first_failure(status, close_worker(issuer, w));
    for (int w = 0; w < workers; w++) {
        if (status != TP_OK && issuer->cpu_tasks != TP_CPU_IN_GRAPH)
            abandon_worker(issuer, w);
        if (issuer->workers[w].relay)
            tp_relay_release(issuer->workers[w].relay);
    }
    for (int32_t t = 0; t < issuer->job->plan.count; t++)
        if (issuer->held[t].event)
            tp_lanes_return_event(lanes_of(issuer, issuer->tasks[t].worker), issuer->held[t].event);
    return status;
}

static tp_status issue_pipeline(struct issuer issuer)
{
    struct tp_schedule schedule;
    struct worker workers[TP_MAX_DEVICES] = {};
    TP_TRY(tp_schedule_make(&schedule, issuer.job, issuer.cpu_tasks == TP_CPU_NOW));
    issuer.schedule = &schedule;
    issuer.workers = workers;
    issuer.held = calloc((size_t)issuer.job->plan.count, sizeof *issuer.held);
    const tp_status status = issuer.held ? issue_scheduled(&issuer) : tp_fail_memory("a plan");
    free(issuer.held);
    free(schedule.steps);
    return status;
}

static tp_status issue(struct tp_job *job, enum tp_cpu_tasks cpu_tasks, int captured_worker)
{
    const struct issuer issuer = {.job = job,
                                  .driver = job->context->driver,
                                  .tasks = job->plan.tasks,
                                  .cpu_tasks = cpu_tasks,
                                  .captured_worker = captured_worker};
    return tp_issue_needs_lanes(&job->plan) ? issue_pipeline(issuer) : issue_in_order(&issuer);
}

tp_status tp_issue_plan(struct tp_job *job, enum tp_cpu_tasks cpu_tasks)
{
    return issue(job, cpu_tasks, TP_NONE);
}

tp_status tp_issue_as_graph(struct tp_job *job, int worker, struct tp_graph **graph)
{
    const struct tp_driver *driver = job->context->driver;
    TP_TRY(tp_lanes_ensure_streams(&job->queues[worker]->lanes, driver));
    const struct tp_stream origin = job->queues[worker]->lanes.stream[TP_MAIN_LANE];
    TP_TRY(driver->capture_begin(origin));
    const tp_status status = issue(job, TP_CPU_IN_GRAPH, worker);
    return tp_first_failure(status, driver->capture_end(origin, status == TP_OK ? graph : nullptr));
}
