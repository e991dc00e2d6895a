#include "graphs/axis.h"

static int64_t least_common_multiple(int64_t a, int64_t b)
{
    int64_t divisor = a;
    for (int64_t rest = b; rest != 0;) {
        const int64_t next = divisor % rest;
        divisor = rest;
        rest = next;
    }
    return tp_saturating_mul(a / divisor, b);
}

static void list_edges(struct tp_axis_cut *cut, const tp_transfer *transfer, enum tp_side side,
                       enum tp_axis axis)
{
    const struct tp_ruler ruler = tp_ruler_of(transfer, side, axis);
    const int64_t phase = ruler.used.first;
    const bool is_table = tp_side_layout(transfer, side)->storage == TP_TILE_TABLE;
    if (ruler.tile > 0)
        cut->edges[cut->edge_count++] = (struct tp_edges){ruler.tile, phase, ruler.tile, is_table};
    if (ruler.cycle.parts > 1)
        cut->edges[cut->edge_count++] =
            (struct tp_edges){ruler.cycle.block, phase,
                              tp_saturating_mul(ruler.cycle.block, ruler.cycle.parts), is_table};
}

/* Makes the edges up to `fine` apart the ones that repeat, and returns about how many moves that
 * costs. In a table, each stretch of a run needs one. */
static int64_t try_split(struct tp_axis_cut *cut, int64_t fine)
{
    const int64_t length = cut->end - cut->next;
    int64_t segment = length, finest = INT64_MAX;
    bool repeats_in_table = false;
    cut->fine = fine;
    cut->period = 0;
    for (const struct tp_edges *edges = cut->edges; edges < cut->edges + cut->edge_count; edges++) {
        if (edges->every > fine) {
            segment = tp_min(segment, edges->every);
            continue;
        }
        finest = tp_min(finest, edges->every);
        repeats_in_table |= edges->is_table;
        cut->period =
            cut->period > 0 ? least_common_multiple(cut->period, edges->period) : edges->period;
    }
    cut->period = cut->period > 0 ? cut->period : INT64_MAX;
    cut->least_runs = length / segment * tp_ceil_div(tp_min(cut->period, segment), finest);
    return repeats_in_table ? tp_ceil_div(length, finest) : cut->least_runs;
}

/* Segments have ragged ends, so they must at least halve the cost. */
static void choose_split(struct tp_axis_cut *cut)
{
    int64_t best = INT64_MAX, least_cost = try_split(cut, best);
    for (int e = 0; e < cut->edge_count && cut->edge_count > 1; e++) {
        const int64_t cost = try_split(cut, cut->edges[e].every);
        if (cost < least_cost / 2) {
            best = cut->edges[e].every;
            least_cost = cost;
        }
    }
    if (cut->fine != best)
        try_split(cut, best);
}

struct tp_axis_cut tp_axis_cut_begin(const tp_transfer *transfer, enum tp_axis axis, bool fuse,
                                     struct tp_interval indices)
{
    struct tp_axis_cut cut;
    cut.edge_count = 0;
    cut.next = cut.period_end = cut.segment_end = indices.first;
    cut.end = indices.end;
    cut.stride = cut.ragged.length = 0;
    list_edges(&cut, transfer, TP_SRC, axis);
    list_edges(&cut, transfer, TP_DST, axis);
    if (fuse) {
        choose_split(&cut);
    } else {
        cut.edges[cut.edge_count++] = (struct tp_edges){.every = tp_transfer_nb(transfer)};
        try_split(&cut, 0);
    }
    return cut;
}

/* The distance from `index` to the next fine or coarse edge, if that is less than `most`. */
static int64_t distance_to_edge(const struct tp_axis_cut *cut, bool is_fine, int64_t index,
                                int64_t most)
{
    for (const struct tp_edges *edges = cut->edges; edges < cut->edges + cut->edge_count; edges++)
        if ((edges->every <= cut->fine) == is_fine)
            most = tp_min(most, edges->every - (edges->phase + index) % edges->every);
    return most;
}

static bool is_on_fine_edge(const struct tp_axis_cut *cut, int64_t index)
{
    for (const struct tp_edges *edges = cut->edges; edges < cut->edges + cut->edge_count; edges++)
        if (edges->every <= cut->fine && (edges->phase + index) % edges->every == 0)
            return true;
    return false;
}

static void begin_segment(struct tp_axis_cut *cut)
{
    const int64_t first = cut->segment_end;
    const int64_t length = distance_to_edge(cut, false, first, cut->end - first);
    cut->next = first;
    cut->segment_end = first + length;
    /* A period that started inside a block would split every block that it repeats. */
    if (cut->period < length && !is_on_fine_edge(cut, first)) {
        cut->ragged =
            (struct tp_run){first, distance_to_edge(cut, true, first, length), 1, cut->period};
        cut->next += cut->ragged.length;
    }
    cut->stride = tp_max(tp_min(cut->period, cut->segment_end - cut->next), 1);
    cut->period_end = cut->next + cut->stride;
}

bool tp_axis_cut_next(struct tp_axis_cut *cut, struct tp_run *run)
{
    if (cut->ragged.length == 0 && cut->next == cut->period_end) {
        if (cut->segment_end == cut->end)
            return false;
        begin_segment(cut);
    }
    if (cut->ragged.length > 0) {
        *run = cut->ragged;
        cut->ragged.length = 0;
        return true;
    }
    const int64_t start = cut->next,
                  length = distance_to_edge(cut, true, start, cut->period_end - start);
    const int64_t count = tp_ceil_div(cut->segment_end - start - length + 1, cut->stride);
    const int64_t rest = start + count * cut->stride;
    *run = (struct tp_run){start, length, count, cut->stride};
    if (rest < cut->segment_end)
        cut->ragged = (struct tp_run){rest, cut->segment_end - rest, 1, cut->stride};
    cut->next += length;
    return true;
}

int64_t tp_axis_cut_count(struct tp_axis_cut cut, int64_t most)
{
    int64_t count = 0;
    for (struct tp_run run; count < most && tp_axis_cut_next(&cut, &run);)
        count++;
    return count;
}
