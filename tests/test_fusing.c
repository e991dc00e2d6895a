/* The tasks that a plan has: unfused, fused, bundled, and past the limit. */
#include "tests/problem.h"

/* The caller has said what memory the problem lends. */
static tp_status plan_one_way(struct problem *p, struct shape shape, enum direction direction,
                              bool fuse)
{
    shape = shape_with_defaults(shape);
    const tp_transfer transfer = shape_transfer(&shape, direction, nullptr, nullptr);
    tp_item_init(&p->item, &transfer);
    return plan_problem(p, shape.memory, shape.devices, fuse);
}

static tp_status plan_shape(struct problem *p, struct shape shape, bool fuse)
{
    *p = (struct problem){.chunks = 4};
    return plan_one_way(p, shape, SET, fuse);
}

static void unfused_plan_copies_and_transposes_each_tile(void **)
{
    struct problem p;
    assert_ok(
        plan_shape(&p, (struct shape){TRANSPOSE, TP_MEMORY_PINNED, 100, 70, .nb = 32}, false));
    assert_int_equal(p.plan.count, 2 * 4 * 3);
    for (int32_t t = 0; t < p.plan.count; t++) {
        const struct tp_task *task = &p.plan.tasks[t];
        assert_int_equal(task->kind, t % 2 ? TP_TASK_TRANSPOSE : TP_TASK_H2D);
        assert_int_equal(task->after[TP_EDGE_DATA], t % 2 ? t - 1 : TP_NONE);
        assert_int_equal(task->region.run[TP_ROWS].start, t / 2 % 4 * 32);
        assert_int_equal(task->region.run[TP_COLS].start, t / 8 * 32);
    }
    tp_plan_release(&p.plan);
}

static void fused_plans_follow_devices_not_tiles(void **)
{
    struct problem p;
    assert_ok(plan_shape(
        &p, (struct shape){ROW_CYCLIC, TP_MEMORY_PINNED, 1000003, 1000000, .nb = 8, .devices = 3},
        true));
    assert_int_equal(p.plan.count, 3 + 1); /* and one for the ragged last block */
    assert_ptr_equal(p.plan.tasks, p.plan.few);

    assert_ok(
        plan_shape(&p, (struct shape){MATRIX, TP_MEMORY_PINNED, 5000, 5000, .lda = 5001}, true));
    assert_int_equal(p.plan.count, 1);
    assert_int_equal(p.plan.tasks[0].engine, TP_ENGINE_COPY);

    assert_ok(plan_shape(
        &p, (struct shape){VECTOR, TP_MEMORY_PINNED, 1, 1 << 20, .lda = 3, .ldda = 5}, true));
    assert_int_equal(p.plan.count, 1);
}

static void kernel_crosses_the_link_only_where_it_saves_enough(void **)
{
    static const struct {
        struct shape shape;
        bool by_kernel[DIRECTIONS];
    } cases[] = {
        /* Two blocks on each device, and three. */
        {{ROW_CYCLIC, .m = 120, .n = 60, .nb = 30, .devices = 2, .lda = 203}, {false, false}},
        {{ROW_CYCLIC, .m = 180, .n = 60, .nb = 30, .devices = 2, .lda = 203}, {true, true}},
        /* Runs of 100 bytes and of 8, and runs that only single bytes can make. */
        {{MATRIX, .m = 25, .n = 4000, .elem_size = 4, .ldda = 32}, {false, false}},
        {{MATRIX, .m = 2, .n = 4000, .elem_size = 4, .ldda = 32}, {true, true}},
        {{MATRIX, .m = 31, .n = 40000, .elem_size = 1, .ldda = 32}, {false, false}},
        /* A 3D copy could take both, but only the slices of the first are thick enough. */
        {{ROW_CYCLIC, .m = 1536, .n = 1000, .nb = 256, .devices = 2, .ldda = 1024}, {false, false}},
        {{ROW_CYCLIC, .m = 192, .n = 1000, .nb = 32, .devices = 2, .ldda = 128}, {true, true}},
        /* Two calls of many runs: long ones, short ones on close columns, and on distant ones. */
        {{ROW_CYCLIC, .m = 800, .n = 4000, .nb = 200, .devices = 2, .lda = 803}, {false, false}},
        {{ROW_CYCLIC, .m = 200, .n = 4000, .nb = 50, .devices = 2, .lda = 203}, {false, false}},
        {{ROW_CYCLIC, .m = 200, .n = 4000, .nb = 50, .devices = 2, .lda = 4003}, {true, true}},
        /* Runs on pages of their own: close, distant, and too long to gain even in numbers. */
        {{VECTOR, .m = 1, .n = 1000, .lda = 1025}, {false, false}},
        {{VECTOR, .m = 1, .n = 1000, .lda = 8193}, {true, true}},
        {{MATRIX, .m = 24, .n = 40000, .lda = 513}, {false, false}},
        /* Many runs that start within lines of the link. */
        {{ROW_CYCLIC, .m = 72, .n = 20000, .nb = 12, .devices = 2, .lda = 73}, {true, false}},
        /* Runs that share the host's cache lines, with gaps between. */
        {{ROW_CYCLIC, .m = 6, .n = 5000, .nb = 1, .devices = 2, .lda = 7}, {true, false}},
        {{ROW_CYCLIC, .m = 4096, .n = 2048, .nb = 1, .devices = 2, .lda = 4097}, {true, true}},
        {{TRANSPOSE, .m = 2, .n = 9000, .lda = 5}, {true, false}},
        {{TRANSPOSE, .m = 2, .n = 900, .lda = 5}, {true, true}},
        /* A mebibyte of short columns that start within lines, in floats and in complex doubles. */
        {{TRANSPOSE, .m = 100, .n = 2600, .elem_size = 4}, {false, false}},
        {{TRANSPOSE, .m = 25, .n = 2600, .elem_size = 16}, {true, true}},
        /* Two calls would each take every other element. */
        {{TRANSPOSE, .m = 2, .n = 9000}, {true, true}},
    };
    for (size_t c = 0; c < COUNT(cases); c++)
        for (enum direction d = SET; d < DIRECTIONS; d++) {
            struct problem p = {.chunks = 4};
            struct shape shape = shape_with_defaults(cases[c].shape);
            shape.memory = TP_MEMORY_PINNED;
            assert_ok(plan_one_way(&p, shape, d, true));
            const struct tp_task *crossing = &p.plan.tasks[d == SET ? 0 : p.plan.count - 1];
            if ((crossing->engine == TP_ENGINE_KERNEL) != cases[c].by_kernel[d])
                fail_msg("%s takes the wrong engine to %s", shape_describe(&shape).text,
                         direction_names[d]);
            tp_plan_release(&p.plan);
        }
}

/* The second device has three whole blocks, and then a short one. */
static void small_ragged_block_follows_a_kernel_by_kernel(void **)
{
    for (int64_t n = 6; n <= 600; n *= 100) {
        struct problem p;
        assert_ok(plan_shape(&p,
                             (struct shape){ROW_CYCLIC, TP_MEMORY_PINNED, 583, n, .nb = 78,
                                            .devices = 2, .lda = 585},
                             true));
        assert_int_equal(p.plan.count, 3);
        assert_int_equal(p.plan.tasks[1].engine, TP_ENGINE_KERNEL);
        assert_int_equal(p.plan.tasks[2].engine, n == 6 ? TP_ENGINE_KERNEL : TP_ENGINE_COPY);
        tp_plan_release(&p.plan);
    }
}

static void download_through_scratch_is_halved(void **)
{
    const struct shape shape = {TRANSPOSE, TP_MEMORY_PINNED, .m = 101, .n = 7000};
    for (enum direction d = SET; d < DIRECTIONS; d++) {
        struct problem p = {.chunks = TP_RING_MAX_CHUNKS, .has_one_slab = true};
        assert_ok(plan_one_way(&p, shape, d, true));
        assert_int_equal(p.plan.pieces, d == SET ? 1 : 2);
        tp_plan_release(&p.plan);
    }
}

static void devices_on_one_gpu_borrow_half_as_much_scratch(void **)
{
    const struct shape shape = {TRANSPOSE_MGPU, TP_MEMORY_PINNED, 8192,
                                8192,           .nb = 64,         .devices = 2};
    for (int gpus = 1; gpus <= 2; gpus++) {
        struct problem p = {
            .chunks = TP_RING_MAX_CHUNKS, .has_one_slab = true, .has_one_gpu = gpus == 1};
        assert_ok(plan_one_way(&p, shape, SET, true));
        assert_int_equal(p.lent_chunks, gpus * TP_RING_MAX_CHUNKS);
        tp_plan_release(&p.plan);
    }
}

/* Each has 156 million tiles, and room is made for at most four times the plan's tasks. */
static void huge_matrices_of_tiny_tiles_have_small_plans(void **)
{
    enum { N = 100000, PIECES = 8LL * N * N / TP_CHUNK_BYTES };
    const struct form tiles = {TP_MEMORY_DEVICE, .storage = TP_TILED, .tile = {8, 8}};
    const struct form grid = {TP_MEMORY_DEVICE, .cycle = {{8, 2}, {8, 2}}};
    const struct form odd_grid = {TP_MEMORY_DEVICE, .cycle = {{8, 2, 1}, {8, 2}}, .before = {3, 5}};
    const struct {
        struct pairing pairing;
        int32_t most_tasks;
    } cases[] = {
        {{N, N, {{TP_MEMORY_DEVICE}, tiles}}, 1},
        {{N, N, {{TP_MEMORY_DEVICE}, tiles}, TP_TRANSPOSE, TP_UPPER}, 1},
        {{N, N, {{TP_MEMORY_PINNED}, grid}}, 4},
        {{N, N, {{TP_MEMORY_DEVICE, .cycle = {{N / 2, 2}, {N / 2, 2}}}, grid}}, 3 * PIECES},
        {{N,
          N,
          {{TP_MEMORY_DEVICE},
           {TP_MEMORY_DEVICE, .devices = 1, .cycle = {{8192, 2}, {8192, 2}}, .storage = TP_TILED,
            .tile = {8, 8}}}},
         13 * 13},
        {{N, N, {{TP_MEMORY_PINNED}, odd_grid}}, 2 * 16},
        {{N, N, {{TP_MEMORY_PINNED}, grid}, .triangle = TP_LOWER}, 4 * 3 * TP_STAIRS},
        {{N, N, {{TP_MEMORY_PINNED}, tiles}}, 3 * PIECES}, /* through scratch memory */
        {{N, N, {{TP_MEMORY_PAGEABLE}, grid}}, 3 * PIECES},
    };
    for (size_t c = 0; c < COUNT(cases); c++) {
        struct problem p;
        assert_ok(plan_pairing(&p, cases[c].pairing));
        assert_in_range(p.plan.count, 1, cases[c].most_tasks);
        assert_in_range(p.plan.capacity, 1, 4 * p.plan.count);
        tp_plan_release(&p.plan);
    }

    const struct matrix table = matrix_describe(
        (struct form){TP_MEMORY_DEVICE, .storage = TP_TILE_TABLE, .tile = {8, 8}}, N, N, 8);
    const tp_transfer to_table = {N, N, 8, .src = tp_layout_host(nullptr, N), .dst = table.layout};
    assert_fails(tp_transfer_check(&to_table), TP_ERROR_LIMIT, "more than 262144 tiles");
}

static struct form tiles_of(tp_memory memory, tp_storage storage, int64_t mb, int64_t nb)
{
    return (struct form){memory, .storage = storage, .tile = {mb, nb}};
}

/* Each of these is cut into a hundred regions or more. */
static void small_regions_share_tasks(void **)
{
    static struct tp_move table[TP_MOST_ENTRIES];
    const struct {
        struct pairing pairing;
        int32_t most_tasks;
    } cases[] = {
        /* Within the host. */
        {{256, 256, {{}, tiles_of(TP_MEMORY_PAGEABLE, TP_TILE_TABLE, 16, 16)}}, 1},
        {{1000,
          1000,
          {tiles_of(TP_MEMORY_PAGEABLE, TP_TILED, 47, 42),
           tiles_of(TP_MEMORY_PAGEABLE, TP_TILED, 64, 64)}},
         20},
        /* Each region is in a few tiles of a table. */
        {{6793,
          1541,
          {tiles_of(TP_MEMORY_DEVICE, TP_TILE_TABLE, 23, 232),
           tiles_of(TP_MEMORY_DEVICE, TP_TILED, 161, 72)},
          TP_TRANSPOSE,
          .elem_size = 1},
         4},
        /* Few stretches repeat, but many are ragged. */
        {{584,
          92,
          {tiles_of(TP_MEMORY_PAGEABLE, TP_TILED, 22, 27),
           {TP_MEMORY_DEVICE, .cycle = {{57, 2}, {30, 2}}}},
          TP_TRANSPOSE},
         2 * 4},
    };
    for (size_t c = 0; c < COUNT(cases); c++) {
        struct problem p;
        assert_ok(plan_with_table(&p, cases[c].pairing, nullptr));
        assert_in_range(p.plan.pieces, 100, TP_MAX_TASKS);
        tp_plan_release(&p.plan);
        assert_ok(plan_with_table(&p, cases[c].pairing, table));
        assert_in_range(p.plan.count, 1, cases[c].most_tasks);
        tp_plan_release(&p.plan);
    }
}

static void too_many_tasks_are_refused(void **)
{
    struct problem p;
    assert_fails(
        plan_shape(&p, (struct shape){TRANSPOSE, .m = 100000, .n = 100000, .nb = 8}, false),
        TP_ERROR_LIMIT, "tasks");
    assert_int_equal(p.plan.count, 0);
    assert_fails(plan_shape(&p, (struct shape){MATRIX, .m = 1 << 24, .n = 1 << 24}, true),
                 TP_ERROR_LIMIT, "tasks");
    assert_int_equal(p.plan.count, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(unfused_plan_copies_and_transposes_each_tile),
        cmocka_unit_test(fused_plans_follow_devices_not_tiles),
        cmocka_unit_test(kernel_crosses_the_link_only_where_it_saves_enough),
        cmocka_unit_test(small_ragged_block_follows_a_kernel_by_kernel),
        cmocka_unit_test(download_through_scratch_is_halved),
        cmocka_unit_test(devices_on_one_gpu_borrow_half_as_much_scratch),
        cmocka_unit_test(huge_matrices_of_tiny_tiles_have_small_plans),
        cmocka_unit_test(small_regions_share_tasks),
        cmocka_unit_test(too_many_tasks_are_refused),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
