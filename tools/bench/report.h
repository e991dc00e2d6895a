/* The benchmark's results, as a table that grows or as one JSON document. */
#ifndef BENCH_REPORT_H
#define BENCH_REPORT_H

#include "tools/bench/contest.h"

#include <jansson.h>

struct report {
    json_t *document; /* NULL for a table */
    int cases, rows, short_rows;
    bool has_link; /* without one, only the CPU has a target */
};

void report_begin(struct report *report, const struct bench *bench, bool as_json);
void report_case(struct report *report, const struct bench_case *c, const struct target *target,
                 const struct result results[DIRECTIONS]);
void report_end(struct report *report, const struct bench *bench);

#endif
