#include "graphs/region.h"

#include "graphs/triangle.h"

/* A transpose is cut at multiples of this, so that its pieces start on a line on both sides. */
enum { TRANSPOSE_BREADTH = 32 };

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

/* The distance from `index` to the next edge, if that is less than `most`. */
static int64_t stretch_at(const struct tp_axis_cut *cut, int64_t index, int64_t most)
{
    for (int e = 0; e <= TP_SIDES; e++) {
        const struct tp_edges edges = cut->edges[e];
        if (edges.every > 0)
            most = tp_min(most, edges.every - (edges.phase + index) % edges.every);
    }
    return most;
}

static bool is_on_an_edge(const struct tp_axis_cut *cut, int64_t index)
{
    for (enum tp_side side = TP_SRC; side < TP_SIDES; side++) {
        const struct tp_edges edges = cut->edges[side];
        if (edges.every > 0 && (edges.phase + index) % edges.every == 0)
            return true;
    }
    return false;
}

struct tp_axis_cut tp_axis_cut_begin(const tp_transfer *transfer, enum tp_axis axis, bool fuse,
                                     struct tp_interval indices)
{
    const int64_t first = indices.first, length = tp_interval_length(indices);
    struct tp_axis_cut cut = {.next = first, .end = indices.end};
    cut.edges[TP_SIDES].every = fuse ? 0 : tp_transfer_nb(transfer);
    int64_t period = fuse ? 0 : INT64_MAX;
    for (enum tp_side side = TP_SRC; side < TP_SIDES; side++) {
        const struct tp_ruler ruler = tp_ruler_of(transfer, side, axis);
        const bool is_dealt = ruler.cycle.parts > 1;
        if (!is_dealt && ruler.tile == 0)
            continue;
        cut.edges[side] =
            (struct tp_edges){ruler.tile > 0 ? ruler.tile : ruler.cycle.block, ruler.used.first};
        const int64_t own =
            is_dealt ? tp_saturating_mul(ruler.cycle.block, ruler.cycle.parts) : ruler.tile;
        period = period > 0 ? least_common_multiple(period, own) : own;
    }
    /* A period that started inside a block would split every block that it repeats. */
    if (period > 0 && period < length && !is_on_an_edge(&cut, first)) {
        cut.ragged = (struct tp_run){first, stretch_at(&cut, first, length), 1, period};
        cut.next += cut.ragged.length;
    }
    cut.period = tp_min(period > 0 ? period : length, cut.end - cut.next);
    cut.period_end = cut.next + cut.period;
    return cut;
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

    const int64_t start = cut->next, length = stretch_at(cut, start, cut->period_end - start);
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
    int64_t longest = cut->period;
    for (int e = 0; e <= TP_SIDES; e++)
        if (cut->edges[e].every > 0)
            longest = tp_min(longest, cut->edges[e].every);
    return tp_ceil_div(cut->period, longest);
}

struct tp_region tp_region_block(const struct tp_region *region, int64_t index)
{
    const struct tp_run rows = region->run[TP_ROWS], cols = region->run[TP_COLS];
    return (struct tp_region){
        {{rows.start + index % rows.count * rows.stride, rows.length, 1, rows.stride},
         {cols.start + index / rows.count * cols.stride, cols.length, 1, cols.stride}}};
}

int tp_region_part(const struct tp_region *region, const tp_transfer *transfer, enum tp_side side)
{
    const int64_t corner[TP_AXES] = {region->run[TP_ROWS].start, region->run[TP_COLS].start};
    return tp_part_at(transfer, side, corner);
}

static int64_t count_of(const struct tp_region *region, int dim)
{
    return dim % 2 ? region->run[dim / 2].count : region->run[dim / 2].length;
}

struct dims {
    int dim[TP_MOVE_DIMS];
};

static bool has_contiguous_tiles(const tp_transfer *transfer, enum tp_side side)
{
    return tp_side_layout(transfer, side)->storage == TP_TILED;
}

/* From the shortest stride on that side to the longest. */
static struct dims order_of(const tp_transfer *transfer, enum tp_side side)
{
    const enum tp_axis inner = tp_inner_axis(transfer, side), outer = tp_other_axis(inner);
    if (has_contiguous_tiles(transfer, side))
        return (struct dims){
            {tp_within(inner), tp_within(outer), tp_between(inner), tp_between(outer)}};
    return (struct dims){
        {tp_within(inner), tp_between(inner), tp_within(outer), tp_between(outer)}};
}

struct tp_view tp_region_view(const struct tp_region *region, const tp_transfer *transfer,
                              enum tp_side side)
{
    const int64_t corner[TP_AXES] = {region->run[TP_ROWS].start, region->run[TP_COLS].start};
    struct tp_spot spot;
    tp_spot_at(&spot, transfer, side, corner);
    struct tp_view view = {.address = spot.address, .size = tp_side_size(transfer, side)};
    for (enum tp_axis axis = TP_ROWS; axis < TP_AXES; axis++) {
        view.stride[tp_within(axis)] = spot.step[axis];
        if (region->run[axis].count == 1)
            continue;
        const struct tp_ruler ruler = tp_ruler_of(transfer, side, axis);
        const int64_t local = region->run[axis].stride / ruler.cycle.parts;
        view.stride[tp_between(axis)] =
            ruler.tile > 0 ? local / ruler.tile * spot.tile_step[axis] : local * spot.step[axis];
    }
    return view;
}

struct tp_view tp_region_packed_view(const struct tp_region *region, const tp_transfer *transfer,
                                     enum tp_side side, int64_t elem_size, uintptr_t address)
{
    const struct dims order = order_of(transfer, side);
    struct tp_view view = {.address = address, .size = elem_size};
    int64_t stride = elem_size;
    for (int d = 0; d < TP_MOVE_DIMS; d++) {
        view.stride[order.dim[d]] = stride;
        stride *= count_of(region, order.dim[d]);
    }
    return view;
}

static void add_mask(struct tp_move *move, const struct tp_region *region, tp_triangle triangle)
{
    move->effects |= TP_MASKS;
    for (enum tp_axis axis = TP_ROWS; axis < TP_AXES; axis++) {
        const int64_t slope = tp_triangle_slope(triangle, axis);
        move->depth += slope * region->run[axis].start;
        move->dim[tp_within(axis)].depth = slope;
        move->dim[tp_between(axis)].depth = slope * region->run[axis].stride;
    }
}

struct tp_move tp_region_move(const struct tp_region *region, const tp_transfer *transfer,
                              const struct tp_passage *passage)
{
    const struct tp_view *from = &passage->end[TP_SRC], *to = &passage->end[TP_DST];
    const uint64_t effects = passage->effects;
    struct tp_move move = {.src = from->address,
                           .dst = to->address,
                           .width = from->size,
                           .hints = passage->hints,
                           .effects = effects & TP_ARITHMETIC,
                           .overflow = effects & TP_NARROWS ? transfer->overflow : NULL};
    for (int d = 0; d < TP_MOVE_DIMS; d++)
        move.dim[d] = (struct tp_dim){count_of(region, d), from->stride[d], to->stride[d], 0};
    if (effects & TP_MASKS && tp_triangle_position(transfer->triangle, region) != TP_INSIDE)
        add_mask(&move, region, transfer->triangle);
    tp_move_simplify(&move);
    return move;
}

struct tp_grid tp_region_grid(const struct tp_region *region, const tp_transfer *transfer,
                              enum tp_side side, int64_t elements)
{
    const struct dims order = order_of(transfer, side);
    struct tp_grid grid = {.extent = {1}};
    for (int d = 0; d < TP_MOVE_DIMS; d++)
        grid.extent[d + 1] = count_of(region, order.dim[d]);
    const int within_outer = has_contiguous_tiles(transfer, side) ? 2 : 3;
    tp_grid_fit(&grid, elements, tp_transfer_crosses(transfer) ? within_outer : 0,
                TRANSPOSE_BREADTH);
    return grid;
}

struct tp_region tp_region_piece(const struct tp_region *region, const tp_transfer *transfer,
                                 enum tp_side side, const struct tp_grid *grid, int64_t index)
{
    const struct dims order = order_of(transfer, side);
    const struct tp_cell cell = tp_grid_cell(grid, index);
    struct tp_region piece = *region;
    for (int d = 0; d < TP_MOVE_DIMS; d++) {
        struct tp_run *run = &piece.run[order.dim[d] / 2];
        const bool is_between = order.dim[d] % 2;
        run->start += cell.first[d + 1] * (is_between ? run->stride : 1);
        *(is_between ? &run->count : &run->length) = cell.size[d + 1];
    }
    return piece;
}
