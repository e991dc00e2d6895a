/* Living beside the caller's own use of CUDA: its memory, streams and errors. */
#include "tests/support_cuda.h"

#include <unistd.h>

static void partly_registered_host_memory(void **)
{
    enum { PAGE = 4096, PAGES = 3 };
    use_executor(TP_EXECUTOR_STREAM, true);
    static alignas(PAGE) char A[PAGES][PAGE];
    for (int registered = 1; registered < 1 << PAGES; registered++) {
        for (int p = 0; p < PAGES; p++)
            if (registered >> p & 1)
                assert_cuda(cudaHostRegister(A[p], PAGE, cudaHostRegisterDefault));
        struct trial trial;
        open_trial(&trial, (struct shape){MATRIX, .m = 512, .n = PAGES}, GET);
        magma_getmatrix(512, PAGES, 8, trial.operands.parts[0], 512, A, 512, api.queues[0][0]);
        memcpy(trial.operands.A, A, sizeof A);
        memset(A, 0, sizeof A);
        assert_true(trial_check(&trial, GET));
        trial_close(&trial);
        for (int p = 0; p < PAGES; p++)
            if (registered >> p & 1)
                assert_cuda(cudaHostUnregister(A[p]));
    }
}

/* One thread leaves long columns to the driver, a scratch slot at a time. */
static void pinned_stretch_where_a_piece_starts(void **)
{
    setenv("TILEPIPE_THREADS", "1", 1);
    use_executor(TP_EXECUTOR_STREAM, true);
    unsetenv("TILEPIPE_THREADS");
    struct trial trial;
    open_trial(&trial, (struct shape){TRANSPOSE, .m = 2048, .n = 2048}, SET);
    void *middle = (void *)(((uintptr_t)trial.operands.A + 15 * MIB) / MIB * MIB);
    assert_cuda(cudaHostRegister(middle, 3 * MIB, cudaHostRegisterDefault));
    for (enum direction d = SET; d < DIRECTIONS; d++)
        assert_true(trial_prepare(&trial, d) && trial_run(&trial, &api, NATIVE, d) &&
                    trial_check(&trial, d));
    assert_cuda(cudaHostUnregister(middle));
    trial_close(&trial);
}

static void device_array_of_another_kind(void **)
{
    enum { BYTES = 300 * 400 * 8 };
    use_executor(TP_EXECUTOR_STREAM, true);
    void *arrays[4] = {malloc(BYTES)};
    assert_cuda(cudaMallocHost(&arrays[1], BYTES));
    assert_cuda(cudaMallocManaged(&arrays[2], BYTES, cudaMemAttachGlobal));
    assert_cuda(cudaMallocAsync(&arrays[3], BYTES, stream_of(0)));
    for (size_t way = 0; way < 4 * COUNT(arrays); way++) {
        struct trial there, back;
        const struct shape shape = {way & 1 ? TRANSPOSE : MATRIX, (tp_memory)(way >> 1 & 1), 300,
                                    400};
        open_trial(&there, shape, SET);
        open_trial(&back, shape, GET);
        expect_values_of(&back, &there);
        there.operands.parts[0] = back.operands.parts[0] = arrays[way / 4];
        assert_true(trial_run(&there, &api, MAGMA, SET) && trial_run(&back, &api, MAGMA, GET));
        assert_true(trial_check(&back, GET));
        trial_close(&there);
        trial_close(&back);
    }
    free(arrays[0]);
    assert_cuda(cudaFreeHost(arrays[1]));
    assert_cuda(cudaFree(arrays[2]));
    assert_cuda(cudaFree(arrays[3]));
}

static void queue_wraps_the_callers_stream(void **)
{
    use_executor(TP_EXECUTOR_STREAM, true);
    cudaStream_t stream, bound;
    magma_queue_t queue;
    assert_cuda(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    magma_queue_create_from_cuda(0, stream, nullptr, nullptr, &queue);
    assert_int_equal(cublasGetStream(magma_queue_get_cublas_handle(queue), &bound), 0);
    assert_ptr_equal(bound, stream);

    /* The sum follows the upload with no wait in between. */
    enum { N = 1 << 22 };
    double *x = malloc(sizeof(double[N])), *dx, sum = 0;
    for (int i = 0; i < N; i++)
        x[i] = i;
    assert_int_equal(magma_dmalloc(&dx, N), MAGMA_SUCCESS);
    magma_dsetvector_async(N, x, 1, dx, 1, queue);
    assert_int_equal(cublasDasum(magma_queue_get_cublas_handle(queue), N, dx, 1, &sum), 0);
    assert_true(sum == (double)N * (N - 1) / 2);

    magma_queue_destroy(queue);
    assert_cuda(cudaStreamDestroy(stream));
    magma_free(dx);
    free(x);
}

static void launch_follows_one_in_an_abandoned_queue(void **)
{
    use_executor(TP_EXECUTOR_STREAM, true);
    struct trial trial;
    open_trial(&trial, (struct shape){MATRIX, TP_MEMORY_PINNED, 31, 30}, GET);
    tp_recording *recording = record_trial(&trial, GET);
    cudaStream_t stream;
    tp_queue *abandoned, *other = queue_of(0, 0);
    assert_cuda(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    assert_ok(tp_queue_wrap(nullptr, 0, stream, &abandoned));
    atomic_bool released;
    hold_queue(abandoned, &released);
    assert_ok(tp_recording_launch(recording, &abandoned, 1, nullptr));
    tp_queue_abandon(abandoned);

    tp_handle second;
    assert_ok(tp_recording_launch(recording, &other, 1, &second));
    usleep(2000);
    const bool done_early = is_done(second);
    released = true;
    assert_false(done_early);
    assert_ok(tp_handle_wait(second));
    assert_true(trial_check(&trial, GET));
    tp_recording_destroy(recording);
    assert_cuda(cudaStreamDestroy(stream));
    trial_close(&trial);
}

static void callers_pending_error_is_kept(void **)
{
    use_executor(TP_EXECUTOR_STREAM, true);
    struct trial trial;
    open_trial(&trial, (struct shape){TRANSPOSE, .m = 400, .n = 400}, SET);
    assert_int_equal(cudaSetDevice(999), cudaErrorInvalidDevice);
    assert_true(trial_run(&trial, &api, MAGMA, SET));
    assert_int_equal(cudaGetLastError(), cudaErrorInvalidDevice);
    assert_true(trial_check(&trial, SET));
    trial_close(&trial);
}

/* Comes first, while no kernel has been launched. */
static void first_kernel_does_not_wait_for_a_held_stream(void **)
{
    use_executor(TP_EXECUTOR_STREAM, true);
    struct trial trial;
    open_trial(&trial, (struct shape){MATRIX, TP_MEMORY_PINNED, 2, 5000, .lda = 100}, GET);
    atomic_bool released;
    hold_queue(queue_of(0, 0), &released);
    const tp_handle handle = magma_api_call(&api, &trial.shape, GET, &trial.operands, true);
    released = true;
    assert_ok(tp_handle_wait(handle));
    assert_true(trial_check(&trial, GET));
    trial_close(&trial);
}

static void triangles_and_conversions_in_managed_memory(void **)
{
    enum { N = 100 };
    use_executor(TP_EXECUTOR_STREAM, true);
    double *A;
    float *S;
    int info;
    assert_cuda(cudaMallocManaged((void **)&A, sizeof(double[N][N]), cudaMemAttachGlobal));
    assert_cuda(cudaMallocManaged((void **)&S, sizeof(float[N][N]), cudaMemAttachGlobal));
    for (int e = 0; e < N * N; e++)
        A[e] = e + 1;
    magmablas_dlag2s(N, N, A, N, S, N, api.queues[0][0], &info);
    memset(A, 0, sizeof(double[N][N]));
    magmablas_slat2d(MagmaUpper, N, S, N, A, N, api.queues[0][0], &info);
    magma_queue_sync(api.queues[0][0]);
    for (int e = 0; e < N * N; e++)
        assert_int_equal(A[e], e % N <= e / N ? e + 1 : 0);
    assert_cuda(cudaFree(A));
    assert_cuda(cudaFree(S));
}

static void another_gpu_stays_current(void **)
{
    int gpus, current;
    assert_cuda(cudaGetDeviceCount(&gpus));
    if (gpus < 2)
        skip();
    setenv("TILEPIPE_DEVICES", "cuda:1,0", 1);
    use_executor(TP_EXECUTOR_STREAM, true);
    assert_cuda(cudaSetDevice(0));
    assert_exact((struct shape){TRANSPOSE, .m = 900, .n = 900}, MAGMA);
    assert_exact((struct shape){TRANSPOSE_MGPU, .m = 900, .n = 900, .nb = 64, .devices = 2}, MAGMA);
    assert_cuda(cudaGetDevice(&current));
    assert_int_equal(current, 0);
}

int main(int argc, char *argv[])
{
    choose_backend(argc, argv);
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(first_kernel_does_not_wait_for_a_held_stream),
        DEVICE_TEST(triangles_and_conversions_in_managed_memory),
        DEVICE_TEST(partly_registered_host_memory),
        DEVICE_TEST(pinned_stretch_where_a_piece_starts),
        DEVICE_TEST(device_array_of_another_kind),
        DEVICE_TEST(queue_wraps_the_callers_stream),
        DEVICE_TEST(launch_follows_one_in_an_abandoned_queue),
        DEVICE_TEST(callers_pending_error_is_kept),
        DEVICE_TEST(another_gpu_stays_current),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
