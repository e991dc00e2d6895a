#include "graphs/move.h"

#include "graphs/tuning.h"

static int64_t trailing_stride(const struct tp_move *move, struct tp_dim dim)
{
    return move->hints & TP_MOVE_DST_LEADS ? dim.src : dim.dst;
}

void tp_move_simplify(struct tp_move *move)
{
    struct tp_dim sorted[TP_MOVE_DIMS];
    int used = 0;
    for (int d = 0; d < TP_MOVE_DIMS; d++) {
        const struct tp_dim dim = move->dim[d];
        move->dim[d] = (struct tp_dim){.count = 1};
        if (dim.count == 1)
            continue;
        int at = used++;
        for (; at > 0 && tp_leading_stride(move, sorted[at - 1]) > tp_leading_stride(move, dim);
             at--)
            sorted[at] = sorted[at - 1];
        sorted[at] = dim;
    }

    int kept = 0;
    for (int d = 0; d < used; d++) {
        const struct tp_dim dim = sorted[d];
        struct tp_dim *last = &move->dim[kept > 0 ? kept - 1 : 0];
        if (kept == 0 && !move->effects && dim.src == move->width && dim.dst == move->width)
            move->width *= dim.count;
        else if (kept > 0 && dim.src == last->src * last->count &&
                 dim.dst == last->dst * last->count && dim.depth == last->depth * last->count)
            last->count *= dim.count;
        else
            move->dim[kept++] = dim;
    }
}

int tp_move_cross(const struct tp_move *move)
{
    const bool dst_leads = move->hints & TP_MOVE_DST_LEADS;
    const int64_t dst_width = tp_move_dst_width(move);
    if (tp_move_pitch(move) == (dst_leads ? dst_width : move->width))
        for (int d = 1; d < TP_MOVE_DIMS; d++)
            if (trailing_stride(move, move->dim[d]) == (dst_leads ? move->width : dst_width))
                return d;
    return 0;
}

bool tp_move_goes_by_columns(const struct tp_move *move)
{
    if (!(move->hints & TP_MOVE_OVER_LINK) || move->effects || tp_move_cross(move) == 0 ||
        move->dim[0].count * move->width < TP_LONG_COLUMN_BYTES)
        return false;
    uint64_t starts = move->hints & TP_MOVE_DST_LEADS ? move->dst : move->src;
    for (int d = 1; d < TP_MOVE_DIMS; d++)
        starts |= (uint64_t)tp_leading_stride(move, move->dim[d]);
    return tp_move_word(move) == move->width && starts % TP_LINK_LINE != 0;
}

struct tp_move tp_move_of_table(const struct tp_move entries[], int64_t count, int64_t bytes)
{
    return (struct tp_move){
        .src = (uintptr_t)entries,
        .width = bytes / count,
        .dim = {{.count = count, .src = sizeof *entries}, {.count = 1}, {.count = 1}, {.count = 1}},
        .hints = entries[0].hints | TP_MOVE_TABLE};
}

struct tp_grid tp_move_grid(const struct tp_move *move)
{
    struct tp_grid grid;
    grid.extent[0] = grid.span[0] = move->width;
    for (int d = 0; d < TP_MOVE_DIMS; d++)
        grid.extent[d + 1] = grid.span[d + 1] = move->dim[d].count;
    return grid;
}

static bool is_pitch(struct tp_dim dim)
{
    return dim.src <= INT32_MAX && dim.dst <= INT32_MAX;
}

/* A 3D copy names the distance between slices in whole rows. */
static bool stacks(int64_t rows, int64_t row_stride, int64_t slice_stride)
{
    return slice_stride % row_stride == 0 && slice_stride / row_stride >= rows &&
           slice_stride <= INT32_MAX;
}

static bool has_many_thin_slices(const struct tp_move *move)
{
    const int64_t rows = move->dim[0].count;
    return move->dim[1].count >= TP_THIN_SLICES && rows < TP_THIN_SLICE_RUNS &&
           rows * move->width < TP_THIN_SLICE_BYTES;
}

struct tp_grid tp_move_copy_calls(const struct tp_move *move)
{
    struct tp_grid grid = tp_move_grid(move);
    const struct tp_dim row = move->dim[0], slice = move->dim[1];
    int64_t *span = &grid.span[1];

    if (move->effects) {
        span[0] = is_pitch(row) ? row.count : 1;
        span[1] = span[2] = span[3] = 1;
        return grid;
    }
    if (slice.count > 1 && stacks(row.count, row.src, slice.src) &&
        stacks(row.count, row.dst, slice.dst) && !has_many_thin_slices(move)) {
        span[2] = span[3] = 1;
        return grid;
    }
    int longest = 0;
    for (int d = 0; d < TP_MOVE_DIMS; d++) {
        if (!is_pitch(move->dim[d]))
            span[d] = 1;
        if (span[d] > span[longest])
            longest = d;
    }
    for (int d = 0; d < TP_MOVE_DIMS; d++)
        if (d != longest)
            span[d] = 1;
    return grid;
}

struct tp_move tp_move_part(const struct tp_move *move, const struct tp_grid *grid, int64_t index)
{
    const struct tp_cell cell = tp_grid_cell(grid, index);
    struct tp_move part = *move;
    part.src += (uintptr_t)cell.first[0];
    part.dst += (uintptr_t)cell.first[0];
    part.width = cell.size[0];
    for (int d = 0; d < TP_MOVE_DIMS; d++) {
        part.src += (uintptr_t)(cell.first[d + 1] * move->dim[d].src);
        part.dst += (uintptr_t)(cell.first[d + 1] * move->dim[d].dst);
        part.depth += cell.first[d + 1] * move->dim[d].depth;
        part.dim[d].count = cell.size[d + 1];
    }
    tp_move_simplify(&part);
    return part;
}
