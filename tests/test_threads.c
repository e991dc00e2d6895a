/* Many threads at once, and objects that end while their work is in flight. */
#include "tests/support.h"
#include "tools/rig/soak.h"
#include "tools/rig/usage.h"

#include <unistd.h>

enum { THREADS = 16 };

static void threads_on_shared_and_separate_queues(void **)
{
    FOR_EACH_EXECUTOR
    {
        struct soak soak = {THREADS, 2 * MIB, executor};
        const bool ok = soak_open(&soak) && soak_run(&soak, 1000, 500);
        soak_close(&soak);
        assert_true(ok);
    }
}

/* Under StarPU the MAGMA calls still use the stream, so the two kinds of transfer meet at one
 * queue's staging memory. */
static bool transfer_in_the_one_queue(int number)
{
    const struct shape shape = shape_with_defaults((struct shape){MATRIX, .m = 190, .n = 190});
    struct trial trial;
    bool ok = trial_open(&trial, &shape);
    for (int round = 0; ok && round < 100; round++)
        ok = trial_prepare(&trial, SET) &&
             trial_run(&trial, &api, number % 2 ? MAGMA_ASYNC : NATIVE, SET) &&
             trial_check(&trial, SET);
    trial_close(&trial);
    return ok;
}

static void executors_share_a_queue(void **)
{
    setenv("TILEPIPE_SHUFFLE", "5", 1);
    use_executor(TP_EXECUTOR_STARPU, false);
    unsetenv("TILEPIPE_SHUFFLE");
    assert_on_threads(4, transfer_in_the_one_queue);
}

static bool goes_there_and_back(int number, void *dA, tp_queue *queue)
{
    int in[64], out[COUNT(in)] = {};
    for (size_t i = 0; i < COUNT(in); i++)
        in[i] = number + (int)i;
    const tp_layout device = tp_layout_device(0, dA, 8);
    const tp_transfer set = {8, 8, sizeof *in, 0, tp_layout_host(in, 8), device, TP_TRANSPOSE},
                      get = {8, 8, sizeof *in, 0, device, tp_layout_host(out, 8), TP_TRANSPOSE};
    return succeeded(tp_transfer_submit(&set, &queue, 1, nullptr)) &&
           succeeded(tp_transfer_run(&get, &queue, 1)) && memcmp(in, out, sizeof in) == 0;
}

/* Half count their starts, as MAGMA does. The others end the default context under everyone. */
static bool start_and_finalize(int number)
{
    bool ok = true;
    for (int round = 0; ok && round < 20; round++) {
        tp_queue *queue = nullptr;
        void *dA = nullptr;
        ok = (number % 2 || magma_init() == MAGMA_SUCCESS) &&
             succeeded(tp_queue_create(nullptr, 0, &queue)) &&
             succeeded(tp_device_alloc(nullptr, 0, 256, &dA)) &&
             goes_there_and_back(number, dA, queue);
        tp_queue_destroy(queue);
        tp_device_free(nullptr, dA);
        if (number % 2)
            tp_finalize();
        else
            ok &= magma_finalize() == MAGMA_SUCCESS;
    }
    return ok;
}

static void starts_and_ends_repeat_and_meet(void **)
{
    FOR_EACH_EXECUTOR
    {
        close_devices(nullptr);
        assert_on_threads(1, start_and_finalize);
        assert_on_threads(8, start_and_finalize);
    }
}

static void sleep_a_while(void *)
{
    usleep(3000);
}

enum { CONTEXT, QUEUE, RECORDING, TILES, OBJECTS };

static void destroy_in_flight(struct trial *trial, bool has_tiles, int first)
{
    tp_transfer transfer = trial_transfer(trial, GET);
    tp_context *context;
    tp_queue *queue;
    tp_recording *recording;
    tp_handle handle;
    assert_ok(tp_context_create(nullptr, &context));
    assert_ok(tp_queue_create(context, 0, &queue));
    if (has_tiles)
        assert_ok(tp_tiles_create(context, &(tp_tiling){transfer.m, transfer.n, 0, 100},
                                  &transfer.tiles));
    assert_ok(tp_recording_begin(context, &recording));
    assert_ok(tp_transfer_run(&transfer, &queue, 1));
    assert_ok(tp_recording_end(recording));
    call_in_queue(queue, sleep_a_while, nullptr);
    assert_ok(tp_recording_launch(recording, &queue, 1, nullptr));
    assert_ok(tp_transfer_submit(&transfer, &queue, 1, &handle));
    for (int turn = 0; turn < OBJECTS; turn++) {
        const int object = (first + turn) % OBJECTS;
        if (object == CONTEXT)
            tp_context_destroy(context);
        else if (object == QUEUE)
            tp_queue_destroy(queue);
        else if (object == RECORDING)
            tp_recording_destroy(recording);
        else
            tp_tiles_destroy(transfer.tiles);
    }
    assert_true(is_done(handle) && trial_check(trial, GET));
}

static void objects_end_in_any_order_with_work_in_flight(void **)
{
    FOR_EACH_EXECUTOR
    {
        struct trial trial;
        open_trial(&trial, (struct shape){TRANSPOSE, .m = 500, .n = 600}, GET);
        for (int way = 0; way < 2 * OBJECTS; way++)
            destroy_in_flight(&trial, way % 2, way / 2);
        trial_close(&trial);
    }
}

static void context_outlasts_default_and_abandoned_queues(void **)
{
    FOR_EACH_EXECUTOR
    for (int abandons = 0; abandons < 2; abandons++) {
        struct trial trial;
        open_trial(&trial, (struct shape){TRANSPOSE, .m = 900, .n = 900}, GET);
        const tp_transfer transfer = trial_transfer(&trial, GET);
        tp_context *context;
        tp_queue *queue, *keeps_the_stream;
        assert_ok(tp_queue_default(nullptr, 0, &keeps_the_stream));
        assert_ok(tp_context_create(nullptr, &context));
        assert_ok(abandons ? tp_queue_wrap(context, 0, nullptr, &queue)
                           : tp_queue_default(context, 0, &queue));
        call_in_queue(queue, sleep_a_while, nullptr);
        assert_ok(tp_transfer_submit(&transfer, &queue, 1, nullptr));
        tp_queue_abandon(queue);
        tp_context_destroy(context);
        assert_ok(tp_queue_wait(keeps_the_stream));
        assert_true(trial_check(&trial, GET));
        trial_close(&trial);
    }
}

static tp_handle awaited;

static bool wait_or_destroy(int number)
{
    if (number > 0)
        return tp_handle_wait(awaited) == TP_OK;
    tp_queue_destroy(awaited.queue);
    return true;
}

static void queue_ends_under_its_waiters(void **)
{
    FOR_EACH_EXECUTOR
    {
        struct trial trial;
        open_trial(&trial, (struct shape){MATRIX, TP_MEMORY_PINNED, .m = 30, .n = 30}, SET);
        const tp_transfer transfer = trial_transfer(&trial, SET);
        for (int round = 0; round < 20; round++) {
            tp_queue *queue;
            assert_ok(tp_queue_create(nullptr, 0, &queue));
            call_in_queue(queue, sleep_a_while, nullptr);
            assert_ok((round % 2 ? tp_transfer_submit : tp_transfer_enqueue)(&transfer, &queue, 1,
                                                                             &awaited));
            assert_on_threads(4, wait_or_destroy);
            assert_true(trial_check(&trial, SET));
        }
        trial_close(&trial);
    }
}

static void dropped_handles_cost_nothing(void **)
{
    use_executor(TP_EXECUTOR_STREAM, true);
    struct trial trial;
    open_trial(&trial, (struct shape){MATRIX, TP_MEMORY_PINNED, .m = 4, .n = 4}, SET);
    const tp_transfer transfer = trial_transfer(&trial, SET);
    tp_queue *queue = queue_of(0, 0);
    tp_handle dropped;
    int64_t heap = 0;
    for (int round = 0; round < 500; round++) {
        for (int t = 0; t < 100; t++)
            assert_ok(tp_transfer_submit(&transfer, &queue, 1, &dropped));
        assert_ok(tp_queue_wait(queue));
        heap = round == 50 ? usage_of_heap() : heap;
    }
    assert_true(usage_of_heap() < heap + MIB / 4 && trial_check(&trial, SET));
    trial_close(&trial);
}

int main(int argc, char *argv[])
{
    choose_backend(argc, argv);
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(threads_on_shared_and_separate_queues),
        DEVICE_TEST(executors_share_a_queue),
        DEVICE_TEST(starts_and_ends_repeat_and_meet),
        DEVICE_TEST(objects_end_in_any_order_with_work_in_flight),
        DEVICE_TEST(context_outlasts_default_and_abandoned_queues),
        DEVICE_TEST(queue_ends_under_its_waiters),
        DEVICE_TEST(dropped_handles_cost_nothing),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
