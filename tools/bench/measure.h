/* Times one case: the contenders take turns on the same buffers, from call to completion. */
#ifndef BENCH_MEASURE_H
#define BENCH_MEASURE_H

#include "tools/bench/cases.h"
#include "tools/bench/reference.h"

enum contender { TILEPIPE, BASELINE, FLOOR, REAL_MAGMA, CONTENDERS };

struct bench {
    struct magma_api tilepipe;
    struct magma_api *real_magma; /* or NULL */
    const struct reference *reference;
    enum interface interface;
    bool quick;
    double first_call; /* seconds that tilepipe's first call took; 0 until then */
};

/* In seconds a call, and all 0 for a contender that did not take part. */
struct timing {
    double median, lower_quartile, upper_quartile;
};

struct result {
    struct timing timing[CONTENDERS];
    double bytes; /* a call */
};

/* Returns false, having said why, if a transfer failed or gave a wrong byte. */
bool measure(struct bench *bench, const struct bench_case *c, struct result results[DIRECTIONS]);

double seconds_now(void);

#endif
