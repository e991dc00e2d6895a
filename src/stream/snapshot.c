#include "src/stream/snapshot.h"

#include <string.h>

static const void *source_run(const struct tp_move *move, int64_t run)
{
    return (const char *)move->src + run * move->dim[0].src;
}

void tp_snapshot_take(struct tp_snapshot *snapshot, struct tp_move *upload)
{
    const size_t width = (size_t)upload->width;
    char *packed = snapshot->bytes + snapshot->used;
    snapshot->originals[snapshot->count++] = *upload;
    for (int64_t run = 0; run < upload->dim[0].count; run++, snapshot->used += width)
        memcpy(snapshot->bytes + snapshot->used, source_run(upload, run), width);
    upload->src = (uintptr_t)packed;
    upload->dim[0].src = upload->width;
    tp_move_simplify(upload);
}

bool tp_snapshot_is_current(const struct tp_snapshot *snapshot)
{
    const char *taken = snapshot->bytes;
    for (int m = 0; m < snapshot->count; m++) {
        const struct tp_move *original = &snapshot->originals[m];
        for (int64_t run = 0; run < original->dim[0].count; run++, taken += original->width)
            if (memcmp(taken, source_run(original, run), (size_t)original->width) != 0)
                return false;
    }
    return true;
}
