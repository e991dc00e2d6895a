/* Plain copies of matrices and vectors. A vector is a matrix of one row. */
#include "src/magma/queue.h"

enum direction { SET, GET, COPY };
enum mode { BLOCKING, ASYNC };

struct copy {
    magma_int_t m, n, elem_size;
    const void *src;
    magma_int_t ldsrc;
    void *dst;
    magma_int_t lddst;
    magma_queue_t queue;
    bool is_vector;
};

static tp_handle copy(enum direction direction, enum mode mode, struct copy c, struct tp_call call)
{
    tp_handle handle = {.refusal = TP_ERROR_ARGUMENT};
    tp_queue *queue = tp_magma_resolve(c.queue, TP_CURRENT_DEVICE, call);
    if (!queue) {
        tp_recording_spoil(call.routine);
        return handle;
    }
    const int device = tp_queue_device(queue);
    const tp_transfer transfer = {
        .m = c.m,
        .n = c.n,
        .elem_size = c.elem_size,
        .src = tp_layout_device(direction == SET ? TP_HOST : device, c.src, c.ldsrc),
        .dst = tp_layout_device(direction == GET ? TP_HOST : device, c.dst, c.lddst),
    };
    const tp_status status = mode == ASYNC ? tp_transfer_enqueue(&transfer, &queue, 1, &handle)
                                           : tp_transfer_run(&transfer, &queue, 1);
    if (status == TP_OK)
        return handle;

    const bool bad_increment = c.is_vector && c.n > 0 && (c.ldsrc < 1 || c.lddst < 1);
    tp_magma_complain(call, bad_increment ? "increments must be positive" : tp_error_message());
    /* Callers use a blocking copy to wait for their queue, whatever becomes of the copy. */
    if (mode == BLOCKING)
        tp_queue_wait(queue);
    return handle;
}

#define MATRIX ((struct copy){m, n, elemSize, src, ldsrc, dst, lddst, queue, false})
#define VECTOR ((struct copy){1, n, elemSize, src, incsrc, dst, incdst, queue, true})

#define DEFINE_COPIES(name, direction, SHAPE)                                    \
    void name##_internal(TP_MAGMA_##SHAPE##_PARAMETERS)                          \
    {                                                                            \
        copy(direction, BLOCKING, SHAPE, TP_CALL_FROM_SITE(#name));              \
    }                                                                            \
    void name##_async_internal(TP_MAGMA_##SHAPE##_PARAMETERS)                    \
    {                                                                            \
        copy(direction, ASYNC, SHAPE, TP_CALL_FROM_SITE(#name "_async"));        \
    }                                                                            \
    tp_handle tp_##name##_async(TP_MAGMA_##SHAPE##_PARAMETERS)                   \
    {                                                                            \
        return copy(direction, ASYNC, SHAPE, TP_CALL_FROM_SITE(#name "_async")); \
    }

DEFINE_COPIES(magma_setmatrix, SET, MATRIX)
DEFINE_COPIES(magma_getmatrix, GET, MATRIX)
DEFINE_COPIES(magma_copymatrix, COPY, MATRIX)
DEFINE_COPIES(magma_setvector, SET, VECTOR)
DEFINE_COPIES(magma_getvector, GET, VECTOR)
DEFINE_COPIES(magma_copyvector, COPY, VECTOR)
