/* MAGMA's names, checks and runtime. The case table covers what its transfers move. */
#include "tests/support.h"

#define ASSERT_COMPLAINS(call, words)              \
    do {                                           \
        capture_stderr();                          \
        call;                                      \
        assert_contains(captured_stderr(), words); \
    } while (0)

#define ASSERT_SILENT(call)                         \
    do {                                            \
        capture_stderr();                           \
        call;                                       \
        assert_string_equal(captured_stderr(), ""); \
    } while (0)

/* Each sets, copies and gets six elements, blocking and then not. */
#define ROUND_TRIP(t, Type, SHAPE, ...)                                                       \
    for (int async = 0; async < 2; async++) {                                                 \
        Type(*a), (*b), in[6], out[6];                                                        \
        for (size_t i = 0; i < sizeof in; i++)                                                \
            ((unsigned char *)in)[i] = (unsigned char)(i + 1 + (size_t)async);                \
        assert_int_equal(magma_##t##malloc(&a, 6) | magma_##t##malloc(&b, 6), MAGMA_SUCCESS); \
        if (async) {                                                                          \
            magma_##t##set##SHAPE##_async(__VA_ARGS__, in, ld, a, ld, queue);                 \
            magma_##t##copy##SHAPE##_async(__VA_ARGS__, a, ld, b, ld, queue);                 \
            assert_ok(tp_handle_wait(                                                         \
                magma_##t##get##SHAPE##_async(__VA_ARGS__, b, ld, out, ld, queue)));          \
        } else {                                                                              \
            magma_##t##set##SHAPE(__VA_ARGS__, in, ld, a, ld, queue);                         \
            magma_##t##copy##SHAPE(__VA_ARGS__, a, ld, b, ld, queue);                         \
            magma_##t##get##SHAPE(__VA_ARGS__, b, ld, out, ld, queue);                        \
        }                                                                                     \
        assert_memory_equal(in, out, sizeof in);                                              \
        assert_int_equal(magma_free(a) | magma_free(b), MAGMA_SUCCESS);                       \
    }

static void typed_matrix_copies(void **)
{
    use_executor(TP_EXECUTOR_DEFAULT, true);
    magma_queue_t queue = api.queues[0][0];
    const int ld = 2;
    ROUND_TRIP(s, float, matrix, 2, 3)
    ROUND_TRIP(d, double, matrix, 2, 3)
    ROUND_TRIP(c, magmaFloatComplex, matrix, 2, 3)
    ROUND_TRIP(z, magmaDoubleComplex, matrix, 2, 3)
    ROUND_TRIP(i, magma_int_t, matrix, 2, 3)
    ROUND_TRIP(index_, magma_index_t, matrix, 2, 3)
}

/* Without magma_init, and on the NULL queue. */
static void typed_vector_copies(void **)
{
    magma_queue_t queue = nullptr;
    const int ld = 1;
    ROUND_TRIP(s, float, vector, 6)
    ROUND_TRIP(d, double, vector, 6)
    ROUND_TRIP(c, magmaFloatComplex, vector, 6)
    ROUND_TRIP(z, magmaDoubleComplex, vector, 6)
    ROUND_TRIP(i, magma_int_t, vector, 6)
    ROUND_TRIP(index_, magma_index_t, vector, 6)
    ROUND_TRIP(uindex_, magma_uindex_t, vector, 6)
}

static void void_async_symbols_move_data(void **)
{
    int in[2] = {5, 6}, out[2] = {}, *d;
    assert_int_equal(magma_imalloc(&d, 4), MAGMA_SUCCESS);
    magma_setmatrix_async_internal(1, 1, sizeof *d, in, 1, d, 1, nullptr, TP_MAGMA_SITE);
    magma_setvector_async_internal(1, sizeof *d, in + 1, 1, d + 1, 1, nullptr, TP_MAGMA_SITE);
    magma_copymatrix_async_internal(1, 1, sizeof *d, d, 1, d + 2, 1, nullptr, TP_MAGMA_SITE);
    magma_copyvector_async_internal(1, sizeof *d, d + 1, 1, d + 3, 1, nullptr, TP_MAGMA_SITE);
    magma_getmatrix_async_internal(1, 1, sizeof *d, d + 2, 1, out, 1, nullptr, TP_MAGMA_SITE);
    magma_getvector_async_internal(1, sizeof *d, d + 3, 1, out + 1, 1, nullptr, TP_MAGMA_SITE);
    assert_memory_equal(in, out, sizeof in);
    magma_free(d);
}

static void bad_arguments_are_reported(void **)
{
    use_executor(TP_EXECUTOR_DEFAULT, true);
    double h[120] = {}, *d[2];
    const double zeros[COUNT(h)] = {};
    assert_int_equal(magma_dmalloc(&d[0], 120) | magma_dmalloc(&d[1], 120), MAGMA_SUCCESS);
    assert_int_equal(magma_memset(d[0], 1, sizeof h) | magma_memset(d[1], 1, sizeof h), 0);
    const double *const c[2] = {d[0], d[1]};
    magma_queue_t *q = api.queues[0];

    ASSERT_SILENT(magma_dgetmatrix(0, 5, nullptr, 0, nullptr, 0, q[0]));
    ASSERT_SILENT(magma_dgetmatrix(5, 0, nullptr, 5, nullptr, 5, q[0]));
    ASSERT_SILENT(
        magmablas_dgetmatrix_transpose(0, 5, -1, nullptr, 0, nullptr, 0, nullptr, 0, nullptr));
    ASSERT_COMPLAINS(magma_dgetmatrix(5, 2, d[0], 4, h, 4, q[0]), "leading dimension");
    ASSERT_COMPLAINS(magma_dgetmatrix(-1, 2, d[0], 4, h, 4, q[0]), "test_magma.c");
    ASSERT_COMPLAINS(magma_dgetvector(5, d[0], 1, h, 0, q[0]), "increments");
    ASSERT_COMPLAINS(magma_dgetvector_async(5, nullptr, 1, h, 1, q[0]), "NULL");
    /* Fortran's bindings pass characters for the call site. */
    ASSERT_COMPLAINS(magma_getvector_internal(-1, 8, d[0], 1, h, 1, q[0], (const char *)'m',
                                              (const char *)'f', 0),
                     "negative");

    ASSERT_COMPLAINS(magma_dgetmatrix_1D_col_bcyclic(0, 4, 4, 2, c, 4, h, 4, q), "argument 1 ");
    ASSERT_COMPLAINS(magma_dgetmatrix_1D_col_bcyclic(2, -1, -1, 2, c, 4, h, 4, q), "argument 2 ");
    ASSERT_COMPLAINS(magma_dgetmatrix_1D_col_bcyclic(2, 4, -1, 2, c, 4, h, 4, q), "argument 3 ");
    ASSERT_COMPLAINS(magma_dgetmatrix_1D_col_bcyclic(2, 4, 4, 0, c, 4, h, 4, q), "argument 4 ");
    ASSERT_COMPLAINS(magma_dgetmatrix_1D_col_bcyclic(2, 4, 4, 2, c, 3, h, 3, q), "argument 6 ");
    ASSERT_COMPLAINS(magma_dgetmatrix_1D_col_bcyclic(2, 4, 4, 2, c, 4, h, 3, q), "argument 8 ");
    ASSERT_COMPLAINS(magma_dsetmatrix_1D_row_bcyclic(2, 12, 4, 3, h, 11, d, 6, q), "argument 6 ");
    ASSERT_COMPLAINS(magma_dsetmatrix_1D_row_bcyclic(2, 12, 4, 3, h, 12, d, 5, q),
                     "magma_dsetmatrix_1D_row_bcyclic: argument 8 ");

    ASSERT_COMPLAINS(magmablas_dgetmatrix_transpose(-1, 4, 2, d[0], 4, h, 4, nullptr, 4, q),
                     "argument 1 ");
    ASSERT_COMPLAINS(magmablas_dgetmatrix_transpose(4, 4, -1, d[0], 4, h, 4, nullptr, 4, q),
                     "argument 3 ");
    ASSERT_COMPLAINS(magmablas_dgetmatrix_transpose(4, 4, 2, nullptr, 4, h, 4, nullptr, 4, q),
                     "argument 4 ");
    ASSERT_COMPLAINS(magmablas_dgetmatrix_transpose(4, 5, 2, d[0], 4, h, 4, nullptr, 4, q),
                     "argument 5 ");
    ASSERT_COMPLAINS(magmablas_dgetmatrix_transpose(4, 4, 2, d[0], 4, h, 4, nullptr, 3, q),
                     "argument 9 ");
    ASSERT_COMPLAINS(magmablas_dgetmatrix_transpose_mgpu(2, 4, 10, 0, c, 6, h, 4, d, 4, api.queues),
                     "argument 4 ");
    /* MAGMA accepts this one, though device 0 holds six rows. */
    tp_handle handle;
    ASSERT_COMPLAINS(handle = magmablas_dgetmatrix_transpose_mgpu_async(2, 4, 10, 3, c, 5, h, 4, d,
                                                                        4, api.queues),
                     "argument 6 ");
    assert_int_equal(tp_handle_wait(handle), TP_ERROR_ARGUMENT);

    magma_queue_sync(q[0]);
    assert_memory_equal(h, zeros, sizeof h);
    magma_free(d[0]);
    magma_free(d[1]);
}

static void unusual_queues_and_block_sizes(void **)
{
    use_executor(TP_EXECUTOR_STREAM, true);
    magma_queue_t real = api.queues[0][0], never_read = (magma_queue_t)8;
    const struct {
        int nb;
        magma_queue_t queues[2];
    } ways[] = {
        {0, {real, real}}, {9, {real, never_read}}, {2, {nullptr, nullptr}}, {2, {real, nullptr}}};
    for (size_t w = 0; w < COUNT(ways); w++) {
        struct trial trial;
        open_trial(&trial, (struct shape){TRANSPOSE, TP_MEMORY_PINNED, .m = 7, .n = 9}, SET);
        magma_queue_t queues[2] = {ways[w].queues[0], ways[w].queues[1]};
        ASSERT_SILENT(magmablas_dsetmatrix_transpose(
            7, 9, ways[w].nb, trial.operands.A, 7, trial.operands.parts[0], 9, nullptr, 7, queues));
        magma_queue_sync(nullptr); /* the default stream follows the others */
        assert_true(trial_check(&trial, SET));
        trial_close(&trial);
    }
}

/* Part d goes by queue d, wherever that is. */
static void parts_follow_their_queues(void **)
{
    use_executor(TP_EXECUTOR_STREAM, true);
    struct trial trial;
    open_trial(&trial, (struct shape){COL_CYCLIC, TP_MEMORY_PINNED, 9, 40, 4, .devices = 2}, SET);
    struct magma_api elsewhere = api;
    atomic_bool released;
    for (int d = 0; d < 2; d++)
        elsewhere.queues[d][0] = api.queues[3 - d][0];
    assert_ok(tp_context_warm_up(nullptr));
    hold_queue(queue_of(0, 0), &released);
    magma_api_run(&elsewhere, &trial.shape, SET, &trial.operands);
    released = true;
    magma_queue_sync(api.queues[0][0]);
    assert_true(trial_check(&trial, SET));
    trial_close(&trial);
}

static int current_device(void)
{
    magma_device_t device;
    magma_getdevice(&device);
    return device;
}

static void only_queue_creation_changes_the_device(void **)
{
    use_executor(TP_EXECUTOR_DEFAULT, true);
    magma_queue_t queue;
    magma_queue_create(3, &queue);
    assert_int_equal(magma_queue_get_device(queue), 3);
    assert_int_equal(magma_queue_get_cublas_handle(queue) != nullptr, on_gpu);
    assert_int_equal(magma_queue_get_cusparse_handle(nullptr) != nullptr, on_gpu);
    assert_int_equal(magma_queue_get_cuda_stream(queue) != nullptr, on_gpu);
    assert_int_equal(magma_queue_get_maxBatch(queue), 65534);
    magma_queue_destroy(queue);
    magma_setdevice(99);
    assert_exact((struct shape){TRANSPOSE_MGPU, .m = 9, .n = 9, .nb = 2, .devices = 2}, MAGMA);
    assert_int_equal(current_device(), 3);
    ASSERT_COMPLAINS(magma_queue_create(99, &queue), "no device 99");
    assert_null(queue);

    magma_device_t devices[3];
    magma_int_t count;
    magma_getdevices(devices, 3, &count);
    assert_true(count == 3 && devices[2] == 2);
    setenv("MAGMA_NUM_GPUS", "7", 1);
    assert_int_equal(magma_num_gpus(), DEVICES);
    unsetenv("MAGMA_NUM_GPUS");
    assert_int_equal(magma_num_gpus(), 1);
    assert_int_equal(magma_getdevice_arch() > 0, on_gpu);
}

static void events_order_queues(void **)
{
    use_executor(TP_EXECUTOR_STREAM, true);
    struct trial trial;
    open_trial(&trial, (struct shape){MATRIX, TP_MEMORY_PINNED, .m = 30, .n = 30}, GET);
    magma_event_t event;
    magma_event_create_untimed(&event);
    magma_queue_wait_event(api.queues[0][0], event); /* never recorded, so no wait */
    magma_queue_sync(api.queues[0][0]);

    atomic_bool released;
    hold_queue(queue_of(0, 1), &released);
    magma_event_record(event, api.queues[0][1]);
    magma_queue_wait_event(api.queues[0][0], event);
    bool done;
    assert_ok(
        tp_handle_test(magma_api_call(&api, &trial.shape, GET, &trial.operands, true), &done));
    released = true;
    assert_false(done);
    magma_event_record(event, api.queues[0][0]);
    magma_event_sync(event);
    assert_true(trial_check(&trial, GET));
    magma_event_destroy(event);
    magma_event_destroy(nullptr);
    trial_close(&trial);
}

static void init_is_counted(void **)
{
    assert_int_equal(magma_init() | magma_init(), MAGMA_SUCCESS);
    assert_int_equal(magma_finalize() | magma_finalize(), MAGMA_SUCCESS);
    assert_int_equal(magma_finalize(), MAGMA_ERR_NOT_INITIALIZED);
    ASSERT_COMPLAINS(assert_int_equal(magma_getdevice_arch(), 0), "magma_init");

    setenv("TILEPIPE_FUSE", "maybe", 1);
    ASSERT_COMPLAINS(assert_int_equal(magma_init(), MAGMA_ERR_ILLEGAL_VALUE), "TILEPIPE_FUSE");
    unsetenv("TILEPIPE_FUSE");
}

static void memory_calls(void **)
{
    void *device, *pinned, *cpu;
    double *huge;
    assert_int_equal(magma_malloc(&device, 0), MAGMA_SUCCESS);
    assert_int_equal(magma_malloc_pinned(&pinned, 0) | magma_malloc_cpu(&cpu, 0), MAGMA_SUCCESS);
    assert_int_equal((uintptr_t)cpu % 64, 0);
    assert_int_equal(magma_is_devptr(device), 1);
    assert_int_equal(magma_is_devptr(pinned) | magma_is_devptr(cpu), 0);
    assert_int_equal(magma_dmalloc(&huge, SIZE_MAX / 8 + 2), MAGMA_ERR_DEVICE_ALLOC);
    assert_int_equal(magma_dmalloc_cpu(&huge, SIZE_MAX / 8 + 2), MAGMA_ERR_HOST_ALLOC);

    assert_int_equal(magma_memset_async(device, 'x', 16, nullptr), 0);
    magma_getvector(16, 1, device, 1, cpu, 1, nullptr);
    assert_memory_equal(cpu, "xxxxxxxxxxxxxxxx", 16);
    size_t free_bytes, total_bytes;
    assert_int_equal(magma_mem_info(&free_bytes, &total_bytes), MAGMA_SUCCESS);
    assert_in_range(magma_mem_size(nullptr), 1, total_bytes);

    ASSERT_COMPLAINS(assert_int_equal(magma_free(cpu), MAGMA_ERR_INVALID_PTR), "magma_free");
    assert_int_equal(magma_free(device) | magma_free_pinned(pinned) | magma_free_cpu(cpu), 0);
    assert_int_equal(magma_free(nullptr) | magma_free_pinned(nullptr), MAGMA_SUCCESS);
}

static void arithmetic_and_texts(void **)
{
    magma_int_t first, end;
    magma_indices_1D_bcyclic(2, 3, 0, 1, 7, &first, &end); /* device 0 holds 0, 1 and 6 */
    assert_true(first == 1 && end == 3);
    assert_true(magma_ceildiv(7, 2) == 4 && magma_roundup(7, 4) == 8 && magma_roundup(0, 4) == 0);

    const magmaDoubleComplex a = MAGMA_Z_MAKE(3, 4), b = MAGMA_Z_MAKE(0, 2);
    assert_true(MAGMA_Z_ABS(a) == 5 && MAGMA_Z_ABS1(a) == 7);
    assert_true(MAGMA_Z_EQUAL(MAGMA_Z_MUL(a, b), MAGMA_Z_MAKE(-8, 6)));
    assert_true(MAGMA_Z_EQUAL(MAGMA_Z_DIV(a, b), MAGMA_Z_MAKE(2, -1.5)));
    assert_true(MAGMA_C_EQUAL(MAGMA_C_ADD(MAGMA_C_ONE, MAGMA_C_NEG_HALF), MAGMA_C_HALF));

    assert_string_equal(magma_strerror(-7), "invalid argument");
    assert_string_equal(magma_strerror(MAGMA_ERR_NAN), "found a NaN");
    assert_string_equal(magma_strerror(INT32_MIN), "unknown error code");
    ASSERT_COMPLAINS(magma_xerbla("routine", -MAGMA_ERR_DEVICE_ALLOC), "routine: out of device");
}

int main(int argc, char *argv[])
{
    choose_backend(argc, argv);
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(typed_matrix_copies),
        DEVICE_TEST(typed_vector_copies),
        DEVICE_TEST(void_async_symbols_move_data),
        DEVICE_TEST(bad_arguments_are_reported),
        DEVICE_TEST(unusual_queues_and_block_sizes),
        DEVICE_TEST(parts_follow_their_queues),
        DEVICE_TEST(only_queue_creation_changes_the_device),
        DEVICE_TEST(events_order_queues),
        DEVICE_TEST(init_is_counted),
        DEVICE_TEST(memory_calls),
        DEVICE_TEST(arithmetic_and_texts),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
