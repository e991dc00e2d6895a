/* The benchmark's results, as a table that grows or as one JSON document. */
#ifndef BENCH_REPORT_H
#define BENCH_REPORT_H

#include "tools/bench/measure.h"

#include <jansson.h>

struct report {
    json_t *document; /* NULL for a table */
    int rows, short_rows;
};

void report_begin(struct report *report, const struct bench *bench, bool as_json);
void report_row(struct report *report, const struct bench_case *c, const struct target *target,
                enum direction direction, const struct result *result);
void report_end(struct report *report, const struct bench *bench);

#endif
