/* What tilepipe is timed against. Each call returns when its bytes have arrived. */
#ifndef BENCH_REFERENCE_H
#define BENCH_REFERENCE_H

#include "tools/bench/contest.h"

struct reference {
    /* One contiguous copy between pinned memory and a device. */
    bool (*floor)(struct magma_api *api, void *dst, const void *src, size_t bytes);
    /* The calls that MAGMA makes, on the same queues; NULL if there is no cuBLAS to make them. */
    bool (*baseline)(struct magma_api *api, struct trial *trial, enum direction direction);
    /* NULL for a kind of case that means nothing without the baseline. */
    measure_fn *measure[KINDS];
};

extern const struct reference cuda_reference;

#endif
