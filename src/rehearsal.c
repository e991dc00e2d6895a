#include "src/rehearsal.h"

#include "src/arena.h"

#include <stdlib.h>

struct machine {
    const struct tp_settings *settings;
    struct tp_move *table; /* entries are never read, so all tables share it */
    int64_t entries;
};

/* Lends as much as an idle context would. */
static int lend_ring(void *self, struct tp_ring_name name, int wanted,
                     struct tp_lent_chunk chunks[])
{
    const struct machine *machine = self;
    const int64_t most = (int64_t)(machine->settings->limit[name.kind] / TP_CHUNK_BYTES);
    const int lent =
        (int)tp_max(tp_arena_share(tp_ring_memory(name.kind), most, wanted), name.is_vital);
    for (int c = 0; c < lent; c++)
        chunks[c] = (struct tp_lent_chunk){.address = (uintptr_t)(c * TP_CHUNK_BYTES)};
    return lent;
}

static struct tp_move *lend_table(void *self, int64_t entries)
{
    struct machine *machine = self;
    const int64_t chunks = (int64_t)machine->settings->limit[TP_RING_PINNED] / TP_CHUNK_BYTES;
    machine->entries += entries;
    if (machine->entries >= tp_min((chunks + 1) / 2, TP_JOB_TABLES) * TP_CHUNK_ENTRIES)
        return nullptr;
    if (!machine->table)
        machine->table = malloc(TP_MOST_ENTRIES * sizeof *machine->table);
    return machine->table;
}

tp_status tp_rehearse(struct tp_plan *plan, struct tp_plan_request request,
                      const struct tp_settings *settings, tp_executor executor)
{
    struct machine machine = {.settings = settings};
    request.fuse = settings->fuse;
    request.may_stage_pinned = true;
    request.staffing = tp_staffing_of(settings, executor);
    request.lender = (struct tp_lender){lend_ring, lend_table, &machine};
    const tp_status status = tp_plan_build(plan, &request);
    free(machine.table);
    return status;
}
