#include "tools/rig/pairing.h"

#include <inttypes.h>
#include <math.h>

const char *const direction_names[DIRECTIONS] = {"set", "get"};
const char *const op_names[OPS] = {"copy", "transpose", "conj-transpose"};
const char *const triangle_names[TRIANGLES] = {"whole", "upper", "lower"};
const char *const type_names[TYPES] = {"none", "s", "d", "c", "z"};

tp_type pairing_type(const struct pairing *pairing, enum direction direction)
{
    return pairing->type[pairing->type[direction] == TP_UNTYPED ? SET : direction];
}

int64_t pairing_elem_size(const struct pairing *pairing, enum direction direction)
{
    const int64_t sizes[TYPES] = {pairing->elem_size ? pairing->elem_size : 8, 4, 8, 8, 16};
    return sizes[pairing_type(pairing, direction)];
}

int64_t pairing_bytes(const struct pairing *pairing)
{
    const int64_t there = pairing_elem_size(pairing, SET), back = pairing_elem_size(pairing, GET);
    int64_t elements = pairing->m * pairing->n;
    if (pairing->triangle != TP_WHOLE) {
        const int64_t depth = pairing->triangle == TP_LOWER ? pairing->m : pairing->n;
        const int64_t side = pairing->m < pairing->n ? pairing->m : pairing->n;
        elements = side * depth - side * (side - 1) / 2;
    }
    return elements * (there < back ? there : back);
}

static bool is_turned(const struct pairing *pairing, enum direction direction)
{
    return direction == GET && pairing->op != TP_COPY;
}

struct matrix pairing_matrix(const struct pairing *pairing, enum direction direction)
{
    const bool turned = is_turned(pairing, direction);
    return matrix_describe(pairing->form[direction], turned ? pairing->n : pairing->m,
                           turned ? pairing->m : pairing->n, pairing_elem_size(pairing, direction));
}

tp_transfer pairing_transfer(const struct pairing *pairing, enum direction direction,
                             const struct matrix matrices[DIRECTIONS])
{
    static const tp_triangle mirrored[TRIANGLES] = {TP_WHOLE, TP_LOWER, TP_UPPER};
    const enum direction reverse = direction == SET ? GET : SET;
    const struct matrix *src = &matrices[direction];
    return (tp_transfer){
        .m = src->size[ROWS],
        .n = src->size[COLS],
        .elem_size = src->elem_size,
        .nb = pairing->nb,
        .src = src->layout,
        .dst = matrices[reverse].layout,
        .op = pairing->op,
        .triangle = is_turned(pairing, direction) ? mirrored[pairing->triangle] : pairing->triangle,
        .src_type = pairing_type(pairing, direction),
        .dst_type = pairing_type(pairing, reverse),
    };
}

int pairing_devices(const struct pairing *pairing)
{
    int devices = 1;
    for (enum direction d = SET; d < DIRECTIONS; d++) {
        const tp_layout layout = pairing_matrix(pairing, d).layout;
        for (int p = 0; p < TP_MAX_DEVICES; p++)
            devices = layout.owner[p] >= devices ? layout.owner[p] + 1 : devices;
    }
    return devices;
}

static void print_two(const char *name, int64_t first, int64_t second, FILE *out)
{
    if (first != 0 || second != 0)
        fprintf(out, ",%s=%" PRId64 "x%" PRId64, name, first, second);
}

static void print_form(const char *option, const struct form *form, FILE *out)
{
    const tp_cycle rows = form->cycle[ROWS], cols = form->cycle[COLS];
    fprintf(out, " %s %s", option, memory_names[form->memory]);
    if (form->memory == TP_MEMORY_DEVICE && form->device > 0)
        fprintf(out, "=%d", form->device);
    print_two("grid", rows.parts, cols.parts, out);
    print_two("block", rows.block, cols.block, out);
    print_two("first", rows.first, cols.first, out);
    print_two(form->storage == TP_TILED ? "tiles" : "table", form->tile[ROWS], form->tile[COLS],
              out);
    if (form->is_row_major)
        fputs(",row-major", out);
    print_two("at", form->before[ROWS], form->before[COLS], out);
    print_two("margin", form->after[ROWS], form->after[COLS], out);
    if (form->pad > 0)
        fprintf(out, ",pad=%" PRId64, form->pad);
}

struct text pairing_describe(const struct pairing *pairing)
{
    struct text description = {""};
    FILE *out = fmemopen(description.text, sizeof description.text - 1, "w");
    if (!out)
        return description;
    fprintf(out, "-m %" PRId64 " -n %" PRId64, pairing->m, pairing->n);
    print_form("--from", &pairing->form[SET], out);
    print_form("--to", &pairing->form[GET], out);
    if (pairing->op != TP_COPY)
        fprintf(out, " --op %s", op_names[pairing->op]);
    if (pairing->triangle != TP_WHOLE)
        fprintf(out, " --triangle %s", triangle_names[pairing->triangle]);
    if (pairing->type[SET] != TP_UNTYPED)
        fprintf(out, " --type %s", type_names[pairing->type[SET]]);
    else if (pairing_elem_size(pairing, SET) != sizeof(double))
        fprintf(out, " --elem-size %" PRId64, pairing->elem_size);
    if (pairing_type(pairing, GET) != pairing->type[SET])
        fprintf(out, " --to-type %s", type_names[pairing->type[GET]]);
    fclose(out);
    return description;
}

static struct form draw_form(uint64_t *state, int64_t side, int64_t least_block, int devices)
{
    static const tp_memory memories[] = {TP_MEMORY_PAGEABLE, TP_MEMORY_PINNED, TP_MEMORY_DEVICE,
                                         TP_MEMORY_DEVICE, TP_MEMORY_DEVICE};
    static const tp_storage storages[] = {TP_STRIDED, TP_STRIDED, TP_TILED, TP_TILE_TABLE};
    struct form form = {.memory = memories[random_between(state, 0, 4)]};
    form.storage = storages[random_between(state, 0, 3)];
    form.is_row_major = random_one_in(state, 4);
    form.pad = random_one_in(state, 2) ? random_between(state, 1, 7) : 0;
    const bool is_dealt = random_one_in(state, form.memory == TP_MEMORY_DEVICE ? 2 : 5);
    const bool is_sub = random_one_in(state, 3);

    int parts = 1;
    for (enum axis axis = ROWS; axis < AXES; axis++) {
        const int64_t block = random_scale(state, least_block, least_block + side / 2);
        tp_cycle *cycle = &form.cycle[axis];
        form.tile[axis] = form.storage == TP_STRIDED ? 0 : block;
        if (is_dealt) {
            cycle->parts = (int)random_between(state, 1, devices / parts);
            cycle->first = (int)random_between(state, 0, cycle->parts - 1);
            cycle->block = block * (form.storage == TP_TILED && random_one_in(state, 3)
                                        ? random_between(state, 2, 9)
                                        : 1);
            parts *= cycle->parts;
        }
        form.before[axis] = is_sub ? random_between(state, 0, side / 3 + 1) : 0;
        form.after[axis] = is_sub ? random_between(state, 0, 3) : 0;
    }
    form.device = (int)random_between(state, 0, devices - parts);
    return form;
}

struct pairing pairing_draw(uint64_t *state, int64_t bytes, int64_t least_block, int devices)
{
    static const tp_type other_precision[TYPES] = {TP_UNTYPED, TP_DOUBLE, TP_FLOAT,
                                                   TP_COMPLEX_DOUBLE, TP_COMPLEX_FLOAT};
    static const int64_t odd_sizes[] = {1, 2, 3, 12, 24, 136};
    struct pairing pairing = {.type = {(tp_type)random_between(state, 0, TYPES - 1)}};
    const tp_type type = pairing.type[SET];
    pairing.type[GET] = random_one_in(state, 3) ? other_precision[type] : type;
    pairing.elem_size = odd_sizes[random_between(state, 0, 5)];
    pairing.op = (tp_op)random_between(state, TP_COPY, type ? TP_CONJ_TRANSPOSE : TP_TRANSPOSE);
    if (random_one_in(state, 3))
        pairing.triangle = (tp_triangle)random_between(state, TP_UPPER, TP_LOWER);

    const int64_t elements = bytes / pairing_elem_size(&pairing, SET) + 1;
    const int64_t side = llround(sqrt((double)elements));
    pairing.m = random_scale(state, side / 4 + 1, side * 4);
    pairing.n = elements / pairing.m + 1;
    for (enum direction d = SET; d < DIRECTIONS; d++)
        pairing.form[d] = draw_form(state, side, least_block, devices);
    return pairing;
}
