/* A matrix cut into tiles of a size that the caller chose. */
#ifndef TP_GRAPHS_CUT_H
#define TP_GRAPHS_CUT_H

#include "graphs/region.h"

struct tp_cut {
    int64_t size[TP_AXES];
    int64_t grain[TP_AXES]; /* of a whole tile; the last one along an axis may be shorter */
};

/* Makes a grain that is 0, or too large, the whole axis. False if a size or a grain is negative.
 * The other calls need a settled cut. */
static inline bool tp_cut_settle(struct tp_cut *cut)
{
    for (enum tp_axis axis = TP_ROWS; axis < TP_AXES; axis++) {
        if (cut->size[axis] < 0 || cut->grain[axis] < 0)
            return false;
        if (cut->grain[axis] == 0 || cut->grain[axis] > cut->size[axis])
            cut->grain[axis] = cut->size[axis];
    }
    return true;
}

static inline int64_t tp_cut_tiles_along(const struct tp_cut *cut, enum tp_axis axis)
{
    return cut->size[axis] > 0 ? tp_ceil_div(cut->size[axis], cut->grain[axis]) : 0;
}

/* INT64_MAX if there are more. */
static inline int64_t tp_cut_tiles(const struct tp_cut *cut)
{
    return tp_saturating_mul(tp_cut_tiles_along(cut, TP_ROWS), tp_cut_tiles_along(cut, TP_COLS));
}

static inline int64_t tp_cut_extent(const struct tp_cut *cut, enum tp_axis axis, int64_t tile)
{
    return tp_min(cut->grain[axis], cut->size[axis] - tile * cut->grain[axis]);
}

#endif
