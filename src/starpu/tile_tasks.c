#include "src/starpu/tile_tasks.h"

/* Narrows the item to the rows and columns of one tile. */
static void narrow(struct tp_item *item, const struct tp_starpu_cut *cut,
                   const int64_t tile[TP_AXES])
{
    for (enum tp_axis axis = TP_ROWS; axis < TP_AXES; axis++) {
        const enum tp_axis own = tp_side_axis(&item->transfer, tp_starpu_grid_side(cut), axis);
        const int64_t first = tile[own] * cut->tiles.grain[own];
        item->window[axis] =
            (struct tp_interval){first, first + tp_cut_extent(&cut->tiles, own, tile[own])};
    }
}

static int owner_of(const struct tp_job *job, const struct tp_place *place)
{
    for (int w = 0; place->memory == TP_MEMORY_DEVICE && w < job->request.worker_count; w++)
        if (job->request.workers[w].gpu == place->gpu)
            return job->request.workers[w].device;
    return TP_HOST;
}

/* Gives the grid's side a layout that is right for this tile, and for no other. */
static tp_status point_at_tile(struct tp_item *item, const struct tp_job *job,
                               const struct tp_starpu_cut *cut, const int64_t tile[TP_AXES],
                               const struct starpu_matrix_interface *matrix)
{
    const enum tp_side side = tp_starpu_grid_side(cut);
    const size_t span = ((size_t)(matrix->ny - 1) * matrix->ld + matrix->nx) * matrix->elemsize;
    if (tp_transfer_arithmetic(&item->transfer) &&
        matrix->ptr % (uintptr_t)tp_type_real_size(item->transfer.src_type) != 0)
        return tp_fail(TP_ERROR_ARGUMENT, "a tile of the grid is not aligned for its type");
    struct tp_place *place = &item->place[side][0];
    TP_TRY(job->context->driver->locate((const void *)matrix->ptr, span, place));
    const int64_t before = tile[TP_ROWS] * cut->tiles.grain[TP_ROWS] +
                           tile[TP_COLS] * cut->tiles.grain[TP_COLS] * (int64_t)matrix->ld;
    const uintptr_t origin = matrix->ptr - (uintptr_t)before * matrix->elemsize;
    *tp_side_layout_to_edit(&item->transfer, side) =
        tp_layout_device(owner_of(job, place), (const void *)origin, (int64_t)matrix->ld);
    return TP_OK;
}

static tp_status move_tile(const struct tp_job *whole, const struct tp_starpu_cut *cut,
                           uint64_t number, void *buffers[])
{
    const int64_t tile[TP_AXES] = {(int64_t)(number >> 32), (uint32_t)number};
    struct tp_item item = whole->request.items[0];
    narrow(&item, cut, tile);
    if (tp_starpu_grid_side(cut) != TP_SIDES)
        TP_TRY(point_at_tile(&item, whole, cut, tile, buffers[0]));

    struct tp_job job = *whole;
    tp_job_assign(&job, &item, 1);
    tp_status status = tp_job_plan(&job, (struct tp_staffing){.ring_chunks = 1, .threads = 1});
    for (int32_t t = 0; status == TP_OK && t < job.plan.count; t++)
        status = tp_starpu_perform(&job, &job.plan.tasks[t]);
    tp_job_release(&job, false);
    return status;
}

static void run_tile(void *buffers[], void *cut)
{
    struct tp_starpu_run *run = tp_starpu_task_begin();
    if (run)
        tp_starpu_run_note(run,
                           move_tile(&run->job, cut, starpu_task_get_current()->tag_id, buffers));
}

/* A codelet says where its data must be: the first on the worker's node, then one for each node. */
static struct starpu_codelet codelets[1 + STARPU_MAXNODES];

static void define_codelets(void)
{
    for (int node = -1; node < STARPU_MAXNODES; node++)
        codelets[1 + node] = (struct starpu_codelet){.cpu_funcs = {run_tile},
                                                     .cuda_funcs = {run_tile},
                                                     .nbuffers = STARPU_VARIABLE_NBUFFERS,
                                                     .specific_nodes = node >= 0,
                                                     .nodes = {node},
                                                     .name = "tilepipe"};
}

int tp_starpu_tile_node(const struct tp_starpu_lists *lists, int64_t tile,
                        starpu_data_handle_t handle)
{
    return lists->nodes && lists->nodes[tile] >= 0 ? lists->nodes[tile]
                                                   : starpu_data_get_home_node(handle);
}

/* NULL for a tile of the grid that is skipped. */
static struct starpu_task *create_task(struct tp_starpu_run *run, struct tp_starpu_cut *cut,
                                       const struct tp_starpu_lists *lists, int64_t i, int64_t j)
{
    const int64_t tile = i + j * tp_cut_tiles_along(&cut->tiles, TP_ROWS);
    int node = -1;
    if (tp_starpu_grid_side(cut) != TP_SIDES) {
        starpu_data_handle_t handle = lists->handles[tp_starpu_grid_side(cut)][tile];
        if (!handle)
            return nullptr;
        node = tp_starpu_tile_node(lists, tile, handle);
    }
    struct starpu_task *task = tp_starpu_task_create(
        run, &codelets[1 + tp_max(node, -1)], (struct tp_label){cut->kind, tp_tile_number(i, j)});
    task->cl_arg = cut;
    task->priority = lists->priorities ? lists->priorities[tile] : STARPU_DEFAULT_PRIO;
    for (enum tp_side side = TP_SRC; side < TP_SIDES; side++)
        if (lists->handles[side] && lists->handles[side][tile]) {
            task->handles[task->nbuffers] = lists->handles[side][tile];
            task->modes[task->nbuffers++] = side == TP_SRC ? STARPU_R : STARPU_W;
        }
    return task;
}

tp_status tp_starpu_submit_tiles(struct tp_starpu_run *run, struct tp_starpu_cut *cut,
                                 const struct tp_starpu_lists *lists, struct starpu_task *gate)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, define_codelets);
    for (int64_t j = 0; j < tp_cut_tiles_along(&cut->tiles, TP_COLS); j++)
        for (int64_t i = 0; i < tp_cut_tiles_along(&cut->tiles, TP_ROWS); i++) {
            struct starpu_task *task = create_task(run, cut, lists, i, j);
            if (task && gate)
                starpu_task_declare_deps_array(task, 1, &gate);
            if (task)
                TP_TRY(tp_starpu_task_submit(run, task));
        }
    return TP_OK;
}
