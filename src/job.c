#include "src/job.h"

tp_status tp_job_check_queues(tp_queue *const queues[], int count)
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
    return tp_check_not_forked();
}

static void add_queue(struct tp_job *job, tp_queue *queue)
{
    for (int q = 0; q < job->queue_count; q++)
        if (job->queues[q] == queue)
            return;
    job->queues[job->queue_count++] = queue;
    if (!tp_job_queue_of(job, queue->device)) {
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
    job->capture = TP_NOT_CAPTURED;
    for (int q = 0; q < count; q++) {
        bool captured;
        TP_TRY(job->context->driver->stream_is_captured(queues[q]->stream, &captured));
        if (captured && !tp_job_is_captured(job)) {
            job->queue_count = job->request.worker_count = 0;
            job->capture = TP_CAPTURED_BY_CALLER;
        }
        if (captured == tp_job_is_captured(job))
            add_queue(job, queues[q]);
    }
    return TP_OK;
}

tp_status tp_job_open(struct tp_job *job, tp_queue *const queues[], int count)
{
    job->context = queues[0]->context;
    job->stock = nullptr;
    job->is_off_streams = false;
    job->marks = (struct tp_tile_marks){};
    job->request.fuse = job->context->settings.fuse;
    job->request.may_stage_pinned = job->request.may_block = false;
    return add_queues(job, queues, count);
}

void tp_job_assign(struct tp_job *job, const struct tp_item items[], int count)
{
    job->request.items = items;
    job->request.item_count = count;
    job->request.bytes = 0;
    for (int i = 0; i < count; i++)
        job->request.bytes = tp_min(job->request.bytes + tp_item_bytes(&items[i]), TP_MOST_BYTES);
}

static tp_status ensure_stock(struct tp_job *job)
{
    return job->stock
               ? TP_OK
               : tp_stock_create_in_capture(job->context, job->queues[0]->stream, &job->stock);
}

static struct tp_loan *add_loan(struct tp_job *job, int worker)
{
    job->loans[job->loan_count].worker = worker;
    return &job->loans[job->loan_count++].loan;
}

static struct tp_arena *arena_of(const tp_queue *queue, enum tp_ring_kind kind)
{
    return &queue->context->gpu_of[queue->device]->arena[kind];
}

static const struct tp_loan *borrow_ring(struct tp_job *job, struct tp_ring_name name, int wanted)
{
    const tp_queue *queue = job->queues[name.worker];
    if (tp_job_is_captured(job))
        return ensure_stock(job) == TP_OK ? tp_stock_ring(job->stock, queue->device, name, wanted)
                                          : nullptr;
    struct tp_loan *loan = add_loan(job, name.worker);
    tp_arena_lend(arena_of(queue, name.kind), job->is_off_streams ? nullptr : queue, wanted,
                  name.is_vital, loan);
    job->loan_count -= loan->count == 0; /* a ring that got nothing may ask again */
    return loan;
}

static struct tp_chunk *borrow_table(struct tp_job *job)
{
    const tp_queue *hub = job->queues[0];
    if (tp_job_is_captured(job))
        return ensure_stock(job) == TP_OK ? tp_stock_table(job->stock, hub->device) : nullptr;
    if (job->tables == TP_JOB_TABLES)
        return nullptr;
    struct tp_loan *loan = add_loan(job, 0);
    tp_arena_lend_table(arena_of(hub, TP_RING_PINNED), job->is_off_streams ? nullptr : hub, loan);
    job->tables = loan->count > 0 ? job->tables + 1 : TP_JOB_TABLES;
    return loan->count > 0 ? loan->chunks[0] : nullptr;
}

static int lend_ring(void *self, struct tp_ring_name name, int wanted,
                     struct tp_lent_chunk chunks[])
{
    struct tp_job *job = self;
    const struct tp_loan *loan = borrow_ring(job, name, wanted);
    const int count = loan ? (int)tp_min(loan->count, wanted) : 0;
    for (int c = 0; c < count; c++)
        chunks[c] = (struct tp_lent_chunk){(uintptr_t)loan->chunks[c]->memory,
                                           loan->chunks[c]->starts_slab};
    if (count > 0 && name.kind == TP_RING_PINNED)
        job->signals[name.worker] = loan->chunks[0]->signals;
    return count;
}

static bool holds(const struct tp_chunk *chunk, int64_t entries)
{
    return chunk && chunk->entries + entries <= TP_CHUNK_ENTRIES;
}

static struct tp_move *lend_table(void *self, int64_t entries)
{
    struct tp_job *job = self;
    if (!holds(job->table, entries))
        job->table = borrow_table(job);
    if (!holds(job->table, entries))
        return nullptr;
    struct tp_move *table = (struct tp_move *)(void *)job->table->memory + job->table->entries;
    job->table->entries += (int32_t)entries;
    return table;
}

/* A graph goes on recording the tiles' events, whatever the caller does with the tiles. */
static tp_status keep_tiles(struct tp_job *job)
{
    for (int i = 0; i < job->request.item_count; i++) {
        tp_tiles *tiles = job->request.items[i].transfer.tiles;
        if (tiles) {
            TP_TRY(ensure_stock(job));
            TP_TRY(tp_stock_keep_tiles(job->stock, tiles));
        }
    }
    return TP_OK;
}

tp_status tp_job_plan(struct tp_job *job, struct tp_staffing staffing)
{
    job->loan_count = job->tables = 0;
    job->table = nullptr;
    job->request.staffing = staffing;
    job->request.lender = (struct tp_lender){lend_ring, lend_table, job};
    TP_TRY(tp_plan_build(&job->plan, &job->request));

    job->context->planned_tasks += (uint64_t)job->plan.count;
    return tp_job_is_captured(job) ? keep_tiles(job) : TP_OK;
}

tp_status tp_job_await_loans(const struct tp_job *job)
{
    for (int l = 0; l < job->loan_count; l++) {
        const struct tp_loan *loan = &job->loans[l].loan;
        const tp_queue *queue = job->queues[job->loans[l].worker];
        for (int c = 0; !queue->owns_stream && c < loan->count; c++)
            if (loan->chunks[c]->busy_in)
                TP_TRY(job->context->driver->await(queue->stream, loan->chunks[c]->drained));
    }
    return TP_OK;
}

void tp_job_release(struct tp_job *job, bool in_flight)
{
    for (int l = 0; l < job->loan_count; l++)
        tp_loan_return(&job->loans[l].loan,
                       in_flight ? job->queues[job->loans[l].worker] : nullptr);
    tp_plan_release(&job->plan);
}

tp_status tp_job_abandon(const struct tp_job *job, tp_status status)
{
    for (int q = 0; !tp_job_is_captured(job) && q < job->queue_count; q++) {
        tp_queue_settle(job->queues[q]);
        job->context->driver->stream_finish(job->queues[q]->stream, nullptr);
    }
    return status;
}
