/* The calls of <tilepipe/starpu.h>. StarPU aborts on bad input, so it is all checked here. */
#include "src/recorder.h"
#include "src/starpu/executor.h"
#include "src/starpu/runtime.h"
#include "src/starpu/tile_tasks.h"

#include <tilepipe/starpu.h>

#include <inttypes.h>

struct request {
    tp_transfer transfer;
    struct tp_starpu_cut cut;
    struct tp_starpu_lists lists;
};

static tp_status check_cut(struct tp_cut *cut)
{
    if (!tp_cut_settle(cut))
        return tp_fail(TP_ERROR_ARGUMENT, "the size of a tile is negative");
    if (tp_cut_tiles(cut) > TP_MAX_TASKS)
        return tp_fail(TP_ERROR_LIMIT, "there are more than %d tiles", TP_MAX_TASKS);
    return TP_OK;
}

#define fail_at_tile(i, j, format, ...) \
    tp_fail(TP_ERROR_ARGUMENT, "tile (%" PRId64 ", %" PRId64 ") " format, i, j, __VA_ARGS__)

static tp_status check_node(const tp_context *context, int node, int64_t i, int64_t j)
{
    if (node >= (int)starpu_memory_nodes_get_count())
        return fail_at_tile(i, j, "is on memory node %d, which StarPU does not have", node);
    const enum starpu_node_kind local =
        starpu_cpu_worker_get_count() > 0 ? STARPU_CPU_RAM : STARPU_CUDA_RAM;
    const enum starpu_node_kind kind = node < 0 ? local : starpu_node_get_kind((unsigned)node);
    if (kind != STARPU_CPU_RAM && (kind != STARPU_CUDA_RAM || context->driver->is_host))
        return fail_at_tile(i, j, "is on memory node %d, which tilepipe's devices cannot reach",
                            node);
    return TP_OK;
}

static tp_status check_matrix(starpu_data_handle_t handle, const struct request *request, int64_t i,
                              int64_t j)
{
    if (starpu_data_get_interface_id(handle) != STARPU_MATRIX_INTERFACE_ID ||
        starpu_data_get_nb_children(handle) > 0)
        return fail_at_tile(i, j, "is not %s", "an unpartitioned matrix handle");
    const int64_t rows = (int64_t)starpu_matrix_get_nx(handle),
                  cols = (int64_t)starpu_matrix_get_ny(handle);
    const int64_t size = (int64_t)starpu_matrix_get_elemsize(handle);
    const int64_t m = tp_cut_extent(&request->cut.tiles, TP_ROWS, i),
                  n = tp_cut_extent(&request->cut.tiles, TP_COLS, j);
    const int64_t wanted_size = tp_side_size(&request->transfer, TP_SRC);
    if (rows != m || cols != n || size != wanted_size)
        return fail_at_tile(i, j,
                            "has %" PRId64 " x %" PRId64 " elements of %" PRId64
                            " bytes, not %" PRId64 " x %" PRId64 " of %" PRId64,
                            rows, cols, size, m, n, wanted_size);
    return TP_OK;
}

static tp_status check_handles(const struct request *request, enum tp_side side,
                               const tp_context *context)
{
    const bool is_grid = tp_starpu_grid_side(&request->cut) == side;
    const int64_t rows = tp_cut_tiles_along(&request->cut.tiles, TP_ROWS);
    const int64_t tiles = rows * tp_cut_tiles_along(&request->cut.tiles, TP_COLS);
    for (int64_t t = 0; request->lists.handles[side] && t < tiles; t++) {
        starpu_data_handle_t handle = request->lists.handles[side][t];
        const int64_t i = t % rows, j = t / rows;
        if (handle && is_grid) {
            TP_TRY(check_matrix(handle, request, i, j));
            TP_TRY(check_node(context, tp_starpu_tile_node(&request->lists, t, handle), i, j));
        } else if (handle && starpu_data_get_interface_id(handle) != STARPU_VOID_INTERFACE_ID) {
            return fail_at_tile(i, j, "has a token that is not %s", "a void handle");
        }
    }
    return TP_OK;
}

/* StarPU would stop us in the middle of tasks that wait for their queues, and so wait for ever. */
static tp_status clear_queues_if_throttled(const struct tp_job *job)
{
    if (starpu_get_env_number("STARPU_LIMIT_MAX_SUBMITTED_TASKS") >= 0)
        for (int q = 0; q < job->queue_count; q++)
            TP_TRY(tp_queue_wait(job->queues[q]));
    return TP_OK;
}

static tp_status check_and_execute(const struct tp_job *job, const struct request *request,
                                   tp_handle *handle)
{
    TP_TRY(check_handles(request, TP_SRC, job->context));
    TP_TRY(check_handles(request, TP_DST, job->context));
    TP_TRY(clear_queues_if_throttled(job));
    return tp_starpu_execute_tiles(job, &request->cut, &request->lists, handle);
}

static tp_status start(struct request *request, tp_queue *const queues[], int count,
                       tp_handle *handle)
{
    struct tp_job job;
    struct tp_item item;
    TP_TRY(tp_job_check_queues(queues, count));
    TP_TRY(tp_job_open(&job, queues, count));
    if (tp_job_is_captured(&job) || tp_recorder_is_open(job.context))
        return tp_fail(TP_ERROR_CAPTURE, "a solver's tasks cannot be recorded or captured");
    const enum tp_side grid_side = tp_starpu_grid_side(&request->cut);
    TP_TRY(grid_side == TP_SIDES ? tp_item_bind(&item, &request->transfer, job.context)
                                 : tp_item_bind_side(&item, &request->transfer,
                                                     tp_other_side(grid_side), job.context));
    tp_job_assign(&job, &item, 1);
    TP_TRY(check_cut(&request->cut.tiles));
    if (!starpu_is_initialized())
        return tp_fail(TP_ERROR_ARGUMENT, "StarPU is not running; call starpu_init() first");

    TP_TRY(tp_starpu_enter());
    const tp_status status = check_and_execute(&job, request, handle);
    tp_starpu_leave();
    return status;
}

static tp_status start_grid(const tp_starpu_grid *grid, enum tp_side side, tp_op op,
                            const tp_layout *other, tp_queue *const queues[], int count,
                            tp_handle *handle)
{
    if (!grid || !other || (!grid->tiles && grid->m > 0 && grid->n > 0))
        return tp_fail_null("the grid, its list of tiles or the layout");
    /* Each task replaces this with the place of its tile. */
    const tp_layout tiles = tp_layout_host(nullptr, grid->m);
    const bool is_turned = side == TP_DST && op != TP_COPY;
    struct request request = {
        .transfer = {.m = is_turned ? grid->n : grid->m,
                     .n = is_turned ? grid->m : grid->n,
                     .elem_size = grid->elem_size,
                     .src = side == TP_SRC ? tiles : *other,
                     .dst = side == TP_DST ? tiles : *other,
                     .op = op,
                     .src_type = grid->type},
        .cut = {side == TP_DST ? TP_TASK_FILL : TP_TASK_DRAIN,
                {{grid->m, grid->n}, {grid->mb, grid->nb}}},
        .lists = {.nodes = grid->nodes, .priorities = grid->priorities},
    };
    request.lists.handles[side] = grid->tiles;
    return start(&request, queues, count, handle);
}

tp_status tp_starpu_fill(const tp_starpu_grid *grid, tp_op op, const tp_layout *src,
                         tp_queue *const queues[], int count, tp_handle *handle)
{
    return tp_report_refusal(start_grid(grid, TP_DST, op, src, queues, count, handle), handle,
                             nullptr);
}

tp_status tp_starpu_drain(const tp_starpu_grid *grid, tp_op op, const tp_layout *dst,
                          tp_queue *const queues[], int count, tp_handle *handle)
{
    return tp_report_refusal(start_grid(grid, TP_SRC, op, dst, queues, count, handle), handle,
                             nullptr);
}

static tp_status start_raw(const tp_transfer *transfer, const tp_starpu_tokens *tokens,
                           tp_queue *const queues[], int count, tp_handle *handle)
{
    if (!transfer || !tokens)
        return tp_fail_null("the transfer or the tokens");
    if (transfer->tiles)
        return tp_fail(TP_ERROR_ARGUMENT, "a transfer with tokens cannot have tiles too");
    const enum tp_task_kind kind =
        tp_move_kind(tp_transfer_crosses(transfer), transfer->src.owner[0] == TP_HOST,
                     transfer->dst.owner[0] == TP_HOST);
    struct request request = {*transfer,
                              {kind, {{transfer->m, transfer->n}, {tokens->mb, tokens->nb}}},
                              {{tokens->src, tokens->dst}, .priorities = tokens->priorities}};
    return start(&request, queues, count, handle);
}

tp_status tp_starpu_submit(const tp_transfer *transfer, const tp_starpu_tokens *tokens,
                           tp_queue *const queues[], int count, tp_handle *handle)
{
    return tp_report_refusal(start_raw(transfer, tokens, queues, count, handle), handle, nullptr);
}
