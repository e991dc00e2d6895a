/* A ring of staging slots, handed out in turn while a plan is built. */
#ifndef TP_GRAPHS_RING_H
#define TP_GRAPHS_RING_H

#include "graphs/plan.h"

struct tp_ring {
    int slots; /* 0 if no memory was to be had */
    int next;
    int64_t slot_bytes;
    uintptr_t address[TP_RING_MAX_SLOTS];
    int32_t last_reader[TP_RING_MAX_SLOTS];
};

/* Each worker's rings, opened on first need. */
struct tp_rings {
    uint32_t opened[TP_RING_KINDS][TP_SIDES]; /* a bit for each worker */
    struct tp_ring ring[TP_RING_KINDS][TP_SIDES][TP_MAX_DEVICES];
};

/* NULL if the ring has no slot that holds an element of `transfer`. `staged` says that CPU tasks
 * feed or drain it, which calls for smaller slots. */
struct tp_ring *tp_rings_get(struct tp_rings *rings, const struct tp_plan_request *request,
                             struct tp_ring_name name, const tp_transfer *transfer, bool staged);

/* The slot whose turn it is. */
int tp_ring_take(struct tp_ring *ring);

#endif
