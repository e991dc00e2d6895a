/* What each executor makes of a plan, and what it leaves behind. */
#include "tests/support.h"

#include <time.h>
#include <unistd.h>

/* Returns how many graphs were launched. */
static uint64_t run_and_check(struct trial *trial, int times)
{
    const uint64_t before = context_info().graph_launches;
    for (int t = 0; t < times; t++) {
        assert_true(trial_prepare(trial, SET));
        assert_true(trial_run(trial, &api, MAGMA, SET));
        assert_true(trial_check(trial, SET));
    }
    return context_info().graph_launches - before;
}

static void starpu_runs_one_task_for_each_planned(void **)
{
    use_executor(TP_EXECUTOR_STARPU, false);
    struct trial trial;
    open_trial(&trial, (struct shape){TRANSPOSE, .m = 100, .n = 70, .nb = 32}, SET);
    run_and_check(&trial, 1);
    const int tiles = 4 * 3, tasks_in_each = 3; /* pack, h2d and transpose */
    assert_int_equal(context_info().planned_tasks, tiles * tasks_in_each);
    assert_int_equal(context_info().starpu_tasks, tiles * tasks_in_each);
    trial_close(&trial);
}

static void repeated_pinned_plan_runs_as_a_graph(void **)
{
    use_executor(TP_EXECUTOR_STREAM, true);
    const struct shape shape = {TRANSPOSE, TP_MEMORY_PINNED, .m = 2200, .n = 2100};
    struct trial trial;
    /* The second buffers may have the first's addresses, but must not find their graph. */
    for (int buffers = 0; buffers < 2; buffers++) {
        open_trial(&trial, shape, SET);
        assert_int_equal(run_and_check(&trial, 1), 0);
        assert_int_equal(run_and_check(&trial, 3), 3);
        trial_close(&trial);
    }
    open_trial(&trial, (struct shape){TRANSPOSE, TP_MEMORY_PAGEABLE, .m = 1200, .n = 1100}, SET);
    assert_int_equal(run_and_check(&trial, 3), 0);
    trial_close(&trial);
}

static void graph_executor_always_launches_graphs(void **)
{
    use_executor(TP_EXECUTOR_GRAPH, true);
    for (int64_t side = 10; side < 700; side += 50) { /* more plans than the cache holds */
        struct trial trial;
        open_trial(&trial, (struct shape){COL_CYCLIC, .m = side, .n = side, .nb = 7, .devices = 2},
                   SET);
        assert_int_equal(run_and_check(&trial, 2), 2);
        trial_close(&trial);
    }
}

static void memory_is_taken_on_need_and_within_limits(void **)
{
    setenv("TILEPIPE_PINNED_MIB", "8", 1);
    setenv("TILEPIPE_SCRATCH_MIB", "4", 1);
    use_executor(TP_EXECUTOR_STREAM, true);
    unsetenv("TILEPIPE_PINNED_MIB");
    unsetenv("TILEPIPE_SCRATCH_MIB");
    assert_exact((struct shape){MATRIX, TP_MEMORY_PINNED, .m = 500, .n = 500}, MAGMA);
    assert_int_equal(context_info().pinned_bytes + context_info().scratch_bytes, 0);
    assert_exact((struct shape){TRANSPOSE, .m = 3000, .n = 3000}, MAGMA);
    assert_in_range(context_info().pinned_bytes, 1, 8 * MIB);
    assert_in_range(context_info().scratch_bytes, 1, 4 * MIB);
}

static void warm_up_takes_what_a_transfer_needs(void **)
{
    use_executor(TP_EXECUTOR_STREAM, true);
    assert_ok(tp_context_warm_up(nullptr));
    const tp_context_info warm = context_info();
    assert_exact((struct shape){TRANSPOSE, .m = 3000, .n = 3000}, MAGMA);
    assert_int_equal(context_info().pinned_bytes, warm.pinned_bytes);
    assert_int_equal(context_info().scratch_bytes, warm.scratch_bytes);
}

static bool uses_cpu_while_sleeping(void)
{
    const clock_t before = clock();
    usleep(100000);
    return clock() - before > CLOCKS_PER_SEC / 200;
}

static void idle_library_uses_no_cpu(void **)
{
    for (tp_executor executor = TP_EXECUTOR_STREAM; executor <= TP_EXECUTOR_STARPU; executor++) {
        use_executor(executor, true);
        assert_exact((struct shape){TRANSPOSE, .m = 900, .n = 900}, MAGMA);
        int tries = 100;
        while (uses_cpu_while_sleeping() && --tries > 0)
            continue;
        assert_true(tries > 0);
    }
}

int main(int argc, char *argv[])
{
    choose_backend(argc, argv);
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(starpu_runs_one_task_for_each_planned),
        DEVICE_TEST(repeated_pinned_plan_runs_as_a_graph),
        DEVICE_TEST(graph_executor_always_launches_graphs),
        DEVICE_TEST(memory_is_taken_on_need_and_within_limits),
        DEVICE_TEST(warm_up_takes_what_a_transfer_needs),
        DEVICE_TEST(idle_library_uses_no_cpu),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
