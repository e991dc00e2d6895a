/* Moves that mask, conjugate or convert. Part of cpu_move.c. */
#ifndef TP_CODELETS_CPU_EFFECTS_H
#define TP_CODELETS_CPU_EFFECTS_H

#include "codelets/cpu_copy.h"

#include <float.h>
#include <math.h>

/* Elements are worked on as contiguous batches, which stay in the first-level cache. */
enum { BATCH_BYTES = 2048, REALS_IN_A_LINE = LINE / sizeof(double) };

union batch {
    alignas(LINE) double doubles[BATCH_BYTES / sizeof(double)];
    float floats[BATCH_BYTES / sizeof(float)];
};

/* Returns whether any was too large. */
static inline bool narrow(float *dst, const double *src, int64_t count)
{
    const simde__m256d sign = simde_mm256_set1_pd(-0.0);
    simde__m256d largest = simde_mm256_setzero_pd();
    int64_t r = 0;
    for (; r + REALS_IN_A_LINE <= count; r += REALS_IN_A_LINE) {
        __builtin_prefetch((const char *)&src[r] + PREFETCH_BYTES, 0, 2);
        for (int half = 0; half < REALS_IN_A_LINE; half += 4) {
            const simde__m256d four = simde_mm256_loadu_pd(&src[r + half]);
            /* A NaN loses as the first operand. */
            largest = simde_mm256_max_pd(simde_mm256_andnot_pd(sign, four), largest);
            simde_mm_storeu_ps(&dst[r + half], simde_mm256_cvtpd_ps(four));
        }
    }
    bool overflows = simde_mm256_movemask_pd(
        simde_mm256_cmp_pd(largest, simde_mm256_set1_pd(FLT_MAX), SIMDE_CMP_GT_OQ));
    for (; r < count; r++) {
        overflows |= isgreater(fabs(src[r]), (double)FLT_MAX);
        dst[r] = (float)src[r];
    }
    return overflows;
}

static inline void widen(double *dst, const float *src, int64_t count, bool shares_src)
{
    for (int64_t at = 0; at < count * (int64_t)sizeof *src; at += LINE)
        __builtin_prefetch((const char *)src + at + PREFETCH_BYTES, 0, 2);
    for (int64_t r = 0; r < count; r++)
        dst[r] = src[r];
    for (int64_t at = 0; shares_src && at < count * (int64_t)sizeof *src; at += LINE)
        demote((const char *)src + at);
}

static inline void conjugate(union batch *batch, int64_t reals, int64_t width)
{
    if (width == 2 * sizeof(float))
        for (int64_t r = 1; r < reals; r += 2)
            batch->floats[r] = -batch->floats[r];
    else
        for (int64_t r = 1; r < reals; r += 2)
            batch->doubles[r] = -batch->doubles[r];
}

/* As copy_runs(), for elements that may lie end to end. */
static inline void copy_elements(void *dst, const void *src, int64_t width, struct tp_dim dim,
                                 uint64_t hints)
{
    if (dim.src == width && dim.dst == width)
        copy_runs(dst, src, width * dim.count, (struct tp_dim){.count = 1}, hints);
    else
        copy_runs(dst, src, width, dim, hints);
}

static inline void compute_batch(char *dst, const char *src, const struct tp_move *move,
                                 struct tp_dim dim)
{
    const int64_t width = move->width, dst_width = tp_move_dst_width(move);
    const struct tp_dim gather = {dim.count, dim.src, width, 0};
    const bool is_real = width + dst_width == sizeof(float) + sizeof(double);
    const int64_t reals = dim.count * (is_real ? 1 : 2);
    union batch gathered, result;
    if (width != dst_width && dim.src != width) {
        copy_elements(&gathered, src, width, gather, 0);
        src = (const char *)&gathered;
    }
    if (width == dst_width)
        copy_elements(&result, src, width, gather, 0);
    else if (width < dst_width)
        widen(result.doubles, (const void *)src, reals,
              move->hints & TP_MOVE_SHARES_SRC && dim.src == width);
    else if (narrow(result.floats, (const void *)src, reals) && move->overflow)
        __atomic_store_n(move->overflow, 1, __ATOMIC_RELAXED);
    if (move->effects & TP_CONJUGATES)
        conjugate(&result, reals, dst_width);
    copy_elements(dst, &result, dst_width, (struct tp_dim){dim.count, dst_width, dim.dst, 0},
                  move->hints & ~(uint64_t)TP_MOVE_SHARES_SRC);
}

/* Makes the first dimension of a move with effects. */
static inline void move_line(struct tp_move line)
{
    tp_move_clip(&line);
    char *dst = (char *)line.dst;
    const char *src = (const char *)line.src;
    struct tp_dim dim = line.dim[0];
    if (!line.effects) {
        if (dim.count > 0)
            copy_elements(dst, src, line.width, dim, line.hints);
        return;
    }
    const int64_t dst_width = tp_move_dst_width(&line);
    const int64_t most = BATCH_BYTES / tp_max(line.width, dst_width);
    for (int64_t left = dim.count; left > 0; left -= dim.count) {
        /* Batches end on a line of the destination, so that whole lines are written. */
        dim.count = tp_min(left, most - (int64_t)((uintptr_t)dst % LINE) / dst_width);
        compute_batch(dst, src, &line, dim);
        dst += dim.count * dim.dst;
        src += dim.count * dim.src;
    }
}

#endif
