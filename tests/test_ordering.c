/* What holds when each kind of call returns. Queues are held and released, so that these test
 * order and not timing. */
#include "tests/support.h"

#include <unistd.h>

static void source_is_read_after_every_queues_earlier_work(void **)
{
    static const struct shape shapes[] = {
        {MATRIX, .m = 4, .n = 4},
        {MATRIX, .m = 75, .n = 9, .lda = 77},
        {MATRIX, .m = 76, .n = 40, .lda = 77},
        {MATRIX, .m = 600, .n = 600},
        {TRANSPOSE, .m = 9, .n = 7, .nb = 8},
        {TRANSPOSE, .m = 40, .n = 40, .nb = 8},
        {TRANSPOSE_MGPU, .m = 500, .n = 500, .nb = 32, .devices = 3},
        {TRANSPOSE_MGPU, .m = 9, .n = 20, .nb = 8, .devices = 3},
        {ROW_CYCLIC, .m = 7, .n = 9, .nb = 8, .devices = 3},
        {ROW_CYCLIC, .m = 15, .n = 9, .nb = 8, .devices = 3},
        {ROW_CYCLIC, .m = 90, .n = 90, .nb = 8, .devices = 3},
    };
    FOR_EACH_EXECUTOR
    for (size_t s = 0; s < COUNT(shapes); s++)
        for (int way = 0; way < 2 * INTERFACES; way++) {
            struct shape shape = shapes[s];
            shape.memory = way < INTERFACES ? TP_MEMORY_PAGEABLE : TP_MEMORY_PINNED;
            const enum interface interface = (enum interface)(way % INTERFACES);
            if (shape.routine == ROW_CYCLIC && interface < NATIVE)
                continue; /* as in MAGMA, its blocks follow only their own queues */
            struct trial trial;
            struct producer producer;
            open_trial(&trial, shape, SET);
            produce_late(
                &producer, &trial,
                queue_of(trial.shape.devices - 1,
                         magma_api_queues_used(&trial.shape, 0) > 1 && interface < NATIVE));
            assert_true(trial_run(&trial, &api, interface, SET));
            assert_true(trial_check(&trial, SET));
            trial_close(&trial);
        }
}

/* Small blocks and large ones: with no gaps, in runs of a multiple of 16 bytes, and in others. */
static void lone_blocks_are_read_after_their_queues_earlier_work(void **)
{
    use_executor(TP_EXECUTOR_STREAM, true);
    tp_event *produced;
    assert_ok(tp_event_create(nullptr, 0, false, &produced));
    for (int64_t lda = 11; lda < 2000; lda *= 101)
        for (int64_t m = lda - 2; m <= lda; m++) {
            struct trial trial;
            struct producer producer;
            open_trial(
                &trial,
                (struct shape){COL_CYCLIC, .m = m, .n = 11, .nb = 4, .devices = 2, .lda = lda},
                SET);
            produce_late(&producer, &trial, queue_of(0, 0));
            assert_ok(tp_queue_record(queue_of(0, 0), produced));
            assert_ok(tp_queue_await(queue_of(1, 0), produced));
            assert_true(trial_run(&trial, &api, MAGMA, SET));
            assert_true(trial_check(&trial, SET));
            trial_close(&trial);
        }
    assert_ok(tp_event_destroy(nullptr, produced));
}

static void release_soon(void *released)
{
    usleep(5000);
    *(atomic_bool *)released = true;
}

static void blocking_routines_drain_even_an_idle_device(void **)
{
    FOR_EACH_EXECUTOR
    for (int64_t n = 0; n <= 12; n += 4) {
        struct trial trial;
        open_trial(&trial, (struct shape){COL_CYCLIC, TP_MEMORY_PINNED, 5, n, 4, .devices = 3},
                   GET);
        atomic_bool drained = false;
        call_in_queue(queue_of(2, 0), release_soon, &drained);
        assert_true(trial_run(&trial, &api, MAGMA, GET));
        assert_true(drained);
        assert_true(trial_check(&trial, GET));
        trial_close(&trial);
    }
}

static void transposed_routines_finish_in_every_queue(void **)
{
    FOR_EACH_EXECUTOR
    for (int q = 0; q < 4; q++) {
        struct trial trial;
        open_trial(&trial,
                   (struct shape){TRANSPOSE_MGPU, TP_MEMORY_PINNED, 1500, 1500, 64, .devices = 2},
                   GET);
        magma_api_call(&api, &trial.shape, GET, &trial.operands, false);
        if (executor != TP_EXECUTOR_STARPU)
            magma_queue_sync(api.queues[q / 2][q % 2]);
        assert_true(trial_check(&trial, GET));
        trial_close(&trial);
    }
}

/* Two blocks leave the last queue without one, and three do not. */
static void lone_blocks_finish_in_every_queue(void **)
{
    use_executor(TP_EXECUTOR_STREAM, true);
    tp_queue *const queues[] = {queue_of(0, 0), queue_of(1, 0), queue_of(2, 0)};
    for (int way = 0; way < 8; way++) {
        struct trial trial;
        open_trial(
            &trial,
            (struct shape){COL_CYCLIC, TP_MEMORY_PINNED, 5, way & 1 ? 7 : 11, 4, .devices = 3},
            GET);
        tp_transfer transfer =
            shape_transfer(&trial.shape, GET, trial.operands.A, trial.operands.parts);
        transfer.starts_per_queue = way & 2;
        atomic_bool released = false;
        call_in_queue(queues[1], release_soon, &released);
        assert_ok(tp_transfer_submit(&transfer, queues, 3, nullptr));
        assert_ok(tp_queue_wait(queues[way & 4 ? 2 : 0]));
        assert_true(released);
        assert_true(trial_check(&trial, GET));
        trial_close(&trial);
    }
}

static void a_queue_may_be_given_twice(void **)
{
    tp_handle handle;
    FOR_EACH_EXECUTOR
    {
        tp_queue *const queues[] = {queue_of(0, 0), queue_of(0, 1), queue_of(0, 0)};
        struct trial trial;
        open_trial(&trial, (struct shape){MATRIX, TP_MEMORY_PINNED, 5, 7}, GET);
        const tp_transfer transfer =
            shape_transfer(&trial.shape, GET, trial.operands.A, trial.operands.parts);
        assert_ok(tp_transfer_submit(&transfer, queues, 3, &handle));
        assert_ok(tp_handle_wait(handle));
        assert_true(trial_check(&trial, GET));
        trial_close(&trial);
    }
}

static void async_copies_free_pageable_memory_on_return(void **)
{
    FOR_EACH_EXECUTOR
    for (int64_t side = 5; side < 2000; side *= 4) {
        struct trial trial;
        open_trial(&trial, (struct shape){MATRIX, .m = side, .n = side}, SET);
        const tp_handle handle = magma_api_call(&api, &trial.shape, SET, &trial.operands, true);
        memset(trial_whole(&trial)->start, 0, trial_whole(&trial)->bytes);
        assert_ok(tp_handle_wait(handle));
        assert_true(trial_check(&trial, SET));

        assert_true(trial_prepare(&trial, GET));
        magma_api_call(&api, &trial.shape, GET, &trial.operands, true);
        assert_true(trial_check(&trial, GET));
        assert_int_equal(context_info().starpu_tasks, 0);
        trial_close(&trial);
    }
}

static void submitting_returns_while_the_queue_is_held(void **)
{
    FOR_EACH_EXECUTOR
    for (int way = 0; way < 8; way++) {
        const enum direction direction = (enum direction)(way & 1);
        const int64_t side = way & 2 ? 1100 : 9;
        struct trial trial;
        open_trial(&trial, (struct shape){TRANSPOSE, (tp_memory)(way >> 2), side, side, 4},
                   direction);
        atomic_bool released;
        hold_queue(queue_of(0, 1), &released);
        const tp_handle handle =
            magma_api_call(&api, &trial.shape, direction, &trial.operands, true);
        usleep(2000);
        const bool done_early = is_done(handle);
        released = true;
        assert_false(done_early);
        assert_ok(tp_handle_wait(handle));
        assert_true(is_done(handle));
        assert_true(trial_check(&trial, direction));
        trial_close(&trial);
    }
}

/* More pieces than CUDA would queue host functions for. */
static void large_pageable_transfer_is_submitted_at_once(void **)
{
    use_executor(TP_EXECUTOR_STREAM, true);
    for (enum routine routine = MATRIX; routine <= TRANSPOSE; routine += TRANSPOSE) {
        struct trial trial;
        open_trial(&trial, (struct shape){routine, .m = 8192, .n = 4096}, SET);
        for (enum direction direction = SET; direction < DIRECTIONS; direction++) {
            const tp_transfer transfer = trial_transfer(&trial, direction);
            tp_queue *queue = queue_of(0, 0);
            atomic_bool released;
            assert_true(trial_prepare(&trial, direction));
            hold_queue(queue, &released);
            assert_ok(tp_transfer_submit(&transfer, &queue, 1, nullptr));
            released = true;
            assert_ok(tp_queue_wait(queue));
            assert_true(trial_check(&trial, direction));
        }
        trial_close(&trial);
    }
}

static void handle_does_not_wait_for_later_work(void **)
{
    FOR_EACH_EXECUTOR
    {
        struct trial trial;
        open_trial(&trial, (struct shape){MATRIX, TP_MEMORY_PINNED, .m = 300, .n = 300}, SET);
        const tp_transfer transfer = trial_transfer(&trial, SET);
        tp_queue *queue = queue_of(0, 0);
        tp_handle handles[100];
        for (size_t h = 0; h < COUNT(handles); h++)
            assert_ok(tp_transfer_submit(&transfer, &queue, 1, &handles[h]));
        atomic_bool released;
        hold_queue(queue, &released);
        assert_ok(tp_handle_wait(handles[COUNT(handles) - 1]));
        assert_true(is_done(handles[0]));
        released = true;
        assert_ok(tp_queue_wait(queue));
        assert_true(trial_check(&trial, SET));
        trial_close(&trial);
    }
}

/* There and back with no wait in between, through whichever executors the two calls use. */
static void transfers_in_a_queue_keep_their_order(void **)
{
    FOR_EACH_EXECUTOR
    for (int way = 0; way < 4; way++) {
        struct trial there, back;
        const struct shape shape = {TRANSPOSE, .m = 800, .n = 700};
        open_trial(&there, shape, SET);
        open_trial(&back, shape, GET);
        expect_values_of(&back, &there);
        const tp_transfer set = trial_transfer(&there, SET);
        tp_transfer get = trial_transfer(&back, GET);
        get.src = set.dst;
        tp_queue *queue;
        tp_handle handle;
        assert_ok(tp_queue_create(nullptr, 0, &queue));
        assert_ok((way & 1 ? tp_transfer_enqueue : tp_transfer_submit)(&set, &queue, 1, nullptr));
        assert_ok((way & 2 ? tp_transfer_enqueue : tp_transfer_submit)(&get, &queue, 1, &handle));
        tp_queue_destroy(queue);
        assert_true(is_done(handle));
        assert_true(trial_check(&back, GET));
        trial_close(&there);
        trial_close(&back);
    }
}

/* Each queue waits for the one before, and holds staging memory meanwhile. */
static void chained_queues_all_finish(void **)
{
    FOR_EACH_EXECUTOR
    {
        struct trial trials[2 * DEVICES];
        tp_queue *queues[COUNT(trials)];
        tp_event *event;
        assert_ok(tp_event_create(nullptr, 0, false, &event));
        for (size_t t = 0; t < COUNT(trials); t++) {
            open_trial(&trials[t], (struct shape){MATRIX, .m = 1500, .n = 1500}, SET);
            assert_ok(tp_queue_create(nullptr, 0, &queues[t]));
        }
        atomic_bool released = true;
        if (executor != TP_EXECUTOR_STARPU) /* there, recording an event waits for the transfer */
            hold_queue(queues[0], &released);
        for (size_t t = 0; t < COUNT(trials); t++) {
            const tp_transfer transfer = trial_transfer(&trials[t], SET);
            assert_ok(tp_queue_await(queues[t], event));
            assert_ok(tp_transfer_submit(&transfer, &queues[t], 1, nullptr));
            assert_ok(tp_queue_record(queues[t], event));
        }
        released = true;
        assert_ok(tp_event_wait(nullptr, event));
        for (size_t t = 0; t < COUNT(trials); t++) {
            assert_true(trial_check(&trials[t], SET));
            tp_queue_destroy(queues[t]);
            trial_close(&trials[t]);
        }
        assert_in_range(context_info().pinned_bytes, 1, 128 * MIB);
        assert_ok(tp_event_destroy(nullptr, event));
    }
}

/* Each has a pageable transfer that is larger than all staging memory, and the first is held until
 * the second's is done. */
static void held_queue_does_not_starve_the_one_it_waits_for(void **)
{
    use_executor(TP_EXECUTOR_STREAM, true);
    struct trial trials[2];
    tp_queue *held = queue_of(0, 0), *other = queue_of(0, 1);
    tp_event *event;
    atomic_bool released;
    for (size_t t = 0; t < COUNT(trials); t++)
        open_trial(&trials[t], (struct shape){MATRIX, .m = 8192, .n = 4096}, SET);
    const tp_transfer first = trial_transfer(&trials[0], SET),
                      second = trial_transfer(&trials[1], SET);
    assert_ok(tp_event_create(nullptr, 0, false, &event));
    hold_queue(other, &released);
    assert_ok(tp_transfer_submit(&second, &other, 1, nullptr));
    assert_ok(tp_queue_record(other, event));
    assert_ok(tp_queue_await(held, event));
    assert_ok(tp_transfer_submit(&first, &held, 1, nullptr));
    released = true;
    assert_ok(tp_queue_wait(held));
    for (size_t t = 0; t < COUNT(trials); t++) {
        assert_true(trial_check(&trials[t], SET));
        trial_close(&trials[t]);
    }
    assert_ok(tp_event_destroy(nullptr, event));
}

static void staging_memory_passes_on_once_its_queue_is_done(void **)
{
    use_executor(TP_EXECUTOR_STREAM, true);
    struct trial first, second;
    const struct shape shape = {MATRIX, .m = 75, .n = 9, .lda = 77};
    open_trial(&first, shape, SET);
    open_trial(&second, shape, GET);
    const tp_transfer set = trial_transfer(&first, SET), get = trial_transfer(&second, GET);
    tp_queue *held = queue_of(0, 0), *other = queue_of(0, 1);
    assert_ok(tp_transfer_enqueue(&set, &held, 1, nullptr));
    assert_ok(tp_queue_wait(held));
    const size_t for_one = context_info().pinned_bytes;
    assert_ok(tp_transfer_run(&get, &other, 1));
    assert_int_equal(context_info().pinned_bytes, for_one);

    atomic_bool released;
    assert_true(trial_prepare(&first, SET) && trial_prepare(&second, GET));
    hold_queue(held, &released);
    assert_ok(tp_transfer_submit(&set, &held, 1, nullptr));
    assert_ok(tp_transfer_run(&get, &other, 1));
    released = true;
    assert_true(context_info().pinned_bytes > for_one);
    assert_ok(tp_queue_wait(held));
    assert_true(trial_check(&first, SET) && trial_check(&second, GET));
    trial_close(&first);
    trial_close(&second);
}

/* Each is staged at once, while the copies of the others may still be reading their slots. */
static void small_uploads_in_flight_keep_their_slots(void **)
{
    use_executor(TP_EXECUTOR_STREAM, true);
    struct trial trials[2 * DEVICES];
    tp_queue *queues[COUNT(trials)];
    for (size_t t = 0; t < COUNT(trials); t++) {
        open_trial(&trials[t], (struct shape){MATRIX, .m = 75, .n = 90, .lda = 77}, SET);
        assert_ok(tp_queue_create(nullptr, 0, &queues[t]));
    }
    for (size_t t = 0; t < COUNT(trials); t++) {
        const tp_transfer transfer = trial_transfer(&trials[t], SET);
        assert_ok(tp_transfer_enqueue(&transfer, &queues[t], 1, nullptr));
    }
    for (size_t t = 0; t < COUNT(trials); t++) {
        tp_queue_destroy(queues[t]);
        assert_true(trial_check(&trials[t], SET));
        trial_close(&trials[t]);
    }
}

int main(int argc, char *argv[])
{
    choose_backend(argc, argv);
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(source_is_read_after_every_queues_earlier_work),
        DEVICE_TEST(lone_blocks_are_read_after_their_queues_earlier_work),
        DEVICE_TEST(blocking_routines_drain_even_an_idle_device),
        DEVICE_TEST(transposed_routines_finish_in_every_queue),
        DEVICE_TEST(lone_blocks_finish_in_every_queue),
        DEVICE_TEST(a_queue_may_be_given_twice),
        DEVICE_TEST(async_copies_free_pageable_memory_on_return),
        DEVICE_TEST(submitting_returns_while_the_queue_is_held),
        DEVICE_TEST(large_pageable_transfer_is_submitted_at_once),
        DEVICE_TEST(handle_does_not_wait_for_later_work),
        DEVICE_TEST(transfers_in_a_queue_keep_their_order),
        DEVICE_TEST(chained_queues_all_finish),
        DEVICE_TEST(held_queue_does_not_starve_the_one_it_waits_for),
        DEVICE_TEST(staging_memory_passes_on_once_its_queue_is_done),
        DEVICE_TEST(small_uploads_in_flight_keep_their_slots),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
