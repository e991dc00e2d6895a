/** @file
 * Dependencies on single tiles of a transfer, both ways: wait for one to arrive, or hold one back.
 *
 * Set tp_transfer::tiles. Tiles move in column-major order, and always on streams, whatever the
 * executor. Sizes and indices are those of the transfer's source. A tile that is wholly outside
 * the transfer's triangle has always arrived.
 */
#ifndef TILEPIPE_TILES_H
#define TILEPIPE_TILES_H

#include <tilepipe/queue.h>

#ifdef __cplusplus
extern "C" {
#endif

#define TP_MAX_TILES (1 << 16)

typedef struct tp_tiles tp_tiles;

typedef struct tp_tiling {
    int64_t m, n;   /**< As the transfer's. */
    int64_t mb, nb; /**< Rows and columns of a tile; 0 for all, which makes panels. */
    /** NULL, or an event for each tile in column-major order, any of which may be NULL. A tile's
     *  source is not read, nor its destination written, before its gate is reached; that may hold
     *  up the tiles after it too. What counts is the event's latest record when the transfer is
     *  started or its recording launched. In the caller's capture, that record must be in the
     *  capture. */
    tp_event *const *gates;
} tp_tiling;

/** The list of gates is copied. The events must outlive the transfers and graphs that use them. */
TP_API tp_status tp_tiles_create(tp_context *context, const tp_tiling *tiling, tp_tiles **tiles);

/** Transfers, recordings and graphs that use the tiles go on working. NULL is ignored. */
TP_API void tp_tiles_destroy(tp_tiles *tiles);

/** Holds the queue's later work until tile (i, j) is in its destination. This and the calls below
 *  mean the latest transfer or launch that was started with these tiles, and fail if there is none.
 *
 *  While that transfer's stream is being captured, the wait is an edge of the caller's graph. After
 *  the capture, it means that graph's latest launch. */
TP_API tp_status tp_queue_await_tile(tp_queue *queue, tp_tiles *tiles, int64_t i, int64_t j);

/** Waits until tile (i, j) is in its destination, and its part of the source is free again. */
TP_API tp_status tp_tiles_wait(tp_tiles *tiles, int64_t i, int64_t j);

/** As tp_tiles_wait(), but only says whether the tile has arrived. */
TP_API tp_status tp_tiles_test(tp_tiles *tiles, int64_t i, int64_t j, bool *done);

#ifdef __cplusplus
}
#endif
#endif
