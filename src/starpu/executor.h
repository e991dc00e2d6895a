/* Runs a job as StarPU tasks, after the earlier work of its queues. */
#ifndef TP_STARPU_EXECUTOR_H
#define TP_STARPU_EXECUTOR_H

#include "src/job.h"

struct tp_starpu_cut;
struct tp_starpu_lists;

/* Each takes a job that has its transfers but no plan, and copies it. `handle` may be NULL. */
tp_status tp_starpu_execute(const struct tp_job *bound, bool wait, tp_handle *handle);

/* The tasks are submitted before this returns, as the order of a solver's data needs. */
tp_status tp_starpu_execute_tiles(const struct tp_job *bound, const struct tp_starpu_cut *cut,
                                  const struct tp_starpu_lists *lists, tp_handle *handle);

/* Stops a StarPU that tilepipe started, if it has nothing to do, without the usual delay. */
void tp_starpu_retire(void);

#endif
