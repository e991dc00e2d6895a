#include "graphs/store.h"

#include "graphs/status.h"
#include "graphs/triangle.h"

#include <stdlib.h>
#include <string.h>

static bool has_table(const tp_transfer *transfer, enum tp_side side)
{
    return tp_side_layout(transfer, side)->storage == TP_TILE_TABLE;
}

struct tp_table_window tp_table_window_of(const tp_transfer *transfer, enum tp_side side)
{
    const struct tp_ruler rows = tp_ruler_of(transfer, side, tp_side_axis(transfer, side, TP_ROWS)),
                          cols = tp_ruler_of(transfer, side, tp_side_axis(transfer, side, TP_COLS));
    return (struct tp_table_window){tp_tiles_over(rows.used, rows.tile),
                                    tp_tiles_over(cols.used, cols.tile)};
}

int64_t tp_store_count(const tp_transfer *transfer, enum tp_side side)
{
    if (!has_table(transfer, side))
        return tp_layout_parts(tp_side_layout(transfer, side));
    if (tp_transfer_is_empty(transfer))
        return 0;
    const struct tp_table_window window = tp_table_window_of(transfer, side);
    return tp_saturating_mul(tp_interval_length(window.rows), tp_interval_length(window.cols));
}

/* `count` steps are taken along each axis. */
static struct tp_store store_from(const struct tp_spot *corner, enum tp_axis inner,
                                  const int64_t step[TP_AXES], const int64_t count[TP_AXES])
{
    const enum tp_axis outer = tp_other_axis(inner);
    return (struct tp_store){
        corner->part, corner->pointer,
        tp_footprint_of(corner->address, count[inner] * step[inner], count[outer], step[outer])};
}

static struct tp_store part_store(const tp_transfer *transfer, enum tp_side side, int part)
{
    const bool is_tiled = tp_side_layout(transfer, side)->storage == TP_TILED;
    int64_t first[TP_AXES], count[TP_AXES];
    for (enum tp_axis axis = TP_ROWS; axis < TP_AXES; axis++) {
        const struct tp_ruler ruler = tp_ruler_of(transfer, side, axis);
        struct tp_interval local = tp_ruler_local(&ruler, part);
        if (tp_interval_length(local) == 0)
            return (struct tp_store){.part = part};
        if (is_tiled)
            local = tp_tiles_over(local, ruler.tile);
        first[axis] = local.first * (is_tiled ? ruler.tile : 1);
        count[axis] = tp_interval_length(local);
    }
    struct tp_spot corner;
    tp_spot_in_part(&corner, transfer, side, part, first);
    return store_from(&corner, tp_inner_axis(transfer, side),
                      is_tiled ? corner.tile_step : corner.step, count);
}

static struct tp_store tile_store(const tp_transfer *transfer, enum tp_side side, int64_t index)
{
    const struct tp_table_window window = tp_table_window_of(transfer, side);
    const int64_t tile[TP_AXES] = {window.rows.first + index % tp_interval_length(window.rows),
                                   window.cols.first + index / tp_interval_length(window.rows)};
    int64_t first[TP_AXES], count[TP_AXES];
    struct tp_region region;
    for (enum tp_axis axis = TP_ROWS; axis < TP_AXES; axis++) {
        const struct tp_ruler ruler = tp_ruler_of(transfer, side, axis);
        const int64_t edge = tile[tp_side_axis(transfer, side, axis)] * ruler.tile;
        const int64_t before = tp_max(ruler.used.first - edge, 0);
        first[axis] = edge + before - ruler.used.first;
        count[axis] = tp_min(ruler.tile, ruler.used.end - edge) - before;
        region.run[axis] = (struct tp_run){.start = first[axis], .length = count[axis], .count = 1};
    }
    struct tp_spot corner;
    tp_spot_at(&corner, transfer, side, first);
    if (tp_triangle_position(transfer->triangle, &region) == TP_OUTSIDE)
        return (struct tp_store){.part = corner.part};
    return store_from(&corner, tp_inner_axis(transfer, side), corner.step, count);
}

struct tp_store tp_store_of(const tp_transfer *transfer, enum tp_side side, int64_t index)
{
    return has_table(transfer, side) ? tile_store(transfer, side, index)
                                     : part_store(transfer, side, (int)index);
}

size_t tp_stores_list(const tp_transfer *transfer, enum tp_side side, int32_t owner,
                      struct tp_listed_footprint list[])
{
    const int64_t count = tp_store_count(transfer, side);
    size_t listed = 0;
    for (int32_t s = 0; s < count; s++) {
        const struct tp_store store = tp_store_of(transfer, side, s);
        if (store.pointer)
            list[listed++] = (struct tp_listed_footprint){
                .footprint = store.footprint, .owner = owner, .store = s};
    }
    return listed;
}

static struct tp_interval used_of(struct tp_part part, enum tp_axis own_axis)
{
    const struct tp_ruler ruler =
        tp_ruler_of(part.transfer, part.side, tp_side_axis(part.transfer, part.side, own_axis));
    return tp_ruler_local(&ruler, part.index);
}

bool tp_part_position_in_tiles(struct tp_part inner, struct tp_part outer,
                               enum tp_position *position)
{
    const tp_layout *a = tp_side_layout(inner.transfer, inner.side),
                    *b = tp_side_layout(outer.transfer, outer.side);
    if (a->storage != TP_TILED || b->storage != TP_TILED ||
        a->data[inner.index] != b->data[outer.index] || a->ld[inner.index] != b->ld[outer.index] ||
        a->mb != b->mb || a->nb != b->nb || a->is_row_major != b->is_row_major ||
        tp_side_size(inner.transfer, inner.side) != tp_side_size(outer.transfer, outer.side))
        return false;
    bool meets = true, fits = true;
    for (enum tp_axis axis = TP_ROWS; axis < TP_AXES; axis++) {
        const struct tp_interval in = used_of(inner, axis), out = used_of(outer, axis);
        meets &= in.first < out.end && out.first < in.end;
        fits &= out.first <= in.first && in.end <= out.end;
    }
    *position = fits ? TP_INSIDE : meets ? TP_ACROSS : TP_OUTSIDE;
    return true;
}

/* Forgets the blocks before `block`. */
static void start_at(int64_t block, tp_cycle *cycle, int64_t *whole, int64_t *offset)
{
    const int64_t skipped = block * cycle->block;
    cycle->first = tp_cycle_part(*cycle, skipped);
    *whole -= skipped;
    *offset -= skipped;
}

/* Only its window is copied, so that many small sub-matrices of one table stay small. */
static bool copy_table(tp_transfer *transfer, enum tp_side side)
{
    tp_layout *layout = tp_side_layout_to_edit(transfer, side);
    if (!has_table(transfer, side) || tp_transfer_is_empty(transfer)) {
        layout->table = nullptr;
        return true;
    }
    const struct tp_table_window window = tp_table_window_of(transfer, side);
    const int64_t rows = tp_interval_length(window.rows), cols = tp_interval_length(window.cols);
    void **copy = malloc((size_t)(rows * cols) * sizeof *copy);
    for (int64_t j = 0; copy && j < cols; j++)
        memcpy((void *)&copy[j * rows],
               (const void *)&layout
                   ->table[window.rows.first + (window.cols.first + j) * layout->table_rows],
               (size_t)rows * sizeof *copy);
    layout->table = copy;
    layout->table_rows = rows;
    start_at(window.rows.first, &layout->rows, &layout->m, &layout->i);
    start_at(window.cols.first, &layout->cols, &layout->n, &layout->j);
    return copy != nullptr;
}

tp_status tp_tables_copy(tp_transfer *transfer)
{
    const bool has_src = copy_table(transfer, TP_SRC), has_dst = copy_table(transfer, TP_DST);
    if (has_src && has_dst)
        return TP_OK;
    tp_tables_free(transfer);
    transfer->src.table = transfer->dst.table = nullptr;
    return tp_fail_memory("a table of tiles");
}

void tp_tables_free(const tp_transfer *transfer)
{
    free((void *)(uintptr_t)transfer->src.table);
    free((void *)(uintptr_t)transfer->dst.table);
}
