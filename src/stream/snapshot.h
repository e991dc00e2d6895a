/* CUDA reads a small pageable source at once, though the queue's earlier work may yet write it. To
 * wait for that work first takes up to a quarter as long as the upload. So a blocking call uploads
 * a snapshot instead, and starts again if the source turns out to differ from it. */
#ifndef TP_STREAM_SNAPSHOT_H
#define TP_STREAM_SNAPSHOT_H

#include "graphs/move.h"
#include "graphs/tuning.h"

#include <tilepipe/layout.h>

struct tp_snapshot {
    int count;
    struct tp_move originals[TP_MAX_DEVICES];
    size_t used;
    alignas(64) char bytes[TP_SNAPSHOT_BYTES];
};

/* The uploads of one snapshot may cost TP_SNAPSHOT_BYTES together. */
static inline int64_t tp_snapshot_cost(const struct tp_move *upload)
{
    return tp_move_runs(upload) * (upload->width + TP_SNAPSHOT_RUN_BYTES);
}

/* Clearing the bytes would show in a small upload. */
static inline void tp_snapshot_init(struct tp_snapshot *snapshot)
{
    snapshot->count = 0;
    snapshot->used = 0;
}

/* Adds the source of a flat move, which then reads the snapshot instead. */
void tp_snapshot_take(struct tp_snapshot *snapshot, struct tp_move *upload);

/* Whether every source holds what was taken of it. */
bool tp_snapshot_is_current(const struct tp_snapshot *snapshot);

#endif
