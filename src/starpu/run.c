#include "src/starpu/run.h"

#include "codelets/cpu.h"
#include "src/shuffle.h"

#include <starpu.h>

void tp_starpu_run_note(struct tp_starpu_run *run, tp_status status)
{
    tp_status none = TP_OK;
    if (status != TP_OK && atomic_compare_exchange_strong(&run->status, &none, status))
        run->message = tp_message_keep();
}

void tp_starpu_run_count_down(struct tp_starpu_run *run)
{
    if (--run->unfinished == 0)
        run->finished(run);
}

static void end_task(void *run)
{
    tp_starpu_run_count_down(run);
}

struct starpu_task *tp_starpu_task_create(struct tp_starpu_run *run, struct starpu_codelet *codelet,
                                          struct tp_label label)
{
    struct starpu_task *task = starpu_task_create();
    task->cl = codelet;
    task->where = starpu_cpu_worker_get_count() > 0 ? STARPU_CPU : STARPU_CUDA;
    task->name = tp_task_name(label.kind);
    task->color = tp_task_colour(label.kind);
    task->tag_id = label.tile;
    task->callback_func = end_task;
    task->callback_arg = run;
    return task;
}

tp_status tp_starpu_task_submit(struct tp_starpu_run *run, struct starpu_task *task)
{
    run->unfinished++;
    if (starpu_task_submit(task) == 0)
        return TP_OK;
    run->unfinished--;
    return tp_fail(TP_ERROR_DEVICE, "StarPU has no worker that can run a transfer");
}

struct tp_starpu_run *tp_starpu_task_begin(void)
{
    struct tp_starpu_run *run = starpu_task_get_current()->callback_arg;
    run->job.context->starpu_tasks++;
#ifdef STARPU_USE_CUDA
    /* StarPU warns of a CUDA codelet that has not asked for this. */
    if (starpu_worker_get_type(starpu_worker_get_id()) == STARPU_CUDA_WORKER)
        starpu_cuda_get_local_stream();
#endif
    return run->status == TP_OK ? run : nullptr;
}

static tp_status perform(const struct tp_job *job, const struct tp_task *task)
{
    if (task->engine == TP_ENGINE_CPU) {
        tp_shuffle_stall();
        tp_cpu_move(&task->move);
        return TP_OK;
    }
    const struct tp_driver *driver = job->context->driver;
    const int device = job->request.workers[task->worker].device;
    struct tp_spare_stream *spare;
    TP_TRY(tp_spares_borrow_stream(job->context, device, &spare));
    const tp_status issued = tp_driver_issue(driver, spare->stream, task);
    const tp_status finished = driver->stream_finish(spare->stream, nullptr);
    tp_spares_return_stream(job->context, device, spare);
    return tp_first_failure(issued, finished);
}

static struct tp_latch performing;

tp_status tp_starpu_perform(const struct tp_job *job, const struct tp_task *task)
{
    if (!tp_latch_enter(&performing))
        return tp_fail(TP_ERROR_DEVICE, "the process is exiting");
    const tp_status status = perform(job, task);
    tp_latch_leave(&performing);
    return status;
}

void tp_starpu_stop_performing(void)
{
    tp_latch_close(&performing);
}
