#include "tools/bench/cases.h"

#define KIB INT64_C(1024)
#define MIB (1024 * KIB)

enum category {
    PAGEABLE_LARGE,
    PAGEABLE_MIDDLE,
    PAGEABLE_SMALL,
    PAGEABLE_ROW_CYCLIC,
    PINNED_ROW_CYCLIC,
    PINNED_FINE_TILES,
    PINNED_NARROW,
    PINNED_WIDE,
    TINY_VARIED,
    TINY,
    OTHER,
    HARD,
    REPLAY_16,
    REPLAY_32,
    REPLAY_64,
    OVERLAP_PINNED,
    OVERLAP_PAGEABLE,
    STARPU_PINNED,
    STARPU_PAGEABLE,
    STARPU_OTHER,
    TRIANGLE,
    TILES_PINNED,
    TILES_PAGEABLE,
    LAYOUT_OTHER,
    TRANSPOSE_ON_DEVICE,
    TRANSPOSE_ON_CPU,
};

static const struct target targets[] = {
    [PAGEABLE_LARGE] = {"pageable-large", 4, 0.90},
    [PAGEABLE_MIDDLE] = {"pageable-middle", 3.5, 0.85},
    [PAGEABLE_SMALL] = {"pageable-small", 2, 0},
    [PAGEABLE_ROW_CYCLIC] = {"pageable-row-cyclic", 0, 0.80},
    [PINNED_ROW_CYCLIC] = {"pinned-row-cyclic", 2.5, 0.95},
    [PINNED_FINE_TILES] = {"pinned-fine-tiles", 2, 0.90},
    [PINNED_NARROW] = {"pinned-narrow", 3, 0},
    [PINNED_WIDE] = {"pinned-wide", 0, 0.97},
    [TINY_VARIED] = {"tiny-varied", 0.95, 0},
    [TINY] = {"tiny-drawn", 0.95, 0},
    [OTHER] = {"other", 0.95, 0},
    [HARD] = {"hard", 0.95, 0},
    [REPLAY_16] = {"replay-16", 20, 0.85},
    [REPLAY_32] = {"replay-32", 10, 0.85},
    [REPLAY_64] = {"replay-64", 3, 0.85},
    [OVERLAP_PINNED] = {"overlap-pinned", 2.2, 0},
    [OVERLAP_PAGEABLE] = {"overlap-pageable", 4, 0},
    [STARPU_PINNED] = {"starpu-pinned", 0, 0.92},
    [STARPU_PAGEABLE] = {"starpu-pageable", 2.5, 0.70},
    [STARPU_OTHER] = {"starpu-other", 0, 0},
    [TRIANGLE] = {"layout-triangle", 1.85, 0},
    [TILES_PINNED] = {"layout-pinned", 0, 0.95},
    [TILES_PAGEABLE] = {"layout-pageable", 0, 0.80},
    [LAYOUT_OTHER] = {"layout-other", 0, 0},
    [TRANSPOSE_ON_DEVICE] = {"transpose-device", 1, 0},
    [TRANSPOSE_ON_CPU] = {"transpose-cpu", 2, 0.70},
};

static bool is_large_row_cyclic(const struct shape *shape)
{
    return shape->routine == ROW_CYCLIC && shape_bytes(shape) >= 128 * MIB && shape->nb >= 16 &&
           shape->nb <= 512;
}

static enum category pageable_class(const struct shape *shape)
{
    const int64_t bytes = shape_bytes(shape);
    if (is_large_row_cyclic(shape))
        return PAGEABLE_ROW_CYCLIC;
    if (bytes >= 128 * MIB)
        return PAGEABLE_LARGE;
    if (bytes >= 32 * MIB)
        return PAGEABLE_MIDDLE;
    return bytes >= 2 * MIB ? PAGEABLE_SMALL : OTHER;
}

static enum category pinned_class(const struct shape *shape)
{
    const bool by_rows = shape->routine == ROW_CYCLIC;
    const int64_t cut = by_rows ? shape->m : shape->n, kept = by_rows ? shape->n : shape->m;
    if (is_large_row_cyclic(shape))
        return PINNED_ROW_CYCLIC;
    if (!shape_is_plain(shape) && cut >= 16 * shape->nb &&
        kept * shape->nb * shape->elem_size <= 128 * KIB)
        return PINNED_FINE_TILES;
    if (shape->m <= 8 && shape->n >= 25000 && shape->lda >= 1000)
        return PINNED_NARROW;
    const bool is_wide = !by_rows && shape->m * shape->elem_size >= 4 * KIB;
    return is_wide && shape_bytes(shape) >= 32 * MIB ? PINNED_WIDE : OTHER;
}

static bool is_lapack(const struct form *form)
{
    return form->memory != TP_MEMORY_DEVICE && form->storage == TP_STRIDED && !form->is_row_major &&
           form->cycle[ROWS].parts <= 1 && form->cycle[COLS].parts <= 1;
}

static bool has_blocks_of_usual_size(const struct form *form)
{
    for (enum axis axis = ROWS; axis < AXES; axis++) {
        const int64_t block =
            form->storage == TP_STRIDED ? form->cycle[axis].block : form->tile[axis];
        if (block < 128 || block > 512)
            return false;
    }
    return true;
}

static enum category layout_class(const struct pairing *pairing)
{
    const struct form *host = &pairing->form[SET], *device = &pairing->form[GET];
    const bool pinned = host->memory == TP_MEMORY_PINNED;
    if (!is_lapack(host) || device->memory != TP_MEMORY_DEVICE || pairing->op != TP_COPY ||
        pairing_type(pairing, GET) != pairing->type[SET] || pairing_bytes(pairing) < 200 * MIB)
        return LAYOUT_OTHER;
    if (pairing->triangle != TP_WHOLE)
        return pinned ? TRIANGLE : LAYOUT_OTHER;
    if (!has_blocks_of_usual_size(device))
        return LAYOUT_OTHER;
    return pinned ? TILES_PINNED : TILES_PAGEABLE;
}

static enum category transfer_class(const struct bench_case *c, tp_executor executor)
{
    const bool pinned = c->shape.memory == TP_MEMORY_PINNED;
    const int64_t bytes = shape_bytes(&c->shape);
    if (executor == TP_EXECUTOR_STARPU && (bytes < 128 * MIB || c->condition != QUIET))
        return STARPU_OTHER;
    if (executor == TP_EXECUTOR_STARPU)
        return pinned ? STARPU_PINNED : STARPU_PAGEABLE;
    if (c->condition != QUIET)
        return HARD;
    if (c->variety)
        return TINY_VARIED;
    if (bytes <= 64 * KIB)
        return TINY;
    return pinned ? pinned_class(&c->shape) : pageable_class(&c->shape);
}

const struct target *case_target(const struct bench_case *c, tp_executor executor)
{
    if (c->kind == LAYOUT)
        return &targets[executor == TP_EXECUTOR_STARPU ? LAYOUT_OTHER : layout_class(&c->pairing)];
    if (case_has_pairing(c))
        return &targets[c->kind == CPU_TRANSPOSE ? TRANSPOSE_ON_CPU : TRANSPOSE_ON_DEVICE];
    if (c->kind == OVERLAP)
        return &targets[c->shape.memory == TP_MEMORY_PINNED ? OVERLAP_PINNED : OVERLAP_PAGEABLE];
    if (c->kind == REPLAY)
        return &targets[c->shape.m <= 16 ? REPLAY_16 : c->shape.m <= 32 ? REPLAY_32 : REPLAY_64];
    return &targets[transfer_class(c, executor)];
}

enum { FULL, QUICK };
#define PAGEABLE TP_MEMORY_PAGEABLE
#define PINNED TP_MEMORY_PINNED

static const struct {
    int quick;
    enum kind kind;
    struct shape shape; /* with m = 0, a new tiny shape on each call */
} grid[] = {
    {QUICK, TRANSFER, {MATRIX, PAGEABLE, .m = 4096, .n = 4096}},
    {FULL, TRANSFER, {MATRIX, PAGEABLE, .m = 8191, .n = 8193, .lda = 8195, .ldda = 8192}},
    {FULL, TRANSFER, {VECTOR, PAGEABLE, .m = 1, .n = 20000000}},
    {QUICK, TRANSFER, {TRANSPOSE, PAGEABLE, .m = 4099, .n = 4100, .nb = 128}},
    {FULL, TRANSFER, {TRANSPOSE_MGPU, PAGEABLE, .m = 6000, .n = 6000, .nb = 64, .devices = 3}},
    {FULL, TRANSFER, {COL_CYCLIC, PAGEABLE, .m = 6000, .n = 6000, .nb = 64, .devices = 3}},
    {QUICK, TRANSFER, {MATRIX, PAGEABLE, .m = 2048, .n = 2048}},
    {FULL, TRANSFER, {TRANSPOSE, PAGEABLE, .m = 3001, .n = 3001, .nb = 64}},
    {FULL, TRANSFER, {COL_CYCLIC, PAGEABLE, .m = 2500, .n = 2500, .nb = 128, .devices = 2}},
    {QUICK, TRANSFER, {MATRIX, PAGEABLE, .m = 512, .n = 512}},
    {QUICK, TRANSFER, {MATRIX, PAGEABLE, .m = 1001, .n = 1000, .lda = 1003, .ldda = 1024}},
    {FULL, TRANSFER, {TRANSPOSE, PAGEABLE, .m = 724, .n = 724, .nb = 64}},
    {FULL, TRANSFER, {ROW_CYCLIC, PAGEABLE, .m = 1400, .n = 1400, .nb = 64, .devices = 2}},
    {QUICK,
     TRANSFER,
     {ROW_CYCLIC, PAGEABLE, .m = 4096, .n = 4096, .nb = 16, .devices = 3, .lda = 4099}},
    {FULL, TRANSFER, {ROW_CYCLIC, PAGEABLE, .m = 8192, .n = 4096, .nb = 32}},
    {QUICK, TRANSFER, {ROW_CYCLIC, PAGEABLE, .m = 4096, .n = 4096, .nb = 128, .devices = 2}},
    {FULL,
     TRANSFER,
     {ROW_CYCLIC, PAGEABLE, .m = 8192, .n = 4096, .nb = 512, .devices = 3, .lda = 8195}},

    {QUICK, TRANSFER, {ROW_CYCLIC, PINNED, .m = 4096, .n = 4096, .nb = 32}},
    {FULL, TRANSFER, {ROW_CYCLIC, PINNED, .m = 8192, .n = 4096, .nb = 512, .lda = 8195}},
    {FULL, TRANSFER, {ROW_CYCLIC, PINNED, .m = 8192, .n = 4096, .nb = 16, .devices = 2}},
    {QUICK, TRANSFER, {ROW_CYCLIC, PINNED, .m = 4096, .n = 4096, .nb = 128, .devices = 3}},
    {FULL, TRANSFER, {ROW_CYCLIC, PINNED, .m = 8192, .n = 4096, .nb = 512, .devices = 3}},
    {FULL,
     TRANSFER,
     {ROW_CYCLIC, PINNED, .m = 8192, .n = 4096, .nb = 16, .devices = 3, .lda = 8195}},
    {FULL,
     TRANSFER,
     {ROW_CYCLIC, PINNED, .m = 8192, .n = 4096, .nb = 32, .devices = 2, .lda = 8195}},
    {QUICK,
     TRANSFER,
     {ROW_CYCLIC, PINNED, .m = 4096, .n = 4096, .nb = 128, .devices = 3, .lda = 4099}},
    {FULL,
     TRANSFER,
     {ROW_CYCLIC, PINNED, .m = 8192, .n = 4096, .nb = 512, .devices = 3, .lda = 8195}},
    {QUICK, TRANSFER, {TRANSPOSE, PINNED, .m = 512, .n = 512, .nb = 32}},
    {FULL, TRANSFER, {TRANSPOSE, PINNED, .m = 201, .n = 300, .nb = 16}},
    {FULL, TRANSFER, {TRANSPOSE_MGPU, PINNED, .m = 500, .n = 2000, .nb = 32, .devices = 2}},
    {QUICK,
     TRANSFER,
     {COL_CYCLIC, PINNED, .m = 256, .n = 1000, .nb = 16, .devices = 3, .lda = 260}},
    {FULL, TRANSFER, {ROW_CYCLIC, PINNED, .m = 1024, .n = 256, .nb = 32, .devices = 2}},
    {QUICK, TRANSFER, {VECTOR, PINNED, .m = 1, .n = 25000, .lda = 3000}},
    {FULL, TRANSFER, {MATRIX, PINNED, .m = 2, .n = 25000, .lda = 4096}},
    {FULL, TRANSFER, {MATRIX, PINNED, .m = 5, .n = 25000, .lda = 3001}},
    {FULL, TRANSFER, {MATRIX, PINNED, .m = 8, .n = 40000, .lda = 2000, .elem_size = 4}},
    {QUICK, TRANSFER, {MATRIX, PINNED, .m = 2048, .n = 2048}},
    {FULL, TRANSFER, {MATRIX, PINNED, .m = 6001, .n = 6000, .lda = 6003, .ldda = 6016}},
    {QUICK, TRANSFER, {TRANSPOSE, PINNED, .m = 2048, .n = 2048, .nb = 128}},
    {FULL, TRANSFER, {TRANSPOSE, PINNED, .m = 6001, .n = 6000, .nb = 256}},
    {FULL, TRANSFER, {TRANSPOSE_MGPU, PINNED, .m = 4096, .n = 4096, .nb = 128, .devices = 3}},
    {FULL,
     TRANSFER,
     {COL_CYCLIC, PINNED, .m = 4000, .n = 4100, .nb = 64, .devices = 3, .lda = 4096}},

    {QUICK, TRANSFER, {MATRIX, PINNED, .m = 0}},
    {QUICK, TRANSFER, {MATRIX, PAGEABLE, .m = 0}},
    {QUICK, TRANSFER, {VECTOR, PINNED, .m = 0}},
    {QUICK, TRANSFER, {VECTOR, PAGEABLE, .m = 0}},
    {QUICK, TRANSFER, {TRANSPOSE, PINNED, .m = 0}},
    {FULL, TRANSFER, {TRANSPOSE, PAGEABLE, .m = 0}},
    {FULL, TRANSFER, {TRANSPOSE_MGPU, PINNED, .m = 0, .devices = 3}},
    {QUICK, TRANSFER, {COL_CYCLIC, PINNED, .m = 0, .devices = 3}},
    {FULL, TRANSFER, {ROW_CYCLIC, PINNED, .m = 0, .devices = 3}},
    {FULL, TRANSFER, {ROW_CYCLIC, PAGEABLE, .m = 0, .devices = 3}},

    {QUICK, REPLAY, {MATRIX, PINNED, .m = 16, .n = 16, .lda = 4096}},
    {QUICK, REPLAY, {MATRIX, PINNED, .m = 32, .n = 32, .lda = 4096}},
    {FULL, REPLAY, {MATRIX, PINNED, .m = 64, .n = 64, .lda = 4096}},
    {FULL, REPLAY, {MATRIX, PINNED, .m = 27, .n = 27, .lda = 3001}},
    {FULL, REPLAY, {MATRIX, PAGEABLE, .m = 16, .n = 16, .lda = 4096}},
    {QUICK, REPLAY, {MATRIX, PAGEABLE, .m = 32, .n = 32, .lda = 4096}},
    {FULL, REPLAY, {MATRIX, PAGEABLE, .m = 64, .n = 64, .lda = 4096}},
    {QUICK, OVERLAP, {MATRIX, PINNED, .m = 8192, .n = 8192, .nb = 256}},
    {FULL, OVERLAP, {MATRIX, PAGEABLE, .m = 8192, .n = 8192, .nb = 256}},
};

static const struct {
    enum condition condition;
    struct shape shape;
} hard_grid[] = {
    {COLD, {MATRIX, PAGEABLE, .m = 200, .n = 200}},
    {COLD, {MATRIX, PAGEABLE, .m = 700, .n = 700}},
    {COLD, {TRANSPOSE, PAGEABLE, .m = 1500, .n = 1500, .nb = 128}},
    {UNTOUCHED, {MATRIX, PAGEABLE, .m = 700, .n = 700}},
    {UNTOUCHED, {MATRIX, PAGEABLE, .m = 3000, .n = 3000}},
    {BUSY, {MATRIX, PAGEABLE, .m = 250, .n = 250}},
    {BUSY, {MATRIX, PAGEABLE, .m = 700, .n = 700}},
    {BUSY, {TRANSPOSE, PAGEABLE, .m = 1500, .n = 1500, .nb = 128}},
    {BUSY, {MATRIX, PAGEABLE, .m = 3000, .n = 3000}},
    {BUSY, {TRANSPOSE, PINNED, .m = 1500, .n = 1500, .nb = 128}},
    {BOTH_WAYS, {MATRIX, PAGEABLE, .m = 3000, .n = 3000}},
    {BOTH_WAYS, {TRANSPOSE, PINNED, .m = 3000, .n = 3000, .nb = 128}},
    {CROWDED, {MATRIX, PAGEABLE, .m = 700, .n = 700}},
    {CROWDED, {MATRIX, PAGEABLE, .m = 2000, .n = 2000}},
    {CROWDED, {TRANSPOSE, PINNED, .m = 1500, .n = 1500, .nb = 128}},
};

#define DEVICE TP_MEMORY_DEVICE
#define TILES(storage_, nb)                               \
    {                                                     \
        DEVICE, .storage = (storage_), .tile = { nb, nb } \
    }
#define CYCLIC(P, Q, nb)                            \
    {                                               \
        DEVICE, .cycle = { {nb, P, 0}, {nb, Q, 0} } \
    }
#define TRANSPOSED(m_, n_, where, type_)                                                          \
    {                                                                                             \
        m_, n_, .form = {{.memory = (where)}, {.memory = (where)}}, .op = TP_TRANSPOSE, .type = { \
            type_                                                                                 \
        }                                                                                         \
    }

static const struct {
    int quick;
    enum kind kind;
    struct pairing pairing;
} layout_grid[] = {
    {QUICK,
     LAYOUT,
     {8192, 8192, .form = {{.memory = PINNED}, {.memory = DEVICE}}, .triangle = TP_LOWER}},
    {FULL,
     LAYOUT,
     {8192, 8192, .form = {{PINNED, .pad = 3}, {.memory = DEVICE}}, .triangle = TP_UPPER}},
    {FULL, LAYOUT, {8192, 8192, .form = {{.memory = PINNED}, TILES(TP_TILED, 128)}}},
    {FULL, LAYOUT, {8192, 8192, .form = {{.memory = PINNED}, TILES(TP_TILED, 480)}}},
    {FULL, LAYOUT, {8192, 8192, .form = {{.memory = PINNED}, TILES(TP_TILE_TABLE, 128)}}},
    {FULL, LAYOUT, {8192, 8192, .form = {{.memory = PINNED}, TILES(TP_TILE_TABLE, 512)}}},
    {FULL, LAYOUT, {8192, 8192, .form = {{.memory = PINNED}, CYCLIC(2, 2, 128)}}},
    {FULL, LAYOUT, {8192, 8192, .form = {{.memory = PINNED}, CYCLIC(2, 2, 512)}}},
    {FULL, LAYOUT, {8192, 8192, .form = {{.memory = PAGEABLE}, TILES(TP_TILED, 128)}}},
    {FULL, LAYOUT, {8192, 8192, .form = {{.memory = PAGEABLE}, TILES(TP_TILED, 480)}}},
    {FULL, LAYOUT, {8192, 8192, .form = {{.memory = PAGEABLE}, TILES(TP_TILE_TABLE, 256)}}},
    {FULL, LAYOUT, {8192, 8192, .form = {{.memory = PAGEABLE}, CYCLIC(2, 2, 128)}}},
    {FULL, LAYOUT, {8192, 8192, .form = {{.memory = PAGEABLE}, CYCLIC(2, 2, 512)}}},
    {QUICK, LAYOUT, {2048, 2048, .form = {{.memory = PINNED}, CYCLIC(2, 2, 128)}}},
    {FULL,
     LAYOUT,
     {4096, 4096, .form = {{.memory = PAGEABLE}, {.memory = DEVICE}}, .triangle = TP_LOWER}},
    {FULL,
     LAYOUT,
     {4096, 4096, .form = {{.memory = PINNED}, {.memory = DEVICE}}, .type = {TP_DOUBLE, TP_FLOAT}}},
    {FULL,
     LAYOUT,
     {4096, 4096, .form = {{.memory = PAGEABLE}, {.memory = DEVICE}},
      .type = {TP_DOUBLE, TP_FLOAT}}},

    {QUICK, DEVICE_TRANSPOSE, TRANSPOSED(4096, 4096, DEVICE, TP_FLOAT)},
    {QUICK, DEVICE_TRANSPOSE, TRANSPOSED(1000, 1000, DEVICE, TP_DOUBLE)},
    {FULL, DEVICE_TRANSPOSE, TRANSPOSED(5001, 7003, DEVICE, TP_FLOAT)},
    {FULL, DEVICE_TRANSPOSE, TRANSPOSED(100, 130, DEVICE, TP_DOUBLE)},
    {FULL, DEVICE_TRANSPOSE, TRANSPOSED(6144, 6144, DEVICE, TP_DOUBLE)},
    {FULL, DEVICE_TRANSPOSE, TRANSPOSED(4099, 3001, DEVICE, TP_DOUBLE)},
    {FULL, DEVICE_TRANSPOSE, TRANSPOSED(200000, 48, DEVICE, TP_DOUBLE)},
    {FULL, DEVICE_TRANSPOSE, TRANSPOSED(3001, 3000, DEVICE, TP_COMPLEX_DOUBLE)},

    {QUICK, CPU_TRANSPOSE, TRANSPOSED(1000, 1000, PAGEABLE, TP_DOUBLE)},
    {FULL, CPU_TRANSPOSE, TRANSPOSED(1003, 1201, PAGEABLE, TP_FLOAT)},
    {FULL, CPU_TRANSPOSE, TRANSPOSED(2048, 2048, PAGEABLE, TP_FLOAT)},
    {FULL, CPU_TRANSPOSE, TRANSPOSED(4096, 4096, PAGEABLE, TP_DOUBLE)},
    {FULL, CPU_TRANSPOSE, TRANSPOSED(5001, 2999, PAGEABLE, TP_DOUBLE)},
    {FULL, CPU_TRANSPOSE, TRANSPOSED(2000, 1500, PAGEABLE, TP_COMPLEX_DOUBLE)},
};

#define COUNT(array) (sizeof(array) / sizeof *(array))

static_assert(COUNT(grid) + COUNT(hard_grid) + COUNT(layout_grid) <= MOST_FIXED_CASES,
              "the grid has outgrown its list");

int cases_list_fixed(struct bench_case cases[MOST_FIXED_CASES], bool quick)
{
    int count = 0;
    for (size_t g = 0; g < COUNT(grid); g++)
        if (grid[g].quick || !quick)
            cases[count++] = (struct bench_case){grid[g].kind, shape_with_defaults(grid[g].shape),
                                                 .variety = grid[g].shape.m == 0 ? g : 0};
    for (size_t g = 0; !quick && g < COUNT(hard_grid); g++)
        cases[count++] = (struct bench_case){TRANSFER, shape_with_defaults(hard_grid[g].shape),
                                             .condition = hard_grid[g].condition};
    for (size_t g = 0; g < COUNT(layout_grid); g++)
        if (layout_grid[g].quick || !quick)
            cases[count++] =
                (struct bench_case){layout_grid[g].kind, .pairing = layout_grid[g].pairing};
    return count;
}

struct bench_case case_draw_layouts(uint64_t *state, int devices, int64_t most_bytes)
{
    const int64_t bytes = random_scale(state, MIB, most_bytes);
    return (struct bench_case){LAYOUT, .pairing = pairing_draw(state, bytes, 32, devices)};
}

/* The most bytes that a matrix spans, gaps included, if those are wide. */
constexpr int64_t MOST_SPAN = 32 * MIB;

/* That of a slice of some much taller matrix, or else the least. */
static int64_t draw_tall_ld(uint64_t *state, const struct shape *shape, int64_t rows)
{
    const int64_t times = random_scale(state, 1, MOST_SPAN / shape_bytes(shape));
    return random_one_in(state, 2) ? rows : rows * times + random_between(state, 0, 1);
}

/* Gives it any proportions, and often only a few blocks. */
static void distort(uint64_t *state, struct shape *shape)
{
    const int64_t elements = shape->m * shape->n;
    shape->m = random_scale(state, 1, elements);
    shape->n = elements / shape->m;
    const int64_t cut = shape->routine == ROW_CYCLIC ? shape->m : shape->n;
    const int64_t blocks = random_scale(state, 1, random_one_in(state, 2) ? 12 : 200);
    shape->nb = cut / blocks + random_between(state, 1, 3);
    shape->lda = draw_tall_ld(state, shape, shape->m);
    shape->ldda = draw_tall_ld(state, shape, shape_part_rows(shape, 0));
}

struct bench_case case_draw(uint64_t *state, int devices, int64_t most_bytes)
{
    const enum routine routine = (enum routine)random_between(state, MATRIX, ROUTINES - 1);
    const tp_memory memory = random_between(state, 0, 1) ? PINNED : PAGEABLE;
    struct shape shape =
        shape_draw(state, routine, memory, random_scale(state, KIB, most_bytes), devices);
    /* The baseline takes seconds over a large matrix in runs of a few bytes. */
    const bool is_small = shape_bytes(&shape) <= 4 * MIB;
    if (routine == VECTOR) {
        const bool has_gaps = is_small && !random_one_in(state, 3);
        shape.lda = has_gaps ? random_scale(state, 1, MOST_SPAN / shape_bytes(&shape)) : 1;
        shape.ldda = has_gaps ? shape.ldda : 1;
    } else if (is_small && random_one_in(state, 4)) {
        distort(state, &shape);
    } else if (routine == MATRIX && random_one_in(state, 4)) {
        shape.elem_size = random_between(state, 1, shape.elem_size);
    } else if (is_small && random_one_in(state, 4)) {
        const int64_t padding = shape.ldda - shape_part_rows(&shape, 0);
        shape.nb = random_between(state, 1, 7);
        shape.ldda = shape_part_rows(&shape, 0) + padding;
    }
    return (struct bench_case){.shape = shape};
}

struct shape case_draw_tiny(const struct bench_case *c, uint64_t *state)
{
    const int64_t bytes = random_scale(state, 64, 64 * KIB - 16);
    return shape_draw(state, c->shape.routine, c->shape.memory, bytes, c->shape.devices);
}
