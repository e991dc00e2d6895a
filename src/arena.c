#include "src/arena.h"

#include "src/cores.h"
#include "src/queue.h"

#include <stdlib.h>
#include <utlist.h>

void tp_arena_init(struct tp_arena *arena, const struct tp_driver *driver, int gpu,
                   tp_memory memory, size_t limit, const cpu_set_t *near)
{
    *arena = (struct tp_arena){.driver = driver,
                               .gpu = gpu,
                               .memory = memory,
                               .most_chunks = (int64_t)(limit / TP_CHUNK_BYTES),
                               .near = *near,
                               .lock = PTHREAD_MUTEX_INITIALIZER};
}

static void free_chunk(const struct tp_arena *arena, struct tp_chunk *chunk)
{
    if (chunk->starts_slab)
        arena->driver->release(arena->memory, chunk->memory);
    if (chunk->drained)
        arena->driver->event_destroy(chunk->drained);
    free(chunk);
}

void tp_arena_destroy(struct tp_arena *arena)
{
    while (arena->chunks) {
        struct tp_chunk *chunk = arena->chunks;
        arena->chunks = chunk->next;
        free_chunk(arena, chunk);
    }
    if (arena->signals)
        arena->driver->release(TP_MEMORY_PINNED, arena->signals);
}

tp_status tp_arena_drain(const struct tp_arena *arena)
{
    for (const struct tp_chunk *chunk = arena->chunks; chunk; chunk = chunk->next)
        if (chunk->busy_in)
            TP_TRY(arena->driver->event_finish(chunk->drained, nullptr));
    return TP_OK;
}

size_t tp_arena_bytes(struct tp_arena *arena)
{
    pthread_mutex_lock(&arena->lock);
    const int64_t count = arena->count;
    pthread_mutex_unlock(&arena->lock);
    return (size_t)(count * TP_CHUNK_BYTES);
}

static bool add_chunk(struct tp_arena *arena, char *memory, bool starts_slab)
{
    struct tp_chunk *chunk = calloc(1, sizeof *chunk);
    if (!chunk || arena->driver->event_create(arena->gpu, false, &chunk->drained) != TP_OK) {
        free(chunk);
        return false;
    }
    chunk->memory = memory;
    chunk->signals = arena->signals ? &arena->signals[arena->count] : nullptr;
    chunk->starts_slab = starts_slab;
    LL_APPEND(arena->chunks, chunk);
    arena->count++;
    return true;
}

/* Pages come from the node of the thread that pins them, so it goes to the GPU's meanwhile. */
static tp_status allocate_slab(const struct tp_arena *arena, int64_t chunks, void **slab)
{
    const cpu_set_t home = tp_allowed_cpus();
    cpu_set_t near_home;
    CPU_AND(&near_home, &home, &arena->near);
    const bool has_moved = arena->memory == TP_MEMORY_PINNED && !CPU_EQUAL(&home, &near_home) &&
                           sched_setaffinity(0, sizeof arena->near, &arena->near) == 0;
    const tp_status status =
        arena->driver->allocate(arena->gpu, arena->memory, (size_t)(chunks * TP_CHUNK_BYTES), slab);
    if (has_moved)
        sched_setaffinity(0, sizeof home, &home);
    return status;
}

/* Returns how many chunks were added. Pinning is slow, so it is done a chunk at a time. Scratch is
 * taken a ring at a time, so that slots can span its chunks. */
static int64_t grow(struct tp_arena *arena)
{
    const int64_t slab_chunks =
        arena->memory == TP_MEMORY_PINNED
            ? 1
            : tp_clamp(arena->most_chunks - arena->count, 1, TP_RING_MAX_CHUNKS);
    if (arena->memory == TP_MEMORY_PINNED && !arena->signals &&
        arena->driver->allocate(arena->gpu, TP_MEMORY_PINNED,
                                (size_t)arena->most_chunks * sizeof *arena->signals,
                                (void **)&arena->signals) != TP_OK)
        return 0;
    void *slab;
    if (allocate_slab(arena, slab_chunks, &slab) != TP_OK)
        return 0;
    int64_t added = 0;
    while (added < slab_chunks &&
           add_chunk(arena, (char *)slab + added * TP_CHUNK_BYTES, added == 0))
        added++;
    if (added == 0)
        arena->driver->release(arena->memory, slab);
    return added;
}

/* Of a chunk that is not lent. Its queue has often been waited for, which spares a driver's call.
 */
static const tp_queue *user_of(struct tp_chunk *chunk)
{
    if (chunk->busy_in && chunk->busy_in->progress.reached >= chunk->ticket)
        chunk->busy_in = nullptr;
    return chunk->busy_in;
}

static bool is_free_for(struct tp_chunk *chunk, const tp_queue *queue)
{
    return !chunk->lent && (!user_of(chunk) || chunk->busy_in == queue);
}

static int64_t count_free(const struct tp_arena *arena, const tp_queue *queue)
{
    int64_t count = 0;
    for (struct tp_chunk *chunk = arena->chunks; chunk; chunk = chunk->next)
        count += is_free_for(chunk, queue);
    return count;
}

static void notice_drained(const struct tp_arena *arena, const tp_queue *queue)
{
    for (struct tp_chunk *chunk = arena->chunks; chunk; chunk = chunk->next) {
        bool drained = false;
        if (!chunk->lent && !is_free_for(chunk, queue) &&
            arena->driver->event_finish(chunk->drained, &drained) == TP_OK && drained)
            chunk->busy_in = nullptr;
    }
}

static void take(const struct tp_arena *arena, const tp_queue *busy_in, int64_t wanted,
                 struct tp_loan *loan)
{
    for (struct tp_chunk *chunk = arena->chunks; chunk && loan->count < wanted; chunk = chunk->next)
        if (!chunk->lent && user_of(chunk) == busy_in) {
            chunk->lent = true;
            chunk->entries = 0;
            loan->chunks[loan->count++] = chunk;
        }
}

void tp_arena_lend(struct tp_arena *arena, const tp_queue *queue, int wanted, bool is_vital,
                   struct tp_loan *loan)
{
    loan->arena = arena;
    loan->count = 0;
    pthread_mutex_lock(&arena->lock);
    int64_t spare = count_free(arena, queue);
    if (spare < wanted ||
        tp_arena_share(arena->memory, spare + arena->most_chunks - arena->count, wanted) < wanted) {
        notice_drained(arena, queue);
        spare = count_free(arena, queue);
    }
    const int64_t granted = tp_max(
        tp_arena_share(arena->memory, spare + arena->most_chunks - arena->count, wanted), is_vital);
    for (int64_t added = 1; spare < granted && added > 0; spare += added)
        added = grow(arena);
    /* The queue's own chunks first: no other queue could use them yet. */
    take(arena, queue, granted, loan);
    take(arena, nullptr, granted, loan);
    pthread_mutex_unlock(&arena->lock);
}

void tp_arena_lend_idle(struct tp_arena *arena, struct tp_loan *loan)
{
    loan->arena = arena;
    loan->count = 0;
    pthread_mutex_lock(&arena->lock);
    take(arena, nullptr, 1, loan);
    pthread_mutex_unlock(&arena->lock);
    if (loan->count == 0)
        tp_arena_lend(arena, nullptr, 1, false, loan);
}

void tp_arena_lend_table(struct tp_arena *arena, const tp_queue *queue, struct tp_loan *loan)
{
    *loan = (struct tp_loan){.arena = arena};
    pthread_mutex_lock(&arena->lock);
    struct tp_chunk *chunk = arena->chunks;
    while (chunk && !(!chunk->lent && chunk->busy_in == queue && chunk->entries > 0 &&
                      tp_chunk_has_room(chunk)))
        chunk = chunk->next;
    if (chunk) {
        chunk->lent = true;
        loan->chunks[loan->count++] = chunk;
    } else {
        notice_drained(arena, nullptr);
        const int64_t idle = count_free(arena, nullptr);
        if (2 * (arena->count - idle) < arena->most_chunks && (idle > 0 || grow(arena) > 0))
            take(arena, nullptr, 1, loan);
    }
    pthread_mutex_unlock(&arena->lock);
}

void tp_arena_disown(struct tp_arena *arena, const tp_queue *queue)
{
    static const tp_queue nobody;
    pthread_mutex_lock(&arena->lock);
    for (struct tp_chunk *chunk = arena->chunks; chunk; chunk = chunk->next)
        if (chunk->busy_in == queue)
            chunk->busy_in = &nobody;
    pthread_mutex_unlock(&arena->lock);
}

void tp_loan_return(struct tp_loan *loan, const tp_queue *queue)
{
    const struct tp_driver *driver = loan->arena->driver;
    for (int c = 0; queue && c < loan->count; c++)
        if (driver->record(queue->stream, loan->chunks[c]->drained) != TP_OK) {
            driver->stream_finish(queue->stream, nullptr);
            queue = nullptr;
        }
    /* A wait for a borrowed handle may be one for another stream. */
    const uint64_t ticket = queue && queue->owns_stream ? queue->progress.issued + 1 : UINT64_MAX;
    pthread_mutex_lock(&loan->arena->lock);
    for (int c = 0; c < loan->count; c++) {
        loan->chunks[c]->lent = false;
        loan->chunks[c]->busy_in = queue;
        loan->chunks[c]->ticket = ticket;
    }
    pthread_mutex_unlock(&loan->arena->lock);
    loan->count = 0;
}
