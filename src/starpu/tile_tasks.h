/* A transfer as one StarPU task for each tile. A tile may be a handle, whose memory is known only
 * when its task runs, so each task makes a plan of its own and carries it out in order. */
#ifndef TP_STARPU_TILE_TASKS_H
#define TP_STARPU_TILE_TASKS_H

#include "graphs/cut.h"
#include "src/starpu/run.h"

#include <starpu.h>

/* How a transfer is cut. Sizes and indices are those of the grid if one side is a grid of matrix
 * handles, and otherwise those of the source. */
struct tp_starpu_cut {
    enum tp_task_kind kind; /* TP_TASK_FILL or TP_TASK_DRAIN if there is a grid */
    struct tp_cut tiles;
};

/* The side that is a grid, or TP_SIDES. */
static inline enum tp_side tp_starpu_grid_side(const struct tp_starpu_cut *cut)
{
    return cut->kind == TP_TASK_FILL ? TP_DST : cut->kind == TP_TASK_DRAIN ? TP_SRC : TP_SIDES;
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
