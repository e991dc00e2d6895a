/* Overflow in conversions, and MAGMA's routines that work within a device. */
#include "tests/support.h"

#include <float.h>
#include <math.h>

static void plant(const struct pair *pair, int64_t real, double value)
{
    assert_true(
        raw_copy((double *)pair->matrices[SET].layout.data[0] + real, &value, sizeof value));
}

static float harvest(const struct pair *pair, int64_t real)
{
    float value;
    assert_true(raw_copy(&value, (float *)pair->matrices[GET].layout.data[0] + real, sizeof value));
    return value;
}

static int overflow_of(const struct pair *pair)
{
    int overflow = 0;
    tp_transfer transfer = pair_transfer(pair, SET);
    transfer.overflow = &overflow;
    assert_true(run_natively(&transfer, 1, &api, NATIVE));
    return overflow;
}

static void assert_reports_overflow(const struct pairing *pairing, uint64_t *seed)
{
    static const struct {
        double value;
        int overflows;
    } values[] = {{FLT_MAX, 0}, {-FLT_MAX, 0}, {NAN, 0},       {0x1.fffffe0000001p127, 1},
                  {-1e300, 1},  {INFINITY, 1}, {-INFINITY, 1}, {DBL_MIN, 0}};
    struct pair pair;
    assert_true(pair_open(&pair, pairing) && pair_prepare(&pair, SET));
    const int64_t reals = pairing->m * pairing->n * pairing_elem_size(pairing, SET) / 8;
    for (size_t v = 0; v < COUNT(values); v++) {
        const int64_t real = v % 2 ? reals - 1 : random_between(seed, 0, reals - 1);
        plant(&pair, real, values[v].value);
        assert_int_equal(overflow_of(&pair), values[v].overflows);
        const float arrived = harvest(&pair, real);
        assert_true(isnan(values[v].value) ? isnan(arrived) : arrived == (float)values[v].value);
        plant(&pair, real, 0);
    }
    pair_close(&pair);
}

static void overflow_is_reported_on_every_route(void **)
{
    uint64_t seed = 1;
    FOR_EACH_EXECUTOR
    for (int route = 0; route < 18; route++) {
        const struct pairing pairing = {
            .m = route < 9 ? 37 : 701,
            .n = route < 9 ? 5 : 300,
            .form = {{(tp_memory)(route % 3)}, {(tp_memory)(route / 3 % 3)}},
            .type = {route % 2 ? TP_DOUBLE : TP_COMPLEX_DOUBLE,
                     route % 2 ? TP_FLOAT : TP_COMPLEX_FLOAT}};
        assert_reports_overflow(&pairing, &seed);
    }
}

static void other_triangle_cannot_overflow(void **)
{
    use_executor(TP_EXECUTOR_STREAM, true);
    for (int route = 0; route < 18; route++) {
        const struct pairing pairing = {70,
                                        70,
                                        {{(tp_memory)(route % 3)}, {(tp_memory)(route / 3 % 3)}},
                                        route < 9 ? TP_COPY : TP_TRANSPOSE,
                                        TP_LOWER,
                                        {TP_DOUBLE, TP_FLOAT}};
        struct pair pair;
        assert_true(pair_open(&pair, &pairing) && pair_prepare(&pair, SET));
        plant(&pair, 40 + 41 * 70, INFINITY);
        assert_int_equal(overflow_of(&pair), 0);
        assert_true(pair_check(&pair, SET));
        plant(&pair, 41 + 41 * 70, INFINITY);
        assert_int_equal(overflow_of(&pair), 1);
        pair_close(&pair);
    }
}

static void pinned_flag_works_under_replay(void **)
{
    FOR_EACH_EXECUTOR
    for (tp_memory memory = TP_MEMORY_PAGEABLE; memory <= TP_MEMORY_PINNED; memory++) {
        struct pair pair;
        int *flag, pageable_flag = 0;
        tp_queue *queue = queue_of(0, 0);
        assert_true(pair_open(&pair, &(struct pairing){90,
                                                       80,
                                                       {{memory}, {TP_MEMORY_DEVICE}},
                                                       .type = {TP_DOUBLE, TP_FLOAT}}) &&
                    pair_prepare(&pair, SET));
        tp_transfer transfer = pair_transfer(&pair, SET);
        transfer.overflow = &pageable_flag;
        assert_fails(tp_transfer_submit(&transfer, &queue, 1, nullptr), TP_ERROR_ARGUMENT,
                     "pinned");
        assert_true(pair_is_untouched(&pair, SET));

        assert_ok(tp_pinned_alloc(nullptr, sizeof *flag, (void **)&flag));
        transfer.overflow = flag;
        tp_recording *recording;
        assert_ok(tp_recording_begin(nullptr, &recording));
        assert_ok(tp_transfer_run(&transfer, &queue, 1));
        assert_ok(tp_recording_end(recording));
        for (int round = 0; round < 4; round++) {
            *flag = 0;
            plant(&pair, 77, round % 2 ? 1e39 : 1e38);
            launch_and_wait(recording, &queue, 1);
            assert_int_equal(*flag, round % 2);
        }
        tp_recording_destroy(recording);
        tp_pinned_free(nullptr, flag);
        pair_close(&pair);
    }
}

#define MATRICES t->src.data[0], (int)t->src.ld[0], t->dst.data[0], (int)t->dst.ld[0], queue

static void transpose_or_copy(const tp_transfer *t, magma_uplo_t uplo, magma_queue_t queue)
{
    const int m = (int)t->m, n = (int)t->n;
    const bool copies = t->op == TP_COPY, conjugates = t->op == TP_CONJ_TRANSPOSE;
    if (t->src_type == TP_FLOAT)
        copies ? magmablas_slacpy(uplo, m, n, MATRICES) : magmablas_stranspose(m, n, MATRICES);
    else if (t->src_type == TP_DOUBLE)
        copies ? magmablas_dlacpy(uplo, m, n, MATRICES) : magmablas_dtranspose(m, n, MATRICES);
    else if (t->src_type == TP_COMPLEX_FLOAT)
        copies ? magmablas_clacpy(uplo, m, n, MATRICES)
               : (conjugates ? magmablas_ctranspose_conj : magmablas_ctranspose)(m, n, MATRICES);
    else
        copies ? magmablas_zlacpy(uplo, m, n, MATRICES)
               : (conjugates ? magmablas_ztranspose_conj : magmablas_ztranspose)(m, n, MATRICES);
}

/* Returns the routine's `info`, or 0 if it has none. */
static int call_magma(const tp_transfer *t, magma_queue_t queue)
{
    const magma_uplo_t uplo = (magma_uplo_t[]){MagmaFull, MagmaUpper, MagmaLower}[t->triangle];
    const int m = (int)t->m, n = (int)t->n;
    const bool is_whole = t->triangle == TP_WHOLE;
    int info = t->src_type == t->dst_type ? 0 : 99;
    if (t->src_type == t->dst_type)
        transpose_or_copy(t, uplo, queue);
    else if (t->src_type == TP_FLOAT)
        is_whole ? magmablas_slag2d(m, n, MATRICES, &info)
                 : magmablas_slat2d(uplo, n, MATRICES, &info);
    else if (t->src_type == TP_DOUBLE)
        is_whole ? magmablas_dlag2s(m, n, MATRICES, &info)
                 : magmablas_dlat2s(uplo, n, MATRICES, &info);
    else if (t->src_type == TP_COMPLEX_FLOAT)
        is_whole ? magmablas_clag2z(m, n, MATRICES, &info)
                 : magmablas_clat2z(uplo, n, MATRICES, &info);
    else
        is_whole ? magmablas_zlag2c(m, n, MATRICES, &info)
                 : magmablas_zlat2c(uplo, n, MATRICES, &info);
    return info;
}

/* Narrows a drawn pairing to what MAGMA has a routine for. */
static struct pairing draw_device_side(uint64_t *seed, int64_t most_bytes)
{
    struct pairing pairing;
    do
        pairing = pairing_draw(seed, random_scale(seed, 8, most_bytes), 1, 1);
    while (pairing.type[SET] == TP_UNTYPED);
    for (enum direction d = SET; d < DIRECTIONS; d++)
        pairing.form[d] = (struct form){TP_MEMORY_DEVICE, .pad = pairing.form[d].pad,
                                        .guard = random_one_in(seed, 3) ? 8 : 256};
    const bool converts = pairing.type[SET] != pairing.type[GET];
    if (converts || pairing.triangle != TP_WHOLE)
        pairing.op = TP_COPY;
    if (converts && pairing.triangle != TP_WHOLE)
        pairing.m = pairing.n;
    return pairing;
}

static void assert_device_side_is_exact(const struct pairing *pairing, magma_queue_t queue)
{
    struct pair pair;
    assert_true(pair_open(&pair, pairing));
    for (enum direction d = SET; d < DIRECTIONS; d++) {
        const tp_transfer transfer = pair_transfer(&pair, d);
        assert_true(pair_prepare(&pair, d));
        assert_int_equal(call_magma(&transfer, queue), 0);
        /* Only a narrowing blocks. */
        if (pairing_elem_size(pairing, d) <= pairing_elem_size(pairing, !d))
            magma_queue_sync(queue);
        if (!pair_check(&pair, d))
            fail_msg("%s %s", direction_names[d], pairing_describe(pairing).text);
    }
    pair_close(&pair);
}

static void device_side_routines_are_exact(void **)
{
    uint64_t seed = 3;
    FOR_EACH_EXECUTOR
    for (int round = 0; round < 200; round++) {
        const struct pairing pairing = draw_device_side(&seed, round % 20 ? 99999 : 30 * MIB);
        assert_device_side_is_exact(&pairing, round % 9 ? api.queues[0][0] : nullptr);
    }
}

static void device_side_routines_pass_the_limits_of_a_grid(void **)
{
    use_executor(TP_EXECUTOR_STREAM, true);
    static const struct pairing pairings[] = {
        {8, 2097121, .op = TP_TRANSPOSE, .type = {TP_FLOAT}},
        {4194240, 2, .triangle = TP_LOWER, .type = {TP_FLOAT}},
        {2, 4194240, .triangle = TP_UPPER, .type = {TP_FLOAT}},
        {1, 2097121, .type = {TP_DOUBLE, TP_FLOAT}},
        {1601, 1500, .op = TP_CONJ_TRANSPOSE, .type = {TP_COMPLEX_FLOAT}},
    };
    for (size_t p = 0; p < COUNT(pairings); p++) {
        struct pairing pairing = pairings[p];
        pairing.form[SET].memory = pairing.form[GET].memory = TP_MEMORY_DEVICE;
        assert_device_side_is_exact(&pairing, api.queues[0][0]);
    }
}

static void device_side_routines_report_by_position(void **)
{
    use_executor(TP_EXECUTOR_STREAM, true);
    struct pair pair;
    assert_true(pair_open(&pair, &(struct pairing){9,
                                                   9,
                                                   {{TP_MEMORY_DEVICE}, {TP_MEMORY_DEVICE}},
                                                   .type = {TP_DOUBLE, TP_FLOAT}}) &&
                pair_prepare(&pair, SET));
    double *A = pair.matrices[SET].layout.data[0];
    float *S = pair.matrices[GET].layout.data[0];
    magma_queue_t queue = api.queues[0][0];
    int info[7];
    capture_stderr();
    magmablas_dlag2s(-1, -1, A, 9, S, 9, queue, &info[0]);
    magmablas_dlag2s(0, 9, A, 0, S, 9, queue, &info[1]);
    magmablas_dlat2s(MagmaFull, 9, A, 9, S, 9, queue, &info[2]);
    magmablas_dlat2s(MagmaUpper, -1, A, 9, S, 9, queue, &info[3]);
    magmablas_slat2d(MagmaLower, 9, S, 9, A, 8, queue, &info[4]);
    magmablas_dlag2s(0, 9, nullptr, 1, nullptr, 1, queue, &info[5]);
    magmablas_slag2d(3, 3, S, 3, (double *)(void *)S, 3, queue, &info[6]);
    magmablas_stranspose(3, 4, S, 3, S + 12, 3, queue);
    magmablas_slacpy(MagmaHessenberg, 3, 4, S, 3, S + 12, 3, queue);
    magmablas_dlacpy(MagmaFull, 3, 4, A, 2, A + 12, 3, queue);
    const char *printed = captured_stderr();
    assert_memory_equal(info, ((int[]){-1, -4, -1, -2, -6, 0, MAGMA_ERR_ILLEGAL_VALUE}),
                        sizeof info);
    assert_contains(printed, "magmablas_stranspose: argument 6 ");
    assert_contains(printed, "magmablas_slacpy: argument 1 ");
    assert_contains(printed, "magmablas_dlacpy: argument 5 ");
    assert_contains(printed, "overlap");
    magma_queue_sync(queue);
    assert_true(pair_is_untouched(&pair, SET));

    plant(&pair, 80, 1e39);
    magmablas_dlag2s(9, 9, A, 9, S, 9, queue, &info[0]);
    magmablas_dlat2s(MagmaUpper, 8, A, 9, S, 9, queue, &info[1]);
    assert_memory_equal(info, ((int[]){1, 0}), sizeof(int[2]));
    pair_close(&pair);
}

/* Only the even threads' matrices overflow. */
static bool narrow_repeatedly(int number)
{
    const double value = number % 2 ? 1 : 1e39;
    magma_queue_t queue = api.queues[number][0];
    double *A = nullptr;
    float *S = nullptr;
    bool ok = (magma_dmalloc(&A, 1) | magma_smalloc(&S, 1)) == MAGMA_SUCCESS;
    magma_dsetvector(1, &value, 1, A, 1, queue);
    for (int round = 0, info; ok && round < 300; round++) {
        magmablas_dlag2s(1, 1, A, 1, S, 1, queue, &info);
        ok = info == (value > 1);
    }
    return (magma_free(A) | magma_free(S)) == MAGMA_SUCCESS && ok;
}

static void each_call_has_its_own_flag(void **)
{
    use_executor(TP_EXECUTOR_STREAM, true);
    assert_on_threads(4, narrow_repeatedly);
}

int main(int argc, char *argv[])
{
    choose_backend(argc, argv);
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(overflow_is_reported_on_every_route),
        DEVICE_TEST(other_triangle_cannot_overflow),
        DEVICE_TEST(each_call_has_its_own_flag),
        DEVICE_TEST(pinned_flag_works_under_replay),
        DEVICE_TEST(device_side_routines_are_exact),
        DEVICE_TEST(device_side_routines_pass_the_limits_of_a_grid),
        DEVICE_TEST(device_side_routines_report_by_position),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
