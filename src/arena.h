/* One GPU's pinned or scratch memory, allocated a slab at a time up to a limit, and lent to plans.
 *
 * Nobody ever waits for a chunk: the transfer that holds it may itself be waiting, through the
 * caller's events, for the one that wants it. */
#ifndef TP_ARENA_H
#define TP_ARENA_H

#include "src/device/driver.h"

#include <pthread.h>
#include <sched.h>

/* A worker's pinned slots are those of its ring for uploads, and then of its ring for downloads. */
enum { TP_PINNED_SLOTS = TP_SIDES * TP_RING_MAX_SLOTS };

/* How far each side has got with each of a worker's slots, and the device with the gates. */
struct tp_signals {
    tp_signal to_cpu[TP_PINNED_SLOTS], to_device[TP_PINNED_SLOTS], gates;
};

struct tp_chunk {
    struct tp_chunk *next;
    char *memory;
    struct tp_signals *signals; /* for a worker whose first chunk this is; only if pinned */
    bool starts_slab;
    bool lent;
    const tp_queue *busy_in; /* whose stream may be using it until `drained`; or NULL */
    tp_event *drained;
    uint64_t ticket; /* once that queue has reached it, there is no need to ask the event */
    int32_t entries; /* of the tables that it holds */
};

/* A plan may take this many chunks for tables. */
enum { TP_JOB_TABLES = 8, TP_CHUNK_ENTRIES = TP_CHUNK_BYTES / sizeof(struct tp_move) };

/* Whether a chunk of tables is worth offering to another plan. */
static inline bool tp_chunk_has_room(const struct tp_chunk *chunk)
{
    return chunk->entries + TP_MOST_ENTRIES <= TP_CHUNK_ENTRIES;
}

struct tp_arena {
    const struct tp_driver *driver;
    int gpu;
    tp_memory memory;
    int64_t most_chunks;
    cpu_set_t near; /* the CPUs, maybe none, whose memory is nearest to the GPU */

    pthread_mutex_t lock;
    struct tp_chunk *chunks;
    struct tp_signals *signals; /* of all the chunks */
    int64_t count;
};

struct tp_loan {
    struct tp_arena *arena;
    int count;
    struct tp_chunk *chunks[TP_RING_MAX_CHUNKS];
};

void tp_arena_init(struct tp_arena *arena, const struct tp_driver *driver, int gpu,
                   tp_memory memory, size_t limit, const cpu_set_t *near);
void tp_arena_destroy(struct tp_arena *arena);

/* Waits for the streams that may still be using its chunks. */
tp_status tp_arena_drain(const struct tp_arena *arena);

size_t tp_arena_bytes(struct tp_arena *arena);

/* Lending only part of what is left keeps something for other queues. They need pinned memory more:
 * without scratch, a kernel still gets near the link's rate. */
static inline int tp_arena_share(tp_memory memory, int64_t chunks_left, int wanted)
{
    const int parts = memory == TP_MEMORY_PINNED ? 4 : 2;
    return (int)tp_min(wanted, (chunks_left + parts - 1) / parts);
}

/* Lends up to `wanted` chunks, maybe none, for use after the work that is now in `queue`. A vital
 * loan, which must be of scratch memory, gets one even past the limit. */
void tp_arena_lend(struct tp_arena *arena, const tp_queue *queue, int wanted, bool is_vital,
                   struct tp_loan *loan);

/* Lends at most one chunk, which may be written at once. */
void tp_arena_lend_idle(struct tp_arena *arena, struct tp_loan *loan);

/* Lends at most one chunk, whose memory past its entries may be written at once. Tables never take
 * the last half of the arena, which staging needs more. */
void tp_arena_lend_table(struct tp_arena *arena, const tp_queue *queue, struct tp_loan *loan);

/* For a queue that closes with work in flight, since the next one may get its address. */
void tp_arena_disown(struct tp_arena *arena, const tp_queue *queue);

/* Ends a loan whose chunks are in use until `queue` gets to its present end, or, if `queue` is
 * NULL, no longer. */
void tp_loan_return(struct tp_loan *loan, const tp_queue *queue);

#endif
