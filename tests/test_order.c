/* Which transfers of a list must keep their order, against a byte-by-byte answer. */
#include "tests/support.h"

#include "graphs/order.h"

enum { SIDE = 24, TRANSFERS = 12 };

/* Never read or written: only its addresses are used. */
static char memory[2][SIDE * SIDE];

static tp_transfer copy_of(int64_t m, int64_t n, tp_layout src, tp_layout dst)
{
    return (tp_transfer){.m = m, .n = n, .elem_size = 1, .src = src, .dst = dst};
}

static tp_layout draw_window(uint64_t *seed, int matrix, int64_t m, int64_t n, bool any_pitch)
{
    const int64_t ld = any_pitch ? random_between(seed, m, SIDE) : SIDE;
    const int64_t span = (n - 1) * ld + m;
    return tp_layout_device(0, &memory[matrix][random_between(seed, 0, SIDE * SIDE - span)], ld);
}

static bool share_a_byte(const tp_transfer *a, const tp_layout *in_a, const tp_transfer *b,
                         const tp_layout *in_b)
{
    for (int64_t x = 0; x < a->m * a->n; x++)
        for (int64_t y = 0; y < b->m * b->n; y++)
            if ((char *)in_a->data[0] + x % a->m + x / a->m * in_a->ld[0] ==
                (char *)in_b->data[0] + y % b->m + y / b->m * in_b->ld[0])
                return true;
    return false;
}

static bool conflict(const tp_transfer *a, const tp_transfer *b)
{
    return share_a_byte(a, &a->dst, b, &b->dst) || share_a_byte(a, &a->dst, b, &b->src) ||
           share_a_byte(a, &a->src, b, &b->dst);
}

static void levels_are_safe_and_with_one_pitch_the_lowest(void **)
{
    uint64_t seed = 3;
    for (int round = 0; round < 600; round++) {
        const bool any_pitch = round % 2;
        tp_transfer transfers[TRANSFERS];
        struct tp_rank ranks[TRANSFERS];
        for (int t = 0; t < TRANSFERS; t++) {
            const int64_t m = random_scale(&seed, 1, SIDE), n = random_between(&seed, 1, 6);
            const int from = (int)random_between(&seed, 0, 1);
            const tp_layout src = draw_window(&seed, from, m, n, any_pitch);
            transfers[t] = copy_of(m, n, src, draw_window(&seed, !from, m, n, any_pitch));
        }
        assert_ok(tp_order_transfers(transfers, TRANSFERS, ranks));
        for (int t = 0; t < TRANSFERS; t++) {
            int32_t lowest = 0;
            for (int earlier = 0; earlier < t; earlier++)
                if (ranks[earlier].level >= lowest && conflict(&transfers[earlier], &transfers[t]))
                    lowest = ranks[earlier].level + 1;
            assert_in_range(ranks[t].level, lowest, any_pitch ? TRANSFERS : lowest);
            assert_false(ranks[t].follows_other_devices);
        }
    }
}

static void only_conflicts_across_devices_need_a_barrier(void **)
{
    const tp_layout host = tp_layout_host(memory[0], 1);
    const tp_layout first = tp_layout_device(0, memory[1], 1),
                    second = tp_layout_device(1, memory[1] + 1, 1);
    const tp_transfer transfers[] = {copy_of(1, 1, host, first), copy_of(1, 1, first, host),
                                     copy_of(1, 1, host, second)};
    struct tp_rank ranks[COUNT(transfers)];
    assert_ok(tp_order_transfers(transfers, COUNT(transfers), ranks));
    for (int t = 0; t < 3; t++) {
        assert_int_equal(ranks[t].level, t);
        assert_int_equal(ranks[t].follows_other_devices, t == 2);
    }
}

/* The first queue runs that part, whatever device the others name. */
static void part_that_stays_on_the_host_needs_a_barrier(void **)
{
    void *const parts[] = {memory[1], memory[1] + SIDE};
    const tp_transfer transfers[] = {
        copy_of(1, 2, tp_layout_host(memory[0], 1),
                tp_layout_col_cyclic(2, (int[]){TP_HOST, 1}, parts, 1, 1)),
        copy_of(1, 1, tp_layout_host(parts[0], 1), tp_layout_device(1, memory[1] + SIDE + 1, 1))};
    struct tp_rank ranks[COUNT(transfers)];
    assert_ok(tp_order_transfers(transfers, COUNT(transfers), ranks));
    assert_true(ranks[1].follows_other_devices);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(levels_are_safe_and_with_one_pitch_the_lowest),
        cmocka_unit_test(only_conflicts_across_devices_need_a_barrier),
        cmocka_unit_test(part_that_stays_on_the_host_needs_a_barrier),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
