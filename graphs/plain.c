#include "graphs/plain.h"

static int64_t rows_of(const struct tp_plain *plain, enum tp_side side)
{
    return side == TP_DST && plain->transposes ? plain->n : plain->m;
}

static int64_t cols_of(const struct tp_plain *plain, enum tp_side side)
{
    return side == TP_DST && plain->transposes ? plain->m : plain->n;
}

size_t tp_plain_span(const struct tp_plain *plain, enum tp_side side)
{
    return (size_t)(((cols_of(plain, side) - 1) * plain->side[side].ld + rows_of(plain, side)) *
                    plain->size);
}

static bool is_undivided(tp_cycle cycle)
{
    return cycle.parts == 1 && cycle.first == 0 && cycle.block > 0;
}

static bool has_arrays(const tp_layout *layout)
{
    return layout->storage == TP_STRIDED && !layout->is_row_major && !layout->is_sub &&
           (layout->mb | layout->nb | layout->i | layout->j) == 0;
}

static bool is_array(const tp_layout *layout)
{
    return is_undivided(layout->rows) && is_undivided(layout->cols) && has_arrays(layout);
}

static bool keeps_elements(const tp_transfer *transfer)
{
    return (transfer->op == TP_COPY || transfer->op == TP_TRANSPOSE) &&
           (unsigned)transfer->src_type <= TP_COMPLEX_DOUBLE &&
           tp_side_type(transfer, TP_DST) == transfer->src_type &&
           (transfer->elem_size == 0 || transfer->elem_size == tp_side_size(transfer, TP_SRC));
}

static bool holds_its_side(const struct tp_plain *plain, enum tp_side side, int devices)
{
    const struct tp_array *array = &plain->side[side];
    return array->address != 0 && array->owner >= TP_HOST && array->owner < devices &&
           array->ld >= rows_of(plain, side) &&
           tp_saturating_mul(tp_saturating_mul(array->ld, cols_of(plain, side)), plain->size) <=
               TP_MOST_BYTES;
}

static bool has_elements(const struct tp_plain *plain)
{
    return plain->m > 0 && plain->n > 0 && plain->size > 0;
}

static bool lie_apart(const struct tp_plain *a, enum tp_side a_side, const struct tp_plain *b,
                      enum tp_side b_side)
{
    const uintptr_t a_start = a->side[a_side].address, b_start = b->side[b_side].address;
    return a_start + tp_plain_span(a, a_side) <= b_start ||
           b_start + tp_plain_span(b, b_side) <= a_start;
}

static struct tp_array array_of(const tp_layout *layout, int part)
{
    return (struct tp_array){(uintptr_t)layout->data[part], layout->ld[part], layout->owner[part]};
}

static bool moves_all_unchanged(const tp_transfer *transfer)
{
    return transfer && transfer->triangle == TP_WHOLE && !transfer->tiles && transfer->nb >= 0 &&
           keeps_elements(transfer);
}

/* As if the first part of each side held it all. */
static struct tp_plain whole_of(const tp_transfer *transfer)
{
    return (struct tp_plain){transfer->m,
                             transfer->n,
                             tp_side_size(transfer, TP_SRC),
                             transfer->op == TP_TRANSPOSE,
                             {array_of(&transfer->src, 0), array_of(&transfer->dst, 0)}};
}

bool tp_plain_of(const tp_transfer *transfer, int devices, struct tp_plain *plain)
{
    if (!moves_all_unchanged(transfer) || !is_array(&transfer->src) || !is_array(&transfer->dst))
        return false;
    *plain = whole_of(transfer);
    return tp_plain_is_sound(plain, devices);
}

/* Narrows `whole` to some indices along an axis of the source, where the host holds them. */
static struct tp_plain block_of(struct tp_plain whole, enum tp_side host, enum tp_axis axis,
                                struct tp_interval indices)
{
    const bool cuts_rows = (axis == TP_ROWS) != (host == TP_DST && whole.transposes);
    struct tp_array *array = &whole.side[host];
    array->address += (uintptr_t)(indices.first * (cuts_rows ? 1 : array->ld) * whole.size);
    *(axis == TP_ROWS ? &whole.m : &whole.n) = tp_interval_length(indices);
    return whole;
}

int tp_plain_blocks_of(const tp_transfer *transfer, int devices,
                       struct tp_plain blocks[TP_MAX_DEVICES])
{
    if (!moves_all_unchanged(transfer))
        return 0;
    const enum tp_side host = transfer->src.owner[0] == TP_HOST ? TP_SRC : TP_DST,
                       spread = tp_other_side(host);
    const tp_layout *layout = tp_side_layout(transfer, spread);
    const bool deals_rows = is_undivided(layout->cols);
    const tp_cycle cycle = deals_rows ? layout->rows : layout->cols;
    const enum tp_axis axis = tp_side_axis(transfer, spread, deals_rows ? TP_ROWS : TP_COLS);
    const struct tp_plain whole = whole_of(transfer);
    const int64_t length = axis == TP_ROWS ? whole.m : whole.n;
    if (cycle.first != 0 || cycle.block < 1 || cycle.parts < 1 || cycle.parts > TP_MAX_DEVICES ||
        length > tp_saturating_mul(cycle.block, cycle.parts) ||
        !(deals_rows || is_undivided(layout->rows)) || !has_arrays(layout) ||
        !is_array(tp_side_layout(transfer, host)) || whole.side[host].owner != TP_HOST ||
        !has_elements(&whole) || !holds_its_side(&whole, host, devices))
        return 0;

    int count = 0;
    for (int64_t first = 0; first < length; count++) {
        const int64_t end = first + tp_min(cycle.block, length - first);
        struct tp_plain *block = &blocks[count];
        *block = block_of(whole, host, axis, (struct tp_interval){first, end});
        block->side[spread] = array_of(layout, count);
        if (!tp_plain_is_sound(block, devices) || !lie_apart(block, spread, &whole, host))
            return 0;
        for (const struct tp_plain *other = blocks; other < block; other++)
            if (!lie_apart(block, spread, other, spread))
                return 0;
        first = end;
    }
    return count;
}

bool tp_plain_is_sound(const struct tp_plain *plain, int devices)
{
    const int src = plain->side[TP_SRC].owner, dst = plain->side[TP_DST].owner;
    return has_elements(plain) && holds_its_side(plain, TP_SRC, devices) &&
           holds_its_side(plain, TP_DST, devices) && lie_apart(plain, TP_SRC, plain, TP_DST) &&
           (src == dst ? src != TP_HOST : src == TP_HOST || dst == TP_HOST);
}

struct tp_move tp_plain_move(const struct tp_plain *plain)
{
    const struct tp_array *src = &plain->side[TP_SRC], *dst = &plain->side[TP_DST];
    const int64_t size = plain->size, dst_pitch = dst->ld * size;
    struct tp_move move = {
        .src = src->address,
        .dst = dst->address,
        .width = size,
        .dim = {{plain->m, size, plain->transposes ? dst_pitch : size, 0},
                {plain->n, src->ld * size, plain->transposes ? size : dst_pitch, 0},
                {.count = 1},
                {.count = 1}},
        .hints = (dst->owner == TP_HOST ? TP_MOVE_DST_LEADS : 0) |
                 (src->owner != dst->owner ? TP_MOVE_OVER_LINK : 0),
    };
    tp_move_simplify(&move);
    return move;
}

void tp_plain_split(const struct tp_plain *plain, enum tp_side turning,
                    struct tp_plain halves[TP_SIDES])
{
    struct tp_plain *first = &halves[TP_SRC], *second = &halves[TP_DST];
    *first = *second = *plain;
    halves[tp_other_side(turning)].transposes = false;
    second->m = rows_of(first, TP_DST);
    second->n = cols_of(first, TP_DST);
    first->side[TP_DST] = second->side[TP_SRC] = (struct tp_array){0, second->m, TP_HOST};
}
