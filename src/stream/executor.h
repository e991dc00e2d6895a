/* Runs a job on its queues' streams: directly, as cached graphs, or into the caller's capture. */
#ifndef TP_STREAM_EXECUTOR_H
#define TP_STREAM_EXECUTOR_H

#include "src/job.h"

/* What must hold when a call returns. */
enum tp_return {
    TP_RETURN_AT_ONCE,
    TP_RETURN_HOST_FREE, /* pageable memory has been read or filled */
    TP_RETURN_DONE,
};

/* Takes a job that has its transfers but no plan. `handle` may be NULL. */
tp_status tp_stream_execute(struct tp_job *job, enum tp_return when, tp_handle *handle);

/* Counts a transfer as in flight in the queues' streams. Its handle, which may be NULL, is the
 * first's. */
void tp_stream_hand_out(tp_queue *const queues[], int count, enum tp_return when,
                        tp_handle *handle);

#endif
