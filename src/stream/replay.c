#include "src/stream/replay.h"

#include "graphs/tuning.h"
#include "src/rehearsal.h"
#include "src/stream/barrier.h"
#include "src/stream/executor.h"
#include "src/stream/issue.h"

#include <stdlib.h>

struct stage {
    struct tp_graph *graphs[TP_MAX_DEVICES]; /* as the devices are listed; NULL for an idle one */
};

struct tp_replay {
    tp_context *context;
    struct tp_device_list list;
    struct tp_stock *stock;
    struct tp_tile_marks marks;
    bool needs_pool;
    const tp_transfer *afresh; /* the only transfer, if it has no graph */

    tp_event *finished; /* the last launch, which the next must follow to reuse the stock */
    int stage_count;
    struct stage stages[];
};

static void close_queues(tp_queue *const queues[], int count)
{
    for (int q = 0; q < count; q++)
        tp_queue_close(queues[q]);
}

/* The caller's streams may be busy, or impossible to capture, so graphs are made on others. */
static tp_status open_private_job(struct tp_job *job, tp_context *context,
                                  const struct tp_device_list *list)
{
    tp_queue *queues[TP_MAX_DEVICES] = {};
    int opened = 0;
    tp_status status = TP_OK;
    while (opened < list->count && (status = tp_queue_open_private(context, list->devices[opened],
                                                                   &queues[opened])) == TP_OK)
        opened++;
    if (status == TP_OK)
        status = tp_job_open(job, queues, opened);
    if (status != TP_OK)
        close_queues(queues, opened);
    job->capture = TP_CAPTURED_ALONE;
    return status;
}

static bool starts_stage(const struct tp_batch *batch, const struct tp_device_list *list, int level)
{
    return level == 0 || (list->count > 1 && batch->levels[level].follows_other_devices);
}

static tp_status issue_level(const struct tp_batch *batch, int level, struct tp_job *job)
{
    tp_batch_assign(batch, level, job);
    tp_status status = tp_job_plan_for(job, TP_EXECUTOR_STREAM);
    if (status == TP_OK)
        status = tp_issue_plan(job, TP_CPU_IN_GRAPH);
    tp_job_release(job, false);
    return status;
}

/* Captures the stage that starts at `*level`, and steps past it. */
static tp_status capture_stage(struct tp_replay *replay, const struct tp_batch *batch,
                               struct tp_job *job, int *level)
{
    const struct tp_driver *driver = replay->context->driver;
    struct stage *stage = &replay->stages[replay->stage_count++];
    int begun = 0;
    tp_status status = TP_OK;
    while (begun < job->queue_count &&
           (status = driver->capture_begin(job->queues[begun]->stream)) == TP_OK)
        begun++;

    uint32_t busy = 0;
    for (bool more = true; more && status == TP_OK;) {
        status = issue_level(batch, (*level)++, job);
        busy |= job->plan.workers;
        replay->needs_pool |=
            (job->plan.cpu_reads || job->plan.cpu_writes) && job->request.bytes >= TP_WAKE_BYTES;
        more = *level < batch->level_count && !starts_stage(batch, &replay->list, *level);
    }
    for (int w = 0; w < begun; w++) {
        struct tp_graph **graph = status == TP_OK && busy >> w & 1 ? &stage->graphs[w] : nullptr;
        status = tp_first_failure(status, driver->capture_end(job->queues[w]->stream, graph));
    }
    return status;
}

/* A graph's host node takes 20 us, in which a small transfer is staged, and its launch takes longer
 * than that of one copy. */
static bool is_quicker_afresh(const struct tp_batch *batch, struct tp_job *job)
{
    enum { MOST_TASKS = 64 };
    const struct tp_settings *settings = &job->context->settings;
    tp_batch_assign(batch, 0, job);
    if (batch->count > 1 || batch->has_tiles || job->request.bytes > TP_STAGE_AT_ONCE_BYTES ||
        settings->executor != TP_EXECUTOR_STREAM)
        return false;
    struct tp_plan plan;
    const bool is_small = tp_rehearse(&plan, job->request, settings, TP_EXECUTOR_STREAM) == TP_OK &&
                          plan.count <= MOST_TASKS && !plan.has_tables;
    const bool is_quicker =
        is_small && (plan.cpu_reads || plan.cpu_writes ||
                     (plan.count == 1 && plan.tasks[0].engine == TP_ENGINE_COPY));
    tp_plan_release(&plan);
    return is_quicker;
}

static tp_status capture(struct tp_replay *replay, const struct tp_batch *batch)
{
    tp_context *context = replay->context;
    TP_TRY(tp_stock_create(context, &replay->stock));
    TP_TRY(context->driver->event_create(context->gpu_of[replay->list.devices[0]]->ordinal, false,
                                         &replay->finished));
    struct tp_job job;
    TP_TRY(open_private_job(&job, context, &replay->list));
    job.stock = replay->stock;
    replay->afresh = is_quicker_afresh(batch, &job) ? &batch->items[0].transfer : nullptr;
    tp_status status = TP_OK;
    for (int level = 0; !replay->afresh && status == TP_OK && level < batch->level_count;)
        status = capture_stage(replay, batch, &job, &level);
    replay->marks = job.marks;
    close_queues(job.queues, job.queue_count);
    return status;
}

tp_status tp_replay_create(tp_context *context, const struct tp_batch *batch,
                           const struct tp_device_list *list, struct tp_replay **replay)
{
    size_t stages = 0;
    for (int level = 0; level < batch->level_count; level++)
        stages += starts_stage(batch, list, level);
    struct tp_replay *made = calloc(1, sizeof *made + stages * sizeof(struct stage));
    if (!made)
        return tp_fail_memory("a recording");
    made->context = context;
    made->list = *list;
    const tp_status status = capture(made, batch);
    if (status == TP_OK)
        *replay = made;
    else
        tp_replay_destroy(made);
    return status;
}

void tp_replay_destroy(struct tp_replay *replay)
{
    if (!replay)
        return;
    const struct tp_driver *driver = replay->context->driver;
    if (replay->finished) {
        tp_context_conclude(replay->context, driver->event_finish(replay->finished, nullptr));
        driver->event_destroy(replay->finished);
    }
    for (int s = 0; s < replay->stage_count; s++)
        for (int w = 0; w < replay->list.count; w++)
            if (replay->stages[s].graphs[w])
                driver->graph_destroy(replay->stages[s].graphs[w]);
    tp_stock_destroy(replay->stock);
    free(replay->marks.list);
    free(replay);
}

static tp_status launch_stages(const struct tp_replay *replay, const struct tp_job *job)
{
    const struct tp_device_list *list = &replay->list;
    for (int s = 0; s < replay->stage_count; s++) {
        TP_TRY(tp_barrier(job->queues, job->queue_count, TP_ALL_QUEUES, TP_ALL_QUEUES));
        for (int w = 0; w < list->count; w++)
            if (replay->stages[s].graphs[w])
                TP_TRY(job->context->driver->launch(tp_job_queue_of(job, list->devices[w])->stream,
                                                    replay->stages[s].graphs[w]));
    }
    return tp_barrier(job->queues, job->queue_count, TP_ALL_QUEUES, TP_ALL_QUEUES);
}

static tp_status launch_graphs(const struct tp_replay *replay, const struct tp_job *job,
                               tp_handle *handle)
{
    /* The threads wake while the graph is on its way to its first host node. */
    if (replay->needs_pool)
        tp_pool_wake(&job->context->pool);
    TP_TRY(launch_stages(replay, job));
    job->context->graph_launches++;
    tp_stream_hand_out(job->queues, job->queue_count, TP_RETURN_AT_ONCE, handle);
    return TP_OK;
}

static tp_status submit_afresh(tp_transfer transfer, const struct tp_job *job, tp_handle *handle)
{
    transfer.starts_per_queue = false; /* only one of them waits for the last launch */
    return tp_transfer_submit(&transfer, job->queues, job->queue_count, handle);
}

static tp_status launch_after_last(const struct tp_replay *replay, const struct tp_job *job,
                                   tp_handle *handle)
{
    const struct tp_driver *driver = replay->context->driver;
    const struct tp_stream first = tp_job_queue_of(job, replay->list.devices[0])->stream;
    TP_TRY(driver->await(first, replay->finished));
    TP_TRY(replay->afresh ? submit_afresh(*replay->afresh, job, handle)
                          : launch_graphs(replay, job, handle));
    return driver->record(first, replay->finished);
}

tp_status tp_replay_launch(struct tp_replay *replay, const struct tp_job *job, tp_handle *handle)
{
    TP_TRY(tp_queues_follow(job->queues, job->queue_count));
    const tp_status status = launch_after_last(replay, job, handle);
    return status == TP_OK ? tp_tiles_arm(&replay->marks, nullptr) : tp_job_abandon(job, status);
}

static tp_status capture_child(const struct tp_batch *batch, struct tp_job *job,
                               struct tp_graft *graft)
{
    const struct tp_driver *driver = job->context->driver;
    const struct tp_stream origin = job->queues[0]->stream;
    TP_TRY(driver->capture_begin(origin));
    tp_status status = tp_barrier(job->queues, job->queue_count, 0, TP_ALL_QUEUES);
    if (status == TP_OK)
        status = tp_batch_submit(batch, job, nullptr);
    if (status == TP_OK)
        return driver->capture_graft(origin, graft);
    driver->capture_end(origin, nullptr);
    return status;
}

tp_status tp_replay_graft(tp_context *context, const struct tp_batch *batch,
                          const struct tp_device_list *list, struct tp_graft *graft)
{
    if (!context->driver->capture_graft)
        return tp_fail(TP_ERROR_ARGUMENT, "a recording on host devices cannot join a CUDA graph");
    struct tp_job job;
    TP_TRY(open_private_job(&job, context, list));
    const tp_status status = capture_child(batch, &job, graft);
    close_queues(job.queues, job.queue_count);
    return status;
}
