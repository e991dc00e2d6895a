/* Queues and events. */
#include "src/magma/queue.h"

#include "src/magma/libraries.h"

#include <pthread.h>
#include <stdlib.h>

struct magma_queue {
    tp_queue *native;
    struct tp_libraries libraries;
};

static pthread_mutex_t stand_in_lock = PTHREAD_MUTEX_INITIALIZER;
static magma_queue_t stand_ins[TP_MAX_DEVICES];

tp_queue *tp_magma_resolve(magma_queue_t queue, int device, struct tp_call call)
{
    if (queue)
        return queue->native;
    tp_queue *native = NULL;
    if (device != TP_CURRENT_DEVICE || tp_magma_succeeded(tp_device_current(NULL, &device), call))
        tp_magma_succeeded(tp_queue_default(NULL, device, &native), call);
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
    free(queue);
}

/* Takes over `native`. Returns NULL, reported, on failure. */
static magma_queue_t adopt(tp_queue *native, struct tp_libraries libraries, struct tp_call call)
{
    magma_queue_t queue = malloc(sizeof *queue);
    if (!queue) {
        tp_queue_destroy(native);
        tp_magma_complain(call, "out of memory for a queue");
        return NULL;
    }
    *queue = (struct magma_queue){native, libraries};
    tp_context_info context;
    const char *failure = NULL;
    if (tp_device_select(NULL, tp_queue_device(native)) != TP_OK ||
        tp_context_describe(NULL, &context) != TP_OK)
        failure = tp_error_message();
    else if (!context.host_devices)
        failure = tp_libraries_open(&queue->libraries, tp_queue_stream(native));
    if (!failure)
        return queue;
    tp_magma_complain(call, failure);
    destroy(queue);
    return NULL;
}

void magma_queue_create_internal(magma_device_t device, magma_queue_t *queue,
                                 TP_MAGMA_SITE_PARAMETERS)
{
    const struct tp_call call = TP_CALL_FROM_SITE("magma_queue_create");
    tp_queue *native = NULL;
    tp_magma_succeeded(tp_queue_create(NULL, device, queue ? &native : NULL), call);
    if (queue)
        *queue = native ? adopt(native, (struct tp_libraries){0}, call) : NULL;
}

void magma_queue_create_from_cuda_internal(magma_device_t device, cudaStream_t stream,
                                           cublasHandle_t cublas, cusparseHandle_t cusparse,
                                           magma_queue_t *queue, TP_MAGMA_SITE_PARAMETERS)
{
    const struct tp_call call = TP_CALL_FROM_SITE("magma_queue_create_from_cuda");
    const struct tp_libraries libraries = {.cublas = cublas, .cusparse = cusparse};
    tp_queue *native = NULL;
    tp_magma_succeeded(tp_queue_wrap(NULL, device, stream, queue ? &native : NULL), call);
    if (queue)
        *queue = native ? adopt(native, libraries, call) : NULL;
}

void magma_queue_destroy_internal(magma_queue_t queue, TP_MAGMA_SITE_PARAMETERS)
{
    (void)func, (void)file, (void)line;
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
    return queue ? tp_queue_stream(queue->native) : NULL;
}

static struct tp_libraries libraries_of(magma_queue_t queue, struct tp_call call)
{
    tp_queue *native = queue ? NULL : tp_magma_resolve(NULL, TP_CURRENT_DEVICE, call);
    if (native) {
        magma_queue_t *stand_in = &stand_ins[tp_queue_device(native)];
        pthread_mutex_lock(&stand_in_lock);
        if (!*stand_in && (*stand_in = adopt(native, (struct tp_libraries){0}, call)))
            (*stand_in)->native = NULL; /* it is the context's, and may go first */
        queue = *stand_in;
        pthread_mutex_unlock(&stand_in_lock);
    }
    return queue ? queue->libraries : (struct tp_libraries){0};
}

void tp_magma_close_stand_ins(void)
{
    pthread_mutex_lock(&stand_in_lock);
    for (int d = 0; d < TP_MAX_DEVICES; d++) {
        destroy(stand_ins[d]);
        stand_ins[d] = NULL;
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

static void create_event(magma_event_t *event, bool timed, struct tp_call call)
{
    int device;
    if (event)
        *event = NULL;
    if (tp_magma_succeeded(tp_device_current(NULL, &device), call))
        tp_magma_succeeded(tp_event_create(NULL, device, timed, event), call);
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
    tp_magma_succeeded(tp_event_destroy(NULL, event), TP_THIS_CALL);
}

void magma_event_sync(magma_event_t event)
{
    tp_magma_succeeded(tp_event_wait(NULL, event), TP_THIS_CALL);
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
