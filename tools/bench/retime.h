/* Tells a case that loses to the baseline from one that had a bad run. */
#ifndef BENCH_RETIME_H
#define BENCH_RETIME_H

#include "tools/bench/contest.h"

enum { MOST_RETIMES = 31 };

/* Whether either direction is behind the baseline by enough to doubt its target. */
bool is_in_doubt(const struct result results[DIRECTIONS]);

/* Measures the case `runs` times, each on new buffers, and gives each direction its median run
 * against the baseline. The run that raised the doubt has no vote, since it was picked for being
 * low. */
bool retime(measure_fn *measure, struct bench *bench, const struct bench_case *c, int runs,
            struct result results[DIRECTIONS]);

#endif
