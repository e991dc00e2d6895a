/* Regions against a triangle. An element's depth is its distance from the diagonal, and is negative
 * outside the triangle. */
#ifndef TP_GRAPHS_TRIANGLE_H
#define TP_GRAPHS_TRIANGLE_H

#include "graphs/region.h"

/* The depth that a step along an axis gains, in TP_UPPER or TP_LOWER. */
static inline int64_t tp_triangle_slope(tp_triangle triangle, enum tp_axis axis)
{
    return (triangle == TP_LOWER) == (axis == TP_ROWS) ? 1 : -1;
}

enum tp_position tp_triangle_position(tp_triangle triangle, const struct tp_region *region);

/* Cuts a region that is across the diagonal along one axis. What is outside is dropped, and what
 * still needs a mask stays in `region`. Returns the rest, which may have no elements. */
struct tp_region tp_triangle_split(tp_triangle triangle, struct tp_region *region,
                                   enum tp_axis axis);

#endif
