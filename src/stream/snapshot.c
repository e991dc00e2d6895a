#include "src/stream/snapshot.h"

#include <string.h>

static const struct tp_move *reading_move(const struct tp_shortcut *upload)
{
    return upload->staging == TP_STAGED_BY_CALLER ? &upload->caller_move : &upload->device_move;
}

/* The driver's move reads the snapshot with the source's own strides, so it must have no gaps. */
int64_t tp_snapshot_cost(const struct tp_shortcut *upload)
{
    const struct tp_move *move = reading_move(upload);
    const int64_t runs = tp_move_runs(move);
    const bool is_possible =
        upload->staging == TP_STAGED_BY_CALLER ? tp_move_is_flat(move) : runs == 1;
    return is_possible ? runs * (move->width + TP_LINK_LINE) : INT32_MAX;
}

void tp_snapshot_adopt(struct tp_shortcut *upload)
{
    upload->caller_move = *reading_move(upload);
    upload->caller_move.hints = 0;
}

static const void *source_run(const struct tp_move *pack, int64_t run)
{
    return (const char *)pack->src + run * pack->dim[0].src;
}

static void *taken_run(const struct tp_move *pack, int64_t run)
{
    return (char *)pack->dst + run * pack->dim[0].dst;
}

void tp_snapshot_take(const struct tp_shortcut *upload)
{
    const struct tp_move *pack = &upload->caller_move;
    for (int64_t run = 0; run < pack->dim[0].count; run++)
        memcpy(taken_run(pack, run), source_run(pack, run), (size_t)pack->width);
}

bool tp_snapshot_is_current(const struct tp_shortcut *upload)
{
    const struct tp_move *pack = &upload->caller_move;
    for (int64_t run = 0; run < pack->dim[0].count; run++)
        if (memcmp(taken_run(pack, run), source_run(pack, run), (size_t)pack->width) != 0)
            return false;
    return true;
}
