/* A batch as graphs. Each device has one for each stage, and a new stage starts only where a level
 * must follow the work of other devices. */
#ifndef TP_STREAM_REPLAY_H
#define TP_STREAM_REPLAY_H

#include "src/batch.h"

struct tp_replay;

/* The devices whose queues run a batch. The first stands in for any that is not listed. */
struct tp_device_list {
    int count;
    int devices[TP_MAX_DEVICES];
};

/* The batch's items must outlive it. */
tp_status tp_replay_create(tp_context *context, const struct tp_batch *batch,
                           const struct tp_device_list *list, struct tp_replay **replay);

/* Waits for the last launch. NULL is ignored. */
void tp_replay_destroy(struct tp_replay *replay);

/* The job has a queue for each listed device. Only one thread may launch at a time. */
tp_status tp_replay_launch(struct tp_replay *replay, const struct tp_job *job, tp_handle *handle);

/* Makes the batch one node of a graph of the caller's, with memory of its own. */
tp_status tp_replay_graft(tp_context *context, const struct tp_batch *batch,
                          const struct tp_device_list *list, struct tp_graft *graft);

#endif
