/* Copies the runs of one dimension. Part of cpu_move.c. */
#ifndef TP_CODELETS_CPU_COPY_H
#define TP_CODELETS_CPU_COPY_H

#include "graphs/arithmetic.h"
#include "graphs/move.h"

#include <simde/x86/avx2.h>
#include <stdbool.h>
#include <string.h>

#define ALWAYS_INLINE static inline __attribute__((always_inline))

enum { LINE = 64, VECTOR = 32 };

/* How far ahead the source is fetched. Hardware prefetchers stop at each page and at each gap. */
#define PREFETCH_BYTES (2048)

/* Shorter runs have too few whole lines to gain from writing around the cache. */
#define LEAST_BYPASS_BYTES (512)

/* Writes the whole lines of a run without reading them first, which saves a third of the traffic.
 * `next` is the source of the run that follows. */
static inline void copy_around_cache(char *dst, const char *src, int64_t bytes, const char *next)
{
    int64_t at = tp_min((int64_t)(-(uintptr_t)dst % LINE), bytes);
    if (at > 0)
        memcpy(dst, src, (size_t)at);
    __builtin_prefetch(next + tp_min(bytes, PREFETCH_BYTES) - 1, 0, 2);
    const int64_t ahead = tp_min(PREFETCH_BYTES, bytes);
    for (; at + LINE <= bytes; at += LINE) {
        __builtin_prefetch(at + ahead < bytes ? src + at + ahead : next + at + ahead - bytes, 0, 2);
        const simde__m256i low = simde_mm256_loadu_si256(src + at);
        const simde__m256i high = simde_mm256_loadu_si256(src + at + VECTOR);
        simde_mm256_stream_si256((void *)(dst + at), low);
        simde_mm256_stream_si256((void *)(dst + at + VECTOR), high);
    }
    if (at < bytes)
        memcpy(dst + at, src + at, (size_t)(bytes - at));
}

/* Inlined, so that a constant width becomes one load and one store. */
ALWAYS_INLINE void copy_short_runs(char *dst, const char *src, int64_t width, struct tp_dim dim)
{
    const int64_t ahead = PREFETCH_BYTES / (width + LINE) + 1;
    for (int64_t i = 0; i < dim.count; i++) {
        const int64_t later = tp_min(i + ahead, dim.count - 1);
        for (int64_t at = 0; at < width; at += LINE) {
            __builtin_prefetch(src + later * dim.src + at, 0);
            __builtin_prefetch(dst + later * dim.dst + at, 1);
        }
        __builtin_prefetch(src + later * dim.src + width - 1, 0);
        __builtin_prefetch(dst + later * dim.dst + width - 1, 1);
        memcpy(dst + i * dim.dst, src + i * dim.src, (size_t)width);
    }
}

static inline void copy_runs(char *dst, const char *src, int64_t width, struct tp_dim dim,
                             bool bypass_cache)
{
    const bool whole_lines = ((uintptr_t)dst | (uintptr_t)width | (uintptr_t)dim.dst) % LINE == 0;
    if (bypass_cache && (width >= LEAST_BYPASS_BYTES || whole_lines)) {
        const int64_t ahead = tp_max(PREFETCH_BYTES / width, 1);
        for (int64_t i = 0; i < dim.count; i++)
            copy_around_cache(dst + i * dim.dst, src + i * dim.src, width,
                              src + tp_min(i + ahead, dim.count - 1) * dim.src);
    } else if (width >= PREFETCH_BYTES) {
        for (int64_t i = 0; i < dim.count; i++)
            memcpy(dst + i * dim.dst, src + i * dim.src, (size_t)width);
    } else if (width == 4) {
        copy_short_runs(dst, src, 4, dim);
    } else if (width == 8) {
        copy_short_runs(dst, src, 8, dim);
    } else if (width == 16) {
        copy_short_runs(dst, src, 16, dim);
    } else {
        copy_short_runs(dst, src, width, dim);
    }
}

#endif
