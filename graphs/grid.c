#include "graphs/grid.h"

#include "graphs/arithmetic.h"

void tp_grid_fit(struct tp_grid *grid, int64_t volume, int cross, int64_t breadth)
{
    for (int d = 0; d < TP_GRID_DIMS; d++) {
        const int64_t extent = grid->extent[d];
        const int64_t kept = d > 0 && d < cross ? tp_min(breadth, grid->extent[cross]) : 1;
        const int64_t room = tp_max(volume / kept, 1);
        const int64_t unit = cross > 0 && d > 0 && room >= breadth ? breadth : 1;
        const int64_t units = tp_ceil_div(extent, unit);
        const int64_t cells = extent <= room ? 1 : tp_ceil_div(units, room / unit);
        grid->span[d] = tp_min(tp_ceil_div(units, cells) * unit, extent);
        volume /= grid->span[d];
    }
}

int64_t tp_grid_cells(const struct tp_grid *grid)
{
    int64_t cells = 1;
    for (int d = 0; d < TP_GRID_DIMS; d++)
        cells *= tp_ceil_div(grid->extent[d], grid->span[d]);
    return cells;
}

struct tp_cell tp_grid_cell(const struct tp_grid *grid, int64_t index)
{
    struct tp_cell cell;
    for (int d = 0; d < TP_GRID_DIMS; d++) {
        const int64_t along = tp_ceil_div(grid->extent[d], grid->span[d]);
        cell.first[d] = 0;
        if (along > 1) {
            cell.first[d] = index % along * grid->span[d];
            index /= along;
        }
        cell.size[d] = tp_min(grid->span[d], grid->extent[d] - cell.first[d]);
    }
    return cell;
}
