#include "src/starpu/plan_tasks.h"

#include "src/starpu/runtime.h"

#include <starpu.h>
#include <stdlib.h>

static void run_task(void *[], void *planned)
{
    struct tp_starpu_run *run = tp_starpu_task_begin();
    if (run)
        tp_starpu_run_note(run, tp_starpu_perform(&run->job, planned));
}

static struct starpu_codelet codelet = {
    .cpu_funcs = {run_task}, .cuda_funcs = {run_task}, .name = "tilepipe"};

static struct starpu_task *create_task(struct tp_starpu_run *run, struct tp_task *planned,
                                       struct starpu_task *const earlier[])
{
    struct starpu_task *task =
        tp_starpu_task_create(run, &codelet, tp_task_label(planned, &run->job.request));
    task->cl_arg = planned;

    struct starpu_task *before[TP_EDGES];
    unsigned count = 0;
    for (enum tp_edge edge = TP_EDGE_DATA; edge < TP_EDGES; edge++)
        if (planned->after[edge] != TP_NONE)
            before[count++] = earlier[planned->after[edge]];
    starpu_task_declare_deps_array(task, count, before);
    return task;
}

static tp_status submit_tasks(struct tp_starpu_run *run)
{
    const struct tp_plan *plan = &run->job.plan;
    struct starpu_task **tasks = calloc((size_t)plan->count, sizeof(struct starpu_task *));
    if (!tasks)
        return tp_fail_memory("StarPU tasks");
    /* A task frees itself when it ends, so all edges are declared before any is submitted. */
    for (int32_t t = 0; t < plan->count; t++)
        tasks[t] = create_task(run, &plan->tasks[t], tasks);

    tp_status status = TP_OK;
    for (int32_t t = 0; t < plan->count && status == TP_OK; t++)
        status = tp_starpu_task_submit(run, tasks[t]);
    free((void *)tasks);
    return status;
}

tp_status tp_starpu_submit_plan(struct tp_starpu_run *run)
{
    TP_TRY(tp_job_plan_for(&run->job, TP_EXECUTOR_STARPU));
    if (run->job.plan.count == 0)
        return TP_OK;
    TP_TRY(tp_starpu_enter());
    const tp_status status = submit_tasks(run);
    tp_starpu_leave();
    return status;
}
