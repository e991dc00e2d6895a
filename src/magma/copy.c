#include "src/magma/copy.h"

#include "graphs/layout.h"
#include "src/magma/queue.h"

tp_handle tp_magma_copy(struct tp_copy c, struct tp_call call)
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
        .src = TP_LAYOUT_OF_ARRAY(c.verb == TP_SET ? TP_HOST : device, c.src, c.ldsrc),
        .dst = TP_LAYOUT_OF_ARRAY(c.verb == TP_GET ? TP_HOST : device, c.dst, c.lddst),
    };
    const tp_status status = c.is_async ? tp_transfer_enqueue(&transfer, &queue, 1, &handle)
                                        : tp_transfer_run(&transfer, &queue, 1);
    if (status == TP_OK)
        return handle;

    const bool bad_increment = c.is_vector && c.n > 0 && (c.ldsrc < 1 || c.lddst < 1);
    tp_magma_complain(call, bad_increment ? "increments must be positive" : tp_error_message());
    /* Callers use a blocking copy to wait for their queue, whatever becomes of the copy. */
    if (!c.is_async)
        tp_queue_wait(queue);
    return handle;
}
