/* One table of cases, bit for bit, under every executor, fused and unfused, from every kind of
 * memory and through every interface. */
#include "tests/support.h"

#include <sys/mman.h>

enum { GUARD = 256, DRAWN_CASES = 60, MOST_UNFUSED_TILES = 600 };

/* Small enough for compute-sanitizer, and with no guards, so that it sees any stray access. */
static const struct shape tight_cases[] = {
    {TRANSPOSE, .m = 33, .n = 31, .nb = 16, .elem_size = 16},
    {TRANSPOSE, .m = 300, .n = 301, .nb = 100, .lda = 303},
    {TRANSPOSE, .m = 65, .n = 40, .nb = 16, .elem_size = 3},
    {TRANSPOSE_MGPU, .m = 70, .n = 131, .nb = 32, .devices = 3, .elem_size = 4},
    {TRANSPOSE_MGPU, .m = 301, .n = 70, .nb = 16, .devices = 2, .elem_size = 4},
    {ROW_CYCLIC, .m = 211, .n = 90, .nb = 20, .devices = 2, .lda = 213},
    {COL_CYCLIC, .m = 17, .n = 99, .nb = 8, .devices = 5, .lda = 19},
    {VECTOR, .m = 1, .n = 1001, .lda = 7, .ldda = 2, .elem_size = 4},
};

static const struct shape fixed_cases[] = {
    {MATRIX, .m = 1, .n = 1},
    {MATRIX, .m = 0, .n = 5},
    {MATRIX, .m = 5, .n = 0},
    {MATRIX, .m = 700, .n = 500},
    {MATRIX, .m = 1, .n = 1048576, .lda = 3, .ldda = 5, .elem_size = 4}, /* one long row */
    {MATRIX, .m = 3, .n = 257, .lda = 5, .elem_size = 16, .guard = 8},   /* half aligned */
    {MATRIX, .m = 1041, .n = 1024, .ldda = 1056, .elem_size = 1},        /* odd pitches */
    {MATRIX, .m = 1042, .n = 300, .ldda = 1056, .elem_size = 3},
    {MATRIX, .m = 1043, .n = 64, .ldda = 1056, .elem_size = 24},
    {MATRIX, .m = 3, .n = 3000, .lda = 300},
    {MATRIX, .m = 700001, .n = 2, .lda = 700003}, /* a column longer than a slot */
    {VECTOR, .m = 1, .n = 100000},
    {VECTOR, .m = 1, .n = 100000, .ldda = 3},
    {VECTOR, .m = 1, .n = 77, .lda = 5, .ldda = 2, .elem_size = 16},
    {TRANSPOSE, .m = 0, .n = 5},
    {TRANSPOSE, .m = 1, .n = 999, .nb = 7, .lda = 2},
    {TRANSPOSE, .m = 999, .n = 1, .nb = 7, .ldda = 3},
    {TRANSPOSE, .m = 8, .n = 64, .nb = 4, .elem_size = 4},
    {TRANSPOSE, .m = 2300, .n = 2101, .nb = 128, .lda = 2301},  /* goes round the rings */
    {TRANSPOSE, .m = 2097121, .n = 2, .nb = 2, .elem_size = 4}, /* past the limit of a grid */
    {TRANSPOSE, .m = 2, .n = 2097121, .nb = 2097121, .elem_size = 4},
    {TRANSPOSE, .m = 3, .n = 257, .nb = 32, .lda = 5, .elem_size = 16, .guard = 8},
    {TRANSPOSE, .m = 90, .n = 257, .nb = 32, .elem_size = 16, .guard = 8},
    {TRANSPOSE, .m = 90, .n = 257, .nb = 32, .elem_size = 8, .guard = 4},
    {TRANSPOSE, .m = 301, .n = 200, .nb = 64, .elem_size = 1},
    {TRANSPOSE, .m = 301, .n = 200, .nb = 64, .elem_size = 2},
    {TRANSPOSE, .m = 201, .n = 200, .nb = 64, .elem_size = 24},
    {TRANSPOSE, .m = 1031, .n = 90, .nb = 64, .elem_size = 1}, /* long columns, off the lines */
    {TRANSPOSE, .m = 520, .n = 60, .nb = 64, .elem_size = 2},
    {TRANSPOSE, .m = 67, .n = 300, .nb = 64, .elem_size = 16},
    {TRANSPOSE, .m = 2, .n = 2, .nb = 1, .elem_size = 4 * MIB + 1}, /* larger than a slot */
    {TRANSPOSE_MGPU, .m = 5, .n = 3, .nb = 4, .devices = 2},        /* an idle device */
    {TRANSPOSE_MGPU, .m = 11, .n = 10, .nb = 3, .devices = 2},
    {TRANSPOSE_MGPU, .m = 900, .n = 1001, .nb = 64, .devices = 5},
    {TRANSPOSE_MGPU, .m = 100, .n = 50, .nb = 1, .devices = 4, .elem_size = 16},
    {COL_CYCLIC, .m = 0, .n = 9, .nb = 2, .devices = 3},
    {COL_CYCLIC, .m = 500, .n = 1001, .nb = 32, .devices = 3},
    {COL_CYCLIC, .m = 500, .n = 1001, .nb = 50, .devices = 4, .lda = 501, .ldda = 512},
    {COL_CYCLIC, .m = 30, .n = 70, .nb = 32, .devices = 4, .lda = 33}, /* at most a block each */
    {COL_CYCLIC, .m = 8, .n = 135, .nb = 30, .devices = 3, .ldda = 9}, /* and a few more */
    {ROW_CYCLIC, .m = 70, .n = 30, .nb = 24, .devices = 3, .lda = 73},
    {ROW_CYCLIC, .m = 3, .n = 4000, .nb = 2, .devices = 2, .lda = 600},
    {ROW_CYCLIC, .m = 7, .n = 3, .nb = 2, .devices = 3, .lda = 9, .ldda = 5}, /* ragged */
    {ROW_CYCLIC, .m = 12, .n = 4, .nb = 3, .devices = 2},                     /* no spare block */
    {ROW_CYCLIC, .m = 1024, .n = 300, .nb = 128, .devices = 2},
    {ROW_CYCLIC, .m = 1000, .n = 700, .nb = 48, .devices = 5, .lda = 1003},
    {ROW_CYCLIC, .m = 100, .n = 40, .nb = 1, .devices = 3, .elem_size = 4},
};

static void run_case(struct shape shape, bool fuse, unsigned turn)
{
    shape = shape_with_defaults(shape);
    /* MAGMA's plain copies take the default, and the native calls the shape's own. */
    const int64_t nb = shape_is_plain(&shape) && shape.nb > 256 ? 256 : shape.nb;
    if (!fuse && (shape.m / nb + 1) * (shape.n / nb + 1) > MOST_UNFUSED_TILES)
        return;
    /* Small cases go through every interface; large ones take turns. */
    const unsigned interfaces = shape_bytes(&shape) < MIB / 8 && fuse ? INTERFACES : 1;
    for (shape.memory = TP_MEMORY_PAGEABLE; shape.memory <= TP_MEMORY_DEVICE; shape.memory++)
        for (unsigned i = 0; i < interfaces; i++)
            assert_exact(shape, (enum interface)((turn + shape.memory + i) % INTERFACES));
}

static void run_table(tp_executor executor, bool fuse)
{
    use_executor(executor, fuse);
    unsigned turn = executor + 2U * fuse;
    for (size_t c = 0; c < COUNT(fixed_cases); c++) {
        struct shape shape = fixed_cases[c];
        shape.guard += GUARD;
        run_case(shape, fuse, turn++);
    }
    uint64_t state = 2027 + turn;
    for (int c = 0; c < DRAWN_CASES; c++) {
        const int64_t bytes = random_scale(&state, 16, 4 * MIB);
        struct shape shape =
            shape_draw(&state, (enum routine)(c % ROUTINES), TP_MEMORY_PAGEABLE, bytes, DEVICES);
        shape.guard = GUARD + 4 * random_between(&state, 0, 3);
        shape.nb = random_scale(&state, 1, 300);
        shape.ldda = shape_part_rows(&shape, 0) + random_between(&state, 0, 2);
        run_case(shape, fuse, turn++);
    }
}

#define TABLE_TEST(name, executor, fuse) \
    static void name(void **)            \
    {                                    \
        run_table(executor, fuse);       \
    }

TABLE_TEST(stream_fused, TP_EXECUTOR_STREAM, true)
TABLE_TEST(stream_unfused, TP_EXECUTOR_STREAM, false)
TABLE_TEST(graph_fused, TP_EXECUTOR_GRAPH, true)
TABLE_TEST(graph_unfused, TP_EXECUTOR_GRAPH, false)
TABLE_TEST(starpu_fused, TP_EXECUTOR_STARPU, true)
TABLE_TEST(starpu_unfused, TP_EXECUTOR_STARPU, false)

static void tight_allocations(void **)
{
    for (tp_executor executor = TP_EXECUTOR_STREAM; executor <= TP_EXECUTOR_STARPU; executor++)
        for (int fuse = 0; fuse < 2; fuse++) {
            use_executor(executor, fuse);
            for (unsigned c = 0; c < COUNT(tight_cases); c++)
                run_case(tight_cases[c], fuse, c);
        }
}

static void odd_pitches_and_elements(void **)
{
    use_executor(TP_EXECUTOR_STREAM, true);
    const int64_t sizes[] = {1, 3, 24};
    for (unsigned way = 0; way < 4 * COUNT(sizes); way++)
        run_case((struct shape){MATRIX, .m = 1040 + way % 4, .n = 1024, .ldda = 1056,
                                .elem_size = sizes[way / 4], .guard = GUARD},
                 true, way);
}

static void without_staging_memory(void **)
{
    use_executor_without_memory(TP_EXECUTOR_STREAM);
    for (unsigned c = 0; c < COUNT(tight_cases); c++)
        run_case(tight_cases[c], true, c);
    assert_int_equal(context_info().pinned_bytes + context_info().scratch_bytes, 0);
}

static void offsets_past_two_billion_elements(void **)
{
    enum { M = 2, N = 32769, LDA = 65536, NB = 256 };
    const size_t bytes = sizeof(float) * LDA * N;
    float *A = mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                    MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    assert_true(A != MAP_FAILED);
    madvise(A, bytes, MADV_NOHUGEPAGE);
    use_executor(TP_EXECUTOR_STREAM, true);

    for (enum routine routine = TRANSPOSE; routine < ROUTINES; routine++) {
        struct trial trial;
        open_trial(&trial,
                   (struct shape){routine, .m = M, .n = N, .nb = NB, .elem_size = sizeof(float),
                                  .devices = routine == TRANSPOSE ? 1 : 2},
                   GET);
        struct shape sparse = trial.shape;
        struct operands operands = trial.operands;
        sparse.lda = LDA;
        operands.A = A;
        magma_api_run(&api, &sparse, GET, &operands);
        for (size_t j = 0; j < N; j++)
            memcpy((float *)trial.operands.A + j * M, A + j * LDA, sizeof(float[M]));
        assert_true(trial_check(&trial, GET));

        assert_true(trial_prepare(&trial, SET));
        for (size_t j = 0; j < N; j++)
            memcpy(A + j * LDA, (float *)trial.operands.A + j * M, sizeof(float[M]));
        magma_api_run(&api, &sparse, SET, &operands);
        assert_true(trial_check(&trial, SET));
        trial_close(&trial);
    }
    munmap(A, bytes);
}

static void read_only_source(void **)
{
    use_executor(TP_EXECUTOR_STREAM, true);
    struct trial trial;
    open_trial(&trial, (struct shape){MATRIX, .m = 2048, .n = 2048}, SET);
    const size_t bytes = (size_t)shape_bytes(&trial.shape);
    struct operands operands = trial.operands;
    operands.A = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    assert_true(operands.A != MAP_FAILED);
    memcpy(operands.A, trial.operands.A, bytes);
    assert_int_equal(mprotect(operands.A, bytes, PROT_READ), 0);
    magma_api_run(&api, &trial.shape, SET, &operands);
    assert_true(trial_check(&trial, SET));
    munmap(operands.A, bytes);
    trial_close(&trial);
}

/* From devices to devices, where every pair of them exchanges something. */
static void cyclic_to_cyclic(void **)
{
    for (tp_executor executor = TP_EXECUTOR_STREAM; executor <= TP_EXECUTOR_STARPU; executor++) {
        use_executor(executor, true);
        tp_queue *queues[] = {queue_of(0, 0), queue_of(1, 0), queue_of(2, 0)};
        for (enum routine routine = TRANSPOSE_MGPU; routine < ROUTINES; routine++)
            for (int queue_count = 1; queue_count <= 3; queue_count += 2) {
                struct trial from, to;
                open_trial(&from,
                           (struct shape){COL_CYCLIC, .m = 203, .n = 311, .nb = 12, .devices = 2},
                           GET);
                open_trial(&to, (struct shape){routine, .m = 203, .n = 311, .nb = 10, .devices = 3},
                           SET);
                expect_values_of(&to, &from);
                tp_transfer transfer = trial_transfer(&to, SET);
                transfer.src = trial_transfer(&from, GET).src;
                assert_ok(tp_transfer_run(&transfer, queues, queue_count));
                assert_true(trial_check(&to, SET));
                trial_close(&from);
                trial_close(&to);
            }
    }
}

/* The checks above mean nothing unless the checker can fail. */
static void checker_sees_wrong_bytes(void **)
{
    use_executor(TP_EXECUTOR_STREAM, true);
    const int64_t element = 9, padding = 4 * sizeof(double), guard = -1;
    const int64_t spoiled[] = {element, padding, guard};
    for (size_t s = 0; s < COUNT(spoiled); s++) {
        struct trial trial;
        open_trial(&trial, (struct shape){TRANSPOSE, .m = 4, .n = 3, .lda = 5}, GET);
        assert_true(trial_run(&trial, &api, MAGMA, GET));
        ((char *)trial.operands.A)[spoiled[s]] ^= 1;
        capture_stderr();
        const bool passed = trial_check(&trial, GET);
        assert_contains(captured_stderr(), spoiled[s] == element ? "(1, 0) is wrong" : "padding");
        assert_false(passed);
        trial_close(&trial);
    }
}

int main(int argc, char *argv[])
{
    choose_backend(argc, argv);
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(checker_sees_wrong_bytes),
        DEVICE_TEST(tight_allocations),
        DEVICE_TEST(stream_fused),
        DEVICE_TEST(stream_unfused),
        DEVICE_TEST(graph_fused),
        DEVICE_TEST(graph_unfused),
        DEVICE_TEST(starpu_fused),
        DEVICE_TEST(starpu_unfused),
        DEVICE_TEST(odd_pitches_and_elements),
        DEVICE_TEST(without_staging_memory),
        DEVICE_TEST(offsets_past_two_billion_elements),
        DEVICE_TEST(read_only_source),
        DEVICE_TEST(cyclic_to_cyclic),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
