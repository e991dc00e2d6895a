#include "graphs/layout.h"

static const tp_cycle undivided = {.block = 1, .parts = 1};

tp_layout tp_layout_device(int device, const void *dA, int64_t ldda)
{
    return (tp_layout)TP_LAYOUT_OF_ARRAY(device, dA, ldda);
}

tp_layout tp_layout_host(const void *hA, int64_t lda)
{
    return tp_layout_device(TP_HOST, hA, lda);
}

/* Each part's leading dimension is its entry of `each_ld`, or without that list `ld`. */
static tp_layout on_grid(tp_cycle rows, tp_cycle cols, const int devices[], void *const dA[],
                         const int64_t each_ld[], int64_t ld)
{
    tp_layout layout = {.rows = rows, .cols = cols};
    const int64_t parts = rows.parts > 0 ? (int64_t)rows.parts * cols.parts : 0;
    for (int p = 0; p < parts && p < TP_MAX_DEVICES; p++) {
        layout.data[p] = dA ? dA[p] : nullptr;
        layout.ld[p] = each_ld ? each_ld[p] : ld;
        layout.owner[p] = devices ? devices[p] : p;
    }
    return layout;
}

tp_layout tp_layout_cyclic(tp_cycle rows, tp_cycle cols, const int devices[], void *const dA[],
                           const int64_t ldda[])
{
    return on_grid(rows, cols, devices, dA, ldda, 0);
}

tp_layout tp_layout_col_cyclic(int count, const int devices[], void *const dA[], int64_t ldda,
                               int64_t nb)
{
    return on_grid(undivided, (tp_cycle){.block = nb, .parts = count}, devices, dA, nullptr, ldda);
}

tp_layout tp_layout_row_cyclic(int count, const int devices[], void *const dA[], int64_t ldda,
                               int64_t nb)
{
    return on_grid((tp_cycle){.block = nb, .parts = count}, undivided, devices, dA, nullptr, ldda);
}

tp_layout tp_layout_tile_table(tp_cycle rows, tp_cycle cols, const int devices[],
                               void *const tiles[], int64_t table_rows, int64_t ld)
{
    tp_layout layout =
        tp_layout_tiled(on_grid(rows, cols, devices, nullptr, nullptr, ld), rows.block, cols.block);
    layout.storage = TP_TILE_TABLE;
    layout.table = tiles;
    layout.table_rows = table_rows;
    return layout;
}

tp_layout tp_layout_tiled(tp_layout layout, int64_t mb, int64_t nb)
{
    if (layout.storage == TP_STRIDED)
        layout.storage = TP_TILED;
    layout.mb = mb;
    layout.nb = nb;
    return layout;
}

tp_layout tp_layout_row_major(tp_layout layout)
{
    layout.is_row_major = true;
    return layout;
}

/* A bad offset stays bad, for the transfer to refuse. */
static int64_t add_offsets(int64_t a, int64_t b)
{
    return a < 0 || b < 0 ? tp_min(a, b) : a + tp_min(b, INT64_MAX - a);
}

tp_layout tp_layout_sub(tp_layout layout, int64_t m, int64_t n, int64_t i, int64_t j)
{
    layout.is_sub = true;
    layout.m = m;
    layout.n = n;
    layout.i = add_offsets(layout.i, i);
    layout.j = add_offsets(layout.j, j);
    return layout;
}

static bool can_deal(tp_cycle cycle, int64_t index)
{
    return cycle.block > 0 && cycle.first >= 0 && cycle.first < cycle.parts && index >= 0;
}

int64_t tp_cycle_count(tp_cycle cycle, int part, int64_t size)
{
    if (!can_deal(cycle, size) || part < 0 || part >= cycle.parts)
        return 0;
    if (cycle.parts == 1 || size == 0)
        return size;
    const int turn = part - cycle.first + (part < cycle.first ? cycle.parts : 0);
    const int64_t blocks = size / cycle.block, last = blocks % cycle.parts;
    const int64_t whole = blocks / cycle.parts + (turn < last);
    return whole * cycle.block + (turn == last ? size % cycle.block : 0);
}

int tp_cycle_part(tp_cycle cycle, int64_t index)
{
    if (!can_deal(cycle, index))
        return -1;
    return cycle.parts == 1 ? 0
                            : (int)(((uint64_t)(index / cycle.block) + (uint64_t)cycle.first) %
                                    (uint64_t)cycle.parts);
}

int64_t tp_cycle_local(tp_cycle cycle, int64_t index)
{
    if (!can_deal(cycle, index))
        return -1;
    if (cycle.parts == 1)
        return index;
    return index / cycle.block / cycle.parts * cycle.block + index % cycle.block;
}

bool tp_part_is_used(const tp_transfer *transfer, enum tp_side side, int part)
{
    for (enum tp_axis axis = TP_ROWS; axis < TP_AXES; axis++) {
        const struct tp_ruler ruler = tp_ruler_of(transfer, side, axis);
        const struct tp_interval local = tp_ruler_local(&ruler, part);
        if (local.first == local.end)
            return false;
    }
    return true;
}

uint32_t tp_side_owners(const tp_transfer *transfer, enum tp_side side)
{
    const tp_layout *layout = tp_side_layout(transfer, side);
    uint32_t owners = 0;
    for (int p = 0; p < tp_layout_parts(layout); p++)
        if (tp_part_is_used(transfer, side, p))
            owners |= layout->owner[p] == TP_HOST ? TP_HOST_BIT : UINT32_C(1) << layout->owner[p];
    return owners;
}

/* One of a layout's own axes, and a place along it. */
struct along {
    int64_t local, tile_size, whole;
    int64_t tile, step, tile_step; /* found out here */
};

static void step_through_tiles(const tp_layout *layout, int64_t ld, struct along *inner,
                               struct along *outer)
{
    inner->tile = inner->local / inner->tile_size;
    outer->tile = outer->local / outer->tile_size;
    inner->local -= inner->tile * inner->tile_size;
    outer->local -= outer->tile * outer->tile_size;
    if (layout->storage == TP_TILED) {
        outer->step = inner->step * inner->tile_size;
        inner->tile_step = outer->step * outer->tile_size;
        outer->tile_step = inner->tile_step * tp_ceil_div(ld, inner->tile_size);
    } else if (ld == 0) {
        outer->step =
            inner->step * tp_min(inner->tile_size, inner->whole - inner->tile * inner->tile_size);
    }
}

void tp_spot_in_part(struct tp_spot *spot, const tp_transfer *transfer, enum tp_side side, int part,
                     const int64_t local[TP_AXES])
{
    const tp_layout *layout = tp_side_layout(transfer, side);
    const enum tp_axis down = tp_side_axis(transfer, side, TP_ROWS), across = tp_other_axis(down);
    const int64_t size[TP_AXES] = {transfer->m, transfer->n};
    struct along rows = {local[down], layout->mb, .whole = layout->is_sub ? layout->m : size[down]};
    struct along cols = {local[across], layout->nb,
                         .whole = layout->is_sub ? layout->n : size[across]};
    struct along *inner = layout->is_row_major ? &cols : &rows,
                 *outer = layout->is_row_major ? &rows : &cols;
    inner->step = tp_side_size(transfer, side);
    outer->step = inner->step * layout->ld[part];
    if (layout->storage != TP_STRIDED)
        step_through_tiles(layout, layout->ld[part], inner, outer);

    spot->part = part;
    /* A plan that is only printed may have no table. */
    spot->pointer = layout->storage == TP_TILE_TABLE && layout->table
                        ? &layout->table[rows.tile + cols.tile * layout->table_rows]
                        : &layout->data[part];
    spot->address = (uintptr_t)*spot->pointer +
                    (uintptr_t)(rows.tile * rows.tile_step + rows.local * rows.step +
                                cols.tile * cols.tile_step + cols.local * cols.step);
    spot->step[down] = rows.step;
    spot->step[across] = cols.step;
    spot->tile_step[down] = rows.tile_step;
    spot->tile_step[across] = cols.tile_step;
}

void tp_spot_at(struct tp_spot *spot, const tp_transfer *transfer, enum tp_side side,
                const int64_t index[TP_AXES])
{
    const bool is_table = tp_side_layout(transfer, side)->storage == TP_TILE_TABLE;
    int64_t local[TP_AXES];
    int part = 0;
    for (enum tp_axis axis = TP_ROWS; axis < TP_AXES; axis++) {
        const struct tp_ruler ruler = tp_ruler_of(transfer, side, axis);
        const int64_t global = ruler.used.first + index[axis];
        local[axis] = is_table ? global : tp_cycle_local(ruler.cycle, global);
        part += tp_cycle_part(ruler.cycle, global) * ruler.weight;
    }
    tp_spot_in_part(spot, transfer, side, part, local);
}
