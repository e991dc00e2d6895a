#include "graphs/region.h"

#include "graphs/tuning.h"

/* A transpose is cut at multiples of this, so that its pieces start on a line on both sides. */
enum { TRANSPOSE_BREADTH = 32 };

/* The axis along which a side's elements are neighbours in memory, and the other one. */
static enum tp_axis inner_axis(const tp_transfer *transfer, enum tp_side side)
{
    return tp_side_is_turned(transfer, side) ? TP_COLS : TP_ROWS;
}

static enum tp_axis outer_axis(const tp_transfer *transfer, enum tp_side side)
{
    return tp_side_is_turned(transfer, side) ? TP_ROWS : TP_COLS;
}

static tp_cycle axis_cycle(const tp_transfer *transfer, enum tp_side side, enum tp_axis axis)
{
    const tp_layout *layout = tp_side_layout(transfer, side);
    return axis == inner_axis(transfer, side) ? layout->rows : layout->cols;
}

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

static int64_t period_of(tp_cycle cycle)
{
    return cycle.parts > 1 ? tp_saturating_mul(cycle.block, cycle.parts) : 1;
}

struct tp_axis_cut tp_axis_cut_begin(const tp_transfer *transfer, enum tp_axis axis, bool fuse,
                                     int64_t first, int64_t length)
{
    const tp_cycle src = axis_cycle(transfer, TP_SRC, axis),
                   dst = axis_cycle(transfer, TP_DST, axis);
    const int64_t period =
        fuse && (src.parts > 1 || dst.parts > 1)
            ? tp_min(least_common_multiple(period_of(src), period_of(dst)), length)
            : length;
    return (struct tp_axis_cut){.cycle = {src, dst},
                                .next = first,
                                .end = first + length,
                                .tile = fuse ? 0 : tp_transfer_nb(transfer),
                                .period = period,
                                .period_end = first + period};
}

/* The distance from `index` to the next edge. */
static int64_t stretch_at(const struct tp_axis_cut *cut, int64_t index)
{
    int64_t length = cut->period_end - index;
    if (cut->tile > 0)
        length = tp_min(length, cut->tile - index % cut->tile);
    for (enum tp_side side = TP_SRC; side < TP_SIDES; side++) {
        const tp_cycle cycle = cut->cycle[side];
        if (cycle.parts > 1)
            length = tp_min(length, cycle.block - index % cycle.block);
    }
    return length;
}

bool tp_axis_cut_next(struct tp_axis_cut *cut, struct tp_run *run)
{
    if (cut->ragged.length > 0) {
        *run = cut->ragged;
        cut->ragged.length = 0;
        return true;
    }
    if (cut->next == cut->period_end)
        return false;

    const int64_t start = cut->next, length = stretch_at(cut, start);
    const int64_t count = tp_ceil_div(cut->end - start - length + 1, cut->period);
    const int64_t rest = start + count * cut->period;
    *run = (struct tp_run){start, length, count, cut->period};
    if (rest < cut->end)
        cut->ragged = (struct tp_run){rest, cut->end - rest, 1, cut->period};
    cut->next += length;
    return true;
}

int64_t tp_axis_cut_least_runs(const struct tp_axis_cut *cut)
{
    int64_t longest = cut->tile > 0 ? cut->tile : cut->period;
    for (enum tp_side side = TP_SRC; side < TP_SIDES; side++)
        if (cut->cycle[side].parts > 1)
            longest = tp_min(longest, cut->cycle[side].block);
    return tp_ceil_div(cut->period, longest);
}

int tp_region_part(const struct tp_region *region, const tp_transfer *transfer, enum tp_side side)
{
    const tp_layout *layout = tp_side_layout(transfer, side);
    const int64_t row = region->run[inner_axis(transfer, side)].start;
    const int64_t col = region->run[outer_axis(transfer, side)].start;
    return tp_cycle_part(layout->rows, row) + tp_cycle_part(layout->cols, col) * layout->rows.parts;
}

/* The strides of one axis: within a stretch, and between two. */
struct steps {
    int64_t within, between;
};

static struct tp_view view_of(uintptr_t address, bool is_turned, struct steps inner,
                              struct steps outer)
{
    const struct steps rows = is_turned ? outer : inner, cols = is_turned ? inner : outer;
    return (struct tp_view){address, {rows.within, rows.between, cols.within, cols.between}};
}

static struct steps steps_along(const struct tp_run *run, tp_cycle cycle, int64_t step)
{
    return (struct steps){step, run->count > 1 ? run->stride / cycle.parts * step : 0};
}

struct tp_view tp_region_view(const struct tp_region *region, const tp_transfer *transfer,
                              enum tp_side side)
{
    const tp_layout *layout = tp_side_layout(transfer, side);
    const struct tp_run *inner = &region->run[inner_axis(transfer, side)];
    const struct tp_run *outer = &region->run[outer_axis(transfer, side)];
    const int64_t size = transfer->elem_size, pitch = size * layout->ld;
    const int64_t offset = tp_cycle_local(layout->rows, inner->start) * size +
                           tp_cycle_local(layout->cols, outer->start) * pitch;
    return view_of((uintptr_t)layout->data[tp_region_part(region, transfer, side)] +
                       (uintptr_t)offset,
                   tp_side_is_turned(transfer, side), steps_along(inner, layout->rows, size),
                   steps_along(outer, layout->cols, pitch));
}

struct tp_view tp_region_packed_view(const struct tp_region *region, const tp_transfer *transfer,
                                     enum tp_side side, uintptr_t address)
{
    const enum tp_axis inner = inner_axis(transfer, side), outer = outer_axis(transfer, side);
    const int64_t stretch = transfer->elem_size * region->run[inner].length;
    const int64_t column = stretch * region->run[inner].count;
    return view_of(address, tp_side_is_turned(transfer, side),
                   (struct steps){transfer->elem_size, stretch},
                   (struct steps){column, column * region->run[outer].length});
}

struct tp_move tp_region_move(const struct tp_region *region, int64_t elem_size,
                              const struct tp_view *from, const struct tp_view *to, uint64_t hints)
{
    struct tp_move move = {
        .src = from->address, .dst = to->address, .width = elem_size, .hints = hints};
    for (int d = 0; d < TP_MOVE_DIMS; d++) {
        const struct tp_run *run = &region->run[d / 2];
        move.dim[d] =
            (struct tp_dim){d % 2 ? run->count : run->length, from->stride[d], to->stride[d]};
    }
    tp_move_simplify(&move);
    return move;
}

struct tp_grid tp_region_grid(const struct tp_region *region, const tp_transfer *transfer,
                              enum tp_side side, int64_t bytes)
{
    const struct tp_run inner = region->run[inner_axis(transfer, side)];
    const struct tp_run outer = region->run[outer_axis(transfer, side)];
    struct tp_grid grid = {
        .extent = {transfer->elem_size, inner.length, inner.count, outer.length, outer.count}};
    tp_grid_fit(&grid, bytes, transfer->op == TP_TRANSPOSE ? 3 : 0, TRANSPOSE_BREADTH);
    return grid;
}

static void narrow(struct tp_run *run, const int64_t first[2], const int64_t size[2])
{
    run->start += first[0] + first[1] * run->stride;
    run->length = size[0];
    run->count = size[1];
}

struct tp_region tp_region_piece(const struct tp_region *region, const tp_transfer *transfer,
                                 enum tp_side side, const struct tp_grid *grid, int64_t index)
{
    const struct tp_cell cell = tp_grid_cell(grid, index);
    struct tp_region piece = *region;
    narrow(&piece.run[inner_axis(transfer, side)], &cell.first[1], &cell.size[1]);
    narrow(&piece.run[outer_axis(transfer, side)], &cell.first[3], &cell.size[3]);
    return piece;
}
