/* Transfers in the caller's own CUDA graphs: captured, or added as children. */
#include "tests/program.h"
#include "tests/support_cuda.h"

#include <pthread.h>

/* Captures the first queue's stream, and the others' with it. */
static void begin_capture(tp_queue *const queues[], int count)
{
    cudaEvent_t fork;
    assert_cuda(cudaEventCreate(&fork));
    assert_cuda(cudaStreamBeginCapture(tp_queue_stream(queues[0]), cudaStreamCaptureModeGlobal));
    assert_ok(tp_queue_record(queues[0], fork));
    for (int q = 1; q < count; q++)
        assert_ok(tp_queue_await(queues[q], fork));
    assert_cuda(cudaEventDestroy(fork));
}

static cudaGraphExec_t instantiate(cudaGraph_t graph)
{
    cudaGraphExec_t executable;
    assert_cuda(cudaGraphInstantiate(&executable, graph, 0));
    assert_cuda(cudaGraphDestroy(graph));
    return executable;
}

static cudaGraphExec_t end_capture(void)
{
    cudaGraph_t graph;
    assert_cuda(cudaStreamEndCapture(stream_of(0), &graph));
    return instantiate(graph);
}

static void run_graph(cudaGraphExec_t executable, cudaStream_t stream)
{
    assert_cuda(cudaGraphLaunch(executable, stream));
    assert_cuda(cudaStreamSynchronize(stream));
}

static void capture_and_replay(struct shape shape, enum direction direction)
{
    struct trial trial;
    open_trial(&trial, shape, direction);
    tp_queue *queues[] = {queue_of(0, 0), queue_of(0, 1)};
    begin_capture(queues, 2);
    magma_api_call(&api, &trial.shape, direction, &trial.operands, !shape_transposes(&shape));
    cudaGraphExec_t executable = end_capture();
    assert_true(trial_is_untouched(&trial, direction));

    for (int replay = 0; replay < 3; replay++) {
        assert_exact((struct shape){TRANSPOSE, .m = 400, .n = 400}, MAGMA);
        assert_true(trial_prepare(&trial, direction));
        run_graph(executable, stream_of(0));
        assert_true(trial_check(&trial, direction));
    }
    assert_cuda(cudaGraphExecDestroy(executable));
    trial_close(&trial);
}

/* Comes first, so that its first transfer is the process's. */
static void transfers_land_in_the_capture(void **)
{
    FOR_EACH_EXECUTOR
    {
        capture_and_replay((struct shape){MATRIX, TP_MEMORY_PINNED, .m = 64, .n = 64}, GET);
        capture_and_replay((struct shape){TRANSPOSE, TP_MEMORY_PINNED, 8, 64, 4, .elem_size = 4},
                           GET);
        capture_and_replay((struct shape){MATRIX, .m = 512, .n = 512}, SET);
        capture_and_replay((struct shape){TRANSPOSE, .m = 300, .n = 200, .nb = 64}, GET);
    }
    for (int way = 0; way < 4; way++)
        capture_and_replay((struct shape){TRANSPOSE, (tp_memory)(way >> 1), 2100, 2001, 64},
                           (enum direction)(way & 1));
    use_executor_without_memory(TP_EXECUTOR_STREAM);
    capture_and_replay((struct shape){MATRIX, .m = 512, .n = 512}, SET);
}

/* They share the graph's staging memory, and write the same values to one destination. */
static void two_instantiations_run_at_once(void **)
{
    use_executor(TP_EXECUTOR_STREAM, true);
    for (int way = 0; way < 4; way++) {
        const enum direction direction = (enum direction)(way & 1);
        struct trial trial;
        open_trial(&trial, (struct shape){TRANSPOSE, (tp_memory)(way >> 1), 3100, 3001, 64},
                   direction);
        const tp_transfer transfer = trial_transfer(&trial, direction);
        tp_queue *queue = queue_of(0, 0);
        cudaGraph_t graph;
        cudaGraphExec_t executables[2];
        begin_capture(&queue, 1);
        assert_ok(tp_transfer_submit(&transfer, &queue, 1, nullptr));
        assert_cuda(cudaStreamEndCapture(stream_of(0), &graph));
        assert_cuda(cudaGraphInstantiate(&executables[0], graph, 0));
        executables[1] = instantiate(graph);
        for (int round = 0; round < 3; round++) {
            assert_true(trial_prepare(&trial, direction));
            for (int launch = 0; launch < 6; launch++)
                assert_cuda(cudaGraphLaunch(executables[launch % 2], stream_of(launch % 2)));
            assert_cuda(cudaDeviceSynchronize());
            assert_true(trial_check(&trial, direction));
        }
        for (int e = 0; e < 2; e++)
            assert_cuda(cudaGraphExecDestroy(executables[e]));
        trial_close(&trial);
    }
}

static void blocking_calls_leave_the_capture_valid(void **)
{
    use_executor(TP_EXECUTOR_STREAM, true);
    struct trial trial;
    open_trial(&trial, (struct shape){MATRIX, .m = 40, .n = 40}, GET);
    const tp_transfer transfer = trial_transfer(&trial, GET);
    tp_queue *queue = queue_of(0, 0);
    tp_handle handle;
    begin_capture(&queue, 1);
    assert_fails(tp_transfer_run(&transfer, &queue, 1), TP_ERROR_CAPTURE, "captured");
    assert_fails(tp_queue_wait(queue), TP_ERROR_CAPTURE, "captured");
    capture_stderr();
    magma_api_call(&api, &trial.shape, GET, &trial.operands, false);
    assert_contains(captured_stderr(), "being captured");
    assert_ok(tp_transfer_submit(&transfer, &queue, 1, &handle));
    assert_fails(tp_handle_wait(handle), TP_ERROR_CAPTURE, "capture");
    cudaGraphExec_t executable = end_capture();

    assert_true(trial_is_untouched(&trial, GET));
    run_graph(executable, stream_of(0));
    assert_true(trial_check(&trial, GET));
    assert_cuda(cudaGraphExecDestroy(executable));
    trial_close(&trial);
}

static void queue_may_end_during_a_capture(void **)
{
    use_executor(TP_EXECUTOR_STREAM, true);
    struct trial trial;
    open_trial(&trial, (struct shape){MATRIX, .m = 2000, .n = 2000}, GET);
    const tp_transfer transfer = trial_transfer(&trial, GET);
    tp_queue *queue;
    tp_handle handle;
    assert_ok(tp_queue_wrap(nullptr, 0, stream_of(0), &queue));
    assert_ok(tp_transfer_submit(&transfer, &queue, 1, &handle));
    begin_capture(&queue, 1);
    tp_queue_destroy(queue);
    assert_cuda(cudaGraphExecDestroy(end_capture()));
    assert_true(is_done(handle) && trial_check(&trial, GET));
    trial_close(&trial);
}

static void replay_program(struct program *program, cudaGraphExec_t executable, int runs)
{
    for (int replay = 0; replay < 2; replay++) {
        program_prepare(program, runs);
        run_graph(executable, stream_of(0));
        program_check(program);
    }
    assert_cuda(cudaGraphExecDestroy(executable));
}

static void batch_and_recording_land_in_the_capture(void **)
{
    FOR_EACH_EXECUTOR
    {
        struct program program;
        program_draw(&program, executor, 60, 500, 200);
        tp_recording *recording = program_record(&program);
        begin_capture(program.queues, PROGRAM_DEVICES);
        assert_ok(tp_transfer_submit_batch(program.transfers, program.count, program.queues,
                                           PROGRAM_DEVICES, nullptr));
        assert_ok(tp_recording_launch(recording, program.queues, PROGRAM_DEVICES, nullptr));
        cudaGraphExec_t executable = end_capture();
        tp_recording_destroy(recording);
        replay_program(&program, executable, 2);
        program_close(&program);
    }
}

static void children_follow_each_other_and_outlive_their_recording(void **)
{
    FOR_EACH_EXECUTOR
    {
        struct program program;
        program_draw(&program, 6U + executor, 60, 500, 200);
        tp_recording *recording = program_record(&program);
        cudaGraph_t graph;
        cudaGraphNode_t first;
        enum cudaGraphNodeType type;
        assert_cuda(cudaGraphCreate(&graph, 0));
        assert_ok(tp_recording_add_to_graph(recording, graph, nullptr, 0, &first));
        assert_ok(tp_recording_add_to_graph(recording, graph, &first, 1, nullptr));
        assert_cuda(cudaGraphNodeGetType(first, &type));
        assert_int_equal(type, cudaGraphNodeTypeGraph);
        tp_recording_destroy(recording);
        replay_program(&program, instantiate(graph), 2);
        program_close(&program);
    }
}

static void graphs_give_their_memory_back(void **)
{
    use_executor(TP_EXECUTOR_STREAM, true);
    enum { ROUNDS = 20 };
    capture_and_replay((struct shape){MATRIX, .m = 100, .n = 100}, SET);
    const size_t for_one = context_info().graph_bytes;
    for (int round = 1; round < ROUNDS; round++)
        capture_and_replay((struct shape){MATRIX, .m = 100, .n = 100}, SET);
    assert_true(for_one > 0);
    /* CUDA says a little later that a graph is gone. */
    assert_in_range(context_info().graph_bytes, for_one, ROUNDS / 2 * for_one);
}

static void graph_outlives_its_context(void **)
{
    use_executor(TP_EXECUTOR_STREAM, true);
    enum { N = 1 << 20 };
    int *in = malloc(sizeof(int[N])), *out = calloc(N, sizeof(int)), *device;
    for (int i = 0; i < N; i++)
        in[i] = i;
    assert_cuda(cudaMalloc((void **)&device, sizeof(int[N])));
    begin_capture((tp_queue *[]){queue_of(0, 0)}, 1);
    magma_isetvector_async(N, in, 1, device, 1, api.queues[0][0]);
    magma_igetvector_async(N, device, 1, out, 1, api.queues[0][0]);
    cudaGraphExec_t executable = end_capture();
    close_devices(nullptr);

    run_graph(executable, cudaStreamPerThread);
    assert_memory_equal(in, out, sizeof(int[N]));
    assert_cuda(cudaGraphExecDestroy(executable));
    assert_cuda(cudaFree(device));
    free(in);
    free(out);
}

enum { SIDE = 1200, PANELS = 5, PANEL = SIDE / PANELS };

/* Uploads, copies each panel on a second stream, and downloads each copy, in one graph. */
static void capture_pipeline(const struct trial *there, const struct trial *back,
                             tp_tiles **arrived, tp_event *copied[PANELS])
{
    tp_queue *uploads = queue_of(0, 0), *copies = queue_of(0, 1), *downloads = queue_of(1, 0);
    tp_transfer set = trial_transfer(there, SET), get = trial_transfer(back, GET);
    assert_ok(tp_tiles_create(nullptr, &(tp_tiling){SIDE, SIDE, 0, PANEL}, &set.tiles));
    assert_ok(tp_tiles_create(nullptr, &(tp_tiling){SIDE, SIDE, 0, PANEL, copied}, &get.tiles));
    begin_capture((tp_queue *[]){uploads, downloads}, 2);
    assert_ok(tp_transfer_submit(&set, &uploads, 1, nullptr));
    assert_fails(tp_tiles_wait(set.tiles, 0, 0), TP_ERROR_CAPTURE, "captured");
    for (size_t p = 0; p < PANELS; p++) {
        const size_t bytes = sizeof(double[SIDE][PANEL]);
        assert_ok(tp_queue_await_tile(copies, set.tiles, 0, (int64_t)p)); /* joins the capture */
        assert_cuda(cudaMemcpyAsync((char *)get.src.data[0] + p * bytes,
                                    (char *)set.dst.data[0] + p * bytes, bytes, cudaMemcpyDefault,
                                    tp_queue_stream(copies)));
        assert_ok(tp_queue_record(copies, copied[p]));
    }
    assert_ok(tp_transfer_submit(&get, &downloads, 1, nullptr));
    assert_ok(tp_transfer_submit_batch(nullptr, 0, (tp_queue *[]){uploads, copies, downloads}, 3,
                                       nullptr));
    tp_tiles_destroy(set.tiles);
    *arrived = get.tiles;
}

static void tiles_are_edges_in_the_capture_and_events_after_it(void **)
{
    use_executor(TP_EXECUTOR_STREAM, true);
    tp_event *copied[PANELS];
    for (int p = 0; p < PANELS; p++)
        assert_ok(tp_event_create(nullptr, 0, false, &copied[p]));
    for (tp_memory memory = TP_MEMORY_PAGEABLE; memory <= TP_MEMORY_PINNED; memory++) {
        struct trial there, back;
        tp_tiles *arrived;
        open_trial(&there, (struct shape){MATRIX, memory, SIDE, SIDE}, SET);
        open_trial(&back, there.shape, GET);
        capture_pipeline(&there, &back, &arrived, copied);
        cudaGraphExec_t executable = end_capture();
        for (int replay = 0; replay < 3; replay++) {
            assert_true(trial_prepare(&there, SET));
            expect_values_of(&back, &there);
            assert_cuda(cudaGraphLaunch(executable, stream_of(0)));
            for (int p = 0; p < PANELS; p++)
                assert_ok(tp_tiles_wait(arrived, 0, p));
            assert_true(trial_check(&back, GET));
            assert_cuda(cudaStreamSynchronize(stream_of(0)));
        }
        tp_tiles_destroy(arrived);
        assert_cuda(cudaGraphExecDestroy(executable));
        trial_close(&there);
        trial_close(&back);
    }
    for (int p = 0; p < PANELS; p++)
        assert_ok(tp_event_destroy(nullptr, copied[p]));
}

static void child_keeps_its_gates_and_tiles(void **)
{
    use_executor(TP_EXECUTOR_STREAM, true);
    struct trial trial;
    open_trial(&trial, (struct shape){MATRIX, TP_MEMORY_PINNED, .m = 300, .n = 300}, SET);
    tp_transfer set = trial_transfer(&trial, SET);
    tp_event *gate;
    tp_recording *recording;
    cudaGraph_t graph;
    assert_ok(tp_event_create(nullptr, 0, false, &gate));
    assert_ok(tp_tiles_create(nullptr, &(tp_tiling){300, 300, .gates = &gate}, &set.tiles));
    assert_ok(tp_recording_begin(nullptr, &recording));
    assert_ok(tp_transfer_run(&set, (tp_queue *[]){queue_of(0, 0)}, 1));
    assert_ok(tp_recording_end(recording));
    assert_cuda(cudaGraphCreate(&graph, 0));
    assert_ok(tp_recording_add_to_graph(recording, graph, nullptr, 0, nullptr));
    tp_recording_destroy(recording);
    cudaGraphExec_t executable = instantiate(graph);

    for (int replay = 0; replay < 3; replay++) {
        struct producer producer;
        assert_true(trial_prepare(&trial, SET));
        produce_late(&producer, &trial, queue_of(0, 1));
        assert_ok(tp_queue_record(queue_of(0, 1), gate));
        assert_cuda(cudaGraphLaunch(executable, stream_of(0)));
        assert_ok(tp_tiles_wait(set.tiles, 0, 0));
        assert_true(trial_check(&trial, SET));
    }
    assert_cuda(cudaGraphExecDestroy(executable));
    tp_tiles_destroy(set.tiles);
    assert_ok(tp_event_destroy(nullptr, gate));
    trial_close(&trial);
}

static void *transfer_and_replay(void *argument)
{
    struct trial *trial = argument;
    tp_queue *queue = queue_of(0, 0);
    tp_recording *recording = nullptr;
    const bool ok = trial_run(trial, &api, MAGMA, SET) &&
                    !tp_recording_begin(nullptr, &recording) &&
                    trial_run(trial, &api, NATIVE, SET) && !tp_recording_end(recording) &&
                    !tp_recording_launch(recording, &queue, 1, nullptr);
    tp_recording_destroy(recording);
    return ok ? trial : nullptr;
}

static void another_threads_capture_survives(void **)
{
    use_executor(TP_EXECUTOR_STREAM, true);
    struct trial trial;
    open_trial(&trial, (struct shape){TRANSPOSE, .m = 1000, .n = 1000}, SET);
    cudaStream_t captured = magma_queue_get_cuda_stream(api.queues[1][0]);
    assert_cuda(cudaStreamBeginCapture(captured, cudaStreamCaptureModeGlobal));
    pthread_t thread;
    void *result;
    assert_int_equal(pthread_create(&thread, nullptr, transfer_and_replay, &trial), 0);
    pthread_join(thread, &result);
    cudaGraph_t graph;
    assert_cuda(cudaStreamEndCapture(captured, &graph));
    assert_cuda(cudaGraphDestroy(graph));
    assert_true(result && trial_check(&trial, SET));
    trial_close(&trial);
}

static atomic_bool has_recorded;

static bool record_or_synchronize(int number)
{
    bool ok = true;
    while (number > 0 && ok && !has_recorded)
        ok = cudaDeviceSynchronize() == cudaSuccess;
    struct trial trial = {};
    const struct shape shape = shape_with_defaults((struct shape){TRANSPOSE, .m = 700, .n = 700});
    for (int round = 0; number == 0 && ok && round < 20; round++) {
        ok = trial_open(&trial, &shape) && trial_prepare(&trial, SET) &&
             trial_run(&trial, &api, RECORDED, SET) && trial_check(&trial, SET);
        trial_close(&trial);
    }
    has_recorded = true;
    return ok;
}

/* CUDA forbids that during a capture, in any thread and in any mode. */
static void another_thread_may_synchronize_the_device(void **)
{
    use_executor(TP_EXECUTOR_STREAM, true);
    assert_on_threads(2, record_or_synchronize);
}

/* Nothing of a destroyed graph may be left to free once the device is reset. */
static void works_again_after_a_reset(void **)
{
    for (int round = 0; round < 2; round++) {
        use_executor(TP_EXECUTOR_STREAM, true);
        capture_and_replay((struct shape){TRANSPOSE, .m = 1000, .n = 1000}, SET);
        close_devices(nullptr);
        assert_cuda(cudaDeviceReset());
    }
}

int main(int argc, char *argv[])
{
    choose_backend(argc, argv);
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(transfers_land_in_the_capture),
        DEVICE_TEST(two_instantiations_run_at_once),
        DEVICE_TEST(blocking_calls_leave_the_capture_valid),
        DEVICE_TEST(queue_may_end_during_a_capture),
        DEVICE_TEST(batch_and_recording_land_in_the_capture),
        DEVICE_TEST(children_follow_each_other_and_outlive_their_recording),
        DEVICE_TEST(graphs_give_their_memory_back),
        DEVICE_TEST(tiles_are_edges_in_the_capture_and_events_after_it),
        DEVICE_TEST(child_keeps_its_gates_and_tiles),
        DEVICE_TEST(another_threads_capture_survives),
        DEVICE_TEST(another_thread_may_synchronize_the_device),
        DEVICE_TEST(works_again_after_a_reset),
        DEVICE_TEST(graph_outlives_its_context),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
