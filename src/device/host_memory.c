/* Host devices remember their allocations, so that pointers can be told apart as on a GPU. */
#include "src/device/host.h"

#include <pthread.h>
#include <search.h>
#include <stdlib.h>

enum { ALIGNMENT = 256 }; /* as cudaMalloc's */

struct block {
    uintptr_t start;
    size_t bytes;
    struct tp_place place;
};

static pthread_rwlock_t lock = PTHREAD_RWLOCK_INITIALIZER;
static void *blocks;
static uint64_t allocations;

/* Blocks that overlap are equal, so a search for one byte finds the block that holds it. */
static int compare_blocks(const void *left, const void *right)
{
    const struct block *a = left, *b = right;
    return (a->start >= b->start + b->bytes) - (b->start >= a->start + a->bytes);
}

static struct block *find_block(const void *pointer)
{
    const struct block byte = {.start = (uintptr_t)pointer, .bytes = 1};
    struct block *const *node = tfind(&byte, &blocks, compare_blocks);
    return node ? *node : nullptr;
}

tp_status tp_host_allocate(int gpu, tp_memory memory, size_t bytes, void **pointer)
{
    struct block *block = malloc(sizeof *block);
    void *data = nullptr;
    bool known = false;
    if (block && posix_memalign(&data, ALIGNMENT, bytes) == 0) {
        pthread_rwlock_wrlock(&lock);
        *block = (struct block){(uintptr_t)data,
                                bytes,
                                {.memory = memory,
                                 .gpu = gpu,
                                 .allocation = ++allocations,
                                 .start = (uintptr_t)data,
                                 .end = (uintptr_t)data + bytes}};
        known = tsearch(block, &blocks, compare_blocks) != nullptr;
        pthread_rwlock_unlock(&lock);
    }
    if (!known) {
        free(data);
        free(block);
        return tp_fail(TP_ERROR_MEMORY, "out of memory for %zu bytes on a host device", bytes);
    }
    *pointer = data;
    return TP_OK;
}

tp_status tp_host_release(tp_memory memory, void *pointer)
{
    pthread_rwlock_wrlock(&lock);
    struct block *block = find_block(pointer);
    const bool ours = block && block->start == (uintptr_t)pointer && block->place.memory == memory;
    if (ours)
        tdelete(block, &blocks, compare_blocks);
    pthread_rwlock_unlock(&lock);
    if (!ours)
        return tp_fail(TP_ERROR_ARGUMENT, "%p was not allocated as %s memory", pointer,
                       memory == TP_MEMORY_PINNED ? "pinned" : "device");

    tp_host_drain(memory == TP_MEMORY_PINNED ? TP_NONE : block->place.gpu);
    free(block);
    free(pointer);
    return TP_OK;
}

tp_status tp_host_locate(const void *pointer, size_t bytes, struct tp_place *place)
{
    pthread_rwlock_rdlock(&lock);
    const struct block *block = find_block(pointer);
    *place = block ? block->place : (struct tp_place){.memory = TP_MEMORY_PAGEABLE};
    const bool overruns = block && (uintptr_t)pointer - block->start + bytes > block->bytes;
    pthread_rwlock_unlock(&lock);
    return overruns ? tp_fail_past_end(pointer, bytes) : TP_OK;
}
