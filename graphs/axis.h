/* Cutting and fusing along one axis. Both layouts' edges cut it, and so do those of unfused tiles.
 * Stretches that repeat at one stride on both sides fuse into a run. */
#ifndef TP_GRAPHS_AXIS_H
#define TP_GRAPHS_AXIS_H

#include "graphs/layout.h"

/* `count` stretches of `length` indices, the first at `start`, `stride` apart. */
struct tp_run {
    int64_t start, length, count, stride;
};

/* Evenly spaced edges: those of one side's tiles, or of its blocks. */
struct tp_edges {
    int64_t every;
    int64_t phase;  /* how far index 0 is past one */
    int64_t period; /* after which their owners repeat too */
    bool is_table;
};

/* Edges up to `fine` apart repeat within runs. Coarser ones end a segment, and with it every run:
 * otherwise each small block inside a large one would need a run of its own. */
struct tp_axis_cut {
    struct tp_edges edges[2 * TP_SIDES + 1];
    int edge_count;
    int64_t fine, period, least_runs;

    int64_t next, period_end, segment_end, end;
    int64_t stride; /* of this segment's runs */
    /* A short stretch at either end that comes next, if its length is not 0. */
    struct tp_run ragged;
};

struct tp_axis_cut tp_axis_cut_begin(const tp_transfer *transfer, enum tp_axis axis, bool fuse,
                                     struct tp_interval indices);
bool tp_axis_cut_next(struct tp_axis_cut *cut, struct tp_run *run);

/* The runs that are still to come, counted up to `most`. */
int64_t tp_axis_cut_count(struct tp_axis_cut cut, int64_t most);

#endif
