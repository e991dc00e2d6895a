#include "src/stream/issue.h"

#include <sched.h>
#include <stdlib.h>

enum { MAIN_LANE = 0, POOL_LANE = -1 };

/* One task's progress. */
struct step {
    int lane;        /* of its piece, even if it runs on the pool */
    int waiters;     /* tasks on other lanes that have yet to wait for it */
    tp_event *event; /* recorded after it, while it has waiters */
    struct tp_pool_job pool_job;
};

struct issuer {
    struct tp_job *job;
    const struct tp_driver *driver;
    const struct tp_task *tasks;
    enum tp_cpu_tasks cpu_tasks;
    int captured_worker; /* the only one whose tasks are issued, or TP_NONE for all */
    struct step *steps;
    uint8_t side_lanes[TP_MAX_DEVICES]; /* a bit for each lane in use but the main one */
};

struct host_task {
    struct tp_pool *pool;
    struct tp_move move;
};

static void run_host_task(void *argument)
{
    struct host_task *task = argument;
    tp_pool_run(task->pool, &task->move);
}

static void run_host_task_once(void *argument)
{
    run_host_task(argument);
    free(argument);
}

static struct tp_lanes *lanes_of(const struct issuer *issuer, int worker)
{
    return &issuer->job->queues[worker]->lanes;
}

static struct tp_stream lane_stream(const struct issuer *issuer, int worker, int lane)
{
    const tp_queue *queue = issuer->job->queues[worker];
    return lane == MAIN_LANE && issuer->captured_worker == TP_NONE ? queue->stream
                                                                   : queue->lanes.stream[lane];
}

static struct tp_stream main_stream(const struct issuer *issuer, int worker)
{
    return lane_stream(issuer, worker, MAIN_LANE);
}

static bool runs_now(const struct issuer *issuer, const struct tp_task *task)
{
    return task->engine == TP_ENGINE_CPU && issuer->cpu_tasks == TP_CPU_NOW;
}

static bool is_issued_here(const struct issuer *issuer, const struct tp_task *task)
{
    return issuer->captured_worker == TP_NONE || issuer->captured_worker == task->worker;
}

static int lane_of(const struct issuer *issuer, const struct tp_task *task)
{
    return runs_now(issuer, task) ? POOL_LANE : issuer->steps[task - issuer->tasks].lane;
}

/* Whether the edge exists, and is not already covered by the order of one lane. */
static bool crosses_lanes(const struct issuer *issuer, const struct tp_task *task,
                          enum tp_edge edge)
{
    const int32_t before = task->after[edge];
    return before != TP_NONE && lane_of(issuer, &issuer->tasks[before]) != lane_of(issuer, task);
}

static tp_status put_on_stream(const struct issuer *issuer, const struct tp_task *task,
                               struct tp_stream stream)
{
    const struct tp_driver *driver = issuer->driver;
    if (task->engine != TP_ENGINE_CPU)
        return tp_driver_issue(driver, stream, task);

    struct host_task *host_task = malloc(sizeof *host_task);
    if (!host_task)
        return tp_fail_memory("a host function");
    *host_task = (struct host_task){&issuer->job->context->pool, task->move};
    if (issuer->cpu_tasks == TP_CPU_IN_GRAPH) {
        TP_TRY(driver->capture_keep(stream, free, host_task));
        return driver->call(stream, run_host_task, host_task);
    }
    const tp_status status = driver->call(stream, run_host_task_once, host_task);
    if (status != TP_OK)
        free(host_task);
    return status;
}

/* A plan of one piece is a chain, which needs neither lanes nor events. */
static tp_status issue_chain(const struct issuer *issuer)
{
    struct tp_pool *pool = &issuer->job->context->pool;
    const struct tp_stream stream = main_stream(issuer, issuer->tasks[0].worker);
    for (int32_t t = 0; t < issuer->job->plan.count; t++) {
        const struct tp_task *task = &issuer->tasks[t];
        if (!runs_now(issuer, task)) {
            TP_TRY(put_on_stream(issuer, task, stream));
            continue;
        }
        if (t > 0) {
            if (tp_pool_is_worth_waking(&task->move))
                tp_pool_wake(pool);
            TP_TRY(issuer->driver->stream_finish(stream, NULL));
        }
        tp_pool_run(pool, &task->move);
    }
    return TP_OK;
}

static void stop_waiting(const struct issuer *issuer, int worker, struct step *step)
{
    if (--step->waiters == 0 && step->event) {
        tp_lanes_return_event(lanes_of(issuer, worker), step->event);
        step->event = NULL;
    }
}

static tp_status issue_on_lane(const struct issuer *issuer, int32_t index)
{
    const struct tp_driver *driver = issuer->driver;
    const struct tp_task *task = &issuer->tasks[index];
    const struct tp_stream stream = lane_stream(issuer, task->worker, lane_of(issuer, task));
    for (enum tp_edge edge = TP_EDGE_DATA; edge < TP_EDGES; edge++) {
        if (!crosses_lanes(issuer, task, edge))
            continue;
        struct step *before = &issuer->steps[task->after[edge]];
        if (before->event) { /* it has none if it ran on the pool */
            TP_TRY(driver->await(stream, before->event));
            stop_waiting(issuer, task->worker, before);
        }
    }
    TP_TRY(put_on_stream(issuer, task, stream));

    struct step *step = &issuer->steps[index];
    if (step->waiters == 0)
        return TP_OK;
    TP_TRY(tp_lanes_take_event(lanes_of(issuer, task->worker), driver, &step->event));
    return driver->record(stream, step->event);
}

/* The calling thread walks the plan with two cursors, one over the tasks that go on streams and one
 * over those that it posts to the pool. Each stops at a task that waits for the other kind. */
struct cursors {
    int32_t issued, posted;
};

static bool pool_has_done(const struct issuer *issuer, struct cursors at, int32_t index)
{
    return index == TP_NONE || !runs_now(issuer, &issuer->tasks[index]) ||
           (index < at.posted && tp_pool_job_is_done(&issuer->steps[index].pool_job));
}

static tp_status advance_streams(const struct issuer *issuer, struct cursors *at)
{
    for (; at->issued < issuer->job->plan.count; at->issued++) {
        const struct tp_task *task = &issuer->tasks[at->issued];
        if (runs_now(issuer, task) || !is_issued_here(issuer, task))
            continue;
        if (!pool_has_done(issuer, *at, task->after[TP_EDGE_DATA]) ||
            !pool_has_done(issuer, *at, task->after[TP_EDGE_REUSE]))
            break;
        TP_TRY(issue_on_lane(issuer, at->issued));
    }
    return TP_OK;
}

static tp_status advance_pool(const struct issuer *issuer, struct cursors *at)
{
    for (; at->posted < issuer->job->plan.count; at->posted++) {
        const struct tp_task *task = &issuer->tasks[at->posted];
        if (!runs_now(issuer, task))
            continue;
        /* A pack waits only for its slot, and an unpack only for its data. */
        const int32_t before = task->after[task->slot == TP_NONE ? TP_EDGE_DATA : TP_EDGE_REUSE];
        if (before != TP_NONE) {
            struct step *step = &issuer->steps[before];
            bool done = false;
            if (before < at->issued)
                TP_TRY(issuer->driver->event_finish(step->event, &done));
            if (!done)
                break;
            stop_waiting(issuer, task->worker, step);
        }
        tp_pool_post(&issuer->job->context->pool, &issuer->steps[at->posted].pool_job, &task->move);
    }
    return TP_OK;
}

static tp_status walk(const struct issuer *issuer)
{
    struct tp_pool *pool = &issuer->job->context->pool;
    const int32_t count = issuer->job->plan.count;
    struct cursors at = {0, 0};
    tp_status status;
    while ((status = advance_pool(issuer, &at)) == TP_OK &&
           (status = advance_streams(issuer, &at)) == TP_OK &&
           (at.issued < count || at.posted < count))
        if (!tp_pool_help(pool))
            sched_yield();
    for (int32_t t = 0; t < at.posted; t++)
        tp_pool_finish(pool, &issuer->steps[t].pool_job);
    return status;
}

/* Whether the piece that starts with this task would leave the link idle in a stream of its own. */
static bool overlaps_on_a_lane(const struct issuer *issuer, const struct tp_task *task)
{
    int in_stream = !runs_now(issuer, task);
    while (task->slot != TP_NONE)
        in_stream += !runs_now(issuer, ++task);
    return in_stream > 1;
}

/* A task follows one of its edges onto a lane, so that edge costs no event. A piece with none takes
 * a lane of its own, so that the link has the next copy waiting while a kernel runs. */
static void assign_lanes(struct issuer *issuer)
{
    int pieces[TP_MAX_DEVICES] = {0};
    for (int32_t t = 0; t < issuer->job->plan.count; t++) {
        const struct tp_task *task = &issuer->tasks[t];
        struct step *step = &issuer->steps[t];
        if (!is_issued_here(issuer, task))
            continue;
        const int32_t before =
            task->after[task->after[TP_EDGE_DATA] != TP_NONE ? TP_EDGE_DATA : TP_EDGE_REUSE];
        if (before != TP_NONE)
            step->lane = issuer->steps[before].lane;
        else if (overlaps_on_a_lane(issuer, task))
            step->lane = pieces[task->worker]++ % TP_LANES;
        if (step->lane != MAIN_LANE)
            issuer->side_lanes[task->worker] |= (uint8_t)(1 << step->lane);
        for (enum tp_edge edge = TP_EDGE_DATA; edge < TP_EDGES; edge++)
            if (crosses_lanes(issuer, task, edge))
                issuer->steps[task->after[edge]].waiters++;
    }
}

enum junction { FORK, JOIN };

static tp_status order_side_lanes(const struct issuer *issuer, enum junction junction)
{
    for (int w = 0; w < issuer->job->request.worker_count; w++)
        for (int lane = 0; lane < TP_LANES; lane++) {
            if (!(issuer->side_lanes[w] >> lane & 1))
                continue;
            const struct tp_stream main = main_stream(issuer, w);
            const struct tp_stream side = lane_stream(issuer, w, lane);
            TP_TRY(tp_lanes_order(lanes_of(issuer, w), issuer->driver,
                                  junction == FORK ? main : side, junction == FORK ? side : main));
        }
    return TP_OK;
}

static tp_status issue_pipeline(struct issuer *issuer)
{
    const int32_t count = issuer->job->plan.count;
    issuer->steps = calloc((size_t)count, sizeof *issuer->steps);
    if (!issuer->steps)
        return tp_fail_memory("a plan");
    assign_lanes(issuer);

    tp_status status = order_side_lanes(issuer, FORK);
    if (status == TP_OK)
        status = walk(issuer);
    /* Even after a failure, the queue must wait for what was issued. */
    const tp_status joined = order_side_lanes(issuer, JOIN);

    for (int32_t t = 0; t < count; t++)
        if (issuer->steps[t].event)
            tp_lanes_return_event(lanes_of(issuer, issuer->tasks[t].worker),
                                  issuer->steps[t].event);
    free(issuer->steps);
    return status == TP_OK ? joined : status;
}

static tp_status issue(struct tp_job *job, enum tp_cpu_tasks cpu_tasks, int captured_worker)
{
    struct issuer issuer = {.job = job,
                            .driver = job->context->driver,
                            .tasks = job->plan.tasks,
                            .cpu_tasks = cpu_tasks,
                            .captured_worker = captured_worker};
    return job->plan.pieces == 1 ? issue_chain(&issuer) : issue_pipeline(&issuer);
}

tp_status tp_issue_plan(struct tp_job *job, enum tp_cpu_tasks cpu_tasks)
{
    return issue(job, cpu_tasks, TP_NONE);
}

tp_status tp_issue_as_graph(struct tp_job *job, int worker, struct tp_graph **graph)
{
    const struct tp_driver *driver = job->context->driver;
    const struct tp_stream origin = job->queues[worker]->lanes.stream[MAIN_LANE];
    TP_TRY(driver->capture_begin(origin));
    const tp_status status = issue(job, TP_CPU_IN_GRAPH, worker);
    const tp_status ended = driver->capture_end(origin, status == TP_OK ? graph : NULL);
    return status == TP_OK ? ended : status;
}
