/* Where each task of a plan runs, and what carries each of its edges. */
#ifndef TP_STREAM_SCHEDULE_H
#define TP_STREAM_SCHEDULE_H

#include "src/job.h"

/* A plan with tiles keeps the last two lanes from its pieces. */
enum { TP_MAIN_LANE = 0, TP_GATE_LANE = TP_LANES - 2, TP_MARK_LANE };

enum tp_venue {
    TP_ON_STREAM,
    TP_ON_POOL,  /* posted by the calling thread */
    TP_ON_RELAY, /* posted by the relay thread, when the stream gets there */
};

struct tp_step {
    enum tp_venue venue;
    int lane;        /* of its piece, wherever the task itself runs */
    int waiters;     /* tasks that wait for an event after it */
    int signal_slot; /* by whose signal the relay learns of its end, or TP_NONE */
    bool ends_tile;  /* for its worker */
};

struct tp_schedule {
    const struct tp_task *tasks;
    struct tp_step *steps;
    unsigned side_lanes[TP_MAX_DEVICES]; /* a bit for each lane in use but the main one */
    int32_t relayed[TP_MAX_DEVICES];
};

/* `caller_stages` gives all the CPU's tasks to the calling thread. Free `steps` afterwards. */
tp_status tp_schedule_make(struct tp_schedule *schedule, const struct tp_job *job,
                           bool caller_stages);

static inline int tp_schedule_mark_lane(const struct tp_schedule *schedule, int worker)
{
    return schedule->side_lanes[worker] & 1U << TP_MARK_LANE ? TP_MARK_LANE : TP_MAIN_LANE;
}

/* The task whose event stands for an edge into a task on a stream; TP_NONE if none is needed. */
int32_t tp_schedule_event_for(const struct tp_schedule *schedule, int32_t index, enum tp_edge edge);

/* A pack waits only for its slot, and an unpack only for its data. */
static inline int32_t tp_awaited_by_cpu(const struct tp_task *task)
{
    return task->after[task->slot == TP_NONE ? TP_EDGE_DATA : TP_EDGE_REUSE];
}

/* The slot that a pack fills or an unpack reads. */
static inline int tp_pinned_slot(const struct tp_task tasks[], int32_t index)
{
    const struct tp_task *task = &tasks[index];
    return task->slot != TP_NONE ? task->slot
                                 : TP_RING_MAX_SLOTS + tasks[task->after[TP_EDGE_DATA]].slot;
}

#endif
