#include "tools/rig/matrix.h"

#include <magma_v2.h>
#include <stdlib.h>

const char *const memory_names[TP_MEMORY_DEVICE + 1] = {"pageable", "pinned", "device"};

bool succeeded(tp_status status)
{
    if (status != TP_OK)
        fprintf(stderr, "tilepipe: %s\n", tp_error_message());
    return status == TP_OK;
}

bool buffer_open(struct buffer *buffer, tp_memory memory, int device, size_t bytes)
{
    *buffer = (struct buffer){.bytes = bytes, .memory = memory};
    void **pointer = (void **)&buffer->start;
    if (memory == TP_MEMORY_DEVICE)
        return succeeded(tp_device_alloc(nullptr, device, bytes, pointer));
    if (memory == TP_MEMORY_PINNED)
        return succeeded(tp_pinned_alloc(nullptr, bytes, pointer));
    if (magma_malloc_cpu(pointer, bytes) != MAGMA_SUCCESS)
        fprintf(stderr, "tilepipe: out of memory for %zu bytes\n", bytes);
    return *pointer != nullptr;
}

void buffer_close(const struct buffer *buffer)
{
    if (buffer->memory == TP_MEMORY_DEVICE)
        tp_device_free(nullptr, buffer->start);
    else if (buffer->memory == TP_MEMORY_PINNED)
        tp_pinned_free(nullptr, buffer->start);
    else
        free(buffer->start);
}

static int64_t least(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static int64_t units_for(int64_t count, int64_t unit)
{
    return count / unit + (count % unit > 0);
}

static enum axis inner_axis(const struct matrix *matrix)
{
    return matrix->form.is_row_major ? COLS : ROWS;
}

static enum axis outer_axis(const struct matrix *matrix)
{
    return matrix->form.is_row_major ? ROWS : COLS;
}

static int part_count(const struct form *form)
{
    return form->cycle[ROWS].parts * form->cycle[COLS].parts;
}

static int64_t whole_size(const struct matrix *matrix, enum axis axis)
{
    const int64_t around = matrix->form.before[axis] + matrix->form.after[axis];
    return around + least(matrix->size[axis], INT64_MAX - around);
}

static int position_of(const struct form *form, int part, enum axis axis)
{
    return axis == ROWS ? part % form->cycle[ROWS].parts : part / form->cycle[ROWS].parts;
}

static int64_t part_size(const struct matrix *matrix, int part, enum axis axis)
{
    return tp_cycle_count(matrix->form.cycle[axis], position_of(&matrix->form, part, axis),
                          whole_size(matrix, axis));
}

static int64_t ld_for(const struct matrix *matrix, int part)
{
    const struct form *form = &matrix->form;
    if (form->ld > 0)
        return form->ld;
    if (form->storage == TP_TILE_TABLE)
        return form->pad > 0 ? form->tile[inner_axis(matrix)] + form->pad : 0;
    return form->pad + least(part_size(matrix, part, inner_axis(matrix)), INT64_MAX - form->pad);
}

static tp_layout layout_of(const struct matrix *matrix, void *const data[])
{
    const struct form *form = &matrix->form;
    int owners[TP_MAX_DEVICES] = {};
    int64_t ld[TP_MAX_DEVICES] = {};
    for (int p = 0; p < part_count(form) && p < TP_MAX_DEVICES; p++) {
        const int device = form->devices ? (form->device + p) % form->devices : form->device + p;
        owners[p] = form->memory == TP_MEMORY_DEVICE ? device : TP_HOST;
        ld[p] = ld_for(matrix, p);
    }
    tp_layout layout =
        form->storage == TP_TILE_TABLE
            ? tp_layout_tile_table(form->cycle[ROWS], form->cycle[COLS], owners, matrix->table,
                                   units_for(whole_size(matrix, ROWS), form->tile[ROWS]), ld[0])
            : tp_layout_cyclic(form->cycle[ROWS], form->cycle[COLS], owners, data, ld);
    if (form->storage != TP_STRIDED)
        layout = tp_layout_tiled(layout, form->tile[ROWS], form->tile[COLS]);
    if (form->is_row_major)
        layout = tp_layout_row_major(layout);
    if (form->before[ROWS] | form->before[COLS] | form->after[ROWS] | form->after[COLS])
        layout = tp_layout_sub(layout, whole_size(matrix, ROWS), whole_size(matrix, COLS),
                               form->before[ROWS], form->before[COLS]);
    return layout;
}

struct matrix matrix_describe(struct form form, int64_t m, int64_t n, int64_t elem_size)
{
    enum { USUAL_BLOCK = 256 };
    for (enum axis axis = ROWS; axis < AXES; axis++) {
        tp_cycle *cycle = &form.cycle[axis];
        cycle->parts = cycle->parts ? cycle->parts : 1;
        if (cycle->block == 0)
            cycle->block = form.tile[axis] ? form.tile[axis] : USUAL_BLOCK;
    }
    struct matrix matrix = {.form = form, .size = {m, n}, .elem_size = elem_size};
    matrix.layout = layout_of(&matrix, nullptr);
    return matrix;
}

/* Where an index of the whole matrix is, along one axis. */
struct place {
    int position;   /* of its part in the grid */
    int64_t local;  /* in that part */
    int64_t length; /* up to the next edge of a block or a tile */
};

static struct place place_of(const struct form *form, enum axis axis, int64_t index)
{
    const tp_cycle cycle = form->cycle[axis];
    struct place place = {0, index, INT64_MAX};
    if (cycle.parts > 1) {
        const int64_t block = index / cycle.block, within = index % cycle.block;
        place = (struct place){(int)((cycle.first + block) % cycle.parts),
                               block / cycle.parts * cycle.block + within, cycle.block - within};
    }
    if (form->storage != TP_STRIDED)
        place.length = least(place.length, form->tile[axis] - place.local % form->tile[axis]);
    return place;
}

/* In elements from the start of a part. A table's tiles are put backwards, to follow no rule that
 * the library could take for granted. */
static int64_t offset_of(const struct matrix *matrix, int part, int64_t inner, int64_t outer)
{
    const struct form *form = &matrix->form;
    const int64_t ld = matrix->layout.ld[part];
    if (form->storage == TP_STRIDED)
        return inner + outer * ld;
    const int64_t along = form->tile[inner_axis(matrix)], across = form->tile[outer_axis(matrix)];
    if (form->storage == TP_TILED)
        return (inner / along + outer / across * units_for(ld, along)) * along * across +
               inner % along + outer % across * along;

    const int64_t length = part_size(matrix, part, inner_axis(matrix));
    const int64_t tiles_along = units_for(length, along);
    const int64_t tiles =
        tiles_along * units_for(part_size(matrix, part, outer_axis(matrix)), across);
    const int64_t slot = tiles - 1 - (inner / along + outer / across * tiles_along);
    const int64_t pitch = ld > 0 ? ld : least(along, length - inner / along * along);
    return slot * (ld > 0 ? ld : along) * across + inner % along + outer % across * pitch;
}

/* A strided part ends with its last element, as tightly as a caller's may. */
static int64_t part_elements(const struct matrix *matrix, int part)
{
    const struct form *form = &matrix->form;
    const enum axis inner = inner_axis(matrix), outer = outer_axis(matrix);
    const int64_t along = part_size(matrix, part, inner), across = part_size(matrix, part, outer);
    const int64_t ld = matrix->layout.ld[part];
    if (along == 0 || across == 0)
        return 0;
    if (form->storage == TP_STRIDED)
        return (across - 1) * ld + along;
    const bool is_table = form->storage == TP_TILE_TABLE;
    return units_for(is_table ? along : ld, form->tile[inner]) *
           units_for(across, form->tile[outer]) * (is_table && ld > 0 ? ld : form->tile[inner]) *
           form->tile[outer];
}

static bool make_table(struct matrix *matrix, void *const data[])
{
    const struct form *form = &matrix->form;
    const int64_t rows = units_for(whole_size(matrix, ROWS), form->tile[ROWS]),
                  cols = units_for(whole_size(matrix, COLS), form->tile[COLS]);
    struct buffer table;
    if (!buffer_open(&table, TP_MEMORY_PAGEABLE, 0, (size_t)(rows * cols) * sizeof(void *)))
        return false;
    matrix->table = (void **)(void *)table.start;
    for (int64_t t = 0; t < rows * cols; t++) {
        const struct place at[AXES] = {place_of(form, ROWS, t % rows * form->tile[ROWS]),
                                       place_of(form, COLS, t / rows * form->tile[COLS])};
        const int part = at[ROWS].position + at[COLS].position * form->cycle[ROWS].parts;
        const int64_t offset =
            offset_of(matrix, part, at[inner_axis(matrix)].local, at[outer_axis(matrix)].local);
        /* NOLINTNEXTLINE(clang-analyzer-core.NullPointerArithm): a part with a tile has memory */
        matrix->table[t] = (char *)data[part] + matrix->elem_size * offset;
    }
    return true;
}

bool matrix_open(struct matrix *matrix)
{
    const struct form *form = &matrix->form;
    if (matrix->size[ROWS] == 0 || matrix->size[COLS] == 0)
        return true;
    void *data[TP_MAX_DEVICES] = {};
    size_t largest = 0;
    for (int p = 0; p < part_count(form); p++) {
        const int64_t elements = part_elements(matrix, p);
        if (elements == 0)
            continue;
        const size_t bytes = (size_t)(elements * matrix->elem_size + 2 * form->guard);
        if (!buffer_open(&matrix->parts[p], form->memory, matrix->layout.owner[p], bytes))
            return false;
        data[p] = matrix->parts[p].start + form->guard;
        largest = bytes > largest ? bytes : largest;
    }
    struct buffer image = {};
    const bool ok =
        (form->memory != TP_MEMORY_DEVICE || buffer_open(&image, TP_MEMORY_PAGEABLE, 0, largest)) &&
        (form->storage != TP_TILE_TABLE || make_table(matrix, data));
    matrix->image = image.start;
    matrix->layout = layout_of(matrix, data);
    return ok;
}

void matrix_close(const struct matrix *matrix)
{
    for (int p = 0; p < TP_MAX_DEVICES; p++)
        buffer_close(&matrix->parts[p]);
    free((void *)matrix->table);
    free(matrix->image);
}

bool matrix_visit(const struct matrix *matrix, int part, char *image,
                  bool (*visit)(const struct stretch *stretch, void *argument), void *argument)
{
    const struct form *form = &matrix->form;
    const enum axis inner = inner_axis(matrix), outer = outer_axis(matrix);
    const int own[AXES] = {position_of(form, part, ROWS), position_of(form, part, COLS)};
    struct stretch stretch = {.axis = inner};
    int64_t *index = stretch.index;
    for (; index[outer] < matrix->size[outer]; index[outer]++) {
        const struct place across = place_of(form, outer, form->before[outer] + index[outer]);
        if (across.position != own[outer])
            continue;
        for (index[inner] = 0; index[inner] < matrix->size[inner]; index[inner] += stretch.length) {
            const struct place along = place_of(form, inner, form->before[inner] + index[inner]);
            stretch.length = least(along.length, matrix->size[inner] - index[inner]);
            if (along.position != own[inner])
                continue;
            stretch.data = image + form->guard +
                           matrix->elem_size * offset_of(matrix, part, along.local, across.local);
            if (!visit(&stretch, argument))
                return false;
        }
    }
    return true;
}
