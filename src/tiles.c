#include "src/tiles.h"

#include "graphs/cut.h"
#include "src/context.h"
#include "src/queue.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* A device's events for one tile, each made when it is first recorded. */
enum mark_kind {
    REAL, /* reached when the tile has arrived */
    EDGE, /* stands for the same place within the caller's capture */
    MARK_KINDS
};

/* The capture in which the latest transfer was made. */
struct origin {
    const tp_queue *queue; /* NULL if there was none */
    uint64_t closings, capture;
};

struct tp_tiles {
    tp_context *context;
    atomic_int references;
    struct tp_cut cut;
    tp_event **gates;     /* or NULL */
    pthread_mutex_t lock; /* guards the rest */
    tp_event **marks;
    uint32_t *devices; /* for each tile, those that the latest transfer marked it on */
    struct origin origin;
};

static size_t tile_count(const tp_tiles *tiles)
{
    return (size_t)tp_cut_tiles(&tiles->cut);
}

static size_t mark_index(const tp_tiles *tiles, size_t tile, int device, enum mark_kind kind)
{
    return (tile * (size_t)tiles->context->settings.devices + (size_t)device) * MARK_KINDS + kind;
}

static tp_status measure(tp_tiles *tiles, const tp_tiling *tiling)
{
    tiles->cut = (struct tp_cut){{tiling->m, tiling->n}, {tiling->mb, tiling->nb}};
    if (!tp_cut_settle(&tiles->cut))
        return tp_fail(TP_ERROR_ARGUMENT, "a size of the tiling is negative");
    if (tp_cut_tiles(&tiles->cut) > TP_MAX_TILES)
        return tp_fail(TP_ERROR_LIMIT, "the tiling has more than %d tiles", TP_MAX_TILES);
    return TP_OK;
}

static tp_status fill(tp_tiles *tiles, const tp_tiling *tiling)
{
    TP_TRY(measure(tiles, tiling));
    const size_t count = tile_count(tiles);
    if (count == 0)
        return TP_OK;
    tiles->marks = calloc(mark_index(tiles, count, 0, REAL), sizeof(tp_event *));
    tiles->devices = calloc(count, sizeof *tiles->devices);
    tiles->gates = tiling->gates ? calloc(count, sizeof(tp_event *)) : nullptr;
    if (!tiles->marks || !tiles->devices || (tiling->gates && !tiles->gates))
        return tp_fail_memory("tiles");
    if (tiling->gates)
        memcpy((void *)tiles->gates, (const void *)tiling->gates, count * sizeof(tp_event *));
    return TP_OK;
}

static void free_tiles(tp_tiles *tiles)
{
    for (size_t m = 0; tiles->marks && m < mark_index(tiles, tile_count(tiles), 0, REAL); m++)
        if (tiles->marks[m])
            tiles->context->driver->event_destroy(tiles->marks[m]);
    tp_context_release(tiles->context, TP_OK);
    free((void *)tiles->marks);
    free(tiles->devices);
    free((void *)tiles->gates);
    free(tiles);
}

tp_status tp_tiles_create(tp_context *context, const tp_tiling *tiling, tp_tiles **tiles)
{
    if (!tiles)
        return tp_fail_null("the place for the tiles");
    *tiles = nullptr;
    if (!tiling)
        return tp_fail_null("the tiling");
    TP_TRY(tp_context_acquire(&context));
    tp_tiles *made = malloc(sizeof *made);
    if (!made)
        return tp_context_release(context, tp_fail_memory("tiles"));
    *made = (tp_tiles){.context = context, .references = 1, .lock = PTHREAD_MUTEX_INITIALIZER};
    const tp_status status = fill(made, tiling);
    if (status == TP_OK)
        *tiles = made;
    else
        free_tiles(made);
    return status;
}

void tp_tiles_retain(tp_tiles *tiles)
{
    tiles->references++;
}

void tp_tiles_destroy(tp_tiles *tiles)
{
    if (tiles && !tp_is_forked() && --tiles->references == 0)
        free_tiles(tiles);
}

tp_status tp_tiles_bind(struct tp_item *item, const tp_context *context)
{
    const tp_transfer *transfer = &item->transfer;
    const tp_tiles *tiles = transfer->tiles;
    if (!tiles)
        return TP_OK;
    for (enum tp_axis axis = TP_ROWS; axis < TP_AXES; axis++)
        item->grain[axis] = tiles->cut.grain[axis];
    if (context && tiles->context != context)
        return tp_fail(TP_ERROR_ARGUMENT, "the tiles and the queues belong to different contexts");
    if (tiles->cut.size[TP_ROWS] != transfer->m || tiles->cut.size[TP_COLS] != transfer->n)
        return tp_fail(
            TP_ERROR_ARGUMENT,
            "the tiles cover %" PRId64 " x %" PRId64 ", but the source is %" PRId64 " x %" PRId64,
            tiles->cut.size[TP_ROWS], tiles->cut.size[TP_COLS], transfer->m, transfer->n);
    return TP_OK;
}

tp_event *tp_tiles_gate(const tp_tiles *tiles, int32_t tile)
{
    return tiles->gates ? tiles->gates[tile] : nullptr;
}

static tp_status find_or_make_mark(struct tp_tile_share share, enum mark_kind kind, int gpu,
                                   tp_event **event)
{
    tp_tiles *tiles = share.tiles;
    tp_event **mark = &tiles->marks[mark_index(tiles, (size_t)share.tile, share.device, kind)];
    pthread_mutex_lock(&tiles->lock);
    *event = *mark;
    const tp_status status =
        *event ? TP_OK : tiles->context->driver->event_create(gpu, false, event);
    if (status == TP_OK)
        *mark = *event;
    pthread_mutex_unlock(&tiles->lock);
    return status;
}

static tp_status list_share(struct tp_tile_marks *marks, struct tp_tile_share share)
{
    if (marks->count == marks->capacity) {
        const size_t capacity = 2 * marks->capacity + 64;
        struct tp_tile_share *room = realloc(marks->list, capacity * sizeof *room);
        if (!room)
            return tp_fail_memory("tiles");
        marks->list = room;
        marks->capacity = capacity;
    }
    marks->list[marks->count++] = share;
    return TP_OK;
}

tp_status tp_tiles_mark(struct tp_tile_share share, struct tp_stream stream,
                        enum tp_capture capture, struct tp_tile_marks *marks)
{
    const struct tp_driver *driver = share.tiles->context->driver;
    tp_event *event;
    TP_TRY(list_share(marks, share));
    if (capture == TP_CAPTURED_BY_CALLER) {
        TP_TRY(find_or_make_mark(share, EDGE, stream.gpu, &event));
        TP_TRY(driver->record(stream, event));
    }
    TP_TRY(find_or_make_mark(share, REAL, stream.gpu, &event));
    return (capture == TP_NOT_CAPTURED ? driver->record : driver->record_at_launch)(stream, event);
}

tp_status tp_tiles_arm(const struct tp_tile_marks *marks, const tp_queue *captured)
{
    struct origin origin = {.queue = captured};
    if (captured) {
        origin.closings = captured->closings;
        TP_TRY(captured->context->driver->capture_id(captured->stream, &origin.capture));
    }
    for (size_t m = 0; m < marks->count;) {
        tp_tiles *tiles = marks->list[m].tiles;
        pthread_mutex_lock(&tiles->lock);
        tiles->origin = origin;
        memset(tiles->devices, 0, tile_count(tiles) * sizeof *tiles->devices);
        for (; m < marks->count && marks->list[m].tiles == tiles; m++)
            tiles->devices[marks->list[m].tile] |= 1U << marks->list[m].device;
        pthread_mutex_unlock(&tiles->lock);
    }
    return TP_OK;
}

/* The marks to wait for, all of one kind. */
struct awaited {
    enum mark_kind kind;
    int count;
    tp_event *marks[TP_MAX_DEVICES];
};

static tp_status list_marks(const tp_tiles *tiles, size_t tile, struct awaited *awaited)
{
    /* A tile outside the triangle has no mark, but the first tile always has. */
    if (tiles->devices[0] == 0)
        return tp_fail(TP_ERROR_ARGUMENT, "no transfer has been started with these tiles");
    const struct origin *origin = &tiles->origin;
    uint64_t capture = 0;
    if (origin->queue && origin->queue->closings == origin->closings)
        TP_TRY(tiles->context->driver->capture_id(origin->queue->stream, &capture));
    *awaited = (struct awaited){.kind = capture != 0 && capture == origin->capture ? EDGE : REAL};
    for (int device = 0; device < tiles->context->settings.devices; device++)
        if (tiles->devices[tile] >> device & 1)
            awaited->marks[awaited->count++] =
                tiles->marks[mark_index(tiles, tile, device, awaited->kind)];
    return TP_OK;
}

static tp_status find_awaited(tp_tiles *tiles, int64_t i, int64_t j, struct awaited *awaited)
{
    if (!tiles)
        return tp_fail_null("the pointer to the tiles");
    TP_TRY(tp_check_not_forked());
    const int64_t rows = tp_cut_tiles_along(&tiles->cut, TP_ROWS);
    const int64_t cols = tp_cut_tiles_along(&tiles->cut, TP_COLS);
    if (i < 0 || i >= rows || j < 0 || j >= cols)
        return tp_fail(TP_ERROR_ARGUMENT,
                       "there is no tile (%" PRId64 ", %" PRId64 ") in a grid of %" PRId64
                       " x %" PRId64,
                       i, j, rows, cols);
    pthread_mutex_lock(&tiles->lock);
    const tp_status status = list_marks(tiles, (size_t)(i + j * rows), awaited);
    pthread_mutex_unlock(&tiles->lock);
    return status;
}

tp_status tp_queue_await_tile(tp_queue *queue, tp_tiles *tiles, int64_t i, int64_t j)
{
    if (!queue)
        return tp_fail_null("the queue");
    struct awaited awaited;
    TP_TRY(find_awaited(tiles, i, j, &awaited));
    const struct tp_driver *driver = queue->context->driver;
    if (driver != tiles->context->driver)
        return tp_fail(TP_ERROR_ARGUMENT, "GPUs and host devices cannot wait for each other");
    bool is_in_another_graph = false;
    if (awaited.kind == REAL)
        TP_TRY(driver->stream_is_captured(queue->stream, &is_in_another_graph));
    for (int m = 0; m < awaited.count; m++)
        TP_TRY((is_in_another_graph ? driver->await_at_launch : driver->await)(queue->stream,
                                                                               awaited.marks[m]));
    return TP_OK;
}

static tp_status finish(tp_tiles *tiles, int64_t i, int64_t j, bool *done)
{
    struct awaited awaited;
    TP_TRY(find_awaited(tiles, i, j, &awaited));
    if (awaited.kind == EDGE)
        return tp_fail(TP_ERROR_CAPTURE,
                       "cannot wait for a tile while its transfer is being captured");
    if (done)
        *done = awaited.count == 0;
    for (int m = 0; m < awaited.count; m++) {
        TP_TRY(tp_context_conclude(tiles->context,
                                   tiles->context->driver->event_finish(awaited.marks[m], done)));
        if (done && !*done)
            break;
    }
    return TP_OK;
}

tp_status tp_tiles_wait(tp_tiles *tiles, int64_t i, int64_t j)
{
    return finish(tiles, i, j, nullptr);
}

tp_status tp_tiles_test(tp_tiles *tiles, int64_t i, int64_t j, bool *done)
{
    if (!done)
        return tp_fail_null("the place for the answer");
    *done = false;
    return finish(tiles, i, j, done);
}
