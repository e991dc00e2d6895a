#include "tools/bench/retime.h"

#include <stdlib.h>

bool is_in_doubt(const struct result results[DIRECTIONS])
{
    constexpr double CLEAR_OF_TARGET = 0.97;
    for (enum direction d = SET; d < DIRECTIONS; d++)
        if (results[d].timing[BASELINE].median > 0 &&
            speed_against(&results[d], BASELINE) < CLEAR_OF_TARGET)
            return true;
    return false;
}

static int by_speed(const void *left, const void *right)
{
    const double a = speed_against(left, BASELINE), b = speed_against(right, BASELINE);
    return (a > b) - (a < b);
}

bool retime(measure_fn *measure, struct bench *bench, const struct bench_case *c, int runs,
            struct result results[DIRECTIONS])
{
    struct result all[DIRECTIONS][MOST_RETIMES];
    for (int run = 0; run < runs; run++) {
        struct result fresh[DIRECTIONS] = {};
        if (!measure(bench, c, fresh))
            return false;
        for (enum direction d = SET; d < DIRECTIONS; d++)
            all[d][run] = fresh[d];
    }
    for (enum direction d = SET; d < DIRECTIONS; d++) {
        qsort(all[d], (size_t)runs, sizeof *all[d], by_speed);
        const double doubted = speed_against(&results[d], BASELINE);
        results[d] = all[d][(runs - 1) / 2];
        results[d].doubted_speed = doubted;
    }
    return true;
}
