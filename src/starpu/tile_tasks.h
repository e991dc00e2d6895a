/* A transfer as one StarPU task for each tile. A tile may be a handle, whose memory is known only
 * when its task runs, so each task makes a plan of its own and carries it out in order. */
#ifndef TP_STARPU_TILE_TASKS_H
#define TP_STARPU_TILE_TASKS_H

#include "src/starpu/run.h"

#include <starpu.h>

/* How a transfer is cut. Sizes and indices are those of the grid if one side is a grid of matrix
 * handles, and otherwise those of the source. */
struct tp_starpu_cut {
    enum tp_task_kind kind; /* TP_TASK_FILL or TP_TASK_DRAIN if there is a grid */
    int64_t size[TP_AXES], grain[TP_AXES];
};

static inline int64_t tp_starpu_cut_tiles(const struct tp_starpu_cut *cut, enum tp_axis axis)
{
    return cut->size[axis] > 0 ? tp_ceil_div(cut->size[axis], cut->grain[axis]) : 0;
}

static inline int64_t tp_starpu_cut_extent(const struct tp_starpu_cut *cut, enum tp_axis axis,
                                           int64_t tile)
{
    return tp_min(cut->grain[axis], cut->size[axis] - tile * cut->grain[axis]);
}

/* The caller's lists, each of which may be NULL. */
struct tp_starpu_lists {
    const starpu_data_handle_t *handles[TP_SIDES];
    const int *nodes, *priorities;
};

/* The node on which a tile of a grid is moved; negative for that of the worker. */
int tp_starpu_tile_node(const struct tp_starpu_lists *lists, int64_t tile,
                        starpu_data_handle_t handle);

/* Submits the tasks of the run's one item, behind `gate` unless that is NULL. `cut` must last as
 * long as the run. */
tp_status tp_starpu_submit_tiles(struct tp_starpu_run *run, struct tp_starpu_cut *cut,
                                 const struct tp_starpu_lists *lists, struct starpu_task *gate);

#endif
