/* tilepipe as StarPU's host, and as its guest. */
#include "tests/solver.h"

#include <glob.h>
#include <signal.h>
#include <unistd.h>

static const struct shape some_shape = {TRANSPOSE, .m = 90, .n = 90};

static char home[] = "/tmp/tilepipe-test-XXXXXX";

static void survive_a_start(void)
{
    struct trial earlier;
    use_executor(TP_EXECUTOR_STARPU, true);
    open_trial(&earlier, some_shape, GET);
    assert_false(starpu_is_initialized());
    assert_true(trial_run(&earlier, &api, NATIVE, GET) && trial_check(&earlier, GET));
    assert_true(context_info().starpu_tasks > 0);
    trial_close(&earlier);
    close_devices(nullptr);
}

/* Removes the files that match, and returns how many there were. */
static size_t remove_files(const char *pattern)
{
    char path[256];
    glob_t found = {};
    snprintf(path, sizeof path, "%s/%s", home, pattern);
    glob(path, 0, nullptr, &found);
    const size_t count = found.gl_pathc;
    for (size_t f = 0; f < count; f++)
        assert_int_equal(remove(found.gl_pathv[f]), 0);
    globfree(&found);
    return count;
}

/* Comes first, because StarPU remembers its folder. With CUDA, measuring the bus resets the GPU. */
static void device_buffers_survive_the_first_start(void **)
{
    assert_non_null(mkdtemp(home));
    unsetenv("XDG_CACHE_HOME");
    unsetenv("STARPU_PERF_MODEL_DIR");
    setenv("STARPU_HOME", home, 1);
    survive_a_start();
    assert_int_equal(remove_files(".starpu/sampling/bus/*.bandwidth"), 1);
    survive_a_start();
    setenv("STARPU_BUS_CALIBRATE", "1", 1);
    survive_a_start();
    unsetenv("STARPU_BUS_CALIBRATE");
}

static void host_leaves_signals_alone(void **)
{
    use_executor(TP_EXECUTOR_STARPU, true);
    const int signals[] = {SIGINT, SIGSEGV, SIGABRT, SIGTRAP};
    struct sigaction before[COUNT(signals)], after;
    for (size_t s = 0; s < COUNT(signals); s++)
        sigaction(signals[s], nullptr, &before[s]);
    assert_exact(some_shape, NATIVE);
    for (size_t s = 0; s < COUNT(signals); s++) {
        sigaction(signals[s], nullptr, &after);
        assert_true(after.sa_handler == before[s].sa_handler);
    }
}

static void application_may_start_starpu_second(void **)
{
    use_executor(TP_EXECUTOR_STARPU, true);
    assert_exact(some_shape, MAGMA);
    assert_int_equal(starpu_init(nullptr), 0);
    for (int round = 0; round < 2; round++) {
        atomic_bool ran = false;
        submit_solver_task(nullptr, STARPU_NONE, set_flag, &ran);
        assert_true(is_soon_set(&ran));
        usleep(400000); /* for tilepipe to give up its own reference */
    }
    assert_exact(some_shape, MAGMA);
    starpu_shutdown();
    assert_false(starpu_is_initialized());
}

static void guest_changes_nothing_and_does_not_outstay(void **)
{
    for (int cpus = 1; cpus <= 2; cpus++) {
        start_solver("eager", cpus);
        assert_exact(some_shape, NATIVE);
        assert_int_equal(starpu_cpu_worker_get_count(), cpus);
        assert_string_equal(starpu_sched_ctx_get_sched_policy(0)->policy_name, "eager");
        shut_starpu_down();
        assert_false(starpu_is_initialized());
    }
}

static void transfer_in_a_task(void *[], void *trial)
{
    trial_run(trial, &api, NATIVE, SET);
}

static void blocking_call_works_inside_the_only_worker(void **)
{
    start_solver("eager", 1);
    struct trial trial;
    atomic_bool ran = false;
    open_trial(&trial, some_shape, SET);
    submit_solver_task(nullptr, STARPU_NONE, transfer_in_a_task, &trial);
    submit_solver_task(nullptr, STARPU_NONE, set_flag, &ran);
    assert_true(is_soon_set(&ran) && trial_check(&trial, SET));
    trial_close(&trial);
}

static void blocking_call_works_while_starpu_is_paused(void **)
{
    if (STARPU_MAJOR_VERSION == 1 && STARPU_MINOR_VERSION < 4)
        skip(); /* which cannot tell */
    start_solver("lws", -1);
    starpu_pause();
    assert_exact(some_shape, NATIVE);
    starpu_resume();
}

static int remove_home(void **)
{
    remove_tree(home);
    return 0;
}

int main(int argc, char *argv[])
{
    choose_backend(argc, argv);
    const struct CMUnitTest tests[] = {
        SOLVER_TEST(device_buffers_survive_the_first_start),
        SOLVER_TEST(host_leaves_signals_alone),
        SOLVER_TEST(application_may_start_starpu_second),
        SOLVER_TEST(guest_changes_nothing_and_does_not_outstay),
        SOLVER_TEST(blocking_call_works_inside_the_only_worker),
        SOLVER_TEST(blocking_call_works_while_starpu_is_paused),
    };
    return cmocka_run_group_tests(tests, nullptr, remove_home);
}
