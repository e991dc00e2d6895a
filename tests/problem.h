/* A transfer that is planned for a make-believe machine, with no device and no memory. */
#ifndef TESTS_PROBLEM_H
#define TESTS_PROBLEM_H

#include "tests/support.h"

#include "graphs/plan.h"

/* Every buffer has an address range of its own, so an address tells what it belongs to. */
enum {
    RANGE_BITS = 40,
    SRC_RANGE = 1,
    DST_RANGE = 32,
    RING_RANGE = DST_RANGE + DEVICES + 1,
    RANGES = RING_RANGE + 4 * DEVICES
};

static inline uintptr_t range_start(int range)
{
    return (uintptr_t)range << RANGE_BITS;
}

static inline int range_of(uintptr_t address)
{
    return (int)(address >> RANGE_BITS);
}

struct problem {
    struct tp_item item;
    struct tp_plan_request request;
    int chunks, lent_chunks; /* the most for a ring, and the sum over all */
    bool has_one_slab;       /* so that slots may span any of the chunks */
    bool has_one_gpu;        /* for all the devices */
    struct tp_move *table;   /* that all of the plan's tables share; or NULL to lend none */
    struct tp_plan plan;
};

/* The caller has set the item, the chunks and the table. */
tp_status plan_problem(struct problem *p, tp_memory host_memory, int workers, bool fuse);

/* These set up the whole problem. The second lends no table. */
tp_status plan_with_table(struct problem *p, struct pairing pairing, struct tp_move *table);
tp_status plan_pairing(struct problem *p, struct pairing pairing);

#endif
