/* The entry points, which choose an executor. */
#include "src/recorder.h"
#include "src/starpu/executor.h"
#include "src/starpu/runtime.h"
#include "src/stream/executor.h"
#include "src/stream/plain_copy.h"

static tp_status start(const tp_transfer *transfer, tp_queue *const queues[], int count,
                       enum tp_return when, tp_handle *handle)
{
    tp_status status;
    if (tp_recorder_takes(transfer, 1, queues, count, handle, &status) ||
        tp_stream_copy_plainly(transfer, queues, count, when, handle, &status))
        return status;

    struct tp_job job;
    struct tp_item item;
    TP_TRY(tp_job_open(&job, queues, count));
    TP_TRY(tp_item_bind(&item, transfer, job.context));
    tp_job_assign(&job, &item, 1);
    if (tp_job_is_captured(&job) && when == TP_RETURN_DONE)
        return tp_fail(TP_ERROR_CAPTURE, "a blocking transfer cannot wait for a stream that is "
                                         "being captured; use an asynchronous one");
    if (tp_job_suits_starpu(&job, transfer->tiles != nullptr) &&
        (when == TP_RETURN_AT_ONCE || (when == TP_RETURN_DONE && tp_starpu_can_be_waited_for())))
        return tp_starpu_execute(&job, when == TP_RETURN_DONE, handle);
    return tp_stream_execute(&job, when, handle);
}

/* The caller's overflow flag may be anywhere, so one that a GPU can write stands in for it. */
static tp_status run(const tp_transfer *transfer, tp_queue *const queues[], int count)
{
    tp_context *context = queues[0]->context;
    if (!transfer)
        return tp_fail_null("the transfer");
    if (!tp_transfer_reports_overflow(transfer) || tp_recorder_is_open(context))
        return start(transfer, queues, count, TP_RETURN_DONE, nullptr);

    struct tp_spare_flag *flag;
    TP_TRY(tp_spares_borrow_flag(context, queues[0]->stream.gpu, &flag));
    tp_transfer flagged = *transfer;
    flagged.overflow = &flag->value;
    const tp_status status = start(&flagged, queues, count, TP_RETURN_DONE, nullptr);
    if (flag->value)
        *transfer->overflow = 1;
    tp_spares_return_flag(context, flag);
    return status;
}

/* Each entry point checks its queues, does `call` if they are sound, and reports the outcome. */
#define RETURN_CHECKED(call, handle)                                                          \
    const tp_status checked = tp_job_check_queues(queues, count);                             \
    return tp_report_refusal(checked == TP_OK ? tp_context_conclude(queues[0]->context, call) \
                                              : checked,                                      \
                             handle, nullptr)

tp_status tp_transfer_run(const tp_transfer *transfer, tp_queue *const queues[], int count)
{
    RETURN_CHECKED(run(transfer, queues, count), nullptr);
}

tp_status tp_transfer_submit(const tp_transfer *transfer, tp_queue *const queues[], int count,
                             tp_handle *handle)
{
    RETURN_CHECKED(start(transfer, queues, count, TP_RETURN_AT_ONCE, handle), handle);
}

tp_status tp_transfer_enqueue(const tp_transfer *transfer, tp_queue *const queues[], int count,
                              tp_handle *handle)
{
    RETURN_CHECKED(start(transfer, queues, count, TP_RETURN_HOST_FREE, handle), handle);
}

static tp_status start_batch(const tp_transfer transfers[], int transfer_count,
                             tp_queue *const queues[], int count, tp_handle *handle)
{
    struct tp_job job;
    TP_TRY(tp_job_open(&job, queues, count));
    tp_status status;
    if (tp_recorder_takes(transfers, transfer_count, queues, count, handle, &status))
        return status;
    struct tp_batch batch;
    status = tp_batch_make(&batch, transfers, transfer_count, job.context);
    if (status == TP_OK)
        status = tp_batch_submit(&batch, &job, handle);
    tp_batch_release(&batch);
    return status;
}

tp_status tp_transfer_submit_batch(const tp_transfer transfers[], int transfer_count,
                                   tp_queue *const queues[], int count, tp_handle *handle)
{
    RETURN_CHECKED(start_batch(transfers, transfer_count, queues, count, handle), handle);
}
