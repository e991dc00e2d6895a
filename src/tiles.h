/* The events behind a tp_tiles: the caller's gates, and a mark for each tile on each device. */
#ifndef TP_TILES_H
#define TP_TILES_H

#include "src/device/driver.h"

/* What becomes of the work that is put on a stream. */
enum tp_capture {
    TP_NOT_CAPTURED,
    TP_CAPTURED_BY_CALLER, /* beside its own work, to which tiles are tied by edges */
    TP_CAPTURED_ALONE,     /* by tilepipe, so tiles are tied to work outside the graph */
};

void tp_tiles_retain(tp_tiles *tiles);

/* Checks that an item's tiles, if it has any, fit it, and sets its grain. `context` may be NULL. */
tp_status tp_tiles_bind(struct tp_item *item, const tp_context *context);

/* NULL if the tile has no gate. */
tp_event *tp_tiles_gate(const tp_tiles *tiles, int32_t tile);

/* What one device moves of one tile. */
struct tp_tile_share {
    tp_tiles *tiles;
    int32_t tile;
    int device;
};

/* The shares that some plans have marked, each transfer's together. Free `list` afterwards. */
struct tp_tile_marks {
    struct tp_tile_share *list;
    size_t count, capacity;
};

/* Marks the present end of a stream as the end of a share, and lists that. */
tp_status tp_tiles_mark(struct tp_tile_share share, struct tp_stream stream,
                        enum tp_capture capture, struct tp_tile_marks *marks);

/* Makes waits mean these marks. `captured` is the queue in whose stream the caller is capturing
 * them, or NULL. */
tp_status tp_tiles_arm(const struct tp_tile_marks *marks, const tp_queue *captured);

#endif
