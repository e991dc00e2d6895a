#include "tools/rig/trial.h"

#include "tools/rig/raw.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { POISON = 0xA5, SOURCE_PADDING = 0x3C, WHOLE = -1 };

const char *const interface_names[INTERFACES] = {"magma", "magma-async", "native", "native-async"};

bool succeeded(tp_status status)
{
    if (status != TP_OK)
        fprintf(stderr, "tilepipe: %s\n", tp_error_message());
    return status == TP_OK;
}

static bool allocate(tp_memory memory, int device, size_t bytes, void **pointer)
{
    if (memory == TP_MEMORY_DEVICE)
        return succeeded(tp_device_alloc(NULL, device, bytes, pointer));
    if (memory == TP_MEMORY_PINNED)
        return succeeded(tp_pinned_alloc(NULL, bytes, pointer));
    if (magma_malloc_cpu(pointer, bytes) != MAGMA_SUCCESS)
        fprintf(stderr, "tilepipe: out of memory for %zu bytes\n", bytes);
    return *pointer != NULL;
}

/* The buffer ends with its last element, as tightly as a caller's may. */
static bool open_buffer(struct buffer *buffer, const struct shape *shape, int device, void **matrix)
{
    const bool is_whole = device == WHOLE;
    const int64_t rows = is_whole ? shape->m : shape_part_rows(shape, device);
    const int64_t cols = is_whole ? shape->n : shape_part_cols(shape, device);
    if (rows == 0 || cols == 0)
        return true;
    const int64_t elements = (cols - 1) * (is_whole ? shape->lda : shape->ldda) + rows;
    buffer->bytes = (size_t)(elements * shape->elem_size + 2 * shape->guard);
    buffer->memory = is_whole ? shape->memory : TP_MEMORY_DEVICE;
    if (!allocate(buffer->memory, is_whole ? 0 : device, buffer->bytes, (void **)&buffer->start))
        return false;
    *matrix = buffer->start + shape->guard;
    return true;
}

static void close_buffer(const struct buffer *buffer)
{
    if (buffer->memory == TP_MEMORY_DEVICE)
        tp_device_free(NULL, buffer->start);
    else if (buffer->memory == TP_MEMORY_PINNED)
        tp_pinned_free(NULL, buffer->start);
    else
        free(buffer->start);
}

bool trial_open(struct trial *trial, const struct shape *shape)
{
    *trial = (struct trial){.shape = *shape};
    bool opened = open_buffer(&trial->whole, shape, WHOLE, &trial->operands.A);
    for (int d = 0; opened && d < shape->devices; d++)
        opened = open_buffer(&trial->parts[d], shape, d, &trial->operands.parts[d]);
    size_t largest = trial->parts[0].bytes;
    if (shape->memory == TP_MEMORY_DEVICE && trial->whole.bytes > largest)
        largest = trial->whole.bytes;
    return opened && allocate(TP_MEMORY_PAGEABLE, 0, largest, (void **)&trial->image);
}

bool trial_add_work(struct trial *trial)
{
    const struct shape *shape = &trial->shape;
    const size_t bytes = (size_t)(2 * shape->m * shape->nb * shape->elem_size);
    for (int d = 0; shape_transposes(shape) && d < shape->devices; d++)
        if (!allocate(TP_MEMORY_DEVICE, d, bytes, &trial->operands.work[d]))
            return false;
    return true;
}

void trial_close(struct trial *trial)
{
    free(trial->image);
    close_buffer(&trial->whole);
    for (int d = 0; d < TP_MAX_DEVICES; d++) {
        close_buffer(&trial->parts[d]);
        tp_device_free(NULL, trial->operands.work[d]);
    }
}

/* Random, but a normal number in every precision, so that a transpose by arithmetic keeps it. */
static uint64_t word_of(uint64_t seed, uint64_t element, int64_t offset)
{
    uint64_t word = (element + seed) * UINT64_C(0x9e3779b97f4a7c15) + (uint64_t)offset;
    word = (word ^ word >> 29) * UINT64_C(0xbf58476d1ce4e5b9);
    return ((word ^ word >> 32) & ~UINT64_C(0x4000000040000000)) | UINT64_C(0x0080000000800000);
}

enum action { WRITE, CHECK_AND_POISON };

/* Inlined, since a constant size makes large trials several times quicker. */
static inline __attribute__((always_inline)) bool
visit_element(char *at, int64_t size, uint64_t seed, uint64_t element, enum action action)
{
    for (int64_t offset = 0; offset < size; offset += 8) {
        const uint64_t word = word_of(seed, element, offset);
        const size_t bytes = (size_t)(size - offset < 8 ? size - offset : 8);
        if (action == WRITE)
            memcpy(at + offset, &word, bytes);
        else if (memcmp(at + offset, &word, bytes) == 0)
            memset(at + offset, POISON, bytes);
        else
            return false;
    }
    return true;
}

/* One of a buffer's axes, as a part of one of A's. */
struct axis {
    int64_t size;   /* of A's axis */
    int64_t weight; /* of a step along it, in A's numbering of elements */
    int64_t block, first, period;
};

static struct axis axis_of(const struct shape *shape, bool is_rows_of_A, int device)
{
    struct axis axis = {is_rows_of_A ? shape->m : shape->n, is_rows_of_A ? 1 : shape->m, INT32_MAX,
                        0, INT32_MAX};
    if (device != WHOLE && !shape_is_plain(shape) &&
        is_rows_of_A == (shape->routine == ROW_CYCLIC)) {
        axis.block = shape->nb < axis.size ? shape->nb : axis.size;
        axis.first = device * axis.block;
        axis.period = shape->devices * axis.block;
    }
    return axis;
}

static bool visit_column(const struct trial *trial, char *at, struct axis rows, int64_t origin,
                         enum action action)
{
    const int64_t size = trial->shape.elem_size;
    for (int64_t first = rows.first; first < rows.size; first += rows.period)
        for (int64_t i = first; i < first + rows.block && i < rows.size; i++, at += size) {
            const uint64_t element = (uint64_t)(origin + i * rows.weight);
            const bool right = size == 8   ? visit_element(at, 8, trial->seed, element, action)
                               : size == 4 ? visit_element(at, 4, trial->seed, element, action)
                                           : visit_element(at, size, trial->seed, element, action);
            if (!right) {
                const int64_t m = trial->shape.m;
                fprintf(stderr, "tilepipe: element (%" PRId64 ", %" PRId64 ") is wrong\n",
                        (int64_t)element % m, (int64_t)element / m);
                return false;
            }
        }
    return true;
}

static bool visit_elements(const struct trial *trial, int device, char *image, enum action action)
{
    const struct shape *shape = &trial->shape;
    const bool turned = device != WHOLE && shape_transposes(shape);
    const struct axis rows = axis_of(shape, !turned, device), cols = axis_of(shape, turned, device);
    const int64_t pitch = (device == WHOLE ? shape->lda : shape->ldda) * shape->elem_size;
    int64_t column = 0;
    for (int64_t first = cols.first; first < cols.size; first += cols.period)
        for (int64_t j = first; j < first + cols.block && j < cols.size; j++, column++)
            if (!visit_column(trial, image + shape->guard + column * pitch, rows, j * cols.weight,
                              action))
                return false;
    return true;
}

static bool is_all_poison(const char *image, size_t bytes)
{
    if (image[0] == (char)POISON && memcmp(image, image + 1, bytes - 1) == 0)
        return true;
    fprintf(stderr, "tilepipe: padding or a guard zone was written\n");
    return false;
}

enum chore { FILL, SPOIL, CHECK, CHECK_UNTOUCHED };

static bool tend(const struct trial *trial, int device, enum chore chore)
{
    const struct buffer *buffer = device == WHOLE ? &trial->whole : &trial->parts[device];
    if (!buffer->start)
        return true;
    const bool is_remote = buffer->memory == TP_MEMORY_DEVICE;
    char *image = is_remote ? trial->image : buffer->start;

    bool right;
    if (chore >= CHECK) {
        right =
            (!is_remote || raw_copy(image, buffer->start, buffer->bytes)) &&
            (chore == CHECK_UNTOUCHED || visit_elements(trial, device, image, CHECK_AND_POISON)) &&
            is_all_poison(image, buffer->bytes);
    } else {
        memset(image, chore == FILL ? SOURCE_PADDING : POISON, buffer->bytes);
        right = chore == SPOIL || visit_elements(trial, device, image, WRITE);
    }
    return right && (!is_remote || raw_copy(buffer->start, image, buffer->bytes));
}

static bool tend_side(const struct trial *trial, bool whole, enum chore chore)
{
    bool right = !whole || tend(trial, WHOLE, chore);
    for (int d = 0; !whole && right && d < trial->shape.devices; d++)
        right = tend(trial, d, chore);
    return right;
}

bool trial_prepare(struct trial *trial, enum direction direction)
{
    random_next(&trial->seed);
    return tend_side(trial, direction == SET, FILL) && tend_side(trial, direction == GET, SPOIL);
}

bool trial_check(struct trial *trial, enum direction direction)
{
    return !raw_has_pending_error() && tend_side(trial, direction == GET, CHECK);
}

bool trial_is_untouched(const struct trial *trial, enum direction direction)
{
    return tend_side(trial, direction == GET, CHECK_UNTOUCHED);
}

bool trial_run(struct trial *trial, struct magma_api *api, enum interface interface,
               enum direction direction)
{
    const struct shape *shape = &trial->shape;
    struct operands *operands = &trial->operands;
    if (interface == MAGMA) {
        magma_api_run(api, shape, direction, operands);
        return true;
    }
    if (interface == MAGMA_ASYNC)
        return succeeded(tp_handle_wait(magma_api_call(api, shape, direction, operands, true)));

    tp_queue *queues[TP_MAX_DEVICES];
    for (int d = 0; d < shape->devices; d++)
        queues[d] = tp_magma_queue(api->queues[d][0]);
    const tp_transfer transfer = shape_transfer(shape, direction, operands->A, operands->parts);
    if (interface == NATIVE)
        return succeeded(tp_transfer_run(&transfer, queues, shape->devices));
    tp_handle handle;
    return succeeded(tp_transfer_submit(&transfer, queues, shape->devices, &handle)) &&
           succeeded(tp_handle_wait(handle));
}
