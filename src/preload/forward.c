/* Stands in for the StarPU executor, and hands its jobs to libtilepipe, which is loaded only
 * then. */
#include "src/preload/session.h"
#include "src/starpu/executor.h"
#include "src/starpu/runtime.h"

#include <dlfcn.h>

static struct {
    typeof(&tp_context_create) tp_context_create;
    typeof(&tp_error_message) tp_error_message;
    typeof(&tp_queue_wrap) tp_queue_wrap;
    typeof(&tp_queue_destroy) tp_queue_destroy;
    typeof(&tp_transfer_run) tp_transfer_run;
    tp_context *context; /* NULL if it could not be had */
    char cause[TP_MESSAGE_BYTES];
} full;

#define FIND(name) tp_find_function(library, #name, (void *)&full.name)

static void load(void)
{
    void *library = dlopen(TP_LIBRARY_NAME, RTLD_NOW);
    if (!library || !FIND(tp_context_create) || !FIND(tp_error_message) || !FIND(tp_queue_wrap) ||
        !FIND(tp_queue_destroy) || !FIND(tp_transfer_run))
        snprintf(full.cause, sizeof full.cause, "%s", dlerror());
    else if (full.tp_context_create(tp_preload_config(), &full.context) != TP_OK)
        snprintf(full.cause, sizeof full.cause, "%s", full.tp_error_message());
}

/* MAGMA's routines make one transfer each, and use StarPU only if they block. */
tp_status tp_starpu_execute(const struct tp_job *bound, bool, tp_handle *)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    if (!full.context)
        return tp_fail(TP_ERROR_DEVICE, "the StarPU executor needs libtilepipe: %s", full.cause);

    tp_queue *twins[TP_MAX_QUEUES] = {};
    tp_status status = TP_OK;
    for (int q = 0; q < bound->queue_count && status == TP_OK; q++)
        status = full.tp_queue_wrap(full.context, bound->queues[q]->device,
                                    tp_queue_stream(bound->queues[q]), &twins[q]);
    if (status == TP_OK)
        status = full.tp_transfer_run(&bound->request.items->transfer, twins, bound->queue_count);
    if (status != TP_OK)
        tp_set_message("%s", full.tp_error_message());
    for (int q = 0; q < bound->queue_count; q++)
        full.tp_queue_destroy(twins[q]);
    return status;
}

/* libtilepipe sees to both. */

bool tp_starpu_can_be_waited_for(void)
{
    return true;
}

void tp_starpu_retire(void)
{
}
