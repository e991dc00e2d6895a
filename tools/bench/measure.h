/* Measuring each kind of case. */
#ifndef BENCH_MEASURE_H
#define BENCH_MEASURE_H

#include "tools/bench/contest.h"

enum { WARM_UPS = 2 };

measure_fn measure_transfer, measure_layouts, measure_cpu_transpose;

/* A case with a pairing, in both directions. */
struct duel {
    struct bench *bench;
    struct pair pair;
    enum direction direction;
    tp_transfer transfer; /* of that direction */
    bool has_baseline;
    /* Runs a contender other than the floor. */
    bool (*run)(struct duel *duel, enum contender contender);
    void *own;
    struct buffer floor[DIRECTIONS];
};

/* Opens the duel's buffers, checks tilepipe, and times it. */
bool duel_measure(struct duel *duel, const struct pairing *pairing,
                  struct result results[DIRECTIONS]);

/* These need CUDA. An overlap has only one result. */
measure_fn measure_replay, measure_overlap, measure_device_transpose;

#endif
