/* Runs a job as StarPU tasks, after the earlier work of its queues. */
#ifndef TP_STARPU_EXECUTOR_H
#define TP_STARPU_EXECUTOR_H

#include "src/job.h"

/* Takes a job that is bound but not planned, and copies it. `handle` may be NULL. */
tp_status tp_starpu_execute(const struct tp_job *bound, bool wait, tp_handle *handle);

#endif
