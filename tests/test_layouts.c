/* Random pairs of layouts and operations, against a plain loop, by every way to run a transfer. */
#include "tests/support.h"

enum way { BLOCKING, SUBMITTED, ENQUEUED, REPLAYED, REBOUND, BATCHED, BY_TILES, WAYS };

static const char *const way_names[WAYS] = {"run",    "submit", "enqueue", "replay",
                                            "rebind", "batch",  "tiles"};

struct attempt {
    struct pair pair;
    enum direction direction;
    tp_queue *queues[DEVICES];
    int count;
    uint64_t *seed;
};

static void submit_with_passing_tables(const struct attempt *attempt, tp_transfer transfer)
{
    void **copies[2] = {nullptr, nullptr};
    tp_layout *layouts[2] = {&transfer.src, &transfer.dst};
    for (int side = 0; side < 2; side++) {
        tp_layout *layout = layouts[side];
        if (!layout->table)
            continue;
        const int64_t n = layout->is_sub                        ? layout->n
                          : side == 1 && transfer.op != TP_COPY ? transfer.m
                                                                : transfer.n;
        const size_t bytes =
            (size_t)(layout->table_rows * ((n - 1) / layout->nb + 1)) * sizeof(void *);
        copies[side] = malloc(bytes);
        layout->table = memcpy((void *)copies[side], (const void *)layout->table, bytes);
    }
    tp_handle handle;
    assert_ok(tp_transfer_submit(&transfer, attempt->queues, attempt->count, &handle));
    for (int side = 0; side < 2; side++) {
        if (copies[side])
            copies[side][0] = nullptr;
        free((void *)copies[side]);
    }
    assert_ok(tp_handle_wait(handle));
}

static tp_recording *record(const struct attempt *attempt, const tp_transfer *transfer)
{
    tp_recording *recording;
    assert_ok(tp_recording_begin(nullptr, &recording));
    submit_with_passing_tables(attempt, *transfer);
    assert_ok(tp_recording_end(recording));
    return recording;
}

static bool replay(struct attempt *attempt, const tp_transfer *transfer)
{
    tp_recording *recording = record(attempt, transfer);
    bool right = pair_is_untouched(&attempt->pair, attempt->direction);
    launch_and_wait(recording, attempt->queues, attempt->count);
    right = right && pair_check(&attempt->pair, attempt->direction) &&
            pair_prepare(&attempt->pair, attempt->direction);
    launch_and_wait(recording, attempt->queues, attempt->count);
    tp_recording_destroy(recording);
    return right;
}

/* Records the transfer on other buffers, and points it at the attempt's. */
static bool rebind(const struct attempt *attempt)
{
    struct pair other;
    assert_true(pair_open(&other, &attempt->pair.pairing) &&
                pair_prepare(&other, attempt->direction));
    const tp_transfer transfer = pair_transfer(&other, attempt->direction);
    tp_recording *recording = record(attempt, &transfer);
    tp_binding bindings[DIRECTIONS];
    for (enum direction d = SET; d < DIRECTIONS; d++) {
        const struct matrix *from = &other.matrices[d];
        bindings[d] = (tp_binding){from->size[ROWS], from->size[COLS], from->elem_size,
                                   from->layout, attempt->pair.matrices[d].layout};
    }
    assert_ok(tp_recording_bind(recording, bindings, DIRECTIONS));
    launch_and_wait(recording, attempt->queues, attempt->count);
    tp_recording_destroy(recording);
    const bool spared = pair_is_untouched(&other, attempt->direction);
    pair_close(&other);
    return spared;
}

/* As strips, each of which is a sub-matrix of both sides. Those of a triangle start on its
 * diagonal. */
static void batch(const struct attempt *attempt, const tp_transfer *whole)
{
    enum { MOST_STRIPS = 6 };
    const bool by_rows = whole->triangle == TP_UPPER, turns = whole->op != TP_COPY;
    const int64_t m = whole->m, n = whole->n, breadth = (by_rows ? m : n) / MOST_STRIPS + 1;
    tp_transfer strips[MOST_STRIPS];
    int count = 0;
    for (int64_t at = 0; at < (whole->triangle == TP_WHOLE || n < m ? n : m); at += breadth) {
        const int64_t i = whole->triangle == TP_WHOLE ? 0 : at;
        tp_transfer *strip = &strips[count++];
        *strip = *whole;
        strip->m = by_rows && breadth < m - i ? breadth : m - i;
        strip->n = !by_rows && breadth < n - at ? breadth : n - at;
        strip->src = corner_of(whole->src, m, n, i, at);
        strip->dst =
            turns ? corner_of(whole->dst, n, m, at, i) : corner_of(whole->dst, m, n, i, at);
    }
    tp_handle handle;
    assert_ok(tp_transfer_submit_batch(strips, count, attempt->queues, attempt->count, &handle));
    assert_ok(tp_handle_wait(handle));
}

/* Checks some tiles as soon as each is said to be there. */
static bool wait_for_tiles(const struct attempt *attempt, tp_transfer transfer)
{
    const int64_t mb = transfer.m / random_between(attempt->seed, 1, 4) + 1;
    const int64_t nb = transfer.n / random_between(attempt->seed, 1, 4) + 1;
    assert_ok(
        tp_tiles_create(nullptr, &(tp_tiling){transfer.m, transfer.n, mb, nb}, &transfer.tiles));
    tp_recording *recording =
        random_one_in(attempt->seed, 2) ? record(attempt, &transfer) : nullptr;
    tp_handle handle;
    assert_ok(recording ? tp_recording_launch(recording, attempt->queues, attempt->count, &handle)
                        : tp_transfer_submit(&transfer, attempt->queues, attempt->count, &handle));
    bool right = true;
    for (int64_t j = 0; j * nb < transfer.n; j++) {
        const int64_t i = random_between(attempt->seed, 0, (transfer.m - 1) / mb);
        bool done;
        assert_ok(tp_tiles_wait(transfer.tiles, i, j));
        assert_ok(tp_tiles_test(transfer.tiles, i, j, &done));
        right = right && done &&
                pair_check_window(&attempt->pair, attempt->direction, (int64_t[]){i * mb, j * nb},
                                  (int64_t[]){(i + 1) * mb, (j + 1) * nb});
    }
    assert_ok(tp_handle_wait(handle));
    tp_recording_destroy(recording);
    tp_tiles_destroy(transfer.tiles);
    return right;
}

static bool run_by(enum way way, struct attempt *attempt)
{
    const tp_transfer transfer = pair_transfer(&attempt->pair, attempt->direction);
    tp_handle handle;
    switch (way) {
    case BLOCKING:
        return succeeded(tp_transfer_run(&transfer, attempt->queues, attempt->count));
    case SUBMITTED:
        submit_with_passing_tables(attempt, transfer);
        return true;
    case ENQUEUED:
        return succeeded(
                   tp_transfer_enqueue(&transfer, attempt->queues, attempt->count, &handle)) &&
               succeeded(tp_handle_wait(handle));
    case REPLAYED:
        return replay(attempt, &transfer);
    case REBOUND:
        return rebind(attempt);
    case BATCHED:
        batch(attempt, &transfer);
        return true;
    default:
        return wait_for_tiles(attempt, transfer);
    }
}

static void assert_pairing_is_exact(struct pairing pairing, uint64_t *seed)
{
    struct attempt attempt = {.seed = seed};
    all_queues(attempt.queues);
    /* A device without a queue is reached as another GPU's memory is. */
    attempt.count = random_one_in(seed, 5) ? 1 : pairing_devices(&pairing);
    pairing.nb = (pairing.m + pairing.n) / 8 + 1;
    for (enum direction d = SET; d < DIRECTIONS; d++)
        pairing.form[d].guard = random_one_in(seed, 4) ? 8 : 256;
    assert_true(pair_open(&attempt.pair, &pairing));
    for (attempt.direction = SET; attempt.direction < DIRECTIONS; attempt.direction++) {
        const enum way way = (enum way)random_between(seed, 0, WAYS - 1);
        if (!pair_prepare(&attempt.pair, attempt.direction) || !run_by(way, &attempt) ||
            !pair_check(&attempt.pair, attempt.direction))
            fail_msg("%s, %s on %d queues of the %s executor: %s",
                     direction_names[attempt.direction], way_names[way], attempt.count,
                     tp_executor_name(context_info().executor), pairing_describe(&pairing).text);
    }
    pair_close(&attempt.pair);
}

/* TILEPIPE_TEST_SEED draws other cases. */
static void assert_drawn_are_exact(uint64_t seed, int rounds, int64_t least_bytes,
                                   int64_t most_bytes)
{
    const char *chosen = getenv("TILEPIPE_TEST_SEED");
    seed += chosen ? strtoull(chosen, nullptr, 10) << 8 : 0;
    for (int round = 0; round < rounds; round++) {
        const int64_t bytes = random_scale(&seed, least_bytes, most_bytes);
        const int64_t least_block = bytes < 20000 ? 1 : bytes < MIB ? 8 : 48;
        assert_pairing_is_exact(pairing_draw(&seed, bytes, least_block, DEVICES), &seed);
    }
}

static void small_pairs(void **)
{
    FOR_EACH_EXECUTOR
    assert_drawn_are_exact(executor, 400, 16, 300000);
}

static void unfused_pairs(void **)
{
    for (tp_executor executor = TP_EXECUTOR_STREAM; executor <= TP_EXECUTOR_STARPU; executor++) {
        use_executor(executor, false);
        assert_drawn_are_exact(10 + executor, 60, 16, 5000);
    }
}

/* These fill rings, and cut triangles into panels. */
static void large_pairs(void **)
{
    FOR_EACH_EXECUTOR
    assert_drawn_are_exact(20 + executor, 25, MIB, 24 * MIB);
}

static void pairs_without_staging_memory(void **)
{
    for (tp_executor executor = TP_EXECUTOR_STREAM; executor <= TP_EXECUTOR_STARPU; executor++) {
        use_executor_without_memory(executor);
        assert_drawn_are_exact(30 + executor, 80, 16, 8000);
    }
}

/* Few enough for a memory checker, and with nothing between the matrices and their allocations. */
static void tight_pairs(void **)
{
    use_executor(TP_EXECUTOR_STREAM, true);
    uint64_t seed = 40;
    for (int round = 0; round < 150; round++) {
        const struct pairing pairing = pairing_draw(&seed, random_scale(&seed, 99, 99999), 9, 3);
        struct pair pair;
        assert_true(pair_open(&pair, &pairing) && pair_prepare(&pair, SET));
        const tp_transfer transfer = pair_transfer(&pair, SET);
        assert_true(run_natively(&transfer, DEVICES, &api, NATIVE) && pair_check(&pair, SET));
        pair_close(&pair);
    }
}

static void large_triangles(void **)
{
    static const struct pairing pairings[] = {
        {1500, 1500, {{TP_MEMORY_PINNED}, {TP_MEMORY_DEVICE}}, .triangle = TP_LOWER},
        {1301, 1700, {{.pad = 1}, {TP_MEMORY_DEVICE}}, TP_TRANSPOSE, TP_UPPER},
        {40, 60000, {{TP_MEMORY_PINNED}, {TP_MEMORY_DEVICE}}, .triangle = TP_UPPER},
        {60000, 40, {{TP_MEMORY_PINNED}, {TP_MEMORY_DEVICE}}, .triangle = TP_UPPER},
        {2100,
         2100,
         {{}, {TP_MEMORY_DEVICE, .cycle = {{48, 2, 1}, {100, 2}}}},
         .triangle = TP_LOWER,
         .type = {TP_DOUBLE, TP_FLOAT}},
        {1500,
         1500,
         {{TP_MEMORY_DEVICE}, {TP_MEMORY_DEVICE}},
         TP_CONJ_TRANSPOSE,
         TP_LOWER,
         {TP_COMPLEX_FLOAT}},
    };
    uint64_t seed = 50;
    FOR_EACH_EXECUTOR
    for (size_t p = 0; p < COUNT(pairings); p++)
        assert_pairing_is_exact(pairings[p], &seed);
}

int main(int argc, char *argv[])
{
    choose_backend(argc, argv);
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(small_pairs), DEVICE_TEST(unfused_pairs),
        DEVICE_TEST(large_pairs), DEVICE_TEST(pairs_without_staging_memory),
        DEVICE_TEST(tight_pairs), DEVICE_TEST(large_triangles),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
