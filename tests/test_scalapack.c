/* 2D placement against the real ScaLAPACK, whose indices start at 1. */
#include "tests/support.h"

int numroc_(const int *n, const int *nb, const int *iproc, const int *isrcproc, const int *nprocs);
int indxg2p_(const int *index, const int *nb, const int *iproc, const int *isrcproc,
             const int *nprocs);
int indxg2l_(const int *index, const int *nb, const int *iproc, const int *isrcproc,
             const int *nprocs);

static int numroc(tp_cycle cycle, int part, int size)
{
    return numroc_(&size, &(int){(int)cycle.block}, &part, &cycle.first, &cycle.parts);
}

static int owner_of(tp_cycle cycle, int index)
{
    return indxg2p_(&(int){index + 1}, &(int){(int)cycle.block}, &(int){}, &cycle.first,
                    &cycle.parts);
}

static int local_of(tp_cycle cycle, int index)
{
    return indxg2l_(&(int){index + 1}, &(int){(int)cycle.block}, &(int){}, &cycle.first,
                    &cycle.parts) -
           1;
}

static tp_cycle draw_cycle(uint64_t *seed, int most_parts)
{
    tp_cycle cycle = {.block = random_scale(seed, 1, 40)};
    cycle.parts = (int)random_between(seed, 1, most_parts);
    cycle.first = (int)random_between(seed, 0, cycle.parts - 1);
    return cycle;
}

static void cycles_agree(void **)
{
    uint64_t seed = 1;
    for (int round = 0; round < 20000; round++) {
        const tp_cycle cycle = draw_cycle(&seed, TP_MAX_DEVICES);
        const int index = (int)random_scale(&seed, 1, 1 << 30) - 1;
        const int part = (int)random_between(&seed, 0, cycle.parts - 1);
        assert_int_equal(tp_cycle_count(cycle, part, index), numroc(cycle, part, index));
        assert_int_equal(tp_cycle_part(cycle, index), owner_of(cycle, index));
        assert_int_equal(tp_cycle_local(cycle, index), local_of(cycle, index));
    }
}

enum { MOST = 90 };

/* A sub-matrix goes to local arrays of ScaLAPACK's sizes, which host devices let us read. */
static void assert_placement(uint64_t *seed)
{
    const tp_cycle rows = draw_cycle(seed, 4), cols = draw_cycle(seed, 4);
    const int M = (int)random_between(seed, 1, MOST), N = (int)random_between(seed, 1, MOST);
    const int ia = (int)random_between(seed, 0, M / 2), ja = (int)random_between(seed, 0, N / 2);
    static int A[MOST][MOST];
    for (int j = 0; j < MOST; j++)
        for (int i = 0; i < MOST; i++)
            A[j][i] = i + MOST * j;

    void *local[TP_MAX_DEVICES] = {};
    int64_t lld[TP_MAX_DEVICES];
    int devices[TP_MAX_DEVICES];
    for (int k = 0; k < rows.parts * cols.parts; k++) {
        lld[k] = numroc(rows, k % rows.parts, M);
        devices[k] = k % DEVICES;
        const int64_t elements = lld[k] * numroc(cols, k / rows.parts, N);
        if (elements > 0)
            assert_ok(
                tp_device_alloc(nullptr, devices[k], (size_t)elements * sizeof(int), &local[k]));
    }
    const tp_transfer scatter = {
        .m = M - ia,
        .n = N - ja,
        .elem_size = sizeof(int),
        .src = tp_layout_host(&A[ja][ia], MOST),
        .dst = tp_layout_sub(tp_layout_cyclic(rows, cols, devices, local, lld), M, N, ia, ja)};
    assert_true(run_natively(&scatter, DEVICES, &api, NATIVE));

    for (int j = ja; j < N; j++)
        for (int i = ia; i < M; i++) {
            const int k = owner_of(rows, i) + owner_of(cols, j) * rows.parts;
            assert_int_equal(((int *)local[k])[local_of(rows, i) + local_of(cols, j) * lld[k]],
                             A[j][i]);
        }
    for (int k = 0; k < TP_MAX_DEVICES; k++)
        tp_device_free(nullptr, local[k]);
}

static void elements_land_where_scalapack_looks(void **)
{
    use_executor(TP_EXECUTOR_STREAM, true);
    uint64_t seed = 2;
    for (int round = 0; round < 300; round++)
        assert_placement(&seed);
}

int main(void)
{
    choose_backend(0, nullptr);
    const struct CMUnitTest tests[] = {cmocka_unit_test(cycles_agree),
                                       DEVICE_TEST(elements_land_where_scalapack_looks)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
