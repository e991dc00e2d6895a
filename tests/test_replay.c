/* Batches and recordings: their results, their order, their memory, and their misuse. */
#include "tests/program.h"

#include <malloc.h>
#include <pthread.h>

static const struct {
    int count;
    int64_t side, largest;
} programs[] = {
    {1, 50, 50},    {3, 50, 50},    {40, 60, 30},   {300, 400, 12},
    {200, 701, 90}, {12, 701, 701}, {60, 512, 200},
};

static void run_as_batch_and_recording(uint64_t seed, int count, int64_t side, int64_t largest)
{
    struct program program;
    tp_handle handle;
    program_draw(&program, seed, count, side, largest);
    program_prepare(&program, 1);
    assert_ok(tp_transfer_submit_batch(program.transfers, count, program.queues, PROGRAM_DEVICES,
                                       &handle));
    assert_ok(tp_handle_wait(handle));
    program_check(&program);

    program_prepare(&program, 0);
    tp_recording *recording = program_record(&program);
    program_check(&program); /* nothing has moved */
    for (int runs = 1; runs <= 2; runs++) {
        program_prepare(&program, runs);
        for (int r = 1; r < runs; r++)
            assert_ok(tp_recording_launch(recording, program.queues, PROGRAM_DEVICES, nullptr));
        launch_and_wait(recording, program.queues, PROGRAM_DEVICES);
        program_check(&program);
    }
    tp_recording_destroy(recording);
    program_close(&program);
}

static void random_programs_are_exact(void **)
{
    uint64_t seed = 0;
    FOR_EACH_EXECUTOR
    for (size_t p = 0; p < COUNT(programs); p++)
        run_as_batch_and_recording(seed++, programs[p].count, programs[p].side,
                                   programs[p].largest);
}

static void unfused_programs_are_exact(void **)
{
    use_executor(TP_EXECUTOR_STREAM, false);
    run_as_batch_and_recording(0, 30, 600, 400);
}

static void programs_without_memory_are_exact(void **)
{
    use_executor_without_memory(TP_EXECUTOR_STREAM);
    run_as_batch_and_recording(0, 40, 60, 30);
    assert_int_equal(context_info().graph_bytes, 0);
}

/* More than are compared with one another at once. */
static void long_program_is_exact(void **)
{
    use_executor(TP_EXECUTOR_STREAM, true);
    run_as_batch_and_recording(3, 5000, 600, 4);
}

static void magma_calls_are_recorded(void **)
{
    FOR_EACH_EXECUTOR
    for (int way = 0; way < 2 * ROUTINES; way++) {
        const enum routine routine = (enum routine)(way / 2);
        const struct shape shape = {routine,
                                    (tp_memory)(way % 2),
                                    routine == VECTOR ? 1 : 700,
                                    611,
                                    48,
                                    .devices = routine > TRANSPOSE ? 3 : 1};
        struct trial there, back;
        open_trial(&there, shape, SET);
        open_trial(&back, shape, GET);
        expect_values_of(&back, &there);
        memcpy((void *)back.operands.parts, (void *)there.operands.parts,
               sizeof back.operands.parts);
        tp_recording *recording;
        assert_ok(tp_recording_begin(nullptr, &recording));
        assert_true(trial_run(&there, &api, MAGMA, SET));
        assert_true(trial_run(&back, &api, MAGMA_ASYNC, GET));
        assert_ok(tp_recording_end(recording));

        tp_queue *queues[DEVICES];
        const tp_context_info before = context_info();
        for (int replay = 0; replay < 2; replay++) {
            assert_true(trial_prepare(&there, SET) && trial_prepare(&back, GET));
            launch_and_wait(recording, queues, all_queues(queues));
            assert_true(trial_check(&there, SET) && trial_check(&back, GET));
        }
        const bool on_starpu = executor == TP_EXECUTOR_STARPU;
        assert_int_equal(context_info().graph_launches - before.graph_launches, on_starpu ? 0 : 2);
        assert_int_equal(context_info().starpu_tasks > before.starpu_tasks, on_starpu);
        tp_recording_destroy(recording);
        trial_close(&there);
        trial_close(&back);
    }
}

enum { TILE = 16, TILES_ACROSS = 32, TILES = TILES_ACROSS * TILES_ACROSS };

static void small_tiles_become_one_kernel(void **)
{
    use_executor(TP_EXECUTOR_STREAM, true);
    tp_queue *queue = queue_of(0, 0);
    tp_transfer *tiles = calloc(TILES, sizeof *tiles);
    for (int way = 0; way < 4; way++) {
        const enum direction direction = (enum direction)(way & 1);
        const int64_t side = TILE * TILES_ACROSS;
        struct trial trial;
        open_trial(&trial, (struct shape){MATRIX, (tp_memory)(way >> 1), side, side}, direction);
        for (int64_t t = 0; t < TILES; t++) {
            const int64_t cell = t * 389 % TILES;
            const int64_t offset = (cell % TILES_ACROSS + cell / TILES_ACROSS * side) * TILE;
            tiles[t] = trial_transfer(&trial, direction);
            tiles[t].m = tiles[t].n = TILE;
            tiles[t].src.data[0] = (double *)tiles[t].src.data[0] + offset;
            tiles[t].dst.data[0] = (double *)tiles[t].dst.data[0] + offset;
        }
        const uint64_t before = context_info().planned_tasks;
        assert_ok(tp_transfer_submit_batch(tiles, TILES, &queue, 1, nullptr));
        assert_ok(tp_queue_wait(queue));
        assert_true(trial_check(&trial, direction));
        const int slots = 4; /* each with a pack or an unpack, and a kernel */
        assert_int_equal(context_info().planned_tasks - before,
                         trial.shape.memory == TP_MEMORY_PINNED ? 1 : 2 * slots);
        trial_close(&trial);
    }
    free(tiles);
}

static void misuse_is_refused(void **)
{
    use_executor(TP_EXECUTOR_STREAM, true);
    struct trial trial;
    open_trial(&trial, (struct shape){MATRIX, .m = 9, .n = 9}, SET);
    tp_transfer pair[] = {trial_transfer(&trial, SET), trial_transfer(&trial, SET)};
    tp_queue *queue = queue_of(0, 0), *elsewhere = queue_of(1, 0);
    tp_recording *recording, *second;
    tp_handle handle;

    assert_ok(tp_recording_begin(nullptr, &recording));
    assert_fails(tp_recording_begin(nullptr, &second), TP_ERROR_ARGUMENT, "recording already");
    assert_ok(tp_transfer_run(pair, &queue, 1));
    assert_fails(tp_recording_launch(recording, &queue, 1, &handle), TP_ERROR_ARGUMENT,
                 "not been ended");
    assert_fails(tp_handle_wait(handle), TP_ERROR_ARGUMENT, "refused");
    assert_ok(tp_recording_end(recording));
    assert_fails(tp_recording_end(recording), TP_ERROR_ARGUMENT, "ended already");
    assert_fails(tp_recording_launch(recording, &elsewhere, 1, nullptr), TP_ERROR_ARGUMENT,
                 "queue on device 0");
    assert_fails(tp_recording_launch(nullptr, &queue, 1, nullptr), TP_ERROR_ARGUMENT, "NULL");
    tp_recording_destroy(recording);

    pair[1].src.ld[0] = 1;
    assert_fails(tp_transfer_submit_batch(pair, 2, &queue, 1, nullptr), TP_ERROR_ARGUMENT,
                 "transfer 1: the source's leading dimension");
    assert_fails(tp_transfer_submit_batch(pair, TP_MAX_BATCH + 1, &queue, 1, nullptr),
                 TP_ERROR_LIMIT, "at most");
    assert_fails(tp_transfer_submit_batch(pair, -1, &queue, 1, nullptr), TP_ERROR_ARGUMENT,
                 "negative");
    assert_ok(tp_recording_begin(nullptr, &recording));
    assert_ok(tp_transfer_run(&pair[0], &queue, 1));
    assert_fails(tp_transfer_run(&pair[1], &queue, 1), TP_ERROR_ARGUMENT, "leading dimension");
    assert_fails(tp_recording_end(recording), TP_ERROR_ARGUMENT, "leading dimension");
    assert_fails(tp_recording_launch(recording, &queue, 1, nullptr), TP_ERROR_ARGUMENT,
                 "lacks a transfer");
    tp_recording_destroy(recording);
    assert_ok(tp_queue_wait(queue));
    assert_true(trial_is_untouched(&trial, SET));

    /* Destroying a recording that was never ended lets transfers run again. */
    assert_ok(tp_recording_begin(nullptr, &recording));
    tp_recording_destroy(recording);
    assert_ok(tp_transfer_run(pair, &queue, 1));
    assert_true(trial_check(&trial, SET));
    trial_close(&trial);
}

static void batches_in_flight_share_a_table(void **)
{
    enum { BATCHES = 40, IN_EACH = 8 };
    use_executor(TP_EXECUTOR_STREAM, true);
    struct trial trial;
    open_trial(&trial, (struct shape){MATRIX, TP_MEMORY_PINNED, 1, BATCHES * IN_EACH}, SET);
    tp_queue *queue = queue_of(0, 0);
    tp_transfer element = trial_transfer(&trial, SET), batch[IN_EACH];
    element.n = 1;
    atomic_bool released;
    hold_queue(queue, &released);
    for (int b = 0; b < BATCHES; b++) {
        for (int t = 0; t < IN_EACH; t++) {
            batch[t] = element;
            element.src.data[0] = (double *)element.src.data[0] + 1;
            element.dst.data[0] = (double *)element.dst.data[0] + 1;
        }
        assert_ok(tp_transfer_submit_batch(batch, IN_EACH, &queue, 1, nullptr));
    }
    released = true;
    assert_ok(tp_queue_wait(queue));
    assert_true(trial_check(&trial, SET));
    assert_int_equal(context_info().planned_tasks, BATCHES);
    assert_int_equal(context_info().pinned_bytes, 4 * MIB);
    trial_close(&trial);
}

static void every_kind_of_refusal_fails_the_recording(void **)
{
    use_executor(TP_EXECUTOR_STREAM, true);
    tp_recording *recording;
    assert_ok(tp_recording_begin(nullptr, &recording));
    capture_stderr();
    magmablas_dsetmatrix_transpose(4, 4, 2, nullptr, 1, nullptr, 4, nullptr, 4, api.queues[0]);
    assert_contains(captured_stderr(), "dsetmatrix_transpose");
    assert_fails(tp_recording_end(recording), TP_ERROR_ARGUMENT, "dsetmatrix_transpose");
    tp_recording_destroy(recording);

    assert_ok(tp_recording_begin(nullptr, &recording));
    assert_fails(tp_recording_launch(nullptr, nullptr, 0, nullptr), TP_ERROR_ARGUMENT, "NULL");
    assert_fails(tp_recording_end(recording), TP_ERROR_ARGUMENT, "lacks a transfer");
    tp_recording_destroy(recording);
}

static void empty_recording_and_batch_only_order_their_queues(void **)
{
    FOR_EACH_EXECUTOR
    {
        tp_queue *queues[] = {queue_of(0, 0), queue_of(1, 0)};
        tp_recording *recording;
        tp_handle handles[2];
        atomic_bool released;
        assert_ok(tp_recording_begin(nullptr, &recording));
        assert_ok(tp_recording_end(recording));
        hold_queue(queues[1], &released);
        assert_ok(tp_recording_launch(recording, queues, 2, &handles[0]));
        assert_ok(tp_transfer_submit_batch(nullptr, 0, queues, 2, &handles[1]));
        const bool done_early = is_done(handles[0]) || is_done(handles[1]);
        released = true;
        assert_false(done_early);
        assert_ok(tp_handle_wait(handles[1]));
        tp_recording_destroy(recording);
    }
}

static void *run_trial(void *trial)
{
    return trial_run(trial, &api, MAGMA, SET) ? trial : nullptr;
}

static void *begin_and_exit(void *recording)
{
    return tp_recording_begin(nullptr, recording) == TP_OK ? recording : nullptr;
}

static void *on_a_thread(void *(*run)(void *), void *argument)
{
    pthread_t thread;
    void *result;
    assert_int_equal(pthread_create(&thread, nullptr, run, argument), 0);
    pthread_join(thread, &result);
    return result;
}

static void recording_takes_its_own_threads_transfers_and_launches(void **)
{
    use_executor(TP_EXECUTOR_STREAM, true);
    struct trial inner, foreign;
    open_trial(&inner, (struct shape){TRANSPOSE, .m = 90, .n = 80}, SET);
    open_trial(&foreign, inner.shape, SET);
    tp_queue *queue = queue_of(0, 0);
    tp_recording *part = record_trial(&inner, SET), *whole;
    assert_ok(tp_recording_begin(nullptr, &whole));
    launch_and_wait(part, &queue, 1);
    tp_recording *abandoned = nullptr; /* by a thread whose identity the next may inherit */
    assert_true(on_a_thread(begin_and_exit, (void *)&abandoned) &&
                on_a_thread(run_trial, &foreign));
    tp_recording_destroy(abandoned);
    assert_ok(tp_recording_end(whole));
    tp_recording_destroy(part);
    assert_true(trial_check(&foreign, SET) && trial_is_untouched(&inner, SET));

    launch_and_wait(whole, &queue, 1);
    assert_true(trial_check(&inner, SET) && trial_is_untouched(&foreign, SET));
    tp_recording_destroy(whole);
    trial_close(&inner);
    trial_close(&foreign);
}

/* The launches share staging memory, and the last outlives the recording. */
static void launches_in_two_queues_survive_destruction(void **)
{
    FOR_EACH_EXECUTOR
    {
        struct trial trial;
        open_trial(&trial, (struct shape){TRANSPOSE, .m = 1500, .n = 1500}, SET);
        tp_recording *recording = record_trial(&trial, SET);
        tp_handle handles[4];
        for (int h = 0; h < 4; h++) {
            /* StarPU does not order two queues, which would then write the same bytes at once. */
            tp_queue *queue = queue_of(0, executor == TP_EXECUTOR_STARPU ? 0 : h % 2);
            assert_ok(tp_recording_launch(recording, &queue, 1, &handles[h]));
        }
        tp_recording_destroy(recording);
        assert_ok(tp_handle_wait(handles[3]));
        assert_true(is_done(handles[2]) && trial_check(&trial, SET));
        trial_close(&trial);
    }
}

static void one_small_transfer_needs_no_graph_to_keep_its_order(void **)
{
    for (int way = 0; way < 4; way++) {
        const bool wants_graphs = way & 2;
        const enum direction direction = (enum direction)(way & 1);
        use_executor(wants_graphs ? TP_EXECUTOR_GRAPH : TP_EXECUTOR_STREAM, true);
        struct trial trial;
        open_trial(&trial, (struct shape){MATRIX, .m = 31, .n = 30, .lda = 33}, direction);
        tp_recording *recording = record_trial(&trial, direction);
        tp_queue *held = queue_of(0, 0), *other = queue_of(0, 1);
        tp_handle second;
        atomic_bool released;
        hold_queue(held, &released);
        assert_ok(tp_recording_launch(recording, &held, 1, nullptr));
        assert_ok(tp_recording_launch(recording, &other, 1, &second));
        const bool done_early = is_done(second);
        released = true;
        assert_false(done_early);
        assert_ok(tp_handle_wait(second));
        assert_true(trial_check(&trial, direction));
        assert_int_equal(context_info().graph_launches, wants_graphs ? 2 : 0);
        tp_recording_destroy(recording);
        trial_close(&trial);
    }
}

struct usage {
    size_t heap, ours, device_free;
};

static struct usage memory_usage(void)
{
    const struct mallinfo2 heap = mallinfo2();
    const tp_context_info info = context_info();
    tp_device_info device;
    assert_ok(tp_device_describe(nullptr, 0, &device));
    return (struct usage){heap.uordblks + heap.hblkhd,
                          info.pinned_bytes + info.scratch_bytes + info.graph_bytes,
                          on_gpu ? device.free_bytes : 0};
}

static void assert_memory_is_flat(struct usage before)
{
    const struct usage after = memory_usage();
    assert_in_range(after.heap, 0, before.heap + MIB / 8);
    assert_int_equal(after.ours, before.ours);
    assert_in_range(after.device_free, before.device_free, SIZE_MAX);
}

/* From pageable memory to two devices, on to pinned memory, and back into pageable memory. */
static void ten_thousand_replays_are_exact_and_flat(void **)
{
    enum { SIDE = 16, PANEL = 2, CELLS = SIDE * SIDE, REPLAYS = 10000, WARM_UP = 500 };
    for (tp_executor executor = TP_EXECUTOR_STREAM; executor <= TP_EXECUTOR_STARPU; executor += 2) {
        use_executor(executor, true);
        static double in[CELLS], out[CELLS];
        double *pinned, *parts[2];
        assert_ok(tp_pinned_alloc(nullptr, sizeof in, (void **)&pinned));
        for (int d = 0; d < 2; d++)
            assert_ok(tp_device_alloc(nullptr, d, sizeof in, (void **)&parts[d]));
        tp_recording *recording;
        assert_ok(tp_recording_begin(nullptr, &recording));
        for (int j = 0; j < SIDE; j += PANEL)
            magma_dsetmatrix(SIDE, PANEL, &in[j * SIDE], SIDE, &parts[0][j * SIDE], SIDE,
                             api.queues[0][0]);
        magmablas_dgetmatrix_transpose(SIDE, SIDE, 4, parts[0], SIDE, pinned, SIDE, nullptr, SIDE,
                                       api.queues[0]);
        magma_dsetmatrix(SIDE, SIDE, pinned, SIDE, parts[1], SIDE, api.queues[1][0]);
        magmablas_dgetmatrix_transpose(SIDE, SIDE, 4, parts[1], SIDE, out, SIDE, nullptr, SIDE,
                                       api.queues[1]);
        assert_ok(tp_recording_end(recording));

        struct usage warm = {};
        for (int replay = 0; replay < WARM_UP + REPLAYS; replay++) {
            if (replay == WARM_UP)
                warm = memory_usage();
            for (int c = 0; c < CELLS; c++)
                in[c] = replay * CELLS + c;
            launch_and_wait(recording, (tp_queue *[]){queue_of(0, 0), queue_of(1, 0)}, 2);
            assert_memory_equal(in, out, sizeof in);
        }
        assert_memory_is_flat(warm);
        tp_recording_destroy(recording);
        assert_ok(tp_pinned_free(nullptr, pinned));
        for (int d = 0; d < 2; d++)
            assert_ok(tp_device_free(nullptr, parts[d]));
    }
}

static void recordings_give_their_memory_back(void **)
{
    use_executor(TP_EXECUTOR_STREAM, true);
    struct program program;
    program_draw(&program, 0, 40, 300, 100);
    tp_recording_destroy(program_record(&program));
    const size_t for_one = context_info().graph_bytes;
    for (int round = 0; round < 10; round++)
        tp_recording_destroy(program_record(&program));
    assert_true(for_one > 0);
    assert_int_equal(context_info().graph_bytes, for_one);
    program_close(&program);
}

int main(int argc, char *argv[])
{
    choose_backend(argc, argv);
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(small_tiles_become_one_kernel),
        DEVICE_TEST(magma_calls_are_recorded),
        DEVICE_TEST(random_programs_are_exact),
        DEVICE_TEST(unfused_programs_are_exact),
        DEVICE_TEST(programs_without_memory_are_exact),
        DEVICE_TEST(long_program_is_exact),
        DEVICE_TEST(batches_in_flight_share_a_table),
        DEVICE_TEST(misuse_is_refused),
        DEVICE_TEST(every_kind_of_refusal_fails_the_recording),
        DEVICE_TEST(empty_recording_and_batch_only_order_their_queues),
        DEVICE_TEST(recording_takes_its_own_threads_transfers_and_launches),
        DEVICE_TEST(launches_in_two_queues_survive_destruction),
        DEVICE_TEST(one_small_transfer_needs_no_graph_to_keep_its_order),
        DEVICE_TEST(recordings_give_their_memory_back),
        DEVICE_TEST(ten_thousand_replays_are_exact_and_flat),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
