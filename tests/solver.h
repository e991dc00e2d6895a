/* An application that runs StarPU, and holds a matrix in tiles that StarPU allocates. */
#ifndef TESTS_SOLVER_H
#define TESTS_SOLVER_H

#include "tests/support.h"

#include <tilepipe/starpu.h>

/* Starts StarPU as an application would, and then tilepipe. `cpus` is -1 for all of them.
 * Skips the test if that leaves no worker. */
void start_solver(const char *policy, int cpus);
void shut_starpu_down(void);
int stop_solver(void **state);

#define SOLVER_TEST(test) cmocka_unit_test_teardown(test, stop_solver)

/* That of the GPU, if StarPU uses one; otherwise the last of the host's. */
int farthest_node(void);

struct solver_matrix {
    tp_starpu_grid grid;
    int64_t rows, cols; /* of tiles */
    starpu_data_handle_t *tiles;
};

void solver_matrix_open(struct solver_matrix *matrix, tp_starpu_grid sizes);
void solver_matrix_close(struct solver_matrix *matrix);

/* Submits a task of the solver's, which calls `function` once it has the handle. */
void submit_solver_task(starpu_data_handle_t handle, enum starpu_data_access_mode mode,
                        starpu_cpu_func_t function, void *argument);

/* Whether the flag is set within ten seconds. */
bool is_soon_set(const atomic_bool *flag);

/* A function for submit_solver_task(). */
void set_flag(void *buffers[], void *flag);

#endif
