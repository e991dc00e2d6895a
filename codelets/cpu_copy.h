/* Copies the runs of one dimension. Part of cpu_move.c. */
#ifndef TP_CODELETS_CPU_COPY_H
#define TP_CODELETS_CPU_COPY_H

#include "graphs/move.h"
#include "graphs/tuning.h"

#include <simde/x86/avx2.h>
#include <string.h>

#define ALWAYS_INLINE [[gnu::always_inline]] static inline

enum { LINE = 64, VECTOR = 32 };

/* How far ahead memory is fetched. Hardware prefetchers stop at each page and at each gap. */
constexpr int64_t PREFETCH_BYTES = 2048;

/* Hands a line from this core's cache to the shared one, where a device finds it much sooner. */
#ifdef __CLDEMOTE__
enum { CAN_DEMOTE = true };
#define demote(address) __builtin_ia32_cldemote(address)
#else
enum { CAN_DEMOTE = false };
#define demote(address) ((void)(address))
#endif

/* What becomes of the whole lines of a run. */
enum treatment {
    STREAM,            /* written without being read first, which saves a third of the traffic */
    STREAM_DEMOTE_SRC, /* the same, and the source is left ready for a device to overwrite */
    DEMOTE_DST,        /* left in the shared cache for a device to read, sparing main memory */
};

/* `next` is the source of a run that comes soon. */
ALWAYS_INLINE void copy_lines(char *dst, const char *src, int64_t bytes, const char *next,
                              enum treatment treatment)
{
    enum { STORES_IN_FLIGHT = 8 * LINE };
    const int64_t ahead = tp_min(PREFETCH_BYTES, bytes);
    int64_t at = tp_min((int64_t)(-(uintptr_t)dst % LINE), bytes);
    if (at > 0)
        memcpy(dst, src, (size_t)at);
    __builtin_prefetch(next + ahead - 1, 0, 2);
    for (; at + LINE <= bytes; at += LINE) {
        __builtin_prefetch(at + ahead < bytes ? src + at + ahead : next + at + ahead - bytes, 0, 2);
        const simde__m256i low = simde_mm256_loadu_si256(src + at);
        const simde__m256i high = simde_mm256_loadu_si256(src + at + VECTOR);
        if (treatment == DEMOTE_DST) {
            __builtin_prefetch(dst + at + 2 * STORES_IN_FLIGHT, 1);
            simde_mm256_storeu_si256(dst + at, low);
            simde_mm256_storeu_si256(dst + at + VECTOR, high);
            demote(
                (char *)((uintptr_t)(dst + at) - STORES_IN_FLIGHT)); /* maybe of the run before */
        } else {
            if (treatment == STREAM_DEMOTE_SRC)
                demote(src + at);
            simde_mm256_stream_si256((void *)(dst + at), low);
            simde_mm256_stream_si256((void *)(dst + at + VECTOR), high);
        }
    }
    if (at < bytes)
        memcpy(dst + at, src + at, (size_t)(bytes - at));
}

ALWAYS_INLINE void copy_long_runs(char *dst, const char *src, int64_t width, struct tp_dim dim,
                                  enum treatment treatment)
{
    const int64_t ahead = tp_max(PREFETCH_BYTES / width, 1);
    for (int64_t i = 0; i < dim.count; i++) {
        const int64_t later = tp_min(i + ahead, dim.count - 1);
        /* The lines that a run shares with its neighbours must be read before they are written. */
        char *start = dst + later * dim.dst;
        if ((uintptr_t)start % LINE != 0)
            __builtin_prefetch(start, 1);
        if ((uintptr_t)(start + width) % LINE != 0)
            __builtin_prefetch(start + width, 1);
        copy_lines(dst + i * dim.dst, src + i * dim.src, width, src + later * dim.src, treatment);
    }
}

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

/* Inlined, so that a constant width becomes one load and one store. Beside those, each further
 * prefetch would show. */
ALWAYS_INLINE void copy_words(char *dst, const char *src, size_t width, struct tp_dim dim)
{
    for (int64_t i = 0; i < dim.count; i++) {
        const int64_t later = tp_min(i + PREFETCH_BYTES / LINE, dim.count - 1);
        if (dim.src > dim.dst)
            __builtin_prefetch(src + later * dim.src, 0, 2);
        else
            __builtin_prefetch(dst + later * dim.dst, 1);
        memcpy(dst + i * dim.dst, src + i * dim.src, width);
    }
}

static inline void copy_runs_through_cache(char *dst, const char *src, int64_t width,
                                           struct tp_dim dim)
{
    if (width >= PREFETCH_BYTES) {
        for (int64_t i = 0; i < dim.count; i++)
            memcpy(dst + i * dim.dst, src + i * dim.src, (size_t)width);
    } else if (width == 4) {
        copy_words(dst, src, 4, dim);
    } else if (width == 8) {
        copy_words(dst, src, 8, dim);
    } else if (width == 16) {
        copy_words(dst, src, 16, dim);
    } else {
        copy_short_runs(dst, src, width, dim);
    }
}

/* Short runs that land end to end make whole lines between them, so they are gathered first. */
constexpr int64_t LEAST_GATHERED_BYTES = 2 * TP_KIB;
constexpr int64_t MOST_GATHERED_BYTES = 8 * TP_KIB;

static inline void gather_around_cache(char *dst, const char *src, int64_t width, struct tp_dim dim)
{
    alignas(LINE) char gathered[MOST_GATHERED_BYTES];
    const int64_t count = dim.count, most = MOST_GATHERED_BYTES / width;
    for (int64_t first = 0; first < count; first += most) {
        dim.count = tp_min(most, count - first);
        copy_runs_through_cache(gathered, src + first * dim.src, width, dim);
        const int64_t next = tp_min(first + most, count - 1);
        copy_lines(dst + first * width, gathered, dim.count * width, src + next * dim.src, STREAM);
    }
}

static inline void copy_runs(char *dst, const char *src, int64_t width, struct tp_dim dim,
                             uint64_t hints)
{
    const bool whole_lines = ((uintptr_t)dst | (uintptr_t)width | (uintptr_t)dim.dst) % LINE == 0;
    const bool bypasses = hints & TP_MOVE_BYPASS_CACHE;
    if (bypasses && (width >= TP_BYPASS_RUN_BYTES || whole_lines)) {
        if (CAN_DEMOTE && hints & TP_MOVE_SHARES_DST && width >= TP_BYPASS_RUN_BYTES)
            copy_long_runs(dst, src, width, dim, DEMOTE_DST);
        else if (CAN_DEMOTE && hints & TP_MOVE_SHARES_SRC)
            copy_long_runs(dst, src, width, dim, STREAM_DEMOTE_SRC);
        else
            copy_long_runs(dst, src, width, dim, STREAM);
    } else if (bypasses && dim.dst == width && width * dim.count >= LEAST_GATHERED_BYTES) {
        gather_around_cache(dst, src, width, dim);
    } else {
        copy_runs_through_cache(dst, src, width, dim);
    }
}

#endif
