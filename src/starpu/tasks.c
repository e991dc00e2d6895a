/* The codelets run on CPU workers, and drive devices through streams of tilepipe's own. So they
 * work with a StarPU built without CUDA, and never queue behind a solver's kernels. */
#include "src/starpu/tasks.h"

#include "codelets/cpu.h"

#include <starpu.h>
#include <stdlib.h>

void tp_starpu_run_note(struct tp_starpu_run *run, tp_status status)
{
    tp_status none = TP_OK;
    if (status != TP_OK && atomic_compare_exchange_strong(&run->status, &none, status))
        snprintf(run->message, sizeof run->message, "%s", tp_error_message());
}

static tp_status run_on_device(const struct tp_job *job, const struct tp_task *task)
{
    const struct tp_driver *driver = job->context->driver;
    const int device = job->request.workers[task->worker].device;
    struct tp_spare_stream *spare;
    TP_TRY(tp_context_borrow_stream(job->context, device, &spare));
    const tp_status issued = tp_driver_issue(driver, spare->stream, task);
    const tp_status finished = driver->stream_finish(spare->stream, NULL);
    tp_context_return_stream(job->context, device, spare);
    return tp_first_failure(issued, finished);
}

static void run_task(void *buffers[], void *argument)
{
    (void)buffers;
    const struct tp_task *task = argument;
    struct tp_starpu_run *run = starpu_task_get_current()->callback_arg;
    run->job.context->starpu_tasks++;
    if (run->status != TP_OK)
        return;
    if (task->engine == TP_ENGINE_CPU)
        tp_cpu_move(&task->move);
    else
        tp_starpu_run_note(run, run_on_device(&run->job, task));
}

static struct starpu_codelet codelet = {
    .where = STARPU_CPU, .cpu_funcs = {run_task}, .nbuffers = 0, .name = "tilepipe"};

static void count_down(void *argument)
{
    struct tp_starpu_run *run = argument;
    if (--run->unfinished == 0)
        run->finished(run);
}

static struct starpu_task *create_task(struct tp_starpu_run *run, struct tp_task *planned,
                                       struct starpu_task *const earlier[])
{
    struct starpu_task *task = starpu_task_create();
    task->cl = &codelet;
    task->cl_arg = planned;
    task->name = tp_task_name(planned->kind);
    task->callback_func = count_down;
    task->callback_arg = run;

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
    for (int32_t t = 0; t < plan->count && status == TP_OK; t++) {
        run->unfinished++;
        if (starpu_task_submit(tasks[t]) != 0) {
            run->unfinished--;
            status = tp_fail(TP_ERROR_DEVICE, "StarPU has no worker that can run a transfer");
        }
    }
    free((void *)tasks);
    return status;
}

void tp_starpu_run_start(struct tp_starpu_run *run)
{
    run->unfinished = 1; /* for this call */
    if (run->status == TP_OK && run->job.plan.count > 0)
        tp_starpu_run_note(run, submit_tasks(run));
    count_down(run);
}
