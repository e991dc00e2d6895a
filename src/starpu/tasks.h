/* A plan as StarPU tasks: one for each of its tasks, and one dependency for each edge. */
#ifndef TP_STARPU_TASKS_H
#define TP_STARPU_TASKS_H

#include "src/job.h"

struct tp_starpu_run {
    struct tp_job job;
    /* Called on any thread when the last task has ended. It may free the run. */
    void (*finished)(struct tp_starpu_run *run);

    _Atomic tp_status status; /* of the first task that failed; those after it do nothing */
    char message[TP_MESSAGE_BYTES];
    _Atomic int32_t unfinished;
};

/* Submits a planned job's tasks to a running StarPU. Always ends in `finished`. */
void tp_starpu_run_start(struct tp_starpu_run *run);

/* Keeps this thread's latest message for the run, if it is its first failure. */
void tp_starpu_run_note(struct tp_starpu_run *run, tp_status status);

#endif
