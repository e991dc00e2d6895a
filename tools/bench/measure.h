/* Measuring each kind of case. */
#ifndef BENCH_MEASURE_H
#define BENCH_MEASURE_H

#include "tools/bench/contest.h"

measure_fn measure_transfer;

/* These need CUDA. An overlap has only one result. */
measure_fn measure_replay, measure_overlap;

#endif
