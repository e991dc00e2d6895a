#include "graphs/binding.h"
#include "graphs/store.h"
#include "src/recorder.h"

#include <stdlib.h>

struct tp_recording {
    struct tp_recorder noted;
    pthread_mutex_t lock;
    bool has_ended;
    struct tp_batch batch;
    struct tp_replay *replay; /* NULL under StarPU, and after a failure to make it */
};

tp_status tp_recording_begin(tp_context *context, tp_recording **recording)
{
    if (!recording)
        return tp_fail_null("the place for the recording");
    *recording = nullptr;
    TP_TRY(tp_context_acquire(&context));
    tp_recording *made = calloc(1, sizeof *made);
    const tp_status status =
        made ? tp_recorder_open(&made->noted, context) : tp_fail_memory("a recording");
    if (status != TP_OK) {
        free(made);
        return tp_context_release(context, status);
    }
    pthread_mutex_init(&made->lock, nullptr);
    *recording = made;
    return TP_OK;
}

void tp_recording_destroy(tp_recording *recording)
{
    if (!recording || tp_is_forked())
        return;
    tp_recorder_close(&recording->noted);
    tp_replay_destroy(recording->replay);
    tp_batch_release(&recording->batch);
    tp_recorder_release(&recording->noted);
    tp_context_release(recording->noted.context, TP_OK);
    pthread_mutex_destroy(&recording->lock);
    free(recording);
}

static tp_status lock(tp_recording *recording)
{
    if (!recording)
        return tp_fail_null("the recording");
    TP_TRY(tp_check_not_forked());
    pthread_mutex_lock(&recording->lock);
    return TP_OK;
}

static tp_status unlock(tp_recording *recording, tp_status status)
{
    pthread_mutex_unlock(&recording->lock);
    return tp_context_conclude(recording->noted.context, status);
}

static tp_status check_usable(const tp_recording *recording)
{
    if (!recording->has_ended)
        return tp_fail(TP_ERROR_ARGUMENT, "the recording has not been ended");
    if (recording->noted.refusal != TP_OK)
        return tp_fail(recording->noted.refusal,
                       "the recording lacks a transfer that was refused: %s",
                       recording->noted.cause.text);
    return TP_OK;
}

/* Locks the recording, if it can be used. */
static tp_status lock_usable(tp_recording *recording)
{
    TP_TRY(lock(recording));
    const tp_status status = check_usable(recording);
    return status == TP_OK ? TP_OK : unlock(recording, status);
}

static tp_status ensure_replay(tp_recording *recording)
{
    tp_context *context = recording->noted.context;
    if (recording->replay || recording->batch.count == 0 ||
        tp_context_uses_starpu(context, recording->batch.has_tiles))
        return TP_OK;
    return tp_replay_create(context, &recording->batch, &recording->noted.list, &recording->replay);
}

static tp_status end(tp_recording *recording)
{
    struct tp_recorder *noted = &recording->noted;
    if (!tp_recorder_close(noted))
        return tp_fail(TP_ERROR_ARGUMENT, "the recording has been ended already");
    recording->has_ended = true;
    if (noted->refusal == TP_OK)
        tp_recorder_refuse(noted, tp_batch_make(&recording->batch, noted->transfers, noted->count,
                                                noted->context));
    TP_TRY(check_usable(recording));
    return ensure_replay(recording);
}

tp_status tp_recording_end(tp_recording *recording)
{
    TP_TRY(lock(recording));
    return unlock(recording, end(recording));
}

static tp_status check_covers(const struct tp_job *job, const struct tp_recorder *noted)
{
    if (job->context != noted->context)
        return tp_fail(TP_ERROR_ARGUMENT,
                       "the recording and the queues belong to different contexts");
    for (int d = 0; !tp_job_is_captured(job) && d < noted->list.count; d++)
        if (!tp_job_queue_of(job, noted->list.devices[d]))
            return tp_fail(TP_ERROR_ARGUMENT, "the recording needs a queue on device %d",
                           noted->list.devices[d]);
    return TP_OK;
}

static tp_status launch(tp_recording *recording, tp_queue *const queues[], int count,
                        tp_handle *handle)
{
    const struct tp_recorder *noted = &recording->noted;
    struct tp_job job;
    TP_TRY(tp_job_check_queues(queues, count));
    TP_TRY(tp_job_open(&job, queues, count));
    TP_TRY(check_covers(&job, noted));
    tp_status status;
    if (tp_recorder_takes(noted->transfers, noted->count, queues, count, handle, &status))
        return status;
    TP_TRY(ensure_replay(recording));
    /* CUDA cannot capture the launch of a graph. */
    if (recording->replay && !tp_job_is_captured(&job))
        return tp_replay_launch(recording->replay, &job, handle);
    return tp_batch_submit(&recording->batch, &job, handle);
}

tp_status tp_recording_launch(tp_recording *recording, tp_queue *const queues[], int count,
                              tp_handle *handle)
{
    tp_status status = lock_usable(recording);
    if (status == TP_OK)
        status = unlock(recording, launch(recording, queues, count, handle));
    return tp_report_refusal(status, handle, recording ? &recording->noted : nullptr);
}

/* What a recording becomes. After the swap it is what the recording was. */
struct draft {
    tp_transfer *transfers;
    int count;
    struct tp_batch batch;
};

static tp_status rebind(tp_recording *recording, const tp_binding bindings[], int count,
                        struct draft *draft)
{
    struct tp_recorder *noted = &recording->noted;
    for (; draft->count < noted->count; draft->count++) {
        draft->transfers[draft->count] = noted->transfers[draft->count];
        TP_TRY(tp_tables_copy(&draft->transfers[draft->count]));
    }
    TP_TRY(tp_bindings_apply(bindings, count, noted->context->settings.devices, draft->transfers,
                             draft->count));
    TP_TRY(tp_batch_make(&draft->batch, draft->transfers, draft->count, noted->context));

    tp_replay_destroy(recording->replay);
    recording->replay = nullptr;
    const struct draft old = {noted->transfers, noted->count, recording->batch};
    noted->transfers = draft->transfers;
    noted->capacity = draft->count;
    recording->batch = draft->batch;
    *draft = old;
    return ensure_replay(recording);
}

tp_status tp_recording_bind(tp_recording *recording, const tp_binding bindings[], int count)
{
    TP_TRY(lock_usable(recording));
    if (recording->noted.count == 0)
        return unlock(recording, tp_fail(TP_ERROR_ARGUMENT, "the recording is empty"));
    struct draft draft = {.transfers =
                              malloc((size_t)recording->noted.count * sizeof(tp_transfer))};
    const tp_status status = draft.transfers ? rebind(recording, bindings, count, &draft)
                                             : tp_fail_memory("a recording");
    for (int t = 0; t < draft.count; t++)
        tp_tables_free(&draft.transfers[t]);
    free(draft.transfers);
    tp_batch_release(&draft.batch);
    return unlock(recording, status);
}

tp_status tp_recording_add_to_graph(tp_recording *recording, struct CUgraph_st *graph,
                                    struct CUgraphNode_st *const after[], size_t count,
                                    struct CUgraphNode_st **node)
{
    if (!graph || (!after && count > 0))
        return tp_fail_null("the graph or its list of nodes");
    TP_TRY(lock_usable(recording));
    static const struct tp_device_list any_device = {.count = 1};
    const struct tp_recorder *noted = &recording->noted;
    struct tp_graft graft = {.parent = graph, .after = after, .count = count};
    const tp_status status = tp_replay_graft(noted->context, &recording->batch,
                                             noted->count > 0 ? &noted->list : &any_device, &graft);
    if (node)
        *node = graft.node;
    return unlock(recording, status);
}
