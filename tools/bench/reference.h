/* What tilepipe is timed against. Each call returns when its bytes have arrived. */
#ifndef BENCH_REFERENCE_H
#define BENCH_REFERENCE_H

#include "tools/rig/trial.h"

struct reference {
    /* One contiguous copy between pinned memory and a device. */
    bool (*floor)(struct magma_api *api, void *dst, const void *src, size_t bytes);
    /* The calls that MAGMA makes, on the same queues; NULL if there is no cuBLAS to make them. */
    bool (*baseline)(struct magma_api *api, struct trial *trial, enum direction direction);
};

extern const struct reference cuda_reference;

#endif
