#include "graphs/layout.h"

#include "graphs/arithmetic.h"
#include "graphs/status.h"

#include <inttypes.h>

/* Far beyond any address space, and small enough that a few offsets still add up in 64 bits. */
#define MOST_BYTES (INT64_C(1) << 58)

static const tp_cycle undivided = {.block = 1, .parts = 1};
static const char *const side_names[TP_SIDES] = {"source", "destination"};

tp_layout tp_layout_device(int device, const void *dA, int64_t ldda)
{
    /* One type describes both sides; a source is never written. */
    void *data = (void *)(uintptr_t)dA;
    return (tp_layout){undivided, undivided, ldda, {data}, {device}};
}

tp_layout tp_layout_host(const void *hA, int64_t lda)
{
    return tp_layout_device(TP_HOST, hA, lda);
}

tp_layout tp_layout_col_cyclic(int count, const int devices[], void *const dA[], int64_t ldda,
                               int64_t nb)
{
    tp_layout layout = {.rows = undivided, .cols = {nb, count}, .ld = ldda};
    for (int p = 0; p < count && p < TP_MAX_DEVICES; p++) {
        layout.data[p] = dA ? dA[p] : NULL;
        layout.owner[p] = devices ? devices[p] : p;
    }
    return layout;
}

tp_layout tp_layout_row_cyclic(int count, const int devices[], void *const dA[], int64_t ldda,
                               int64_t nb)
{
    tp_layout layout = tp_layout_col_cyclic(count, devices, dA, ldda, nb);
    layout.rows = layout.cols;
    layout.cols = undivided;
    return layout;
}

int64_t tp_cycle_count(tp_cycle cycle, int part, int64_t size)
{
    if (cycle.block < 1 || part < 0 || part >= cycle.parts || size < 0)
        return 0;
    if (cycle.parts == 1)
        return size;
    const int64_t blocks = size / cycle.block, last = blocks % cycle.parts;
    const int64_t whole = blocks / cycle.parts + (part < last);
    return whole * cycle.block + (part == last ? size % cycle.block : 0);
}

struct shape {
    int64_t rows, cols;
};

static struct shape part_shape(const tp_transfer *transfer, enum tp_side side, int part)
{
    const tp_layout *layout = tp_side_layout(transfer, side);
    const bool turned = tp_side_is_turned(transfer, side);
    const int row_part = part % layout->rows.parts, col_part = part / layout->rows.parts;
    return (struct shape){
        tp_cycle_count(layout->rows, row_part, turned ? transfer->n : transfer->m),
        tp_cycle_count(layout->cols, col_part, turned ? transfer->m : transfer->n),
    };
}

int64_t tp_part_span(const tp_transfer *transfer, enum tp_side side, int part)
{
    const struct shape shape = part_shape(transfer, side, part);
    if (shape.rows == 0 || shape.cols == 0)
        return 0;
    const int64_t ld = tp_side_layout(transfer, side)->ld;
    return ((shape.cols - 1) * ld + shape.rows) * transfer->elem_size;
}

static tp_status check_cycle(tp_cycle cycle, const char *name)
{
    if (cycle.parts < 1)
        return tp_fail(TP_ERROR_ARGUMENT, "the %s has %d parts; it needs at least 1", name,
                       cycle.parts);
    if (cycle.block < 1)
        return tp_fail(TP_ERROR_ARGUMENT, "the %s's block size is %" PRId64 "; it must be positive",
                       name, cycle.block);
    return TP_OK;
}

static tp_status check_layout(const tp_transfer *transfer, enum tp_side side)
{
    const tp_layout *layout = tp_side_layout(transfer, side);
    const char *name = side_names[side];
    TP_TRY(check_cycle(layout->rows, name));
    TP_TRY(check_cycle(layout->cols, name));
    if ((int64_t)layout->rows.parts * layout->cols.parts > TP_MAX_DEVICES)
        return tp_fail(TP_ERROR_LIMIT, "the %s has more than %d parts", name, TP_MAX_DEVICES);
    if (transfer->m == 0 || transfer->n == 0)
        return TP_OK;

    const struct shape largest = part_shape(transfer, side, 0);
    if (layout->ld < largest.rows)
        return tp_fail(TP_ERROR_ARGUMENT,
                       "the %s's leading dimension is %" PRId64 ", less than its %" PRId64 " rows",
                       name, layout->ld, largest.rows);
    const int64_t elements = tp_saturating_mul(layout->ld, largest.cols);
    if (tp_saturating_mul(elements, transfer->elem_size) > MOST_BYTES)
        return tp_fail(TP_ERROR_LIMIT,
                       "the %s's size overflows: %" PRId64 " x %" PRId64 " elements of %" PRId64
                       " bytes",
                       name, layout->ld, largest.cols, transfer->elem_size);
    return TP_OK;
}

tp_status tp_transfer_check(const tp_transfer *transfer)
{
    if (!transfer)
        return tp_fail_null("the transfer");
    if (transfer->m < 0 || transfer->n < 0)
        return tp_fail(TP_ERROR_ARGUMENT, "the size %" PRId64 " x %" PRId64 " is negative",
                       transfer->m, transfer->n);
    if (transfer->elem_size < 1)
        return tp_fail(TP_ERROR_ARGUMENT, "the element size is %" PRId64 "; it must be positive",
                       transfer->elem_size);
    if (transfer->nb < 0)
        return tp_fail(TP_ERROR_ARGUMENT, "nb is negative: %" PRId64, transfer->nb);
    if (transfer->op != TP_COPY && transfer->op != TP_TRANSPOSE)
        return tp_fail(TP_ERROR_ARGUMENT, "unknown operation %d", (int)transfer->op);
    TP_TRY(check_layout(transfer, TP_SRC));
    return check_layout(transfer, TP_DST);
}

tp_status tp_transfer_check_parts(const tp_transfer *transfer, int devices)
{
    for (enum tp_side side = TP_SRC; side < TP_SIDES; side++) {
        const tp_layout *layout = tp_side_layout(transfer, side);
        for (int p = 0; p < tp_layout_parts(layout); p++) {
            const int owner = layout->owner[p];
            if ((layout->data[p] && owner >= TP_HOST && owner < devices) ||
                tp_part_span(transfer, side, p) == 0)
                continue;
            if (!layout->data[p])
                return tp_fail(TP_ERROR_ARGUMENT, "the pointer to part %d of the %s is NULL", p,
                               side_names[side]);
            return tp_fail(TP_ERROR_ARGUMENT, "the %s is on device %d, but the last device is %d",
                           side_names[side], owner, devices - 1);
        }
    }
    return TP_OK;
}
