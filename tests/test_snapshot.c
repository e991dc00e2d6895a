/* What a small upload reads in place of its source. Only a GPU takes that way, so this checks its
 * parts where there is none. */
#include "tests/support.h"

#include "graphs/tuning.h"
#include "src/stream/snapshot.h"

enum { WIDTH = 16, PITCH = 24, RUNS = 3, SPAN = RUNS * PITCH };

static struct tp_move pack_of(const char *source, char *snapshot)
{
    return (struct tp_move){(uintptr_t)source,
                            (uintptr_t)snapshot,
                            WIDTH,
                            {{RUNS, PITCH, WIDTH}, {.count = 1}, {.count = 1}, {.count = 1}}};
}

static void any_element_makes_it_stale_and_no_padding_does(void **)
{
    char source[SPAN], snapshot[RUNS][WIDTH];
    for (int b = 0; b < SPAN; b++)
        source[b] = (char)(1 + b);
    struct tp_shortcut upload = {.staging = TP_STAGED_BY_CALLER,
                                 .caller_move = pack_of(source, snapshot[0])};
    tp_snapshot_adopt(&upload);
    tp_snapshot_take(&upload);
    for (ptrdiff_t run = 0; run < RUNS; run++)
        assert_memory_equal(snapshot[run], source + run * PITCH, WIDTH);
    for (int b = 0; b < SPAN; b++) {
        source[b] ^= 1;
        assert_int_equal(tp_snapshot_is_current(&upload), b % PITCH >= WIDTH);
        source[b] ^= 1;
    }
}

static void driver_gets_none_with_gaps(void **)
{
    struct tp_shortcut upload = {.staging = TP_STAGED_BY_DRIVER,
                                 .device_move = pack_of(nullptr, nullptr)};
    assert_true(tp_snapshot_cost(&upload) > TP_SNAPSHOT_BYTES);
    upload.device_move.dim[0].count = 1;
    assert_in_range(tp_snapshot_cost(&upload), TP_LINK_LINE, TP_SNAPSHOT_BYTES_PER_WAIT);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_element_makes_it_stale_and_no_padding_does),
        cmocka_unit_test(driver_gets_none_with_gaps),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
