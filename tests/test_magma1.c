/* The routines of MAGMA 1.x, and their order in the kernel stream. */
#include <magmablas.h>

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>
#include <unistd.h>

#include <cmocka.h>

enum { N = 40, EXIT_SKIP = 77 };

static double *pinned;

static void produce_late(void *)
{
    usleep(50000);
    for (int e = 0; e < N * N; e++)
        pinned[e] = e + 1;
}

static void kernel_stream_orders_kernels_and_blocking_copies(void **)
{
    double *dA, *dB, result[N * N];
    float *dS;
    magma_int_t info;
    cudaStream_t stream;
    assert_int_equal(magma_malloc_host((void **)&pinned, sizeof result), MAGMA_SUCCESS);
    assert_int_equal(magma_malloc((void **)&dA, 3 * sizeof result), MAGMA_SUCCESS);
    dB = dA + N * N;
    dS = (float *)(dB + N * N);
    assert_int_equal(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), cudaSuccess);
    assert_int_equal(magmablasSetKernelStream(stream), CUBLAS_STATUS_SUCCESS);

    /* The first round loads kernels, which waits for the GPU and so could hide a missing order. */
    for (int round = 0; round < 2; round++) {
        memset(pinned, 0, sizeof result);
        magma_dsetmatrix(N, N, pinned, N, dA, N);
        magma_dcopymatrix(N, N, dA, N, dB, N);
        assert_int_equal(cudaLaunchHostFunc(stream, produce_late, nullptr), cudaSuccess);
        magma_dsetvector_async(N * N, pinned, 1, dA, 1, stream);
        magmablas_dlacpy('l', N, N, dA, N, dB, N);
        magmablas_dtranspose(dA, N, dB, N, N, N);
        magma_dgetmatrix(N, N, dA, N, result, N);
        for (int e = 0; e < N * N; e++)
            assert_int_equal(result[e], e % N <= e / N ? e % N * N + e / N + 1 : 0);
    }

    magmablas_dlat2s(MagmaUpper, N, dA, N, dS, N, &info);
    assert_int_equal(info, 0);
    magmablas_slat2d(MagmaUpper, N, dS, N, dB, N, &info);
    magma_dgetvector(N, dB + N * (N - 1), 1, pinned, 1);
    assert_memory_equal(pinned, &result[N * (N - 1)], sizeof(double[N]));
    magmablas_dlat2s(MagmaUpperLower, N, dA, N, dS, N, &info);
    assert_int_equal(info, -1);

    magma_queue_destroy(stream);
    assert_null(magma_stream);
    magma_free(dA);
    magma_free_host(pinned);
}

int main(void)
{
    int gpus;
    if (cudaGetDeviceCount(&gpus) != cudaSuccess) {
        puts("skipped: no usable GPU");
        return EXIT_SKIP;
    }
    magma_init();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(kernel_stream_orders_kernels_and_blocking_copies)};
    const int failures = cmocka_run_group_tests(tests, nullptr, nullptr);
    magma_finalize();
    return failures;
}
