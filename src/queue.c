#include "src/queue.h"

#include "src/context.h"

#include <stdlib.h>
#include <string.h>

static pthread_mutex_t closed_lock = PTHREAD_MUTEX_INITIALIZER;
static tp_queue *closed_queues;

static tp_queue *reuse_or_allocate(void)
{
    pthread_mutex_lock(&closed_lock);
    tp_queue *queue = closed_queues;
    if (queue)
        closed_queues = queue->next_closed;
    pthread_mutex_unlock(&closed_lock);

    if (queue)
        return queue;
    queue = calloc(1, sizeof *queue);
    if (queue) {
        tp_progress_init(&queue->progress);
        pthread_mutex_init(&queue->issue_lock, nullptr);
    }
    return queue;
}

static void disown_chunks(const tp_queue *queue)
{
    for (enum tp_ring_kind kind = TP_RING_PINNED; kind < TP_RING_KINDS; kind++)
        tp_arena_disown(&queue->context->gpu_of[queue->device]->arena[kind], queue);
}

static tp_status finish_for_good(tp_queue *queue)
{
    if (!queue->owns_stream && tp_progress_is_idle(&queue->progress))
        return TP_OK;
    if (tp_queue_check_waitable(queue) != TP_ERROR_CAPTURE)
        return queue->context->driver->stream_finish(queue->stream, nullptr);
    /* An event from before the capture can still be waited for. */
    disown_chunks(queue);
    return tp_handle_wait((tp_handle){.queue = queue, .ticket = queue->progress.issued});
}

void tp_queue_close(tp_queue *queue)
{
    const struct tp_driver *driver = queue->context->driver;
    queue->closings++;
    tp_queue_settle(queue);
    tp_progress_close(&queue->progress, driver,
                      tp_context_conclude(queue->context, finish_for_good(queue)));
    tp_graph_cache_clear(&queue->graphs, driver);
    tp_lanes_close(&queue->lanes, driver);
    if (queue->owns_stream)
        driver->stream_destroy(queue->stream);

    pthread_mutex_lock(&closed_lock);
    queue->next_closed = closed_queues;
    closed_queues = queue;
    pthread_mutex_unlock(&closed_lock);
}

/* Without a `borrowed` stream, the queue gets a new one of the given kind. */
static tp_status open_queue(tp_context *context, int device, struct CUstream_st *borrowed,
                            enum tp_stream_kind kind, tp_queue **opened)
{
    const struct tp_driver *driver = context->driver;
    const int gpu = context->gpu_of[device]->ordinal;
    if (borrowed && driver->is_host)
        return tp_fail(TP_ERROR_ARGUMENT, "a host device cannot use a CUDA stream");
    TP_TRY(tp_context_prepare(context, context->gpu_of[device]));
    tp_beacons_prepare(&context->beacons, driver, gpu);
    tp_queue *queue = reuse_or_allocate();
    if (!queue)
        return tp_fail_memory("a queue");

    queue->context = context;
    queue->device = device;
    queue->stream = (struct tp_stream){borrowed, gpu};
    queue->is_default = false;
    queue->short_transfer_ns = 0;
    tp_status status = borrowed ? TP_OK : driver->stream_create(gpu, kind, &queue->stream);
    queue->owns_stream = !borrowed && status == TP_OK;
    if (status == TP_OK)
        status = tp_lanes_open(&queue->lanes, driver, gpu);
    if (status == TP_OK && kind != TP_STREAM_DEFAULT)
        status = tp_lanes_ensure_streams(&queue->lanes, driver);
    if (status == TP_OK)
        *opened = queue;
    else
        tp_queue_close(queue);
    return status;
}

tp_status tp_queue_open_private(tp_context *context, int device, tp_queue **queue)
{
    return open_queue(context, device, nullptr, TP_STREAM_INDEPENDENT, queue);
}

static tp_status open_for_caller(tp_context *context, int device, struct CUstream_st *borrowed,
                                 enum tp_stream_kind kind, tp_queue **queue)
{
    if (!queue)
        return tp_fail_null("the place for the queue");
    *queue = nullptr;
    TP_TRY(tp_context_acquire_device(&context, device));
    const tp_status status = open_queue(context, device, borrowed, kind, queue);
    return status == TP_OK ? TP_OK : tp_context_release(context, status);
}

tp_status tp_queue_create(tp_context *context, int device, tp_queue **queue)
{
    return open_for_caller(context, device, nullptr, TP_STREAM_BLOCKING, queue);
}

tp_status tp_queue_wrap(tp_context *context, int device, struct CUstream_st *stream,
                        tp_queue **queue)
{
    return open_for_caller(context, device, stream, TP_STREAM_DEFAULT, queue);
}

tp_status tp_queue_default(tp_context *context, int device, tp_queue **queue)
{
    if (!queue)
        return tp_fail_null("the place for the queue");
    *queue = nullptr;
    TP_TRY(tp_context_acquire_device(&context, device));
    tp_status status = TP_OK;
    pthread_mutex_lock(&context->lock);
    *queue = context->default_queues[device];
    if (!*queue) {
        status = open_queue(context, device, nullptr, TP_STREAM_DEFAULT, queue);
        if (status == TP_OK)
            (*queue)->is_default = true;
        context->default_queues[device] = *queue;
    }
    pthread_mutex_unlock(&context->lock);
    return tp_context_release(context, status);
}

void tp_queue_destroy(tp_queue *queue)
{
    if (!queue || queue->is_default || tp_is_forked())
        return;
    tp_context *context = queue->context;
    tp_queue_close(queue);
    tp_context_release(context, TP_OK);
}

void tp_queue_abandon(tp_queue *queue)
{
    if (!queue || queue->is_default || tp_is_forked())
        return;
    disown_chunks(queue);
    tp_progress_reach(&queue->progress, queue->progress.issued);
    tp_queue_destroy(queue);
}

tp_status tp_queue_check_waitable(const tp_queue *queue)
{
    bool captured;
    TP_TRY(queue->context->driver->stream_is_captured(queue->stream, &captured));
    return captured ? tp_fail(TP_ERROR_CAPTURE,
                              "cannot wait for a queue while its stream is being captured")
                    : TP_OK;
}

static int by_address(const void *left, const void *right)
{
    const uintptr_t a = (uintptr_t)*(tp_queue *const *)left;
    const uintptr_t b = (uintptr_t)*(tp_queue *const *)right;
    return (a > b) - (a < b);
}

/* In one order for all threads, so that they cannot deadlock. */
void tp_queues_lock(tp_queue *const queues[], int count)
{
    tp_queue *sorted[TP_MAX_QUEUES];
    memcpy((void *)sorted, (const void *)queues, (size_t)count * sizeof(tp_queue *));
    qsort((void *)sorted, (size_t)count, sizeof(tp_queue *), by_address);
    for (int q = 0; q < count; q++)
        pthread_mutex_lock(&sorted[q]->issue_lock);
}

void tp_queues_unlock(tp_queue *const queues[], int count)
{
    for (int q = 0; q < count; q++)
        pthread_mutex_unlock(&queues[q]->issue_lock);
}

bool tp_queues_are_live(tp_queue *const queues[], int count)
{
    const struct tp_driver *driver = queues[0]->context->driver;
    bool captured = false;
    for (int q = 0; q < count && !captured; q++)
        if (driver->stream_is_captured(queues[q]->stream, &captured) != TP_OK)
            return false;
    return !captured;
}

tp_status tp_queue_follow(tp_queue *queue)
{
    const uint64_t reported = tp_progress_reported(&queue->progress),
                   ticket = queue->progress.deferred;
    tp_progress_settle(&queue->progress, ticket, nullptr);
    return tp_progress_report(&queue->progress, reported, ticket);
}

tp_status tp_queues_follow(tp_queue *const queues[], int count)
{
    for (int q = 0; q < count; q++)
        TP_TRY(tp_queue_follow(queues[q]));
    return TP_OK;
}

tp_status tp_queue_check(const tp_queue *queue)
{
    return queue ? tp_check_not_forked() : tp_fail_null("the queue");
}

static tp_status drain(tp_queue *queue)
{
    TP_TRY(tp_queue_check_waitable(queue));
    const uint64_t reported = tp_progress_reported(&queue->progress);
    const uint64_t ticket = tp_progress_latest(&queue->progress);
    tp_progress_settle(&queue->progress, ticket, nullptr);
    TP_TRY(tp_queue_finish_stream(queue, tp_beacon_is_timely(queue)));
    tp_progress_reach(&queue->progress, ticket);
    return tp_progress_report(&queue->progress, reported, ticket);
}

tp_status tp_queue_wait(tp_queue *queue)
{
    TP_TRY(tp_queue_check(queue));
    const tp_status status = drain(queue);
    if (status == TP_ERROR_DEVICE) /* which may have come before StarPU's part was waited for */
        tp_queue_settle(queue);
    return tp_context_conclude(queue->context, status);
}

tp_status tp_queue_fill(tp_queue *queue, void *pointer, unsigned char value, size_t bytes)
{
    TP_TRY(tp_queue_check(queue));
    if (bytes == 0)
        return TP_OK;
    if (!pointer)
        return tp_fail_null("the pointer");
    struct tp_place place;
    TP_TRY(queue->context->driver->locate(pointer, bytes, &place));
    if (place.memory == TP_MEMORY_PAGEABLE)
        return tp_fail(TP_ERROR_ARGUMENT, "%p is not device memory", pointer);
    TP_TRY(tp_queue_follow(queue));
    return queue->context->driver->fill(queue->stream, pointer, value, bytes);
}

int tp_queue_device(const tp_queue *queue)
{
    return queue ? queue->device : -1;
}

struct CUstream_st *tp_queue_stream(const tp_queue *queue)
{
    return queue && !queue->context->driver->is_host ? queue->stream.handle : nullptr;
}

tp_executor tp_queue_executor(const tp_queue *queue)
{
    if (!queue)
        return TP_EXECUTOR_DEFAULT;
    const tp_executor executor = queue->context->settings.executor;
    bool captured = false;
    if (executor != TP_EXECUTOR_STREAM)
        queue->context->driver->stream_is_captured(queue->stream, &captured);
    return captured ? TP_EXECUTOR_STREAM : executor;
}
