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
    TINY,
    OTHER,
    REPLAY_16,
    REPLAY_32,
    REPLAY_64,
    OVERLAP_PINNED,
    OVERLAP_PAGEABLE,
    STARPU_PINNED,
    STARPU_PAGEABLE,
    STARPU_OTHER,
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
    [TINY] = {"tiny", 0.95, 0},
    [OTHER] = {"other", 0.95, 0},
    [REPLAY_16] = {"replay-16", 20, 0.85},
    [REPLAY_32] = {"replay-32", 10, 0.85},
    [REPLAY_64] = {"replay-64", 3, 0.85},
    [OVERLAP_PINNED] = {"overlap-pinned", 2.2, 0},
    [OVERLAP_PAGEABLE] = {"overlap-pageable", 4, 0},
    [STARPU_PINNED] = {"starpu-pinned", 0, 0.92},
    [STARPU_PAGEABLE] = {"starpu-pageable", 2.5, 0.70},
    [STARPU_OTHER] = {"starpu-other", 0, 0},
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

const struct target *case_target(const struct bench_case *c, tp_executor executor)
{
    const bool pinned = c->shape.memory == TP_MEMORY_PINNED;
    if (c->kind == OVERLAP)
        return &targets[pinned ? OVERLAP_PINNED : OVERLAP_PAGEABLE];
    if (c->kind == REPLAY)
        return &targets[c->shape.m <= 16 ? REPLAY_16 : c->shape.m <= 32 ? REPLAY_32 : REPLAY_64];
    if (executor == TP_EXECUTOR_STARPU && shape_bytes(&c->shape) < 128 * MIB)
        return &targets[STARPU_OTHER];
    if (executor == TP_EXECUTOR_STARPU)
        return &targets[pinned ? STARPU_PINNED : STARPU_PAGEABLE];
    if (c->variety || shape_bytes(&c->shape) <= 64 * KIB)
        return &targets[TINY];
    return &targets[pinned ? pinned_class(&c->shape) : pageable_class(&c->shape)];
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

_Static_assert(sizeof grid / sizeof *grid <= MOST_FIXED_CASES, "the grid has outgrown its list");

int cases_list_fixed(struct bench_case cases[MOST_FIXED_CASES], bool quick)
{
    int count = 0;
    for (size_t g = 0; g < sizeof grid / sizeof *grid; g++)
        if (grid[g].quick || !quick)
            cases[count++] = (struct bench_case){grid[g].kind, shape_with_defaults(grid[g].shape),
                                                 grid[g].shape.m == 0 ? g : 0};
    return count;
}

struct bench_case case_draw(uint64_t *state, int devices, int64_t most_bytes)
{
    const enum routine routine = (enum routine)random_between(state, MATRIX, ROUTINES - 1);
    const tp_memory memory = random_between(state, 0, 1) ? PINNED : PAGEABLE;
    /* The baseline takes seconds over a long vector with gaps. */
    const int64_t bytes = random_scale(state, 64 * KIB, routine == VECTOR ? MIB : most_bytes);
    return (struct bench_case){.shape = shape_draw(state, routine, memory, bytes, devices)};
}

struct shape case_draw_tiny(const struct bench_case *c, uint64_t *state)
{
    const int64_t bytes = random_scale(state, 64, 64 * KIB - 16);
    return shape_draw(state, c->shape.routine, c->shape.memory, bytes, c->shape.devices);
}
