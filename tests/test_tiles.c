/* Waiting for single tiles, and holding them back. These test order and not timing. */
#include "tests/support.h"

#include "src/context.h"
#include "src/queue.h"

#include <unistd.h>

enum way { DIRECT, REPLAYED, WAYS };

/* A transfer with tiles, and the way in which it is started. */
struct tiled {
    struct trial trial;
    tp_transfer transfer;
    tp_queue *queues[DEVICES];
    tp_recording *recording;
    int64_t rows, cols; /* of tiles */
};

static void open_tiled(struct tiled *tiled, struct shape shape, enum direction direction,
                       tp_tiling tiling, enum way way)
{
    *tiled = (struct tiled){};
    open_trial(&tiled->trial, shape, direction);
    tiled->transfer = trial_transfer(&tiled->trial, direction);
    tiling.m = tiled->transfer.m;
    tiling.n = tiled->transfer.n;
    tiled->rows = tiling.mb ? magma_ceildiv((int)tiling.m, (int)tiling.mb) : 1;
    tiled->cols = tiling.nb ? magma_ceildiv((int)tiling.n, (int)tiling.nb) : 1;
    assert_ok(tp_tiles_create(nullptr, &tiling, &tiled->transfer.tiles));
    for (int d = 0; d < DEVICES; d++)
        tiled->queues[d] = queue_of(d, 0);
    if (way == DIRECT)
        return;
    assert_ok(tp_recording_begin(nullptr, &tiled->recording));
    assert_ok(tp_transfer_run(&tiled->transfer, tiled->queues, tiled->trial.shape.devices));
    assert_ok(tp_recording_end(tiled->recording));
}

static tp_handle start(const struct tiled *tiled)
{
    const int count = tiled->trial.shape.devices;
    tp_handle handle;
    assert_ok(tiled->recording
                  ? tp_recording_launch(tiled->recording, tiled->queues, count, &handle)
                  : tp_transfer_submit(&tiled->transfer, tiled->queues, count, &handle));
    return handle;
}

static void close_tiled(struct tiled *tiled)
{
    tp_tiles_destroy(tiled->transfer.tiles);
    tp_recording_destroy(tiled->recording);
    trial_close(&tiled->trial);
}

static void check_drawn_case(uint64_t *seed, int round)
{
    const tp_memory memory = (tp_memory)random_between(seed, 0, TP_MEMORY_DEVICE);
    const struct shape shape = shape_draw(seed, (enum routine)(round % ROUTINES), memory,
                                          random_scale(seed, 4000, 24 * MIB), 3);
    const enum direction direction = (enum direction)random_between(seed, SET, GET);
    const tp_transfer sizes = shape_transfer(&shape, direction, nullptr, nullptr);
    const tp_tiling tiling = {.mb = round % 3 == 0 ? 0 : sizes.m / random_between(seed, 1, 5) + 1,
                              .nb = round % 4 == 1 ? 0 : sizes.n / random_between(seed, 1, 5) + 1};
    struct tiled tiled;
    open_tiled(&tiled, shape, direction, tiling, (enum way)random_between(seed, DIRECT, REPLAYED));
    for (int run = 0; run < 2; run++) {
        assert_true(trial_prepare(&tiled.trial, direction));
        const tp_handle handle = start(&tiled);
        for (int64_t t = 0; t < tiled.rows * tiled.cols; t++)
            assert_ok(tp_tiles_wait(tiled.transfer.tiles, t % tiled.rows, t / tiled.rows));
        if (!trial_check(&tiled.trial, direction))
            fail_msg("%s %s", memory_names[memory], shape_describe(&shape).text);
        assert_ok(tp_handle_wait(handle));
    }
    close_tiled(&tiled);
}

static void waiting_for_every_tile_is_enough(void **)
{
    uint64_t seed = 7;
    FOR_EACH_EXECUTOR
    for (int round = 0; round < 24; round++)
        check_drawn_case(&seed, round);
}

enum { SIDE = 768, PANELS = 6, PANEL = SIDE / PANELS, GATED = 4 };
#define PANEL_BYTES sizeof(double[SIDE][PANEL])

/* Whether the last element of one of the source's panels is in the destination. */
static bool has_arrived(const struct tiled *tiled, int64_t panel)
{
    const tp_transfer *t = &tiled->transfer;
    const int64_t last = (panel + 1) * PANEL - 1;
    const int64_t there = t->op == TP_COPY ? SIDE - 1 + last * SIDE : last + (SIDE - 1) * SIDE;
    uint64_t sent, found;
    assert_true(raw_copy(&sent, (uint64_t *)t->src.data[0] + SIDE - 1 + last * SIDE, sizeof sent));
    assert_true(raw_copy(&found, (uint64_t *)t->dst.data[0] + there, sizeof found));
    return sent == found;
}

/* A source in host memory that is produced only just before its gate opens. */
static void *hide_source(const struct trial *trial, enum direction direction)
{
    if (direction == GET)
        return nullptr;
    char *panel = (char *)trial->operands.A + GATED * PANEL_BYTES;
    void *hidden = memcpy(malloc(PANEL_BYTES), panel, PANEL_BYTES);
    memset(panel, 0, PANEL_BYTES);
    return hidden;
}

/* Not a host function, as in hold_queue(): CUDA would hold up tilepipe's own behind it. */
static void close_gate(tp_event *gate, tp_signal *open)
{
    tp_queue *queue = queue_of(0, 1);
    *open = false;
    assert_ok(queue->context->driver->await_signal(queue->stream, open, true));
    assert_ok(tp_queue_record(queue, gate));
}

static bool soon_arrives(tp_tiles *tiles, int64_t panel, int naps)
{
    bool done = false;
    for (; !done && naps > 0; naps--) {
        usleep(1000);
        assert_ok(tp_tiles_test(tiles, 0, panel, &done));
    }
    return done;
}

static void run_with_a_closed_gate(struct tiled *tiled, enum direction direction, tp_event *gate,
                                   tp_signal *open)
{
    tp_tiles *tiles = tiled->transfer.tiles;
    assert_true(trial_prepare(&tiled->trial, direction));
    void *hidden = hide_source(&tiled->trial, direction);
    close_gate(gate, open);
    const tp_handle handle = start(tiled);

    const bool earlier_arrived =
        soon_arrives(tiles, GATED - 1, 5000) && has_arrived(tiled, GATED - 1);
    const bool passed_gate =
        soon_arrives(tiles, GATED, 3) || is_done(handle) || has_arrived(tiled, GATED);
    if (hidden)
        memcpy((char *)tiled->trial.operands.A + GATED * PANEL_BYTES, hidden, PANEL_BYTES);
    free(hidden);
    *open = true;
    assert_ok(tp_handle_wait(handle));
    if (!earlier_arrived || passed_gate)
        fail_msg("%s %s %s%s: %s", direction_names[direction],
                 memory_names[tiled->trial.shape.memory], routine_names[tiled->trial.shape.routine],
                 tiled->recording ? ", replayed" : "",
                 passed_gate ? "a panel passed the gate" : "an earlier panel waited for the gate");
    assert_true(trial_check(&tiled->trial, direction));
}

static void panels_before_a_closed_gate_arrive(void **)
{
    use_executor(TP_EXECUTOR_STREAM, true);
    tp_event *gates[PANELS] = {};
    void *open;
    assert_ok(tp_pinned_alloc(nullptr, sizeof(tp_signal), &open));
    assert_ok(tp_event_create(nullptr, 0, false, &gates[GATED]));
    for (int variant = 0; variant < 8 * WAYS; variant++) {
        const enum direction direction = (enum direction)(variant & 1);
        const struct shape shape = {variant & 2 ? TRANSPOSE : MATRIX, (tp_memory)(variant >> 2 & 1),
                                    SIDE, SIDE};
        struct tiled tiled;
        open_tiled(&tiled, shape, direction, (tp_tiling){.nb = PANEL, .gates = gates},
                   (enum way)(variant / 8));
        for (int run = 0; run < 2; run++)
            run_with_a_closed_gate(&tiled, direction, gates[GATED], open);
        close_tiled(&tiled);
    }
    assert_ok(tp_event_destroy(nullptr, gates[GATED]));
    assert_ok(tp_pinned_free(nullptr, open));
}

static void take_20_ms(void *)
{
    usleep(20000);
}

enum { TILE = 96, TILES_ACROSS = 3, STALE_SIDE = TILE * TILES_ACROSS };

/* Looks at one tile of a transposed download, from a stream that has waited for it. */
struct consumer {
    const unsigned char *corner;
    unsigned char expected;
    atomic_int *stale;
};

static void consume(void *argument)
{
    const struct consumer *consumer = argument;
    for (size_t j = 0; j < TILE; j++)
        for (size_t at = 0; at < sizeof(double[TILE]); at++)
            *consumer->stale +=
                consumer->corner[j * sizeof(double[STALE_SIDE]) + at] != consumer->expected;
}

static void no_consumer_sees_the_previous_replay(void **)
{
    use_executor(TP_EXECUTOR_STREAM, true);
    struct tiled tiled[2];
    for (int memory = 0; memory < 2; memory++)
        open_tiled(&tiled[memory],
                   (struct shape){TRANSPOSE, (tp_memory)memory, STALE_SIDE, STALE_SIDE}, GET,
                   (tp_tiling){.mb = TILE, .nb = TILE}, REPLAYED);
    tp_queue *producer = queue_of(0, 0), *consuming = queue_of(1, 0);
    struct consumer consumers[COUNT(tiled)][TILES_ACROSS * TILES_ACROSS];
    atomic_int stale = 0;
    for (unsigned char replay = 1; replay <= 100; replay++) {
        call_in_queue(producer, take_20_ms, nullptr);
        for (size_t turn = 0; turn < COUNT(tiled); turn++) {
            const size_t which = (turn + replay) % COUNT(tiled);
            const tp_transfer *get = &tiled[which].transfer;
            assert_ok(tp_queue_fill(producer, get->src.data[0], replay,
                                    sizeof(double[STALE_SIDE][STALE_SIDE])));
            start(&tiled[which]);
            for (int t = 0; t < TILES_ACROSS * TILES_ACROSS; t++) {
                const int i = t % TILES_ACROSS, j = t / TILES_ACROSS;
                const double *corner = (double *)get->dst.data[0] + (j + i * STALE_SIDE) * TILE;
                consumers[which][t] = (struct consumer){(const void *)corner, replay, &stale};
                assert_ok(tp_queue_await_tile(consuming, get->tiles, i, j));
                call_in_queue(consuming, consume, &consumers[which][t]);
            }
        }
        assert_ok(tp_queue_wait(consuming));
    }
    assert_int_equal(stale, 0);
    assert_ok(tp_queue_wait(producer));
    for (size_t t = 0; t < COUNT(tiled); t++)
        close_tiled(&tiled[t]);
}

/* With no staging memory the driver reads a pageable source at once, so the call must wait. */
static void gate_holds_without_memory(void **)
{
    use_executor_without_memory(TP_EXECUTOR_STREAM);
    tp_event *gate;
    assert_ok(tp_event_create(nullptr, 0, false, &gate));
    struct tiled tiled;
    struct producer producer;
    open_tiled(&tiled, (struct shape){MATRIX, .m = 30, .n = 30}, SET, (tp_tiling){.gates = &gate},
               DIRECT);
    produce_late(&producer, &tiled.trial, queue_of(0, 1));
    assert_ok(tp_queue_record(queue_of(0, 1), gate));
    const tp_handle handle = start(&tiled);
    assert_ok(tp_tiles_wait(tiled.transfer.tiles, 0, 0));
    assert_true(trial_check(&tiled.trial, SET));
    assert_ok(tp_handle_wait(handle));
    close_tiled(&tiled);
    assert_ok(tp_event_destroy(nullptr, gate));
}

static void wait_means_only_the_latest_transfer(void **)
{
    use_executor(TP_EXECUTOR_STREAM, true);
    struct tiled held;
    struct trial other;
    const struct shape shape = {MATRIX, TP_MEMORY_PINNED, .m = 30, .n = 30};
    open_tiled(&held, shape, SET, (tp_tiling){}, REPLAYED);
    open_trial(&other, shape, SET);
    tp_transfer later = trial_transfer(&other, SET);
    later.tiles = held.transfer.tiles;
    atomic_bool released;
    bool arrived;
    hold_queue(queue_of(0, 0), &released);
    const tp_handle handle = start(&held);
    assert_ok(tp_transfer_run(&later, &held.queues[1], 1));
    assert_ok(tp_tiles_test(later.tiles, 0, 0, &arrived));
    released = true;
    assert_ok(tp_handle_wait(handle));
    assert_true(arrived);
    trial_close(&other);
    close_tiled(&held);
}

static void misuse_is_refused(void **)
{
    use_executor(TP_EXECUTOR_STREAM, true);
    struct tiled tiled;
    open_tiled(&tiled, (struct shape){MATRIX, .m = 10, .n = 7}, SET, (tp_tiling){.mb = 4, .nb = 4},
               REPLAYED);
    tp_tiles *tiles = tiled.transfer.tiles, *none;
    assert_fails(tp_tiles_wait(tiles, 0, 0), TP_ERROR_ARGUMENT, "no transfer has been started");
    tp_transfer pair[] = {tiled.transfer, tiled.transfer};
    assert_fails(tp_transfer_submit_batch(pair, 2, tiled.queues, 1, nullptr), TP_ERROR_ARGUMENT,
                 "same tiles");
    pair[0].n--;
    assert_fails(tp_transfer_run(pair, tiled.queues, 1), TP_ERROR_ARGUMENT, "cover 10 x 7");
    assert_true(trial_is_untouched(&tiled.trial, SET));

    assert_ok(tp_handle_wait(start(&tiled)));
    assert_ok(tp_tiles_wait(tiles, 2, 1));
    assert_fails(tp_tiles_wait(tiles, 3, 0), TP_ERROR_ARGUMENT,
                 "no tile (3, 0) in a grid of 3 x 2");
    assert_fails(tp_queue_await_tile(tiled.queues[0], tiles, 0, -1), TP_ERROR_ARGUMENT, "no tile");
    assert_fails(tp_tiles_wait(nullptr, 0, 0), TP_ERROR_ARGUMENT, "NULL");
    assert_fails(tp_tiles_create(nullptr, &(tp_tiling){9, 9, -1, 1}, &none), TP_ERROR_ARGUMENT,
                 "negative");
    assert_fails(tp_tiles_create(nullptr, &(tp_tiling){INT64_MAX, INT64_MAX, 1, 1}, &none),
                 TP_ERROR_LIMIT, "tiles");
    assert_null(none);

    /* The recording keeps its tiles. */
    tp_tiles_destroy(tiles);
    tiled.transfer.tiles = nullptr;
    assert_true(trial_prepare(&tiled.trial, SET));
    assert_ok(tp_handle_wait(start(&tiled)));
    assert_true(trial_check(&tiled.trial, SET));
    close_tiled(&tiled);
}

int main(int argc, char *argv[])
{
    choose_backend(argc, argv);
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(misuse_is_refused),
        DEVICE_TEST(waiting_for_every_tile_is_enough),
        DEVICE_TEST(no_consumer_sees_the_previous_replay),
        DEVICE_TEST(gate_holds_without_memory),
        DEVICE_TEST(wait_means_only_the_latest_transfer),
        DEVICE_TEST(panels_before_a_closed_gate_arrive),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
