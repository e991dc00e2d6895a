/* Cuts a box of up to five dimensions into numbered cells. Dimension 0 varies fastest. */
#ifndef TP_GRAPHS_GRID_H
#define TP_GRAPHS_GRID_H

#include <stdint.h>

enum { TP_GRID_DIMS = 5 };

struct tp_grid {
    int64_t extent[TP_GRID_DIMS];
    int64_t span[TP_GRID_DIMS]; /* of a whole cell; the last one along a dimension may be shorter */
};

struct tp_cell {
    int64_t first[TP_GRID_DIMS];
    int64_t size[TP_GRID_DIMS];
};

/* Chooses even spans whose product is at most `volume`, keeping the first dimensions whole. If
 * `cross` is not 0, room is kept for `breadth` indices of that dimension, as a transpose needs,
 * and cuts fall on multiples of `breadth` where they can. */
void tp_grid_fit(struct tp_grid *grid, int64_t volume, int cross, int64_t breadth);

int64_t tp_grid_cells(const struct tp_grid *grid);
struct tp_cell tp_grid_cell(const struct tp_grid *grid, int64_t index);

#endif
