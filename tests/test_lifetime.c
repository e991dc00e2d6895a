/* Processes that fork, exit early, lose their GPU, or get little of the machine. Most scenes play
 * in a process of their own, which must end in silence and with status 0. */
#include "src/context.h"
#include "src/queue.h"
#include "tests/support.h"

#include <sched.h>
#include <signal.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static const struct shape large = {TRANSPOSE, .m = 2000, .n = 2000};

static void submit_to_every_queue(struct trial trials[DEVICES], struct shape shape,
                                  tp_handle handles[DEVICES])
{
    for (int d = 0; d < DEVICES; d++)
        open_trial(&trials[d], shape, (enum direction)(d % 2));
    for (int d = 0; d < DEVICES; d++) {
        const tp_transfer transfer = trial_transfer(&trials[d], (enum direction)(d % 2));
        tp_queue *queue = queue_of(d, 0);
        for (int again = 0; again < 4; again++)
            assert_ok(tp_transfer_submit(&transfer, &queue, 1, &handles[d]));
    }
}

static void exit_when_idle(void)
{
    assert_exact(large, MAGMA);
}

static void exit_with_work_in_flight(void)
{
    static struct trial trials[DEVICES];
    tp_handle handles[DEVICES];
    submit_to_every_queue(trials, large, handles);
}

/* The destination's pages are fresh too. */
static void transfer_large_pageable(void)
{
    struct trial trial;
    open_trial(&trial, (struct shape){MATRIX, .m = 4096, .n = 4096}, GET);
    const size_t bytes = (size_t)shape_bytes(&trial.shape);
    void *own = trial.operands.A;
    trial.operands.A =
        mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    assert_true(trial.operands.A != MAP_FAILED && trial_run(&trial, &api, MAGMA, GET));
    memcpy(own, trial.operands.A, bytes);
    assert_true(trial_check(&trial, GET));
    trial_close(&trial);
    assert_exact(large, NATIVE_ASYNC);
}

static void on_one_core(void)
{
    assert_int_equal(context_info().threads, 1);
    transfer_large_pageable();
}

static void assert_lost(tp_status status)
{
    assert_int_equal(status, TP_ERROR_DEVICE);
    assert_contains(tp_error_message(), "illegal memory access");
}

/* A kernel of the caller's writes through a bad pointer while transfers run. */
static void lose_the_gpu(void)
{
    static struct trial trials[DEVICES];
    tp_handle handles[DEVICES];
    tp_queue *culprit = queue_of(0, 1);
    const struct tp_move stray = {8, 16, 8, {{1}, {1}, {1}, {1}}};
    submit_to_every_queue(trials, (struct shape){TRANSPOSE, .m = 4000, .n = 4000}, handles);
    assert_ok(culprit->context->driver->kernel(culprit->stream, &stray));
    assert_lost(tp_queue_wait(culprit));
    for (int d = DEVICES - 1; d >= 0; d--) {
        const tp_status status = tp_handle_wait(handles[d]);
        if (status != TP_OK || d == DEVICES - 1) /* the others may have ended in time */
            assert_lost(status);
        free(trial_whole(&trials[d])->start); /* which unmaps it */
        trials[d].pair.matrices[SET].parts[0].start = nullptr;
    }
    double host[4] = {};
    const tp_transfer later = {2,
                               2,
                               sizeof *host,
                               0,
                               tp_layout_host(host, 2),
                               tp_layout_device(0, trials[0].operands.parts[0], 2)};
    assert_int_equal(tp_transfer_run(&later, &culprit, 1), TP_ERROR_DEVICE);
    close_devices(nullptr);
}

enum hardship { NO_HARDSHIP, ONE_CORE, NO_LOCKED_MEMORY, THROTTLED };

static const struct scene {
    const char *name;
    void (*play)(void);
    enum hardship hardship;
} scenes[] = {
    {"exit_when_idle", exit_when_idle},
    {"exit_with_work_in_flight", exit_with_work_in_flight},
    {"on_one_core", on_one_core, ONE_CORE},
    {"with_no_locked_memory", transfer_large_pageable, NO_LOCKED_MEMORY},
    {"throttled", transfer_large_pageable, THROTTLED},
    {"lose_the_gpu", lose_the_gpu},
};

static int play(const char *name, int argc, char *argv[])
{
    const struct scene *scene = scenes;
    while (strcmp(scene->name, name) != 0)
        scene++;
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET((size_t)sched_getcpu(), &one);
    if (scene->hardship == ONE_CORE)
        assert_int_equal(sched_setaffinity(0, sizeof one, &one), 0);
    if (scene->hardship == NO_LOCKED_MEMORY)
        assert_int_equal(setrlimit(RLIMIT_MEMLOCK, &(struct rlimit){0, 0}), 0);
    alarm(120);
    choose_backend(argc, argv);
    assert_true(magma_api_open(&api));
    scene->play();
    return EXIT_SUCCESS;
}

/* A container's quota stops all of a process's threads for the rest of each period. */
static int wait_for_child(pid_t child, bool throttles)
{
    int outcome;
    while (waitpid(child, &outcome, throttles ? WNOHANG : 0) != child) {
        kill(child, SIGSTOP);
        usleep(20000);
        kill(child, SIGCONT);
        usleep(20000);
    }
    return outcome;
}

static void scene_ends_well(void **state)
{
    const struct scene *scene = *state;
    if (scene->play == lose_the_gpu && !on_gpu)
        skip(); /* test_faults loses a host device */
    char program[] = "/proc/self/exe", host[] = "host", cuda[] = "cuda";
    char *arguments[] = {program, on_gpu ? cuda : host, nullptr};
    setenv("SCENE", scene->name, 1);
    setenv("CMOCKA_TEST_ABORT", "1", 1);
    setenv("STARPU_SILENT", "1", 1);
    for (tp_executor executor = TP_EXECUTOR_STREAM; executor <= TP_EXECUTOR_STARPU; executor++) {
        pid_t child;
        setenv("TILEPIPE_EXECUTOR", tp_executor_name(executor), 1);
        capture_stderr();
        const int outcome = posix_spawn(&child, program, nullptr, nullptr, arguments, environ) == 0
                                ? wait_for_child(child, scene->hardship == THROTTLED)
                                : -1;
        const char *said = captured_stderr();
        if (outcome != 0 || *said) {
            unsetenv("CMOCKA_TEST_ABORT");
            fail_msg("under %s, status %#x: %s", tp_executor_name(executor), outcome, said);
        }
    }
    unsetenv("CMOCKA_TEST_ABORT");
}

static bool is_refused(tp_status status)
{
    return status == TP_ERROR_DEVICE && strstr(tp_error_message(), "forked");
}

static void forked_child_gets_errors_and_parent_goes_on(void **)
{
    FOR_EACH_EXECUTOR
    {
        struct trial trial;
        open_trial(&trial, large, SET);
        const tp_transfer transfer = trial_transfer(&trial, SET);
        tp_queue *queue = queue_of(0, 0), *another;
        tp_recording *recording = record_trial(&trial, SET);
        tp_handle handle;
        assert_ok(tp_transfer_submit(&transfer, &queue, 1, &handle));
        const pid_t child = fork();
        if (child == 0) {
            alarm(30);
            const bool is_right = is_refused(tp_handle_wait(handle)) &&
                                  is_refused(tp_queue_wait(queue)) &&
                                  is_refused(tp_transfer_run(&transfer, &queue, 1)) &&
                                  is_refused(tp_recording_launch(recording, &queue, 1, nullptr)) &&
                                  is_refused(tp_queue_create(nullptr, 0, &another));
            tp_recording_destroy(recording);
            tp_queue_destroy(queue);
            tp_finalize();
            _exit(!is_right);
        }
        assert_int_equal(wait_for_child(child, false), 0);
        assert_ok(tp_handle_wait(handle));
        assert_true(trial_check(&trial, SET));
        tp_recording_destroy(recording);
        trial_close(&trial);
    }
}

/* The child either works or is refused, whenever the fork falls. */
static bool start_or_fork(int number)
{
    tp_context_info info;
    bool ok = true;
    for (int round = 0; ok && round < 200; round++) {
        if (number == 0) {
            ok = tp_context_describe(nullptr, &info) == TP_OK;
            tp_finalize();
            continue;
        }
        const pid_t child = fork();
        if (child == 0) {
            alarm(10);
            const tp_status status = tp_context_describe(nullptr, &info);
            _exit(status != TP_OK && !is_refused(status));
        }
        ok = wait_for_child(child, false) == 0;
    }
    return ok;
}

static void fork_meets_a_start(void **)
{
    if (on_gpu)
        skip(); /* no child can use CUDA */
    assert_on_threads(2, start_or_fork);
}

int main(int argc, char *argv[])
{
    const char *scene = getenv("SCENE");
    if (scene)
        return play(scene, argc, argv);
    choose_backend(argc, argv);
    struct CMUnitTest tests[2 + COUNT(scenes)] = {
        DEVICE_TEST(fork_meets_a_start), DEVICE_TEST(forked_child_gets_errors_and_parent_goes_on)};
    for (size_t s = 0; s < COUNT(scenes); s++)
        tests[2 + s] = (struct CMUnitTest){scenes[s].name, scene_ends_well,
                                           .initial_state = (void *)(uintptr_t)&scenes[s]};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
