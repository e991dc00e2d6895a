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

static bool is_array(const tp_layout *layout)
{
    return is_undivided(layout->rows) && is_undivided(layout->cols) &&
           layout->storage == TP_STRIDED && !layout->is_row_major && !layout->is_sub &&
           (layout->mb | layout->nb | layout->i | layout->j) == 0;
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

static bool ends_before_other(const struct tp_plain *plain, enum tp_side side)
{
    return plain->side[side].address + tp_plain_span(plain, side) <=
           plain->side[tp_other_side(side)].address;
}

static struct tp_array array_of(const tp_layout *layout)
{
    return (struct tp_array){(uintptr_t)layout->data[0], layout->ld[0], layout->owner[0]};
}

bool tp_plain_of(const tp_transfer *transfer, int devices, struct tp_plain *plain)
{
    if (!transfer || transfer->triangle != TP_WHOLE || transfer->tiles || transfer->nb < 0 ||
        !keeps_elements(transfer) || !is_array(&transfer->src) || !is_array(&transfer->dst))
        return false;
    *plain = (struct tp_plain){transfer->m,
                               transfer->n,
                               tp_side_size(transfer, TP_SRC),
                               transfer->op == TP_TRANSPOSE,
                               {array_of(&transfer->src), array_of(&transfer->dst)}};
    return tp_plain_is_sound(plain, devices);
}

bool tp_plain_is_sound(const struct tp_plain *plain, int devices)
{
    const int src = plain->side[TP_SRC].owner, dst = plain->side[TP_DST].owner;
    return plain->m > 0 && plain->n > 0 && plain->size > 0 &&
           holds_its_side(plain, TP_SRC, devices) && holds_its_side(plain, TP_DST, devices) &&
           (ends_before_other(plain, TP_SRC) || ends_before_other(plain, TP_DST)) &&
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
