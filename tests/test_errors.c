/* Bad input gets a status and a message that names the cause, and nothing is written. */
#include "tests/support.h"

static void assert_refused(const tp_transfer *transfer, tp_status status, const char *words)
{
    tp_queue *queue = queue_of(0, 0);
    tp_handle handle;
    assert_fails(tp_transfer_run(transfer, &queue, 1), status, words);
    assert_fails(tp_transfer_enqueue(transfer, &queue, 1, nullptr), status, words);
    assert_fails(tp_transfer_submit(transfer, &queue, 1, &handle), status, words);
    assert_int_equal(tp_handle_wait(handle), status);
}

#define ASSERT_REFUSED_WITH(change, status, words) \
    do {                                           \
        tp_transfer t = good;                      \
        change;                                    \
        assert_refused(&t, status, words);         \
    } while (0)

static void bad_transfers(void **)
{
    for (tp_executor executor = TP_EXECUTOR_STREAM; executor <= TP_EXECUTOR_STARPU; executor++) {
        use_executor(executor, true);
        struct trial trial;
        open_trial(&trial, (struct shape){ROW_CYCLIC, .m = 50, .n = 20, .nb = 4, .devices = 2},
                   GET);
        const tp_transfer good = trial_transfer(&trial, GET);
        char *before = malloc(trial_whole(&trial)->bytes);
        memcpy(before, trial_whole(&trial)->start, trial_whole(&trial)->bytes);

        ASSERT_REFUSED_WITH(t.m = -1, TP_ERROR_ARGUMENT, "negative");
        ASSERT_REFUSED_WITH(t.n = INT64_MIN, TP_ERROR_ARGUMENT, "negative");
        ASSERT_REFUSED_WITH(t.nb = -1, TP_ERROR_ARGUMENT, "nb");
        ASSERT_REFUSED_WITH(t.elem_size = 0, TP_ERROR_ARGUMENT, "element size");
        ASSERT_REFUSED_WITH(t.op = (tp_op)9, TP_ERROR_ARGUMENT, "operation");
        ASSERT_REFUSED_WITH(t.dst.ld[0] = 49, TP_ERROR_ARGUMENT, "destination's leading dimension");
        ASSERT_REFUSED_WITH(t.src.ld[0] = 25, TP_ERROR_ARGUMENT, "less than its 26 rows");
        ASSERT_REFUSED_WITH(t.dst.data[0] = nullptr, TP_ERROR_ARGUMENT, "destination is NULL");
        ASSERT_REFUSED_WITH(t.src.data[1] = nullptr, TP_ERROR_ARGUMENT, "part 1 of the source");
        ASSERT_REFUSED_WITH(t.src.owner[1] = DEVICES, TP_ERROR_ARGUMENT, "device 5");
        ASSERT_REFUSED_WITH(t.src.rows.block = 0, TP_ERROR_ARGUMENT, "block size");
        ASSERT_REFUSED_WITH(t.src.rows.parts = 0, TP_ERROR_ARGUMENT, "parts");
        ASSERT_REFUSED_WITH(t.src.rows.parts = 17, TP_ERROR_LIMIT, "parts");
        ASSERT_REFUSED_WITH(t.n = INT64_MAX, TP_ERROR_LIMIT, "overflows");
        ASSERT_REFUSED_WITH(t.dst.ld[0] = INT64_MAX, TP_ERROR_LIMIT, "overflows");
        ASSERT_REFUSED_WITH(t.elem_size = INT64_MAX, TP_ERROR_LIMIT, "overflows");
        ASSERT_REFUSED_WITH(t.src.ld[0] = INT64_C(1) << 40, TP_ERROR_ARGUMENT, "past the end");
        assert_refused(nullptr, TP_ERROR_ARGUMENT, "NULL");

        tp_queue *queues[] = {queue_of(0, 0), nullptr};
        assert_fails(tp_transfer_run(&good, queues, 0), TP_ERROR_ARGUMENT, "one queue");
        assert_fails(tp_transfer_run(&good, queues, 2), TP_ERROR_ARGUMENT, "queue 1 is NULL");
        tp_context *other;
        assert_ok(tp_context_create(nullptr, &other));
        assert_ok(tp_queue_create(other, 1, &queues[1]));
        tp_context_destroy(other);
        assert_fails(tp_transfer_run(&good, queues, 2), TP_ERROR_ARGUMENT, "different contexts");
        tp_queue_destroy(queues[1]);

        assert_ok(tp_queue_wait(queues[0]));
        assert_memory_equal(before, trial_whole(&trial)->start, trial_whole(&trial)->bytes);
        assert_ok(tp_transfer_run(&good, queues, 1));
        assert_true(trial_check(&trial, GET));
        free(before);
        trial_close(&trial);
    }
}

/* These skip the planner when they are sound. */
static void bad_plain_transfers(void **)
{
    use_executor(TP_EXECUTOR_STREAM, true);
    for (int way = 0; way < 4; way++) {
        struct trial trial;
        open_trial(&trial,
                   (struct shape){way & 1 ? TRANSPOSE : MATRIX, (tp_memory)(way >> 1), 9, 7}, GET);
        const tp_transfer good = trial_transfer(&trial, GET);
        ASSERT_REFUSED_WITH(t.src.i = 1, TP_ERROR_ARGUMENT, "out of range");
        ASSERT_REFUSED_WITH(t.dst.nb = 4, TP_ERROR_ARGUMENT, "not made by");
        ASSERT_REFUSED_WITH(t.dst.ld[0] = 8, TP_ERROR_ARGUMENT, "less than its 9 rows");
        ASSERT_REFUSED_WITH(t.dst.data[0] = nullptr, TP_ERROR_ARGUMENT, "NULL");
        ASSERT_REFUSED_WITH(t.src.owner[0] = DEVICES, TP_ERROR_ARGUMENT, "device 5");
        ASSERT_REFUSED_WITH(t.dst.data[0] = t.src.data[0], TP_ERROR_ARGUMENT, "overlap");
        ASSERT_REFUSED_WITH(t.dst.ld[0] = INT64_MAX, TP_ERROR_LIMIT, "overflows");
        ASSERT_REFUSED_WITH(t.op = TP_CONJ_TRANSPOSE, TP_ERROR_ARGUMENT, "type");
        assert_true(trial_is_untouched(&trial, GET));
        trial_close(&trial);
    }
}

/* These skip it too, and their first blocks are sound. */
static void bad_blocks(void **)
{
    use_executor(TP_EXECUTOR_STREAM, true);
    tp_queue *queues[DEVICES];
    const int count = all_queues(queues);
    for (int way = 2 * TRANSPOSE_MGPU; way < 2 * ROUTINES; way++) {
        struct trial trial;
        open_trial(
            &trial,
            (struct shape){(enum routine)(way / 2), (tp_memory)(way % 2), 11, 10, 4, .devices = 3},
            SET);
        tp_transfer good = trial_transfer(&trial, SET);
        good.starts_per_queue = true;
        const struct {
            void *data;
            int64_t ld;
            const char *words;
        } last_parts[] = {{nullptr, good.dst.ld[2], "part 2 of the destination is NULL"},
                          {good.dst.data[2], 1, "leading dimension is 1 in part 2"},
                          {good.dst.data[0], good.dst.ld[2], "two parts"},
                          {good.src.data[0], good.dst.ld[2], "source at"}};
        for (size_t p = 0; p < COUNT(last_parts); p++) {
            tp_transfer bad = good;
            bad.dst.data[2] = last_parts[p].data;
            bad.dst.ld[2] = last_parts[p].ld;
            assert_fails(tp_transfer_run(&bad, queues, count), TP_ERROR_ARGUMENT,
                         last_parts[p].words);
        }
        tp_transfer too_long = good;
        too_long.dst.ld[2] = INT64_C(1) << 26;
        assert_fails(tp_transfer_run(&too_long, queues, count), TP_ERROR_ARGUMENT, "past the end");
        assert_true(trial_is_untouched(&trial, SET));

        for (enum direction direction = SET; direction < DIRECTIONS; direction++) {
            good = trial_transfer(&trial, direction);
            good.starts_per_queue = true;
            assert_true(trial_prepare(&trial, direction));
            assert_ok(tp_transfer_run(&good, queues, count));
            assert_true(trial_check(&trial, direction));
        }
        trial_close(&trial);
    }
}

static void part_with_room_for_only_its_first_block(void **)
{
    use_executor(TP_EXECUTOR_STREAM, true);
    tp_queue *queues[DEVICES];
    const int count = all_queues(queues);
    struct trial trial;
    open_trial(&trial, (struct shape){ROW_CYCLIC, .m = 11, .n = 10, .nb = 4, .devices = 2}, SET);
    tp_transfer bad = trial_transfer(&trial, SET);
    bad.dst.ld[0] = 4;
    assert_fails(tp_transfer_run(&bad, queues, count), TP_ERROR_ARGUMENT, "less than its 7 rows");
    assert_true(trial_is_untouched(&trial, SET));
    trial_close(&trial);
}

static void inconsistent_layouts(void **)
{
    FOR_EACH_EXECUTOR
    {
        const struct pairing pairing = {
            50,
            20,
            {{TP_MEMORY_DEVICE, .cycle = {{8, 2, 1}, {4, 2}}, .before = {3, 2}},
             {.storage = TP_TILE_TABLE, .tile = {16, 8}}},
            .type = {TP_DOUBLE}};
        struct pair pair;
        assert_true(pair_open(&pair, &pairing) && pair_prepare(&pair, SET));
        tp_transfer good = pair_transfer(&pair, SET);
        void *table[12];
        good.dst.table = memcpy((void *)table, (const void *)good.dst.table, sizeof table);

        ASSERT_REFUSED_WITH(t.m = 51, TP_ERROR_ARGUMENT,
                            "51 x 20 at (3, 2) is out of range for 53 x 22");
        ASSERT_REFUSED_WITH(t.src = tp_layout_sub(t.src, 53, 22, 0, -1), TP_ERROR_ARGUMENT,
                            "out of range");
        ASSERT_REFUSED_WITH(t.src = tp_layout_sub(t.src, 53, 22, INT64_MAX, 0), TP_ERROR_ARGUMENT,
                            "out of range");
        ASSERT_REFUSED_WITH(t.src.ld[3]--, TP_ERROR_ARGUMENT,
                            "28 in part 3, less than its 29 rows");
        ASSERT_REFUSED_WITH(t.src.cols.first = 2, TP_ERROR_ARGUMENT, "first owner is 2");
        ASSERT_REFUSED_WITH(t.src = tp_layout_tiled(t.src, 3, 4), TP_ERROR_ARGUMENT, "tiles of 3");
        ASSERT_REFUSED_WITH(t.src = tp_layout_tiled(t.src, 8, 0), TP_ERROR_ARGUMENT,
                            "tile size is 0");
        ASSERT_REFUSED_WITH(t.dst.ld[0] = 15, TP_ERROR_ARGUMENT, "less than its 16 rows");
        ASSERT_REFUSED_WITH(t.dst.table = nullptr, TP_ERROR_ARGUMENT, "table of tiles is NULL");
        ASSERT_REFUSED_WITH(t.dst.table_rows = 3, TP_ERROR_ARGUMENT, "3 rows of tiles");
        ASSERT_REFUSED_WITH(t.dst = t.src, TP_ERROR_ARGUMENT, "overlap");
        ASSERT_REFUSED_WITH(t.dst = tp_layout_row_major(tp_layout_host(table[11], 19)),
                            TP_ERROR_ARGUMENT, "less than its 20 columns");
        ASSERT_REFUSED_WITH((t.triangle = TP_UPPER, t.dst.rows.parts = 4, t.dst.owner[3] = 77),
                            TP_ERROR_ARGUMENT, "device 77");
        ASSERT_REFUSED_WITH(t.triangle = (tp_triangle)3, TP_ERROR_ARGUMENT, "triangle");
        ASSERT_REFUSED_WITH(t.dst_type = TP_COMPLEX_FLOAT, TP_ERROR_ARGUMENT,
                            "real type and a complex");
        ASSERT_REFUSED_WITH(t.src_type = TP_FLOAT, TP_ERROR_ARGUMENT, "type has 4 bytes");
        ASSERT_REFUSED_WITH(t.src_type = TP_UNTYPED, TP_ERROR_ARGUMENT, "need the source's type");
        ASSERT_REFUSED_WITH((t.dst_type = TP_FLOAT, t.src.data[0] = (char *)t.src.data[0] + 4),
                            TP_ERROR_ARGUMENT, "not aligned");

        /* Tiles that are views of one array, whose columns are too short for all four. */
        tp_transfer views = good;
        void *view_table[12];
        for (int t = 0; t < 12; t++)
            view_table[t] = (double *)table[11] + t % 4 * 16 + t / 4 * 1000;
        views.dst.table = view_table;
        views.dst.ld[0] = 48;
        assert_refused(&views, TP_ERROR_ARGUMENT, "tiles of the destination overlap");

        void *const kept = table[9];
        table[9] = table[1];
        assert_refused(&good, TP_ERROR_ARGUMENT, "tiles of the destination overlap");
        table[9] = nullptr;
        assert_refused(&good, TP_ERROR_ARGUMENT, "tile (1, 2) of the destination is NULL");
        assert_true(pair_is_untouched(&pair, SET));

        table[9] = kept;
        table[8] = nullptr;
        good.triangle = pair.pairing.triangle = TP_LOWER;
        assert_true(run_natively(&good, DEVICES, &api, NATIVE_ASYNC) && pair_check(&pair, SET));
        pair_close(&pair);
    }
}

/* Two windows of one matrix are refused exactly when they share an element. */
static void overlap_is_exact_in_every_layout(void **)
{
    use_executor(TP_EXECUTOR_STREAM, true);
    tp_queue *queue = queue_of(0, 0);
    uint64_t seed = 5;
    for (int round = 0; round < 100; round++) {
        struct pair pair;
        const struct pairing pairing = pairing_draw(&seed, 3000, 2, DEVICES);
        assert_true(pair_open(&pair, &pairing) && pair_prepare(&pair, SET));
        const tp_transfer whole = pair_transfer(&pair, SET);
        for (int attempt = 0; attempt < 20; attempt++) {
            tp_transfer t = {
                .m = whole.m / 3 + 1, .n = whole.n / 3 + 1, .elem_size = whole.elem_size};
            int64_t i[2], j[2];
            for (int side = 0; side < 2; side++) {
                i[side] = random_between(&seed, 0, whole.m - t.m);
                j[side] = random_between(&seed, 0, whole.n - t.n);
                *(side ? &t.dst : &t.src) =
                    corner_of(whole.src, whole.m, whole.n, i[side], j[side]);
            }
            if (llabs(i[0] - i[1]) < t.m && llabs(j[0] - j[1]) < t.n)
                assert_refused(&t, TP_ERROR_ARGUMENT, "overlap");
            else
                assert_ok(tp_transfer_run(&t, &queue, 1));
        }
        pair_close(&pair);
    }
}

static void bad_devices_and_sizes(void **)
{
    tp_queue *queue;
    void *pointer = &queue;
    assert_fails(tp_queue_create(nullptr, DEVICES, &queue), TP_ERROR_ARGUMENT, "no device 5");
    assert_fails(tp_device_select(nullptr, -1), TP_ERROR_ARGUMENT, "no device -1");
    assert_fails(tp_device_alloc(nullptr, 0, SIZE_MAX / 4, &pointer), TP_ERROR_MEMORY, "memory");
    assert_null(pointer);
    assert_int_not_equal(tp_device_free(nullptr, (void *)&queue), TP_OK);
    assert_false(raw_has_pending_error());
}

/* Makes a context with one variable changed. */
static tp_status describe_with(const char *name, const char *value, tp_context_info *info)
{
    const char *current = getenv(name);
    char *before = current ? strdup(current) : nullptr;
    setenv(name, value, 1);
    tp_finalize();
    const tp_status status = tp_context_describe(nullptr, info);
    if (before)
        setenv(name, before, 1);
    else
        unsetenv(name);
    free(before);
    return status;
}

static void unknown_environment_values(void **)
{
    static const char *const bad[][2] = {
        {"TILEPIPE_DEVICES", "gpu"},     {"TILEPIPE_DEVICES", "host:0"},
        {"TILEPIPE_DEVICES", "host:17"}, {"TILEPIPE_DEVICES", "host:2x"},
        {"TILEPIPE_DEVICES", "cuda:"},   {"TILEPIPE_DEVICES", "cuda:0,"},
        {"TILEPIPE_DEVICES", "cuda:-1"}, {"TILEPIPE_EXECUTOR", "streams"},
        {"TILEPIPE_THREADS", "many"},    {"TILEPIPE_THREADS", "99999999999999999999"},
        {"TILEPIPE_FUSE", "2"},          {"TILEPIPE_PINNED_MIB", "1G"},
    };
    tp_context_info info;
    for (size_t b = 0; b < COUNT(bad); b++) {
        assert_fails(describe_with(bad[b][0], bad[b][1], &info), TP_ERROR_ARGUMENT, bad[b][0]);
        assert_contains(tp_error_message(), bad[b][1]);
    }
    /* Asking for a GPU that is not there never gives host devices. */
    assert_int_not_equal(describe_with("TILEPIPE_DEVICES", "cuda:999", &info), TP_OK);
}

static void case_and_space_do_not_matter(void **)
{
    tp_context_info info;
    assert_ok(describe_with("TILEPIPE_DEVICES", " Host: 3\r", &info));
    assert_int_equal(info.devices, 3);
    assert_ok(describe_with("TILEPIPE_EXECUTOR", "StarPU ", &info));
    assert_int_equal(info.executor, TP_EXECUTOR_STARPU);
    assert_ok(describe_with("TILEPIPE_EXECUTOR", "", &info));
    assert_int_equal(info.executor, on_gpu ? TP_EXECUTOR_STREAM : TP_EXECUTOR_STARPU);
}

int main(int argc, char *argv[])
{
    choose_backend(argc, argv);
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(bad_transfers),
        DEVICE_TEST(bad_plain_transfers),
        DEVICE_TEST(bad_blocks),
        DEVICE_TEST(part_with_room_for_only_its_first_block),
        DEVICE_TEST(inconsistent_layouts),
        DEVICE_TEST(overlap_is_exact_in_every_layout),
        DEVICE_TEST(bad_devices_and_sizes),
        DEVICE_TEST(unknown_environment_values),
        DEVICE_TEST(case_and_space_do_not_matter),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
