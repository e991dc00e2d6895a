#include "src/job.h"

static tp_status check_queues(tp_queue *const queues[], int count)
{
    if (!queues || count < 1)
        return tp_fail(TP_ERROR_ARGUMENT, "a transfer needs at least one queue");
    if (count > TP_MAX_QUEUES)
        return tp_fail(TP_ERROR_LIMIT, "%d queues were given; the limit is %d", count,
                       TP_MAX_QUEUES);
    for (int q = 0; q < count; q++) {
        if (!queues[q])
            return tp_fail(TP_ERROR_ARGUMENT, "queue %d is NULL", q);
        if (queues[q]->context != queues[0]->context)
            return tp_fail(TP_ERROR_ARGUMENT, "queues 0 and %d belong to different contexts", q);
    }
    return TP_OK;
}

static void add_queue(struct tp_job *job, tp_queue *queue)
{
    bool device_has_worker = false;
    for (int q = 0; q < job->queue_count; q++) {
        if (job->queues[q] == queue)
            return;
        device_has_worker |= job->queues[q]->device == queue->device;
    }
    job->queues[job->queue_count++] = queue;
    if (!device_has_worker) {
        const int worker = job->request.worker_count++;
        job->queues[job->queue_count - 1] = job->queues[worker];
        job->queues[worker] = queue;
        job->request.workers[worker] = (struct tp_worker){queue->device, queue->stream.gpu};
    }
}

/* A graph cannot be ordered against streams outside it, so a capture leaves those out. */
static tp_status add_queues(struct tp_job *job, tp_queue *const queues[], int count)
{
    job->queue_count = job->request.worker_count = 0;
    job->captured = false;
    for (int q = 0; q < count; q++) {
        bool captured;
        TP_TRY(job->context->driver->stream_is_captured(queues[q]->stream, &captured));
        if (captured && !job->captured) {
            job->queue_count = job->request.worker_count = 0;
            job->captured = true;
        }
        if (captured == job->captured)
            add_queue(job, queues[q]);
    }
    return TP_OK;
}

static tp_status locate_parts(struct tp_job *job, enum tp_side side)
{
    const tp_layout *layout = tp_side_layout(job->request.transfer, side);
    for (int p = 0; p < tp_layout_parts(layout); p++) {
        const size_t bytes = (size_t)tp_part_span(job->request.transfer, side, p);
        struct tp_place *place = &job->request.place[side][p];
        if (bytes > 0)
            TP_TRY(job->context->driver->locate(layout->data[p], bytes, place));
        else
            *place = (struct tp_place){.memory = TP_MEMORY_DEVICE};
    }
    return TP_OK;
}

tp_status tp_job_bind(struct tp_job *job, const tp_transfer *transfer, tp_queue *const queues[],
                      int count)
{
    TP_TRY(check_queues(queues, count));
    job->context = queues[0]->context;
    job->request.transfer = transfer;
    job->request.fuse = job->context->settings.fuse;
    TP_TRY(tp_transfer_check(transfer));
    TP_TRY(tp_transfer_check_parts(transfer, job->context->settings.devices));
    TP_TRY(add_queues(job, queues, count));
    TP_TRY(locate_parts(job, TP_SRC));
    return locate_parts(job, TP_DST);
}

static int lend(void *lender, int worker, enum tp_ring_kind kind, int wanted,
                struct tp_lent_chunk chunks[])
{
    struct tp_job *job = lender;
    /* The caller's graph may run at any time, so it cannot share memory with other transfers. */
    if (job->captured)
        return 0;
    const tp_queue *queue = job->queues[worker];
    job->loans[job->loan_count].worker = worker;
    struct tp_loan *loan = &job->loans[job->loan_count++].loan;
    tp_arena_lend(&job->context->gpu_of[queue->device]->arena[kind], queue, wanted, loan);
    for (int c = 0; c < loan->count; c++)
        chunks[c] = (struct tp_lent_chunk){(uintptr_t)loan->chunks[c]->memory,
                                           loan->chunks[c]->starts_slab};
    return loan->count;
}

tp_status tp_job_plan(struct tp_job *job, tp_executor executor)
{
    job->loan_count = 0;
    job->request.ring_chunks = tp_ring_chunks(executor);
    job->request.threads = executor == TP_EXECUTOR_STARPU ? 1 : job->context->settings.threads;
    job->request.lend = lend;
    job->request.lender = job;
    TP_TRY(tp_plan_build(&job->plan, &job->request));
    job->context->planned_tasks += (uint64_t)job->plan.count;
    return TP_OK;
}

struct tp_signals *tp_job_signals(const struct tp_job *job, int worker)
{
    for (int l = 0; l < job->loan_count; l++) {
        const struct tp_loan *loan = &job->loans[l].loan;
        if (job->loans[l].worker == worker && loan->count > 0 && loan->chunks[0]->signals)
            return loan->chunks[0]->signals;
    }
    return NULL;
}

void tp_job_release(struct tp_job *job, bool in_flight)
{
    for (int l = 0; l < job->loan_count; l++)
        tp_loan_return(&job->loans[l].loan, in_flight ? job->queues[job->loans[l].worker] : NULL);
    tp_plan_release(&job->plan);
}
