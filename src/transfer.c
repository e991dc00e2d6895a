/* The entry points, which choose an executor. */
#include "src/job.h"
#include "src/starpu/executor.h"
#include "src/stream/executor.h"
#include "src/stream/plain_copy.h"

static tp_status start(const tp_transfer *transfer, tp_queue *const queues[], int count,
                       enum tp_return when, tp_handle *handle)
{
    tp_status status;
    if (queues && count == 1 && tp_stream_copy_plainly(transfer, queues[0], when, handle, &status))
        return status;

    struct tp_job job;
    TP_TRY(tp_job_bind(&job, transfer, queues, count));
    if (job.captured && when == TP_RETURN_DONE)
        return tp_fail(TP_ERROR_CAPTURE, "a blocking transfer cannot wait for a stream that is "
                                         "being captured; use an asynchronous one");
    if (job.context->settings.executor != TP_EXECUTOR_STARPU || job.captured ||
        when == TP_RETURN_HOST_FREE)
        return tp_stream_execute(&job, when, handle);
    return tp_starpu_execute(&job, when == TP_RETURN_DONE, handle);
}

static tp_status start_with_handle(const tp_transfer *transfer, tp_queue *const queues[], int count,
                                   enum tp_return when, tp_handle *handle)
{
    const tp_status status = start(transfer, queues, count, when, handle);
    if (status != TP_OK && handle)
        *handle = (tp_handle){.refusal = status};
    return status;
}

tp_status tp_transfer_run(const tp_transfer *transfer, tp_queue *const queues[], int count)
{
    return start(transfer, queues, count, TP_RETURN_DONE, NULL);
}

tp_status tp_transfer_submit(const tp_transfer *transfer, tp_queue *const queues[], int count,
                             tp_handle *handle)
{
    return start_with_handle(transfer, queues, count, TP_RETURN_AT_ONCE, handle);
}

tp_status tp_transfer_enqueue(const tp_transfer *transfer, tp_queue *const queues[], int count,
                              tp_handle *handle)
{
    return start_with_handle(transfer, queues, count, TP_RETURN_HOST_FREE, handle);
}
