#include "tests/solver.h"

#include <unistd.h>

static bool is_running;

void start_solver(const char *policy, int cpus)
{
    stop_solver(nullptr);
    struct starpu_conf conf;
    starpu_conf_init(&conf);
    conf.precedence_over_environment_variables = 1;
    conf.sched_policy_name = policy;
    conf.ncpus = cpus;
    conf.ncuda = on_gpu ? 1 : 0;
    conf.nopencl = conf.catch_signals = 0;
    if (cpus == 0 && !(on_gpu && tp_version().starpu_has_cuda))
        skip();
    assert_int_equal(starpu_init(&conf), 0);
    is_running = true;
    use_executor(TP_EXECUTOR_STARPU, true);
}

void shut_starpu_down(void)
{
    if (is_running)
        starpu_shutdown();
    is_running = false;
}

int stop_solver(void **state)
{
    close_devices(state);
    shut_starpu_down();
    return 0;
}

int farthest_node(void)
{
    return (int)starpu_memory_nodes_get_count() - 1;
}

static uint32_t extent(int64_t size, int64_t grain, int64_t tile)
{
    return (uint32_t)(size - tile * grain < grain ? size - tile * grain : grain);
}

void solver_matrix_open(struct solver_matrix *matrix, tp_starpu_grid sizes)
{
    matrix->rows = (sizes.m + sizes.mb - 1) / sizes.mb;
    matrix->cols = (sizes.n + sizes.nb - 1) / sizes.nb;
    matrix->tiles = calloc((size_t)(matrix->rows * matrix->cols), sizeof(starpu_data_handle_t));
    matrix->grid = sizes;
    matrix->grid.tiles = matrix->tiles;
    for (int64_t t = 0; t < matrix->rows * matrix->cols; t++) {
        const uint32_t m = extent(sizes.m, sizes.mb, t % matrix->rows);
        starpu_matrix_data_register(&matrix->tiles[t], -1, 0, m, m,
                                    extent(sizes.n, sizes.nb, t / matrix->rows),
                                    (size_t)sizes.elem_size);
    }
}

void solver_matrix_close(struct solver_matrix *matrix)
{
    for (int64_t t = 0; t < matrix->rows * matrix->cols; t++)
        if (matrix->tiles[t])
            starpu_data_unregister_no_coherency(matrix->tiles[t]);
    free((void *)matrix->tiles);
}

struct call {
    starpu_cpu_func_t function;
    void *argument;
};

static void make_call(void *buffers[], void *argument)
{
    const struct call *call = argument;
    call->function(buffers, call->argument);
}

void submit_solver_task(starpu_data_handle_t handle, enum starpu_data_access_mode mode,
                        starpu_cpu_func_t function, void *argument)
{
    static struct starpu_codelet codelet = {.cpu_funcs = {make_call},
                                            .nbuffers = STARPU_VARIABLE_NBUFFERS};
    struct call *call = malloc(sizeof *call);
    *call = (struct call){function, argument};
    struct starpu_task *task = starpu_task_create();
    task->cl = &codelet;
    task->cl_arg = call;
    task->cl_arg_free = 1;
    task->nbuffers = handle != nullptr;
    task->handles[0] = handle;
    task->modes[0] = mode;
    assert_int_equal(starpu_task_submit(task), 0);
}

bool is_soon_set(const atomic_bool *flag)
{
    for (int naps = 0; !*flag && naps < 10000; naps++)
        usleep(1000);
    return *flag;
}

void set_flag(void *[], void *flag)
{
    *(atomic_bool *)flag = true;
}
