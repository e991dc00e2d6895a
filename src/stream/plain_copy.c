#include "src/stream/plain_copy.h"

#include "graphs/route.h"
#include "graphs/survey.h"
#include "graphs/tuning.h"
#include "src/range.h"

static bool uses_plain_streams(const struct tp_settings *settings, enum tp_return when)
{
    return settings->fuse &&
           (settings->executor == TP_EXECUTOR_STREAM ||
            (settings->executor == TP_EXECUTOR_STARPU && when == TP_RETURN_HOST_FREE));
}

static bool is_one_array(const tp_layout *layout)
{
    return layout->rows.parts == 1 && layout->cols.parts == 1 && layout->storage == TP_STRIDED &&
           !layout->is_row_major && !layout->is_sub;
}

/* Copies between two devices take the long way, which connects them. */
static bool is_plain(const tp_transfer *transfer, int devices, struct tp_survey surveys[TP_SIDES])
{
    if (!transfer || transfer->triangle != TP_WHOLE || transfer->tiles ||
        !is_one_array(&transfer->src) || !is_one_array(&transfer->dst))
        return false;
    const int src = transfer->src.owner[0], dst = transfer->dst.owner[0];
    const bool is_local = src == dst && src != TP_HOST;
    const bool crosses_link = (src == TP_HOST) != (dst == TP_HOST);
    return (is_local || (crosses_link && transfer->op == TP_COPY)) &&
           !tp_transfer_is_empty(transfer) && !tp_transfer_arithmetic(transfer) &&
           tp_survey_transfer(surveys, transfer, devices) == TP_OK;
}

static struct tp_move whole_move(const tp_transfer *transfer)
{
    const int64_t size = tp_side_size(transfer, TP_SRC);
    const int64_t dst_pitch = transfer->dst.ld[0] * size;
    const bool downloads = transfer->dst.owner[0] == TP_HOST, copies = transfer->op == TP_COPY;
    struct tp_move move = {
        .src = (uintptr_t)transfer->src.data[0],
        .dst = (uintptr_t)transfer->dst.data[0],
        .width = size,
        .dim = {{transfer->m, size, copies ? size : dst_pitch, 0},
                {transfer->n, transfer->src.ld[0] * size, copies ? dst_pitch : size, 0},
                {.count = 1},
                {.count = 1}},
        .hints = (downloads ? TP_MOVE_DST_LEADS : 0) |
                 (downloads || transfer->src.owner[0] == TP_HOST ? TP_MOVE_OVER_LINK : 0),
    };
    tp_move_simplify(&move);
    return move;
}

static bool driver_stages_sooner(const struct tp_move *move, const struct tp_settings *settings)
{
    const int64_t bytes = tp_move_bytes(move);
    const int64_t pitch = move->hints & TP_MOVE_DST_LEADS ? move->dim[0].dst : move->dim[0].src;
    if (settings->is_preloaded && bytes < TP_BUSY_STAGED_BYTES && pitch < TP_BUSY_STAGED_PITCH &&
        (!(move->hints & TP_MOVE_DST_LEADS) || tp_pool_is_worth_waking(move)))
        return true;
    if (bytes <= TP_DRIVER_COPY_BYTES)
        return tp_move_runs(move) == 1;
    return !(move->hints & TP_MOVE_DST_LEADS) && bytes < TP_WAKE_BYTES &&
           move->width >= TP_DRIVER_RUN_BYTES;
}

static bool locate(const struct tp_survey *survey, const tp_queue *queue, struct tp_place *place)
{
    const struct tp_footprint *array = &survey->stores[0].footprint;
    return queue->context->driver->locate((const void *)array->start, array->end - array->start,
                                          place) == TP_OK;
}

/* Looks at the host's side only: CUDA checks the other, and copies exactly whatever it really is.
 */
static bool needs_no_staging(const struct tp_survey surveys[TP_SIDES], const struct tp_move *move,
                             const tp_queue *queue, enum tp_return when, bool *pageable)
{
    const enum tp_side side = move->hints & TP_MOVE_DST_LEADS ? TP_DST : TP_SRC;
    struct tp_place place;
    if ((queue->context->driver->is_host &&
         !locate(&surveys[tp_other_side(side)], queue, &place)) ||
        !locate(&surveys[side], queue, &place))
        return false;
    *pageable = place.memory == TP_MEMORY_PAGEABLE;
    return !*pageable || (when != TP_RETURN_AT_ONCE && !place.straddles &&
                          driver_stages_sooner(move, &queue->context->settings));
}

static bool is_in_own_memory(const struct tp_survey *survey, const tp_queue *queue)
{
    struct tp_place place;
    return locate(survey, queue, &place) && place.memory == TP_MEMORY_DEVICE &&
           place.gpu == queue->stream.gpu;
}

/* Whether the first queue runs the copy, and any others have only to be waited for. */
static bool first_queue_suffices(const tp_transfer *transfer, tp_queue *const queues[], int count,
                                 enum tp_return when)
{
    const int device =
        transfer->dst.owner[0] != TP_HOST ? transfer->dst.owner[0] : transfer->src.owner[0];
    return count == 1 ||
           (transfer->starts_per_queue && when == TP_RETURN_DONE && device == queues[0]->device);
}

static bool none_is_captured(tp_queue *const queues[], int count)
{
    bool captured = false;
    for (int q = 0; q < count && !captured; q++)
        if (queues[q]->context->driver->stream_is_captured(queues[q]->stream, &captured) != TP_OK)
            return false;
    return !captured;
}

static tp_status issue(const tp_queue *queue, const struct tp_move *move, bool transposes)
{
    const struct tp_driver *driver = queue->context->driver;
    const bool downloads = move->hints & TP_MOVE_DST_LEADS;
    const bool uploads = move->hints & TP_MOVE_OVER_LINK && !downloads;
    tp_range_open((struct tp_label){.kind = tp_move_kind(transposes, uploads, downloads)});
    const tp_status status = (transposes ? driver->kernel : driver->copy)(queue->stream, move);
    tp_range_close();
    return status;
}

/* The other queues are waited for while the copy is on its way. */
static tp_status finish(tp_queue *const queues[], int count)
{
    const struct tp_watch watch = tp_beacon_place(queues[0]);
    tp_status status = TP_OK;
    for (int q = 1; q < count; q++)
        status = tp_first_failure(
            status, queues[q]->context->driver->stream_finish(queues[q]->stream, NULL));
    return tp_first_failure(status, tp_beacon_wait(queues[0], watch));
}

bool tp_stream_copy_plainly(const tp_transfer *transfer, tp_queue *const queues[], int count,
                            enum tp_return when, tp_handle *handle, tp_status *status)
{
    tp_queue *queue = queues[0];
    struct tp_survey surveys[TP_SIDES]; /* of one store each, so with nothing to release */
    if (!uses_plain_streams(&queue->context->settings, when) ||
        !is_plain(transfer, queue->context->settings.devices, surveys) ||
        !first_queue_suffices(transfer, queues, count, when))
        return false;
    const struct tp_driver *driver = queue->context->driver;
    const struct tp_move move = whole_move(transfer);
    const bool transposes = transfer->op != TP_COPY;
    bool pageable = false;
    const bool is_one_call =
        transposes
            ? is_in_own_memory(&surveys[TP_SRC], queue) && is_in_own_memory(&surveys[TP_DST], queue)
            : tp_move_suits_copy_engine(&move) &&
                  needs_no_staging(surveys, &move, queue, when, &pageable);
    if (!is_one_call || !none_is_captured(queues, count))
        return false;

    tp_queue_settle(queue);
    /* The driver reads a pageable source at once, though earlier work may still be writing it.
     * A program that is preloaded allows for that, and may count on not being held up. */
    const bool reads_now = pageable && !(move.hints & TP_MOVE_DST_LEADS) && !driver->is_host;
    const bool waits_first = reads_now && !queue->context->settings.is_preloaded;
    if ((waits_first && driver->stream_finish(queue->stream, NULL) != TP_OK) ||
        issue(queue, &move, transposes) != TP_OK)
        return false; /* the long way finds the cause */
    queue->context->planned_tasks++;
    if (!pageable || reads_now)
        tp_beacon_expect(queue, tp_move_bytes(&move));
    *status = TP_OK;
    if (when == TP_RETURN_DONE || (pageable && !reads_now)) {
        *status = finish(queues, count);
        if (handle)
            *handle = (tp_handle){0};
    } else {
        tp_stream_hand_out(queue, when, handle);
    }
    return true;
}
