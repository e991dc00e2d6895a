/* Queues and events. */
#include "src/magma/queue.h"

#include "src/magma/libraries.h"
#include "src/magma/stream_cache.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

enum { MOST_BATCH = 65534, BATCH_ARRAYS = 3 };

struct magma_queue {
    tp_queue *native;
    struct tp_libraries libraries;
    void **_Atomic arrays; /* on the device; NULL until they are asked for */
};

static pthread_mutex_t stand_in_lock = PTHREAD_MUTEX_INITIALIZER;
static magma_queue_t stand_ins[TP_MAX_DEVICES];

tp_queue *tp_magma_resolve(magma_queue_t queue, int device, struct tp_call call)
{
    if (queue)
        return queue->native;
    tp_queue *native = nullptr;
    if (device != TP_CURRENT_DEVICE ||
        tp_magma_succeeded(tp_device_current(nullptr, &device), call))
        tp_magma_succeeded(tp_queue_default(nullptr, device, &native), call);
    return native;
}

tp_queue *tp_magma_queue(magma_queue_t queue)
{
    return tp_magma_resolve(queue, TP_CURRENT_DEVICE, TP_THIS_CALL);
}

static void destroy(magma_queue_t queue)
{
    if (!queue)
        return;
    tp_queue_destroy(queue->native);
    tp_libraries_close(&queue->libraries);
    if (queue->arrays)
        tp_device_free(nullptr, (void *)queue->arrays);
    free(queue);
}

/* Takes over `native`. Returns NULL, reported, on failure. */
static magma_queue_t adopt(tp_queue *native, struct tp_libraries libraries, struct tp_call call)
{
    magma_queue_t queue = malloc(sizeof *queue);
    if (!queue) {
        tp_queue_destroy(native);
        tp_magma_complain(call, "out of memory for a queue");
        return nullptr;
    }
    *queue = (struct magma_queue){.native = native, .libraries = libraries};
    tp_context_info context;
    const char *failure = nullptr;
    if (tp_device_select(nullptr, tp_queue_device(native)) != TP_OK ||
        tp_context_describe(nullptr, &context) != TP_OK)
        failure = tp_error_message();
    else if (!context.host_devices)
        failure = tp_libraries_open(&queue->libraries, tp_queue_stream(native));
    if (!failure)
        return queue;
    tp_magma_complain(call, failure);
    destroy(queue);
    return nullptr;
}

void magma_queue_create_internal(magma_device_t device, magma_queue_t *queue,
                                 TP_MAGMA_SITE_PARAMETERS)
{
    const struct tp_call call = TP_CALL_FROM_SITE("magma_queue_create");
    tp_queue *native = nullptr;
    tp_magma_succeeded(tp_queue_create(nullptr, device, queue ? &native : nullptr), call);
    if (queue)
        *queue = native ? adopt(native, (struct tp_libraries){}, call) : nullptr;
}

void magma_queue_create_from_cuda_internal(magma_device_t device, cudaStream_t stream,
                                           cublasHandle_t cublas, cusparseHandle_t cusparse,
                                           magma_queue_t *queue, TP_MAGMA_SITE_PARAMETERS)
{
    const struct tp_call call = TP_CALL_FROM_SITE("magma_queue_create_from_cuda");
    const struct tp_libraries libraries = {.cublas = cublas, .cusparse = cusparse};
    tp_queue *native = nullptr;
    tp_magma_succeeded(tp_queue_wrap(nullptr, device, stream, queue ? &native : nullptr), call);
    if (queue)
        *queue = native ? adopt(native, libraries, call) : nullptr;
}

void magma_queue_destroy_internal(magma_queue_t queue, const char *, const char *, int)
{
    destroy(queue);
}

void magma_queue_sync_internal(magma_queue_t queue, TP_MAGMA_SITE_PARAMETERS)
{
    const struct tp_call call = TP_CALL_FROM_SITE("magma_queue_sync");
    tp_queue *native = tp_magma_resolve(queue, TP_CURRENT_DEVICE, call);
    if (native)
        tp_magma_succeeded(tp_queue_wait(native), call);
}

magma_int_t magma_queue_get_device(magma_queue_t queue)
{
    return tp_queue_device(tp_magma_resolve(queue, TP_CURRENT_DEVICE, TP_THIS_CALL));
}

cudaStream_t magma_queue_get_cuda_stream(magma_queue_t queue)
{
    return queue ? tp_queue_stream(queue->native) : nullptr;
}

/* The queue itself, or for NULL one that lasts until the last magma_finalize(). */
static magma_queue_t queue_or_stand_in(magma_queue_t queue, struct tp_call call)
{
    tp_queue *native = queue ? nullptr : tp_magma_resolve(nullptr, TP_CURRENT_DEVICE, call);
    if (native) {
        magma_queue_t *stand_in = &stand_ins[tp_queue_device(native)];
        pthread_mutex_lock(&stand_in_lock);
        if (!*stand_in) {
            *stand_in = adopt(native, (struct tp_libraries){}, call);
            if (*stand_in)
                (*stand_in)->native = nullptr; /* it is the context's, and may go first */
        }
        queue = *stand_in;
        pthread_mutex_unlock(&stand_in_lock);
    }
    return queue;
}

static struct tp_libraries libraries_of(magma_queue_t queue, struct tp_call call)
{
    queue = queue_or_stand_in(queue, call);
    return queue ? queue->libraries : (struct tp_libraries){};
}

magma_queue_t tp_magma_borrow_queue(cudaStream_t stream, struct tp_call call)
{
    static thread_local struct magma_queue borrowed;
    int device;
    tp_stream_cache_enter();
    if (tp_magma_succeeded(tp_device_current(nullptr, &device), call) &&
        tp_magma_succeeded(tp_stream_cache_find(nullptr, device, stream, &borrowed.native), call))
        return &borrowed;
    tp_stream_cache_leave();
    return nullptr;
}

void tp_magma_return_queue(void)
{
    tp_stream_cache_leave();
}

void tp_magma_close_stand_ins(void)
{
    tp_stream_cache_clear();
    pthread_mutex_lock(&stand_in_lock);
    for (int d = 0; d < TP_MAX_DEVICES; d++) {
        destroy(stand_ins[d]);
        stand_ins[d] = nullptr;
    }
    pthread_mutex_unlock(&stand_in_lock);
}

cublasHandle_t magma_queue_get_cublas_handle(magma_queue_t queue)
{
    return libraries_of(queue, TP_THIS_CALL).cublas;
}

cusparseHandle_t magma_queue_get_cusparse_handle(magma_queue_t queue)
{
    return libraries_of(queue, TP_THIS_CALL).cusparse;
}

static void **batch_array(magma_queue_t given, int which, struct tp_call call)
{
    magma_queue_t queue = queue_or_stand_in(given, call);
    if (!queue)
        return nullptr;
    if (!queue->arrays) {
        void *made, **none = nullptr;
        if (!tp_magma_succeeded(tp_device_alloc(nullptr, magma_queue_get_device(given),
                                                sizeof(void *[BATCH_ARRAYS][MOST_BATCH]), &made),
                                call))
            return nullptr;
        if (!atomic_compare_exchange_strong(&queue->arrays, &none, (void **)made))
            tp_device_free(nullptr, made);
    }
    return queue->arrays + (ptrdiff_t)which * MOST_BATCH;
}

void **magma_queue_get_dAarray(magma_queue_t queue)
{
    return batch_array(queue, 0, TP_THIS_CALL);
}

void **magma_queue_get_dBarray(magma_queue_t queue)
{
    return batch_array(queue, 1, TP_THIS_CALL);
}

void **magma_queue_get_dCarray(magma_queue_t queue)
{
    return batch_array(queue, 2, TP_THIS_CALL);
}

magma_int_t magma_queue_get_maxBatch(magma_queue_t)
{
    return MOST_BATCH;
}

static void create_event(magma_event_t *event, bool timed, struct tp_call call)
{
    int device;
    if (event)
        *event = nullptr;
    if (tp_magma_succeeded(tp_device_current(nullptr, &device), call))
        tp_magma_succeeded(tp_event_create(nullptr, device, timed, event), call);
}

void magma_event_create(magma_event_t *event)
{
    create_event(event, true, TP_THIS_CALL);
}

void magma_event_create_untimed(magma_event_t *event)
{
    create_event(event, false, TP_THIS_CALL);
}

void magma_event_destroy(magma_event_t event)
{
    tp_magma_succeeded(tp_event_destroy(nullptr, event), TP_THIS_CALL);
}

void magma_event_sync(magma_event_t event)
{
    tp_magma_succeeded(tp_event_wait(nullptr, event), TP_THIS_CALL);
}

void magma_event_record(magma_event_t event, magma_queue_t queue)
{
    tp_queue *native = tp_magma_resolve(queue, TP_CURRENT_DEVICE, TP_THIS_CALL);
    if (native)
        tp_magma_succeeded(tp_queue_record(native, event), TP_THIS_CALL);
}

void magma_queue_wait_event(magma_queue_t queue, magma_event_t event)
{
    tp_queue *native = tp_magma_resolve(queue, TP_CURRENT_DEVICE, TP_THIS_CALL);
    if (native)
        tp_magma_succeeded(tp_queue_await(native, event), TP_THIS_CALL);
}
