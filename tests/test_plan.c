/* Plans as data, with no device: where each element goes, and which edges protect each slot. */
#include "tests/problem.h"

/* Written from the definition of the layouts, not from the planner's arithmetic. */
static uintptr_t address_of(const tp_layout *layout, int64_t elem_size, int64_t i, int64_t j)
{
    const int64_t row_block = i / layout->rows.block, col_block = j / layout->cols.block;
    const int64_t part = row_block % layout->rows.parts + col_block % layout->cols.parts;
    const int64_t row =
        row_block / layout->rows.parts * layout->rows.block + i % layout->rows.block;
    const int64_t col =
        col_block / layout->cols.parts * layout->cols.block + j % layout->cols.block;
    return (uintptr_t)layout->data[part] + (uintptr_t)((row + col * layout->ld[part]) * elem_size);
}

/* Memory in which each element holds the source address that it came from, or 0. */
struct memory {
    uintptr_t *cells;
    int64_t elem_size, most_cells;
};

static uintptr_t *cell(struct memory *memory, uintptr_t address)
{
    const int range = range_of(address);
    const int64_t index = (int64_t)(address - range_start(range)) / memory->elem_size;
    assert_in_range(range, DST_RANGE, RANGES - 1);
    assert_in_range(index, 0, memory->most_cells - 1);
    return &memory->cells[(range - DST_RANGE) * memory->most_cells + index];
}

/* Reading a slot empties it, and only what is empty may be written. */
static int64_t simulate(struct memory *memory, const struct tp_move *move)
{
    int64_t delivered = 0;
    for (int64_t run = 0; run < tp_move_runs(move); run++) {
        uintptr_t src = move->src, dst = move->dst;
        int64_t rest = run;
        for (int d = 0; d < TP_MOVE_DIMS; rest /= move->dim[d++].count) {
            src += (uintptr_t)(rest % move->dim[d].count * move->dim[d].src);
            dst += (uintptr_t)(rest % move->dim[d].count * move->dim[d].dst);
        }
        for (uintptr_t at = 0; at < (uintptr_t)move->width; at += (uintptr_t)memory->elem_size) {
            uintptr_t value = src + at;
            if (range_of(src) >= RING_RANGE) {
                value = *cell(memory, src + at);
                *cell(memory, src + at) = 0;
            }
            assert_int_equal(*cell(memory, dst + at), 0);
            *cell(memory, dst + at) = value;
            delivered += range_of(dst) < RING_RANGE;
        }
    }
    return delivered;
}

static void assert_each_element_moves_once(const struct problem *p)
{
    const tp_transfer *t = &p->item.transfer;
    struct memory memory = {.elem_size = t->elem_size,
                            .most_cells = tp_max(4 * TP_CHUNK_BYTES / t->elem_size + 1, 1 << 13)};
    memory.cells = calloc((size_t)((RANGES - DST_RANGE) * memory.most_cells), sizeof(uintptr_t));
    int64_t delivered = 0;
    for (int32_t i = 0; i < p->plan.count; i++)
        delivered += simulate(&memory, &p->plan.tasks[i].move);
    assert_int_equal(delivered, t->m * t->n);

    const bool turned = t->op == TP_TRANSPOSE;
    for (int64_t j = 0; j < t->n; j++)
        for (int64_t i = 0; i < t->m; i++)
            assert_int_equal(
                *cell(&memory, address_of(&t->dst, t->elem_size, turned ? j : i, turned ? i : j)),
                address_of(&t->src, t->elem_size, i, j));
    free(memory.cells);
}

static bool slots_overlap(uintptr_t a, const struct tp_move *of_a, uintptr_t b,
                          const struct tp_move *of_b)
{
    return range_of(a) >= RING_RANGE && a < b + (uintptr_t)tp_move_bytes(of_b) &&
           b < a + (uintptr_t)tp_move_bytes(of_a);
}

static bool conflict(const struct tp_move *a, const struct tp_move *b)
{
    return slots_overlap(a->dst, a, b->dst, b) || slots_overlap(a->dst, a, b->src, b) ||
           slots_overlap(a->src, a, b->dst, b);
}

/* Returns how many reuse edges there are. */
static int assert_edges_order_every_conflict(const struct tp_plan *plan)
{
    const size_t count = (size_t)plan->count;
    bool *precedes = calloc(count * count + 1, sizeof *precedes);
    int reuses = 0;
    for (size_t t = 0; t < count; t++) {
        const struct tp_task *task = &plan->tasks[t];
        reuses += task->after[TP_EDGE_REUSE] != TP_NONE;
        for (enum tp_edge edge = TP_EDGE_DATA; edge < TP_EDGES; edge++) {
            if (task->after[edge] == TP_NONE)
                continue;
            const size_t before = (size_t)task->after[edge];
            assert_true(before < t && plan->tasks[before].worker == task->worker);
            precedes[t * count + before] = true;
            for (size_t e = 0; e < before; e++)
                precedes[t * count + e] |= precedes[before * count + e];
        }
        for (size_t e = 0; e < t; e++)
            if (conflict(&plan->tasks[e].move, &task->move) && !precedes[t * count + e])
                fail_msg("tasks %zu and %zu share a slot, but no edges order them", e, t);
    }
    free(precedes);
    return reuses;
}

static void assert_engine_reaches(const struct problem *p, const struct tp_task *task,
                                  uintptr_t address)
{
    const int range = range_of(address);
    struct tp_place place = {.gpu = task->worker};
    if (range >= RING_RANGE) {
        assert_int_equal((range - RING_RANGE) / 4, task->worker);
        place.memory =
            (range - RING_RANGE) % 2 == TP_RING_PINNED ? TP_MEMORY_PINNED : TP_MEMORY_DEVICE;
    } else {
        place = range >= DST_RANGE ? p->item.place[TP_DST][range - DST_RANGE]
                                   : p->item.place[TP_SRC][range - SRC_RANGE];
    }
    if (task->engine == TP_ENGINE_CPU)
        assert_int_not_equal(place.memory, TP_MEMORY_DEVICE);
    if (task->engine == TP_ENGINE_KERNEL)
        assert_true(place.memory == TP_MEMORY_PINNED ||
                    (place.memory == TP_MEMORY_DEVICE && place.gpu == task->worker));
}

/* Tiles come in order, each one's tasks together. */
static void assert_task_is_in_its_tile(const struct problem *p, int32_t index)
{
    const struct tp_task *task = &p->plan.tasks[index];
    const int64_t *grain = p->item.grain;
    if (grain[TP_ROWS] == 0) {
        assert_int_equal(task->tile, TP_NONE);
        return;
    }
    int64_t at[TP_AXES];
    for (enum tp_axis axis = TP_ROWS; axis < TP_AXES; axis++) {
        const struct tp_run run = task->region.run[axis];
        at[axis] = run.start / grain[axis];
        assert_int_equal((run.start + (run.count - 1) * run.stride + run.length - 1) / grain[axis],
                         at[axis]);
    }
    const int64_t tile_rows = tp_ceil_div(p->item.transfer.m, grain[TP_ROWS]);
    assert_int_equal(task->tile, at[TP_ROWS] + at[TP_COLS] * tile_rows);
    assert_in_range(task->tile - (index > 0 ? task[-1].tile : 0), 0, 1);
}

static tp_layout draw_layout(uint64_t *state, int64_t rows)
{
    const int parts = (int)random_between(state, 1, DEVICES);
    const int64_t nb = random_scale(state, 3, 60), ld = rows + random_between(state, 0, 2);
    switch (random_between(state, 0, 4)) {
    case 0:
        return tp_layout_device(parts - 1, nullptr, ld);
    case 1:
        return tp_layout_col_cyclic(parts, nullptr, nullptr, ld, nb);
    case 2:
        return tp_layout_row_cyclic(parts, nullptr, nullptr,
                                    tp_cycle_count((tp_cycle){nb, parts}, 0, rows) + ld - rows, nb);
    default:
        return tp_layout_host(nullptr, ld);
    }
}

static void random_plans_are_sound(void **)
{
    uint64_t seed = 1;
    int reuses = 0, longest_route = 0;
    for (int round = 0; round < 1500; round++) {
        /* Large elements make a few of them fill a ring. */
        static const int64_t sizes[] = {8, 24, 1024, 4096, 16384};
        struct problem p = {.chunks = (int)random_between(&seed, 0, 4)};
        tp_transfer drawn = {}, *t = &drawn;
        t->elem_size = sizes[random_between(&seed, round % 8 ? 2 : 0, COUNT(sizes) - 1)];
        t->m = random_between(&seed, 1, 70);
        t->n = random_between(&seed, 1, 70);
        t->op = (tp_op)random_between(&seed, TP_COPY, TP_TRANSPOSE);
        t->nb = random_between(&seed, 8, 40);
        t->src = draw_layout(&seed, t->m);
        t->dst = draw_layout(&seed, t->op == TP_TRANSPOSE ? t->n : t->m);
        tp_item_init(&p.item, t);
        if (round % 4 == 1) {
            p.item.grain[TP_ROWS] = random_between(&seed, 9, 70);
            p.item.grain[TP_COLS] = random_between(&seed, 9, 70);
        }
        const tp_memory host = (tp_memory)random_between(&seed, 0, TP_MEMORY_PINNED);
        assert_ok(plan_problem(&p, host, (int)random_between(&seed, 1, DEVICES), round % 3));

        assert_each_element_moves_once(&p);
        reuses += assert_edges_order_every_conflict(&p.plan);
        for (int32_t i = 0; i < p.plan.count; i++) {
            assert_engine_reaches(&p, &p.plan.tasks[i], p.plan.tasks[i].move.src);
            assert_engine_reaches(&p, &p.plan.tasks[i], p.plan.tasks[i].move.dst);
            assert_task_is_in_its_tile(&p, i);
        }
        longest_route = (int)tp_max(longest_route, p.plan.count / p.plan.pieces);
        tp_plan_release(&p.plan);
    }
    assert_true(reuses > 1000);
    assert_int_equal(longest_route, TP_MAX_HOPS);
}

/* Host devices would do anything anywhere, so this looks at the plans. */
static void engines_get_only_what_they_can_do(void **)
{
    uint64_t seed = 2;
    for (int round = 0; round < 1500; round++) {
        struct problem p;
        const struct pairing pairing =
            pairing_draw(&seed, random_scale(&seed, 1000, 50 * MIB), 100, DEVICES);
        assert_ok(plan_pairing(&p, pairing));
        uint64_t done = 0;
        for (int32_t t = 0; t < p.plan.count; t++) {
            const struct tp_task *task = &p.plan.tasks[t];
            const uint64_t arithmetic = task->move.effects & TP_ARITHMETIC;
            assert_false(arithmetic && (done || task->engine == TP_ENGINE_COPY));
            done |= arithmetic;
            if (task->slot == TP_NONE) {
                assert_int_equal(done, tp_transfer_arithmetic(&p.item.transfer));
                done = 0;
            }
            if (task->engine == TP_ENGINE_KERNEL && !p.item.transfer.src.table_rows &&
                !p.item.transfer.dst.table_rows) {
                assert_engine_reaches(&p, task, task->move.src);
                assert_engine_reaches(&p, task, task->move.dst);
            }
        }
        tp_plan_release(&p.plan);
    }
}

static void narrower_type_crosses_the_link_when_staged(void **)
{
    for (int way = 0; way < 4; way++) {
        const bool uploads = way % 2, narrows = way / 2;
        struct pairing pairing = {
            3000, 3000, .type = {narrows ? TP_DOUBLE : TP_FLOAT, narrows ? TP_FLOAT : TP_DOUBLE}};
        pairing.form[uploads ? GET : SET].memory = TP_MEMORY_DEVICE;
        struct problem p;
        assert_ok(plan_pairing(&p, pairing));
        int64_t crossed = 0;
        for (int32_t t = 0; t < p.plan.count; t++)
            if (p.plan.tasks[t].kind == TP_TASK_H2D || p.plan.tasks[t].kind == TP_TASK_D2H)
                crossed += tp_move_bytes(&p.plan.tasks[t].move);
        assert_int_equal(crossed, sizeof(float[3000][3000]));
        tp_plan_release(&p.plan);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_plans_are_sound),
        cmocka_unit_test(engines_get_only_what_they_can_do),
        cmocka_unit_test(narrower_type_crosses_the_link_when_staged),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
