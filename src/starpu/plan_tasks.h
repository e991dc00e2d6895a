/* A plan as StarPU tasks: one for each of its tasks, and one dependency for each edge. */
#ifndef TP_STARPU_PLAN_TASKS_H
#define TP_STARPU_PLAN_TASKS_H

#include "src/starpu/run.h"

/* Plans the run's job, and submits the plan, starting StarPU if need be. */
tp_status tp_starpu_submit_plan(struct tp_starpu_run *run);

#endif
