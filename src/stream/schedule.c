#include "src/stream/schedule.h"

#include <stdlib.h>

int32_t tp_schedule_event_for(const struct tp_schedule *schedule, int32_t index, enum tp_edge edge)
{
    const struct tp_step *steps = schedule->steps;
    int32_t before = schedule->tasks[index].after[edge];
    /* CUDA cannot see what the relay waits for, and might queue that task behind the wait. */
    if (before != TP_NONE && steps[before].venue == TP_ON_RELAY)
        before = tp_awaited_by_cpu(&schedule->tasks[before]);
    const bool needs_event = before != TP_NONE && steps[before].venue == TP_ON_STREAM &&
                             steps[before].lane != steps[index].lane;
    return needs_event ? before : TP_NONE;
}

static enum tp_venue venue_of(const struct tp_task *task, bool caller_stages)
{
    if (task->engine == TP_ENGINE_CPU && caller_stages)
        return TP_ON_POOL;
    return task->kind == TP_TASK_PACK || task->kind == TP_TASK_UNPACK ? TP_ON_RELAY : TP_ON_STREAM;
}

/* Whether the piece that starts with this task would leave the link idle in a shared stream. */
static bool needs_a_lane(const struct tp_task *task)
{
    int on_device = task->engine != TP_ENGINE_CPU;
    while (task->slot != TP_NONE)
        on_device += (++task)->engine != TP_ENGINE_CPU;
    return on_device > 1;
}

static void note_edges(const struct tp_schedule *schedule, int32_t index)
{
    const enum tp_venue venue = schedule->steps[index].venue;
    if (venue == TP_ON_STREAM) {
        for (enum tp_edge edge = TP_EDGE_DATA; edge < TP_EDGES; edge++) {
            const int32_t before = tp_schedule_event_for(schedule, index, edge);
            if (before != TP_NONE)
                schedule->steps[before].waiters++;
        }
        return;
    }
    const int32_t before = tp_awaited_by_cpu(&schedule->tasks[index]);
    if (before != TP_NONE && venue == TP_ON_POOL)
        schedule->steps[before].waiters++;
    else if (before != TP_NONE)
        schedule->steps[before].signal_slot = tp_pinned_slot(schedule->tasks, index);
}

/* A piece takes a lane of its own so that the link has the next copy waiting while a kernel runs.
 * In a patchwork, each direction has half of the lanes, and the link runs both ways. */
static int take_lane(const struct tp_plan *plan, const struct tp_task *first, int taken[TP_SIDES])
{
    const int lanes = plan->has_tiles ? TP_GATE_LANE : TP_LANES;
    if (!plan->is_patchwork)
        return needs_a_lane(first) ? taken[TP_SRC]++ % lanes : TP_MAIN_LANE;
    const int far_side = first->move.hints & TP_MOVE_DST_LEADS ? TP_DST : TP_SRC;
    return far_side * (lanes / 2) + taken[far_side]++ % (lanes / 2);
}

/* Finds each tile's last task, and the lanes that the tiles need. A tile can be marked in the main
 * lane only if all of it ends there, or else the mark would hold up the tiles after it. */
static void schedule_tiles(struct tp_schedule *schedule, const struct tp_job *job)
{
    const struct tp_task *later[TP_MAX_DEVICES] = {};
    for (int32_t t = job->plan.count - 1; t >= 0; t--) {
        const struct tp_task *task = &schedule->tasks[t], *next = later[task->worker];
        struct tp_step *step = &schedule->steps[t];
        if (task->tile == TP_NONE)
            continue;
        later[task->worker] = task;
        step->ends_tile = !next || next->tile != task->tile || next->item != task->item;
        if (step->venue == TP_ON_RELAY && tp_job_gate(job, task))
            schedule->side_lanes[task->worker] |= 1U << TP_GATE_LANE;
        if (step->lane != TP_MAIN_LANE || task->kind == TP_TASK_UNPACK)
            schedule->side_lanes[task->worker] |= 1U << TP_MARK_LANE;
    }
}

/* A task follows one of its edges onto a lane, so that edge costs no event. */
tp_status tp_schedule_make(struct tp_schedule *schedule, const struct tp_job *job,
                           bool caller_stages)
{
    const struct tp_plan *plan = &job->plan;
    *schedule = (struct tp_schedule){.tasks = plan->tasks,
                                     .steps = calloc((size_t)plan->count, sizeof(struct tp_step))};
    if (!schedule->steps)
        return tp_fail_memory("a plan");
    int lanes_taken[TP_MAX_DEVICES][TP_SIDES] = {};
    for (int32_t t = 0; t < plan->count; t++) {
        const struct tp_task *task = &plan->tasks[t];
        struct tp_step *step = &schedule->steps[t];
        const int32_t before =
            task->after[task->after[TP_EDGE_DATA] != TP_NONE ? TP_EDGE_DATA : TP_EDGE_REUSE];
        step->lane = before != TP_NONE ? schedule->steps[before].lane
                                       : take_lane(plan, task, lanes_taken[task->worker]);
        step->venue = venue_of(task, caller_stages);
        step->signal_slot = TP_NONE;
        note_edges(schedule, t);
        schedule->side_lanes[task->worker] |= (1U << step->lane) & ~(1U << TP_MAIN_LANE);
        schedule->relayed[task->worker] += step->venue == TP_ON_RELAY;
    }
    if (plan->has_tiles)
        schedule_tiles(schedule, job);
    return TP_OK;
}
