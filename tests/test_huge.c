/* Sizes and offsets that do not fit in 32 bits, in MAGMA's routines within a device. Only a few
 * pages of the matrices are filled and checked. */
#include "tests/support.h"

#define GIB (INT64_C(1) << 30)

static void *allocate(int64_t bytes)
{
    void *memory;
    if (tp_device_alloc(nullptr, 0, (size_t)bytes, &memory) == TP_ERROR_MEMORY)
        skip();
    return memory;
}

/* MAGMA copies 8 of these 4 GiB and 8 bytes. */
static void vector_past_four_gib(void **)
{
    use_executor(TP_EXECUTOR_STREAM, true);
    const int n = GIB / 2 + 1;
    double *x = allocate(4 * GIB + 8), *y = allocate(4 * GIB + 8), found[3];
    const double wanted[3] = {1, 2, 3};
    magma_queue_t queue = api.queues[0][0];
    magma_dsetvector(3, wanted, 1, x, n / 2, queue);
    magma_dcopyvector(n, x, 1, y, 1, queue);
    magma_dgetvector(3, y, n / 2, found, 1, queue);
    assert_memory_equal(found, wanted, sizeof wanted);
    assert_int_equal(magma_free(x) | magma_free(y), MAGMA_SUCCESS);
}

/* The last column is 2^31 elements from the first. */
static void columns_past_two_billion_elements(void **)
{
    use_executor(TP_EXECUTOR_STREAM, true);
    enum { M = 2, N = 3, LD = GIB };
    const float in[2 * M * N] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12};
    float out[COUNT(in)], *sparse = allocate(16 * GIB + 16), *dense = allocate(2 * sizeof in);
    double widened[M * N];
    magma_queue_t queue = api.queues[0][0];
    int info;

    magma_ssetmatrix(M, N, in, M, dense, M, queue);
    magmablas_slacpy(MagmaFull, M, N, dense, M, sparse, LD, queue);
    magmablas_slag2d(M, N, sparse, LD, (double *)(void *)dense, M, queue, &info);
    magma_dgetmatrix(M, N, (double *)(void *)dense, M, widened, M, queue);
    assert_memory_equal(widened, ((double[]){1, 2, 3, 4, 5, 6}), sizeof widened);

    magma_csetmatrix(M, N, (const void *)in, M, (void *)sparse, LD, queue);
    magmablas_ctranspose_conj(M, N, (void *)sparse, LD, (void *)dense, N, queue);
    magma_sgetvector(COUNT(out), dense, 1, out, 1, queue);
    assert_memory_equal(out, ((float[]){1, -2, 5, -6, 9, -10, 3, -4, 7, -8, 11, -12}), sizeof out);
    assert_int_equal(magma_free(sparse) | magma_free(dense), MAGMA_SUCCESS);
}

int main(int argc, char *argv[])
{
    choose_backend(argc, argv);
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(vector_past_four_gib),
        DEVICE_TEST(columns_past_two_billion_elements),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
