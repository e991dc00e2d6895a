/* Tile tasks in a solver's own graph. These test order and not timing. */
#include "tests/solver.h"

#include <unistd.h>

static const char *const policies[] = {"lws", "eager", "prio", "dmdas"};

/* From any layout into tiles, and from those into any other. */
static void pass_through_tiles(uint64_t *seed)
{
    struct pairing pairing = pairing_draw(seed, random_scale(seed, 500, 6 * MIB), 16, 3);
    pairing.triangle = TP_WHOLE;
    pairing.type[GET] = pairing.type[SET];
    struct pair pair;
    assert_true(pair_open(&pair, &pairing) && pair_prepare(&pair, SET));
    const tp_transfer whole = pair_transfer(&pair, SET);
    const bool turns_first = random_between(seed, 0, 1);
    const tp_op turn = whole.op == TP_COPY ? TP_TRANSPOSE : whole.op;
    const tp_op first_op = turns_first ? turn : TP_COPY;
    const tp_op second_op = turns_first == (whole.op != TP_COPY) ? TP_COPY : turn;
    const int64_t m = turns_first ? whole.n : whole.m, n = turns_first ? whole.m : whole.n;
    struct solver_matrix matrix;
    solver_matrix_open(&matrix,
                       (tp_starpu_grid){m, n, m / random_between(seed, 1, 4) + 1,
                                        n / random_between(seed, 1, 4) + 1, whole.elem_size});
    int nodes[16];
    for (size_t t = 0; t < COUNT(nodes); t++)
        nodes[t] = (int[]){-1, STARPU_MAIN_RAM, farthest_node()}[random_between(seed, 0, 2)];
    matrix.grid.nodes = nodes;
    matrix.grid.type = whole.src_type;

    tp_queue *fills[] = {queue_of(0, 0), queue_of(1, 0), queue_of(2, 0)}, *drains[DEVICES];
    tp_handle filled, drained;
    assert_ok(tp_starpu_fill(&matrix.grid, first_op, &whole.src, fills, 3, &filled));
    for (size_t t = 0; t < COUNT(nodes); t++)
        nodes[t] = random_between(seed, 0, 1) ? nodes[t] : farthest_node();
    assert_ok(
        tp_starpu_drain(&matrix.grid, second_op, &whole.dst, drains, all_queues(drains), &drained));
    assert_ok(tp_handle_wait(drained));
    assert_ok(tp_handle_wait(filled));
    if (!pair_check(&pair, SET))
        fail_msg("%s", pairing_describe(&pairing).text);
    solver_matrix_close(&matrix);
    pair_close(&pair);
}

static void run_drawn_cases(const char *policy, int cpus, uint64_t seed)
{
    start_solver(policy, cpus);
    for (int round = 0; round < 18; round++)
        pass_through_tiles(&seed);
    assert_exact((struct shape){TRANSPOSE_MGPU, .m = 900, .n = 700, .nb = 64, .devices = 2},
                 NATIVE);
}

static void any_layout_passes_through_tiles_under_any_policy(void **)
{
    for (size_t p = 0; p < COUNT(policies); p++)
        run_drawn_cases(policies[p], -1, p);
}

static void so_it_does_with_no_cpu_worker(void **)
{
    for (size_t p = 0; p < COUNT(policies); p++)
        run_drawn_cases(policies[p], 0, 10 + p);
}

enum {
    M = 10,
    N = 7,
    NB = 4,
    LD = NB + 1,
    TILE_ROWS = 3,
    TILE_COLS = 2,
    TILES = TILE_ROWS * TILE_COLS
};

/* A small matrix, and a solver's tiles of it in padded buffers of its own. */
static struct {
    double A[N][M], result[N][M], buffers[TILES][NB][LD];
    starpu_data_handle_t tiles[TILES];
    tp_starpu_grid grid;
    tp_layout source, destination;
    tp_queue *queues[2];
} small;

static void open_small(const char *policy, int cpus)
{
    start_solver(policy, cpus);
    memset(&small, 0, sizeof small);
    for (int k = 0; k < M * N; k++)
        small.A[k / M][k % M] = k + 1;
    for (uint32_t t = 0; t < TILES; t++)
        starpu_matrix_data_register(&small.tiles[t], STARPU_MAIN_RAM, (uintptr_t)small.buffers[t],
                                    LD, t % TILE_ROWS < 2 ? NB : M - 2 * NB,
                                    t < TILE_ROWS ? NB : N - NB, sizeof(double));
    small.grid = (tp_starpu_grid){M, N, NB, NB, sizeof(double), small.tiles};
    small.source = tp_layout_host(small.A, M);
    small.destination = tp_layout_host(small.result, M);
    small.queues[0] = queue_of(0, 0);
    small.queues[1] = queue_of(0, 1);
}

static void close_small(void)
{
    for (int t = 0; t < TILES; t++)
        starpu_data_unregister(small.tiles[t]);
}

static void negate_corner(void *buffers[], void *has_run)
{
    *(double *)STARPU_MATRIX_GET_PTR(buffers[0]) *= -1;
    set_flag(buffers, has_run);
}

static void solver_task_runs_before_the_last_tile_arrives(void **)
{
    for (size_t p = 0; p < COUNT(policies); p++) {
        open_small(policies[p], -1);
        atomic_bool has_run = false, has_drained = false;
        tp_handle filled, drained;
        assert_int_equal(starpu_data_acquire(small.tiles[TILES - 1], STARPU_W), 0);
        assert_ok(
            tp_starpu_fill(&small.grid, TP_COPY, &small.source, &small.queues[0], 1, &filled));
        submit_solver_task(small.tiles[0], STARPU_RW, negate_corner, &has_run);
        assert_ok(tp_starpu_drain(&small.grid, TP_COPY, &small.destination, &small.queues[1], 1,
                                  &drained));
        submit_solver_task(small.tiles[0], STARPU_W, set_flag, &has_drained);

        const bool went_ahead = is_soon_set(&has_drained) && has_run && small.result[0][0] == -1;
        const bool last_arrived = small.buffers[TILES - 1][0][0] != 0 || is_done(filled);
        starpu_data_release(small.tiles[TILES - 1]);
        assert_ok(tp_handle_wait(drained));
        assert_true(went_ahead);
        assert_false(last_arrived);
        small.result[0][0] = 1;
        assert_memory_equal(small.A, small.result, sizeof small.A);
        assert_int_equal(context_info().starpu_tasks, 2 * TILES);
        close_small();
    }
}

static void tiles_hold_their_part_and_absent_ones_are_skipped(void **)
{
    open_small("lws", -1);
    starpu_data_handle_t some[TILES];
    memcpy((void *)some, (void *)small.tiles, sizeof some);
    some[TILE_ROWS] = nullptr;
    small.grid.tiles = some;
    assert_ok(tp_starpu_fill(&small.grid, TP_COPY, &small.source, small.queues, 1, nullptr));
    close_small();
    for (int t = 0; t < TILES; t++)
        for (int k = 0; k < NB * LD; k++) {
            const int i = t % TILE_ROWS * NB + k % LD, j = t / TILE_ROWS * NB + k / LD;
            const bool is_filled = some[t] && k % LD < NB && i < M && j < N;
            assert_true(small.buffers[t][k / LD][k % LD] == (is_filled ? small.A[j][i] : 0));
        }
}

static void produce_source(void *value)
{
    usleep(5000);
    small.A[N - 1][M - 1] = *(double *)value;
}

static void tasks_follow_their_queues_earlier_work(void **)
{
    for (size_t p = 0; p < COUNT(policies); p++) {
        open_small(policies[p], -1);
        double value = -5;
        call_in_queue(small.queues[0], produce_source, &value);
        assert_ok(tp_starpu_fill(&small.grid, TP_COPY, &small.source, small.queues, 1, nullptr));
        assert_ok(
            tp_starpu_drain(&small.grid, TP_COPY, &small.destination, small.queues, 1, nullptr));
        assert_int_equal(starpu_task_wait_for_all(), 0);
        assert_true(small.result[N - 1][M - 1] == value);
        close_small();
    }
}

static void set_flag_late(void *buffers[], void *flag)
{
    usleep(20000);
    set_flag(buffers, flag);
}

/* One, two and three blocks on two devices each go their own way through the library. */
static void blocking_routines_drain_tile_tasks_on_every_queue(void **)
{
    for (int64_t n = 4; n <= 12; n += 4) {
        open_small("lws", -1);
        use_executor(TP_EXECUTOR_STREAM, true);
        struct trial trial;
        open_trial(&trial, (struct shape){COL_CYCLIC, TP_MEMORY_PINNED, 5, n, 4, .devices = 2},
                   GET);
        atomic_bool has_run = false;
        tp_queue *last = queue_of(1, 0);
        submit_solver_task(small.tiles[0], STARPU_W, set_flag_late, &has_run);
        assert_ok(tp_starpu_fill(&small.grid, TP_COPY, &small.source, &last, 1, nullptr));
        assert_true(trial_run(&trial, &api, MAGMA, GET));
        const bool was_drained = has_run;
        close_small();
        assert_true(was_drained);
        assert_true(trial_check(&trial, GET));
        trial_close(&trial);
    }
}

static void throttled_submission_does_not_hang(void **state)
{
    setenv("STARPU_LIMIT_MAX_SUBMITTED_TASKS", "2", 1);
    setenv("STARPU_LIMIT_MIN_SUBMITTED_TASKS", "1", 1);
    tasks_follow_their_queues_earlier_work(state);
    unsetenv("STARPU_LIMIT_MAX_SUBMITTED_TASKS");
    unsetenv("STARPU_LIMIT_MIN_SUBMITTED_TASKS");
}

static void wait_for_flag(void *buffers[], void *flags)
{
    set_flag(buffers, flags);
    is_soon_set((atomic_bool *)flags + 1);
}

static void count_filled_tiles(void *[], void *count)
{
    for (int t = 0; t < TILES; t++)
        *(int *)count += small.buffers[t][0][0] != 0;
}

/* One worker is kept busy until all is submitted, so the policy alone decides what comes next. */
static void priorities_pass_through(void **)
{
    open_small("prio", 1);
    const int priorities[TILES] = {-2, -2, 3, -2, 3, -2};
    atomic_bool flags[2] = {false, false};
    int filled_first = 0;
    small.grid.priorities = priorities;
    submit_solver_task(nullptr, STARPU_NONE, wait_for_flag, flags);
    assert_true(is_soon_set(&flags[0]));
    assert_ok(tp_starpu_fill(&small.grid, TP_COPY, &small.source, small.queues, 1, nullptr));
    submit_solver_task(nullptr, STARPU_NONE, count_filled_tiles, &filled_first);
    flags[1] = true;
    assert_int_equal(starpu_task_wait_for_all(), 0);
    assert_int_equal(filled_first, 2);
    close_small();
}

static void write_last_element(void *[], void *)
{
    produce_source(&(double){-5});
}

static void read_last_element(void *[], void *seen)
{
    *(double *)seen = small.result[N - 1][M - 1];
}

/* The solver writes a tile of A; it goes to a device transposed, and back; the solver reads it. */
static void tokens_order_raw_memory_both_ways(void **)
{
    for (size_t p = 0; p < COUNT(policies); p++) {
        open_small(policies[p], -1);
        starpu_data_handle_t in[TILES], out[TILES], between[TILES], turned[TILES];
        for (int t = 0; t < TILES; t++) {
            starpu_void_data_register(&in[t]);
            starpu_void_data_register(&out[t]);
            starpu_void_data_register(&between[t]);
        }
        starpu_data_handle_t turned_out[TILES];
        for (int t = 0; t < TILES; t++) {
            turned[t / TILE_ROWS + t % TILE_ROWS * TILE_COLS] = between[t];
            turned_out[t / TILE_ROWS + t % TILE_ROWS * TILE_COLS] = out[t];
        }
        void *dAT;
        assert_ok(tp_device_alloc(nullptr, 0, sizeof small.A, &dAT));
        const tp_layout device = tp_layout_device(0, dAT, N);
        const tp_transfer there = {M, N, sizeof(double), 0, small.source, device, TP_TRANSPOSE};
        const tp_transfer back = {N, M, sizeof(double), 0, device, small.destination, TP_TRANSPOSE};
        double seen = 0;
        submit_solver_task(in[TILES - 1], STARPU_W, write_last_element, nullptr);
        assert_ok(tp_starpu_submit(&there, &(tp_starpu_tokens){NB, NB, in, between},
                                   &small.queues[0], 1, nullptr));
        assert_ok(tp_starpu_submit(&back, &(tp_starpu_tokens){NB, NB, turned, turned_out},
                                   &small.queues[1], 1, nullptr));
        submit_solver_task(out[TILES - 1], STARPU_R, read_last_element, &seen);
        assert_int_equal(starpu_task_wait_for_all(), 0);
        assert_true(seen == -5);
        assert_memory_equal(small.A, small.result, sizeof small.A);

        for (int t = 0; t < TILES; t++) {
            starpu_data_unregister(in[t]);
            starpu_data_unregister(out[t]);
            starpu_data_unregister(between[t]);
        }
        assert_ok(tp_device_free(nullptr, dAT));
        close_small();
    }
}

static tp_status fill_small(tp_starpu_grid grid)
{
    return tp_starpu_fill(&grid, TP_COPY, &small.source, small.queues, 1, nullptr);
}

static void bad_input_submits_nothing(void **)
{
    open_small("lws", -1);
    tp_starpu_grid grid = small.grid;
    grid.n--;
    assert_fails(fill_small(grid), TP_ERROR_ARGUMENT,
                 "tile (0, 1) has 4 x 3 elements of 8 bytes, not 4 x 2 of 8");
    grid = small.grid;
    grid.nodes = (int[TILES]){[TILES - 1] = 99};
    assert_fails(fill_small(grid), TP_ERROR_ARGUMENT, "node 99");
    grid.mb = -1;
    assert_fails(fill_small(grid), TP_ERROR_ARGUMENT, "negative");
    grid.tiles = nullptr;
    assert_fails(fill_small(grid), TP_ERROR_ARGUMENT, "NULL");
    grid = (tp_starpu_grid){M, 1 << 20, 1, 1, sizeof(double), small.tiles};
    assert_fails(fill_small(grid), TP_ERROR_LIMIT, "tiles");

    starpu_data_handle_t token;
    starpu_void_data_register(&token);
    assert_fails(fill_small((tp_starpu_grid){M, N, 0, 0, sizeof(double), &token}),
                 TP_ERROR_ARGUMENT, "matrix handle");
    starpu_data_unregister(token);
    const tp_transfer copy = {M, N, sizeof(double), 0, small.source, small.destination};
    assert_fails(
        tp_starpu_submit(&copy, &(tp_starpu_tokens){.src = small.tiles}, small.queues, 1, nullptr),
        TP_ERROR_ARGUMENT, "void handle");
    tp_recording *recording;
    assert_ok(tp_recording_begin(nullptr, &recording));
    assert_fails(fill_small(small.grid), TP_ERROR_CAPTURE, "recorded");
    tp_recording_destroy(recording);

    assert_int_equal(starpu_task_wait_for_all(), 0);
    assert_int_equal(context_info().starpu_tasks, 0);
    close_small();
    stop_solver(nullptr);
    use_executor(TP_EXECUTOR_STARPU, true);
    small.queues[0] = queue_of(0, 0);
    assert_fails(fill_small(small.grid), TP_ERROR_ARGUMENT, "not running");
}

int main(int argc, char *argv[])
{
    choose_backend(argc, argv);
    const struct CMUnitTest tests[] = {
        SOLVER_TEST(tiles_hold_their_part_and_absent_ones_are_skipped),
        SOLVER_TEST(any_layout_passes_through_tiles_under_any_policy),
        SOLVER_TEST(so_it_does_with_no_cpu_worker),
        SOLVER_TEST(solver_task_runs_before_the_last_tile_arrives),
        SOLVER_TEST(tasks_follow_their_queues_earlier_work),
        SOLVER_TEST(blocking_routines_drain_tile_tasks_on_every_queue),
        SOLVER_TEST(throttled_submission_does_not_hang),
        SOLVER_TEST(priorities_pass_through),
        SOLVER_TEST(tokens_order_raw_memory_both_ways),
        SOLVER_TEST(bad_input_submits_nothing),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
