#include "graphs/region.h"

#include "graphs/triangle.h"

/* A transpose is cut at multiples of this, so that its pieces start on a line on both sides. */
enum { TRANSPOSE_BREADTH = 32 };

int64_t tp_region_shards_along(const struct tp_region *region, const tp_transfer *transfer,
                               enum tp_axis axis)
{
    const struct tp_run *run = &region->run[axis];
    for (enum tp_side side = TP_SRC; side < TP_SIDES; side++)
        if (tp_side_layout(transfer, side)->storage == TP_TILE_TABLE &&
            run->stride >= tp_ruler_of(transfer, side, axis).tile)
            return run->count;
    return 1;
}

bool tp_region_shard(const struct tp_region *region, const tp_transfer *transfer, int64_t index,
                     struct tp_region *shard)
{
    *shard = *region;
    for (enum tp_axis axis = TP_ROWS; axis < TP_AXES; axis++) {
        const int64_t shards = tp_region_shards_along(region, transfer, axis);
        if (shards == 1)
            continue;
        shard->run[axis].start += index % shards * shard->run[axis].stride;
        shard->run[axis].count = 1;
        index /= shards;
    }
    return tp_triangle_position(transfer->triangle, shard) != TP_OUTSIDE;
}

static int64_t count_of(const struct tp_region *region, int dim)
{
    return dim % 2 ? region->run[dim / 2].count : region->run[dim / 2].length;
}

struct dims {
    int dim[TP_MOVE_DIMS];
};

/* The order in which `side` holds its elements, if it had contiguous tiles or if it had none. */
static struct dims order_of(const tp_transfer *transfer, enum tp_side side, bool by_tiles)
{
    const enum tp_axis inner = tp_inner_axis(transfer, side), outer = tp_other_axis(inner);
    if (by_tiles)
        return (struct dims){
            {tp_within(inner), tp_within(outer), tp_between(inner), tp_between(outer)}};
    return (struct dims){
        {tp_within(inner), tp_between(inner), tp_within(outer), tp_between(outer)}};
}

/* A run may stay within one tile, and then lies as in a strided matrix. */
static bool steps_through_tiles(const struct tp_region *region, const tp_transfer *transfer,
                                enum tp_side side)
{
    const enum tp_axis inner = tp_inner_axis(transfer, side);
    return tp_side_layout(transfer, side)->storage == TP_TILED &&
           region->run[inner].stride >= tp_ruler_of(transfer, side, inner).tile;
}

static bool is_cut_by_tiles(const struct tp_region *region, const tp_transfer *transfer,
                            enum tp_side side)
{
    return steps_through_tiles(region, transfer, side) || tp_region_is_scattered(region, transfer);
}

struct tp_view tp_region_view(const struct tp_region *region, const tp_transfer *transfer,
                              enum tp_side side)
{
    const int64_t corner[TP_AXES] = {region->run[TP_ROWS].start, region->run[TP_COLS].start};
    struct tp_spot spot;
    tp_spot_at(&spot, transfer, side, corner);
    struct tp_view view = {
        .address = spot.address, .size = tp_side_size(transfer, side), .part = spot.part};
    for (enum tp_axis axis = TP_ROWS; axis < TP_AXES; axis++) {
        view.stride[tp_within(axis)] = spot.step[axis];
        if (region->run[axis].count == 1)
            continue;
        const struct tp_ruler ruler = tp_ruler_of(transfer, side, axis);
        /* A stride is a multiple of a side's blocks and tiles, or else the run stays within one. */
        const int64_t stride = region->run[axis].stride;
        const int64_t local = stride < ruler.cycle.block ? stride : stride / ruler.cycle.parts;
        view.stride[tp_between(axis)] = ruler.tile > 0 && local >= ruler.tile
                                            ? local / ruler.tile * spot.tile_step[axis]
                                            : local * spot.step[axis];
    }
    return view;
}

struct tp_view tp_region_packed_view(const struct tp_region *region, const tp_transfer *transfer,
                                     enum tp_side side, int64_t elem_size, uintptr_t address)
{
    const struct dims order = order_of(transfer, side, steps_through_tiles(region, transfer, side));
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
                           .overflow = effects & TP_NARROWS ? transfer->overflow : nullptr};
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
    const bool by_tiles = is_cut_by_tiles(region, transfer, side);
    const struct dims order = order_of(transfer, side, by_tiles);
    struct tp_grid grid = {.extent = {1}};
    for (int d = 0; d < TP_MOVE_DIMS; d++)
        grid.extent[d + 1] = count_of(region, order.dim[d]);
    const int within_outer = by_tiles ? 2 : 3;
    tp_grid_fit(&grid, elements, tp_transfer_crosses(transfer) ? within_outer : 0,
                TRANSPOSE_BREADTH);
    return grid;
}

struct tp_region tp_region_piece(const struct tp_region *region, const tp_transfer *transfer,
                                 enum tp_side side, const struct tp_grid *grid, int64_t index)
{
    const struct dims order = order_of(transfer, side, is_cut_by_tiles(region, transfer, side));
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
