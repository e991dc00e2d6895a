#include "graphs/plain.h"

#include "graphs/tuning.h"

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

/* One side is an array of the host's, and the other deals its rows or its columns out. */
struct dealing {
    struct tp_plain whole;
    enum tp_side host, spread;
    const tp_layout *layout; /* of the spread side */
    tp_cycle cycle;
    enum tp_axis axis; /* of the source */
    int64_t length;    /* along it */
};

static bool find_dealing(const tp_transfer *transfer, int devices, struct dealing *dealing)
{
    const enum tp_side host = transfer->src.owner[0] == TP_HOST ? TP_SRC : TP_DST,
                       spread = tp_other_side(host);
    const tp_layout *layout = tp_side_layout(transfer, spread);
    const bool deals_rows = is_undivided(layout->cols);
    const tp_cycle cycle = deals_rows ? layout->rows : layout->cols;
    const enum tp_axis axis = tp_side_axis(transfer, spread, deals_rows ? TP_ROWS : TP_COLS);
    const struct tp_plain whole = whole_of(transfer);
    *dealing = (struct dealing){
        whole, host, spread, layout, cycle, axis, axis == TP_ROWS ? whole.m : whole.n};
    return cycle.first == 0 && cycle.block >= 1 && cycle.parts >= 1 &&
           cycle.parts <= TP_MAX_DEVICES && (deals_rows || is_undivided(layout->rows)) &&
           has_arrays(layout) && is_array(tp_side_layout(transfer, host)) &&
           whole.side[host].owner == TP_HOST && has_elements(&whole) &&
           holds_its_side(&whole, host, devices);
}

static bool has_few_blocks(const struct dealing *dealing)
{
    const struct tp_plain *whole = &dealing->whole;
    const bool is_small = whole->m * whole->n * whole->size <= TP_UNPLANNED_BYTES;
    const int64_t most =
        tp_min(dealing->cycle.parts + (is_small ? TP_UNPLANNED_EXTRA_BLOCKS : 0), TP_MAX_DEVICES);
    return dealing->length <= tp_saturating_mul(dealing->cycle.block, most);
}

/* Between the start of the host's array and the start of a part. */
static struct tp_plain start_of(const struct dealing *dealing, int part, int64_t length)
{
    struct tp_plain start = dealing->whole;
    start.side[dealing->spread] = array_of(dealing->layout, part);
    *(dealing->axis == TP_ROWS ? &start.m : &start.n) = length;
    return start;
}

static bool has_sound_parts(const struct dealing *dealing, int devices)
{
    const enum tp_side spread = dealing->spread;
    struct tp_plain parts[TP_MAX_DEVICES];
    for (int p = 0; p < dealing->cycle.parts && p * dealing->cycle.block < dealing->length; p++) {
        parts[p] = start_of(dealing, p, tp_cycle_count(dealing->cycle, p, dealing->length));
        if (!tp_plain_is_sound(&parts[p], devices) ||
            !lie_apart(&parts[p], spread, &dealing->whole, dealing->host))
            return false;
        for (int other = 0; other < p; other++)
            if (!lie_apart(&parts[p], spread, &parts[other], spread))
                return false;
    }
    return true;
}

/* Makes a side start so many indices further along an axis of the source. */
static void skip(struct tp_plain *plain, enum tp_side side, enum tp_axis axis, int64_t indices)
{
    const bool skips_rows = (axis == TP_ROWS) != (side == TP_DST && plain->transposes);
    struct tp_array *array = &plain->side[side];
    array->address += (uintptr_t)(indices * (skips_rows ? 1 : array->ld) * plain->size);
}

int tp_plain_blocks_of(const tp_transfer *transfer, int devices,
                       struct tp_plain blocks[TP_MAX_DEVICES])
{
    struct dealing dealing;
    if (!moves_all_unchanged(transfer) || !find_dealing(transfer, devices, &dealing) ||
        !has_few_blocks(&dealing) || !has_sound_parts(&dealing, devices))
        return 0;
    const tp_cycle cycle = dealing.cycle;
    int count = 0;
    for (int64_t first = 0; first < dealing.length; first += cycle.block, count++) {
        struct tp_plain *block = &blocks[count];
        *block =
            start_of(&dealing, count % cycle.parts, tp_min(cycle.block, dealing.length - first));
        skip(block, dealing.host, dealing.axis, first);
        skip(block, dealing.spread, dealing.axis, count / cycle.parts * cycle.block);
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
