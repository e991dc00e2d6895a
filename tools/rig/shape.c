#include "tools/rig/shape.h"

#include <inttypes.h>
#include <math.h>

const char *const routine_names[ROUTINES] = {"matrix",         "vector",     "transpose",
                                             "transpose-mgpu", "col-cyclic", "row-cyclic"};

static int64_t share(const struct shape *shape, int device, int64_t size)
{
    return tp_cycle_count((tp_cycle){.block = shape->nb, .parts = shape->devices}, device, size);
}

int64_t shape_part_rows(const struct shape *shape, int device)
{
    if (shape_transposes(shape))
        return share(shape, device, shape->n);
    return shape->routine == ROW_CYCLIC ? share(shape, device, shape->m) : shape->m;
}

int64_t shape_part_cols(const struct shape *shape, int device)
{
    if (shape_transposes(shape))
        return shape->m;
    return shape->routine == COL_CYCLIC ? share(shape, device, shape->n) : shape->n;
}

static int64_t or_else(int64_t value, int64_t otherwise)
{
    return value != 0 ? value : otherwise;
}

struct shape shape_with_defaults(struct shape shape)
{
    shape.nb = or_else(shape.nb, 256);
    shape.elem_size = or_else(shape.elem_size, sizeof(double));
    shape.devices = (int)or_else(shape.devices, 1);
    shape.lda = or_else(shape.lda, shape.m);
    shape.ldda = or_else(shape.ldda, shape_part_rows(&shape, 0));
    return shape;
}

struct pairing shape_pairing(const struct shape *shape)
{
    struct pairing pairing = {
        .m = shape->m,
        .n = shape->n,
        .form = {{shape->memory, .ld = shape->lda, .guard = shape->guard},
                 {TP_MEMORY_DEVICE, .ld = shape->ldda, .guard = shape->guard}},
        .op = shape_transposes(shape) ? TP_TRANSPOSE : TP_COPY,
        .elem_size = shape->elem_size,
        .nb = shape->nb,
    };
    pairing.form[GET].cycle[shape->routine == COL_CYCLIC ? COLS : ROWS] =
        (tp_cycle){.block = shape->nb, .parts = shape->devices};
    return pairing;
}

tp_transfer shape_transfer(const struct shape *shape, enum direction direction, const void *A,
                           void *const parts[])
{
    const int owner = shape->memory == TP_MEMORY_DEVICE ? 0 : TP_HOST;
    const tp_layout whole = tp_layout_device(owner, A, shape->lda);
    const tp_layout spread =
        (shape->routine == COL_CYCLIC ? tp_layout_col_cyclic : tp_layout_row_cyclic)(
            shape->devices, nullptr, parts, shape->ldda, shape->nb);
    const bool turned = direction == GET && shape_transposes(shape);
    return (tp_transfer){.m = turned ? shape->n : shape->m,
                         .n = turned ? shape->m : shape->n,
                         .elem_size = shape->elem_size,
                         .op = shape_transposes(shape) ? TP_TRANSPOSE : TP_COPY,
                         .nb = shape->nb,
                         .src = direction == SET ? whole : spread,
                         .dst = direction == SET ? spread : whole};
}

struct text shape_describe(const struct shape *shape)
{
    struct text description;
    char blocks[48] = "";
    if (!shape_is_plain(shape))
        snprintf(blocks, sizeof blocks, " nb=%" PRId64 " devices=%d", shape->nb, shape->devices);
    snprintf(description.text, sizeof description.text,
             "%s %" PRId64 "x%" PRId64 " elem=%" PRId64 " ld=%" PRId64 ",%" PRId64 "%s",
             routine_names[shape->routine], shape->m, shape->n, shape->elem_size, shape->lda,
             shape->ldda, blocks);
    return description;
}

static int64_t pad(uint64_t *state, int64_t rows)
{
    switch (random_between(state, 0, 2)) {
    case 0:
        return rows;
    case 1:
        return rows + random_between(state, 1, 7);
    default:
        return rows < 32 ? rows + 1 : (rows + 31) / 32 * 32;
    }
}

struct shape shape_draw(uint64_t *state, enum routine routine, tp_memory memory, int64_t bytes,
                        int most_devices)
{
    struct shape shape = {.routine = routine, .memory = memory, .devices = 1};
    shape.elem_size = 4 << random_between(state, 0, 2);
    const int64_t elements = bytes / shape.elem_size + 1;
    const int64_t side = llround(sqrt((double)elements));
    shape.m = routine == VECTOR ? 1 : random_scale(state, side / 16 + 1, side * 16);
    shape.m = shape.m < elements ? shape.m : elements;
    shape.n = elements / shape.m;
    shape.nb = random_scale(state, 8, 1024);
    if (!shape_is_plain(&shape) && routine != TRANSPOSE)
        shape.devices = (int)random_between(state, 1, most_devices);
    shape.lda = pad(state, shape.m);
    shape.ldda = pad(state, shape_part_rows(&shape, 0));
    return shape;
}
