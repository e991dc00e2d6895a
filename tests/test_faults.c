/* Each way to make a transfer, with a fault at each chance in turn. It must be exact or fail with
 * the cause, leave its buffers alone once it has, leak nothing, and not spoil the next call. */
#include "src/context.h"
#include "tests/faults.h"
#include "tests/support.h"

#include <inttypes.h>
#include <pthread.h>
#include <unistd.h>

enum { QUEUES = 2 };

struct attempt {
    tp_config config;
    tp_context *context;
    tp_queue *queues[QUEUES];
    tp_transfer transfer;
};

typedef tp_status way_fn(const struct attempt *attempt);

static tp_status run(const struct attempt *a)
{
    return tp_transfer_run(&a->transfer, a->queues, QUEUES);
}

static tp_status run_per_queue(const struct attempt *a)
{
    tp_transfer transfer = a->transfer;
    transfer.starts_per_queue = true;
    return tp_transfer_run(&transfer, a->queues, QUEUES);
}

/* With one queue it may need no plan. */
static tp_status enqueue(const struct attempt *a)
{
    tp_handle handle;
    const tp_status status = tp_transfer_enqueue(&a->transfer, a->queues, 1, &handle);
    return status ? status : tp_handle_wait(handle);
}

static tp_status submit(const struct attempt *a)
{
    tp_handle handle;
    const tp_status status = tp_transfer_submit(&a->transfer, a->queues, QUEUES, &handle);
    return status ? status : tp_handle_wait(handle);
}

/* The second makes a graph. */
static tp_status run_twice(const struct attempt *a)
{
    const tp_status status = run(a);
    return status ? status : run(a);
}

/* The second must follow the first, so they are two plans. */
static tp_status batch(const struct attempt *a)
{
    tp_handle handle;
    const tp_transfer transfers[] = {a->transfer, a->transfer};
    const tp_status status = tp_transfer_submit_batch(transfers, 2, a->queues, QUEUES, &handle);
    return status ? status : tp_handle_wait(handle);
}

static tp_status replay(const struct attempt *a)
{
    const tp_transfer *t = &a->transfer;
    const tp_binding same = {t->m, t->n, t->elem_size, t->src, t->src};
    tp_recording *recording;
    tp_handle handle;
    tp_status status = tp_recording_begin(a->context, &recording);
    status = status ? status : run(a);
    status = status ? status : tp_recording_end(recording);
    status = status ? status : tp_recording_bind(recording, &same, 1);
    status = status ? status : tp_recording_launch(recording, a->queues, QUEUES, &handle);
    status = status ? status : tp_handle_wait(handle);
    tp_recording_destroy(recording);
    return status;
}

static tp_status with_tiles(struct attempt a, way_fn *way)
{
    tp_event *gates[2] = {};
    const tp_tiling halves = {a.transfer.m, a.transfer.n, 0, (a.transfer.n + 1) / 2, gates};
    tp_status status = tp_event_create(a.context, 0, false, &gates[1]);
    status = status ? status : tp_queue_record(a.queues[0], gates[1]);
    status = status ? status : tp_tiles_create(a.context, &halves, &a.transfer.tiles);
    status = status ? status : way(&a);
    status = status ? status : tp_tiles_wait(a.transfer.tiles, 0, 1);
    tp_tiles_destroy(a.transfer.tiles);
    tp_event_destroy(a.context, gates[1]);
    return status;
}

static tp_status submit_tiles(const struct attempt *a)
{
    return with_tiles(*a, submit);
}

static tp_status replay_tiles(const struct attempt *a)
{
    return with_tiles(*a, replay);
}

/* Opens whatever the attempt still lacks. */
static tp_status open_and_try(struct attempt *a, way_fn *way)
{
    tp_status status = a->context ? TP_OK : tp_context_create(&a->config, &a->context);
    for (int q = 0; q < QUEUES && status == TP_OK; q++)
        status = a->queues[q] ? TP_OK : tp_queue_create(a->context, q, &a->queues[q]);
    return status ? status : way(a);
}

static void close_attempt(const struct attempt *a)
{
    for (int q = 0; q < QUEUES; q++)
        tp_queue_destroy(a->queues[q]);
    tp_context_destroy(a->context);
}

/* Unfused, these have more tiles than a ring has slots. */
#define TILED .m = 17, .n = 43, .nb = 8
static const struct pairing staged = {TILED, .form = {{}, {TP_MEMORY_DEVICE}}, .op = TP_TRANSPOSE};
static const struct pairing pinned = {TILED, .form = {{TP_MEMORY_PINNED}, {TP_MEMORY_DEVICE}},
                                      .op = TP_TRANSPOSE};
static const struct pairing plain = {TILED, .form = {{TP_MEMORY_PINNED}, {TP_MEMORY_DEVICE}}};
static const struct pairing two_blocks = {
    TILED, .form = {{TP_MEMORY_PINNED}, {TP_MEMORY_DEVICE, .cycle = {{}, {32, 2}}}}};
static const struct pairing two_staged_blocks = {
    TILED, .form = {{}, {TP_MEMORY_DEVICE, .cycle = {{}, {32, 2}}}}};
static const struct pairing scattered = {
    TILED,
    .form = {{},
             {TP_MEMORY_DEVICE, .cycle = {{}, {4, 2}}, .storage = TP_TILE_TABLE, .tile = {4, 4}}},
    .type = {TP_DOUBLE, TP_FLOAT}};

static const struct scenario {
    const struct pairing *pairing;
    way_fn *way;
    tp_executor executor;
    bool fuse;
} scenarios[] = {
    {&staged, run, TP_EXECUTOR_STREAM},
    {&staged, submit, TP_EXECUTOR_STREAM},
    {&staged, submit_tiles, TP_EXECUTOR_STREAM},
    {&staged, run, TP_EXECUTOR_GRAPH},
    {&staged, submit, TP_EXECUTOR_STARPU},
    {&pinned, run_twice, TP_EXECUTOR_STREAM},
    {&plain, enqueue, TP_EXECUTOR_STREAM, true},
    {&staged, enqueue, TP_EXECUTOR_STREAM, true},
    {&two_blocks, run_per_queue, TP_EXECUTOR_STREAM, true},
    {&two_staged_blocks, run_per_queue, TP_EXECUTOR_STREAM, true},
    {&two_blocks, submit, TP_EXECUTOR_STREAM, true},
    {&two_staged_blocks, enqueue, TP_EXECUTOR_STREAM, true},
    {&staged, replay, TP_EXECUTOR_STREAM, true},
    {&staged, replay_tiles, TP_EXECUTOR_STREAM, true},
    {&scattered, enqueue, TP_EXECUTOR_STREAM, true},
    {&scattered, batch, TP_EXECUTOR_STREAM, true},
    {&scattered, replay, TP_EXECUTOR_STREAM, true},
    {&scattered, batch, TP_EXECUTOR_STARPU, true},
    {&scattered, run, TP_EXECUTOR_STARPU, true},
};

static bool names_a_cause(const char *message)
{
    return strstr(message, "injected fault") || strstr(message, "out of memory") ||
           strstr(message, "cannot start a thread");
}

/* Some memory is freed by other threads, a little later. */
static bool soon_holds(int64_t held)
{
    for (int naps = 0; faults_held() != held && naps < 50000; naps++)
        usleep(100);
    return faults_held() == held;
}

struct victim {
    struct pair pair;
    enum direction direction;
    struct attempt attempt; /* with nothing open */
    way_fn *way;
    int64_t failures;
};

/* Returns what went wrong, or NULL. */
static const char *judge(struct victim *v, struct attempt *attempt, tp_status status, bool is_lost)
{
    if (status == TP_OK)
        return pair_check(&v->pair, v->direction) ? nullptr : "it succeeded, but is not exact";
    v->failures++;
    if (!names_a_cause(tp_error_message()))
        return tp_error_message();
    for (int g = 0; is_lost && g < attempt->context->gpu_count; g++)
        if (attempt->context->gpus[g].staging.inside > 0)
            return "its staging went on after it had failed";
    assert_true(pair_prepare(&v->pair, v->direction));
    for (int q = 0; q < QUEUES; q++)
        tp_queue_wait(attempt->queues[q]);
    if (!pair_is_untouched(&v->pair, v->direction))
        return "it went on writing after it had failed";
    if (!is_lost && (open_and_try(attempt, v->way) != TP_OK || !pair_check(&v->pair, v->direction)))
        return "the next call did not work";
    return nullptr;
}

/* Returns whether the fault came. */
static bool suffer(struct victim *v, enum fault fault, int64_t k, const char **wrong)
{
    struct attempt attempt = v->attempt;
    assert_true(pair_prepare(&v->pair, v->direction));
    const int64_t held = faults_held();
    faults_arm(fault, k);
    const tp_status status = open_and_try(&attempt, v->way);
    const bool came = faults_disarm();
    *wrong = judge(v, &attempt, status, fault == DEVICE_LOST);
    close_attempt(&attempt);
    if (!*wrong && !soon_holds(held))
        *wrong = "it leaked";
    return came;
}

static void open_victim(struct victim *v, const struct scenario *scenario, enum direction direction)
{
    *v = (struct victim){.direction = direction, .way = scenario->way};
    assert_true(pair_open(&v->pair, scenario->pairing));
    v->attempt.transfer = pair_transfer(&v->pair, direction);
    assert_ok(tp_config_init(&v->attempt.config));
    v->attempt.config.executor = scenario->executor;
    v->attempt.config.fuse = scenario->fuse;
    v->attempt.config.threads = 3;

    /* Closed queues are kept for reuse, which is no leak. */
    struct attempt first = v->attempt;
    assert_ok(open_and_try(&first, v->way));
    close_attempt(&first);
    usleep(20000);
}

static void suffer_at_every_chance(enum fault fault)
{
    /* On a GPU, each attempt pins memory for milliseconds. */
    const int64_t step = on_gpu ? 7 : 1;
    for (size_t s = 0; s < 2 * COUNT(scenarios); s++) {
        struct victim victim;
        open_victim(&victim, &scenarios[s / 2], (enum direction)(s % 2));
        const char *wrong = nullptr;
        int64_t k = 1;
        while (suffer(&victim, fault, k, &wrong) && !wrong)
            k += step;
        if (wrong)
            fail_msg("scenario %zu, %s, chance %" PRId64 ": %s", s / 2, direction_names[s % 2], k,
                     wrong);
        assert_true(victim.failures > 0);
        pair_close(&victim.pair);
    }
}

static void one_failure(void **)
{
    suffer_at_every_chance(ONCE);
}

static void lasting_failure(void **)
{
    suffer_at_every_chance(FOR_GOOD);
}

static void lost_device(void **)
{
    if (on_gpu)
        skip(); /* test_lifetime loses a real one */
    suffer_at_every_chance(DEVICE_LOST);
}

struct waiter {
    pthread_t thread;
    tp_handle handle;
    bool has_cause;
};

static void *wait_for_handle(void *argument)
{
    struct waiter *waiter = argument;
    waiter->has_cause =
        tp_handle_wait(waiter->handle) != TP_OK && names_a_cause(tp_error_message());
    return nullptr;
}

/* Two transfers fail, and a wait for the queue reports that while others wait for the handles. */
static void late_failure_wakes_every_waiter(void **)
{
    use_executor(TP_EXECUTOR_STARPU, true);
    struct trial trial;
    open_trial(&trial, (struct shape){TRANSPOSE, .m = 90, .n = 90}, SET);
    const tp_transfer transfer = trial_transfer(&trial, SET);
    tp_queue *queue;
    tp_handle failed[2], sound[2];
    struct waiter waiters[6];
    atomic_bool released;
    assert_ok(tp_queue_create(nullptr, 0, &queue));
    assert_ok(tp_transfer_submit(&transfer, &queue, 1, &sound[0]));
    assert_ok(tp_queue_wait(queue));
    hold_queue(queue, &released);
    for (size_t h = 0; h < COUNT(failed); h++)
        assert_ok(tp_transfer_submit(&transfer, &queue, 1, &failed[h]));
    for (size_t w = 0; w < COUNT(waiters); w++) {
        waiters[w].handle = failed[w % 2];
        assert_int_equal(pthread_create(&waiters[w].thread, nullptr, wait_for_handle, &waiters[w]),
                         0);
    }
    faults_arm(FOR_GOOD, 1);
    released = true;
    const tp_status status = tp_queue_wait(queue);
    for (size_t w = 0; w < COUNT(waiters); w++)
        pthread_join(waiters[w].thread, nullptr);
    faults_disarm();
    assert_int_not_equal(status, TP_OK);
    for (size_t w = 0; w < COUNT(waiters); w++)
        assert_true(waiters[w].has_cause);

    assert_ok(tp_transfer_submit(&transfer, &queue, 1, &sound[1]));
    assert_ok(tp_queue_wait(queue));
    tp_queue_destroy(queue);
    for (size_t h = 0; h < COUNT(failed); h++) {
        assert_int_not_equal(tp_handle_wait(failed[h]), TP_OK);
        assert_ok(tp_handle_wait(sound[h]));
    }
    trial_close(&trial);
}

/* What follows a failure on the queue's stream would otherwise move stale bytes. */
static void late_failure_stops_what_follows(void **)
{
    use_executor(TP_EXECUTOR_STARPU, false);
    struct trial trial;
    open_trial(&trial, (struct shape){MATRIX, .m = 1100, .n = 1100}, GET);
    const tp_transfer get = trial_transfer(&trial, GET);
    tp_transfer too_fine = trial_transfer(&trial, SET);
    tp_queue *queue = queue_of(0, 0);
    tp_event *event;
    too_fine.nb = 1;
    assert_ok(tp_event_create(nullptr, 0, false, &event));
    assert_ok(tp_transfer_submit(&too_fine, &queue, 1, nullptr));
    assert_fails(tp_transfer_enqueue(&get, &queue, 1, nullptr), TP_ERROR_LIMIT, "tasks");
    assert_ok(tp_transfer_submit(&too_fine, &queue, 1, nullptr));
    assert_fails(tp_queue_record(queue, event), TP_ERROR_LIMIT, "tasks");
    assert_true(trial_is_untouched(&trial, GET));
    assert_ok(tp_transfer_enqueue(&get, &queue, 1, nullptr));
    assert_true(trial_check(&trial, GET));
    assert_ok(tp_event_destroy(nullptr, event));
    trial_close(&trial);
}

static void poll_without_memory_tells_the_truth(void **)
{
    use_executor(TP_EXECUTOR_STREAM, true);
    struct trial trial;
    open_trial(&trial, (struct shape){MATRIX, TP_MEMORY_PINNED, .m = 9, .n = 9}, GET);
    atomic_bool released;
    bool done;
    hold_queue(queue_of(0, 0), &released);
    const tp_handle handle = magma_api_call(&api, &trial.shape, GET, &trial.operands, true);
    faults_arm(FOR_GOOD, 1);
    const tp_status status = tp_handle_test(handle, &done);
    const bool came = faults_disarm();
    released = true;
    assert_ok(tp_handle_wait(handle));
    assert_true(came && status == TP_OK && !done);
    trial_close(&trial);
}

/* More than a queue keeps apart. */
static void old_failures_are_not_forgotten(void **)
{
    use_executor(TP_EXECUTOR_STARPU, false);
    struct trial trial;
    open_trial(&trial, (struct shape){TRANSPOSE, .m = 1100, .n = 1100, .nb = 1}, SET);
    const tp_transfer too_fine = trial_transfer(&trial, SET);
    tp_queue *queue = queue_of(0, 0);
    tp_handle handles[30];
    for (size_t h = 0; h < COUNT(handles); h++) {
        assert_ok(tp_transfer_submit(&too_fine, &queue, 1, &handles[h]));
        assert_fails(tp_queue_wait(queue), TP_ERROR_LIMIT, "tasks");
        assert_ok(tp_queue_wait(queue));
    }
    for (size_t h = 0; h < COUNT(handles); h++)
        assert_fails(tp_handle_wait(handles[h]), TP_ERROR_LIMIT, "tasks");
    trial_close(&trial);
}

int main(int argc, char *argv[])
{
    choose_backend(argc, argv);
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(one_failure),
        DEVICE_TEST(lasting_failure),
        DEVICE_TEST(lost_device),
        DEVICE_TEST(late_failure_wakes_every_waiter),
        DEVICE_TEST(late_failure_stops_what_follows),
        DEVICE_TEST(poll_without_memory_tells_the_truth),
        DEVICE_TEST(old_failures_are_not_forgotten),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
