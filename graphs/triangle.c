#include "graphs/triangle.h"

static int64_t last_of(const struct tp_run *run)
{
    return run->start + (run->count - 1) * run->stride + run->length - 1;
}

enum tp_position tp_triangle_position(tp_triangle triangle, const struct tp_region *region)
{
    if (triangle == TP_WHOLE)
        return TP_INSIDE;
    const struct tp_run *deepening = &region->run[triangle == TP_LOWER ? TP_ROWS : TP_COLS];
    const struct tp_run *other = &region->run[triangle == TP_LOWER ? TP_COLS : TP_ROWS];
    if (deepening->start >= last_of(other))
        return TP_INSIDE;
    return last_of(deepening) < other->start ? TP_OUTSIDE : TP_ACROSS;
}

/* A run is cut in units: its stretches, or its indices if it has only one stretch. */
static int64_t units_of(const struct tp_run *run)
{
    return run->count > 1 ? run->count : run->length;
}

static int64_t units_starting_before(const struct tp_run *run, int64_t index)
{
    const int64_t distance = index - run->start;
    if (distance <= 0)
        return 0;
    return tp_min(run->count > 1 ? tp_ceil_div(distance, run->stride) : distance, units_of(run));
}

static struct tp_run slice(const struct tp_run *run, int64_t first, int64_t end)
{
    if (run->count > 1)
        return (struct tp_run){run->start + first * run->stride, run->length, end - first,
                               run->stride};
    return (struct tp_run){run->start + first, end - first, 1, run->stride};
}

struct tp_region tp_triangle_split(tp_triangle triangle, struct tp_region *region,
                                   enum tp_axis axis)
{
    const struct tp_run run = region->run[axis], *other = &region->run[tp_other_axis(axis)];
    const int64_t unit = run.count > 1 ? run.length : 1;
    const int64_t first = units_starting_before(&run, other->start - unit + 1);
    const int64_t end = units_starting_before(&run, last_of(other) + 1);
    struct tp_region inside = *region;
    inside.run[axis] = tp_triangle_slope(triangle, axis) > 0 ? slice(&run, end, units_of(&run))
                                                             : slice(&run, 0, first);
    region->run[axis] = slice(&run, first, end);
    return inside;
}
