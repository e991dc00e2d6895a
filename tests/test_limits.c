/* Input past a limit is refused within a cap on memory and CPU time, and input at a limit works. */
#include "tests/support.h"
#include "tools/rig/usage.h"

#include <sys/resource.h>
#include <time.h>

static struct rlimit memory_before, time_before;

/* Past its cap on time, the process is killed. */
static void cap(int64_t more_mib)
{
    enum { MORE_SECONDS = 5 };
    getrlimit(RLIMIT_AS, &memory_before);
    getrlimit(RLIMIT_CPU, &time_before);
    const struct rlimit memory = {(rlim_t)(usage_of("VmSize") + more_mib * MIB),
                                  memory_before.rlim_max};
    const struct rlimit time = {(rlim_t)(clock() / CLOCKS_PER_SEC + MORE_SECONDS),
                                time_before.rlim_max};
    assert_int_equal(setrlimit(RLIMIT_AS, &memory) | setrlimit(RLIMIT_CPU, &time), 0);
}

static int lift_caps(void **state)
{
    setrlimit(RLIMIT_AS, &memory_before);
    setrlimit(RLIMIT_CPU, &time_before);
    return close_devices(state);
}

static tp_status run(const tp_transfer *transfer)
{
    tp_queue *queue = queue_of(0, 0);
    return tp_transfer_run(transfer, &queue, 1);
}

static void products_that_overflow(void **)
{
    use_executor(TP_EXECUTOR_STREAM, true);
    struct trial trial;
    open_trial(&trial, (struct shape){MATRIX, .m = 4, .n = 4}, SET);
    cap(16);
    const int64_t sizes[] = {1, INT32_MAX, INT64_C(1) << 32, INT64_C(1) << 61, INT64_MAX};
    for (size_t way = 0; way < 2 * COUNT(sizes) * COUNT(sizes) * COUNT(sizes); way++) {
        tp_transfer t = trial_transfer(&trial, SET);
        size_t rest = way / 2;
        t.m = t.src.ld[0] = t.dst.ld[0] = sizes[rest % COUNT(sizes)];
        t.n = sizes[(rest /= COUNT(sizes)) % COUNT(sizes)];
        t.elem_size = sizes[rest / COUNT(sizes)];
        t.dst = way % 2 ? tp_layout_tiled(t.dst, 3, 5) : t.dst;
        if ((double)t.m * (double)t.n * (double)t.elem_size > 0x1p58)
            assert_fails(run(&t), TP_ERROR_LIMIT, "overflows");
    }
    assert_true(trial_is_untouched(&trial, SET));
    trial_close(&trial);
}

static void counts_past_their_limits(void **)
{
    use_executor(TP_EXECUTOR_STREAM, false);
    struct trial trial;
    open_trial(&trial, (struct shape){MATRIX, .m = 1100, .n = 1100}, SET);
    const tp_transfer good = trial_transfer(&trial, SET);
    tp_queue *queues[TP_MAX_QUEUES + 1] = {queue_of(0, 0)};
    cap(16);

    tp_transfer t = good;
    t.nb = 1;
    assert_fails(run(&t), TP_ERROR_LIMIT, "more than 1048576 tasks");
    t.dst =
        tp_layout_tile_table((tp_cycle){1, 1}, (tp_cycle){1, 1}, nullptr, good.dst.data, 1100, 0);
    assert_fails(run(&t), TP_ERROR_LIMIT, "more than 262144 tiles");
    t.dst = tp_layout_col_cyclic(TP_MAX_DEVICES + 1, nullptr, nullptr, 1100, 1);
    assert_fails(run(&t), TP_ERROR_LIMIT, "more than 16 parts");
    assert_fails(tp_transfer_run(&good, queues, TP_MAX_QUEUES + 1), TP_ERROR_LIMIT, "limit is 32");
    assert_fails(tp_transfer_submit_batch(&good, INT32_MAX, queues, 1, nullptr), TP_ERROR_LIMIT,
                 "65536");
    assert_fails(tp_tiles_create(nullptr, &(tp_tiling){INT64_MAX, INT64_MAX, 1, 1}, &t.tiles),
                 TP_ERROR_LIMIT, "65536");

    t = good;
    t.n = INT64_C(1) << 40;
    tp_config fused;
    assert_ok(tp_config_init(&fused));
    fused.fuse = true;
    assert_fails(tp_transfer_print_plan(&t, &fused, TP_MEMORY_PAGEABLE, TP_PLAN_TEXT, stdout),
                 TP_ERROR_LIMIT, "tasks");
    assert_true(trial_is_untouched(&trial, SET));
    trial_close(&trial);
}

/* It has few enough tiles, but each is three tasks. That shows only once the plan is full. */
static void plan_that_fills_up(void **)
{
    use_executor(TP_EXECUTOR_STREAM, false);
    struct trial trial;
    open_trial(&trial, (struct shape){TRANSPOSE, .m = 1000, .n = 1000, .nb = 1}, SET);
    const tp_transfer transfer = trial_transfer(&trial, SET);
    cap(640);
    assert_fails(run(&transfer), TP_ERROR_LIMIT, "tasks");
    assert_true(trial_is_untouched(&trial, SET));
    trial_close(&trial);
}

static void batch_that_ends_past_the_limit_runs_nothing(void **)
{
    use_executor(TP_EXECUTOR_STREAM, false);
    struct trial trial;
    open_trial(&trial, (struct shape){MATRIX, .m = 1100, .n = 1100}, SET);
    tp_transfer transfers[] = {trial_transfer(&trial, SET), trial_transfer(&trial, SET)};
    tp_queue *queue = queue_of(0, 0);
    transfers[1].nb = 1;
    cap(16);
    assert_fails(tp_transfer_submit_batch(transfers, 2, &queue, 1, nullptr), TP_ERROR_LIMIT,
                 "tasks");
    assert_ok(tp_queue_wait(queue));
    assert_true(trial_is_untouched(&trial, SET));
    trial_close(&trial);
}

static void most_devices_and_queues_work(void **)
{
    setenv("TILEPIPE_DEVICES", "host:16", 1);
    FOR_EACH_EXECUTOR
    assert_exact(
        (struct shape){TRANSPOSE_MGPU, .m = 300, .n = 900, .nb = 7, .devices = TP_MAX_DEVICES},
        MAGMA);
}

int main(int argc, char *argv[])
{
    choose_backend(argc, argv);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(products_that_overflow, lift_caps),
        cmocka_unit_test_teardown(counts_past_their_limits, lift_caps),
        cmocka_unit_test_teardown(plan_that_fills_up, lift_caps),
        cmocka_unit_test_teardown(batch_that_ends_past_the_limit_runs_nothing, lift_caps),
        DEVICE_TEST(most_devices_and_queues_work),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
