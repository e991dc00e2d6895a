/* What a small upload reads in place of its source. Only a GPU takes that way, so this checks it
 * where there is none. */
#include "tests/support.h"

#include "codelets/cpu.h"
#include "src/stream/snapshot.h"

enum { WIDTH = 16, PITCH = 24, RUNS = 3, SPAN = RUNS * PITCH, UPLOADS = 2 };

static struct tp_move upload_of(const char *source, char *destination, int64_t dst_pitch)
{
    return (struct tp_move){(uintptr_t)source,
                            (uintptr_t)destination,
                            WIDTH,
                            {{RUNS, PITCH, dst_pitch}, {.count = 1}, {.count = 1}, {.count = 1}}};
}

static void uploads_move_what_was_taken(void **)
{
    char sources[UPLOADS][SPAN], destinations[UPLOADS][SPAN] = {}, expected[UPLOADS][SPAN] = {};
    struct tp_move uploads[UPLOADS];
    struct tp_snapshot snapshot;
    tp_snapshot_init(&snapshot);
    for (int u = 0; u < UPLOADS; u++) {
        for (int b = 0; b < SPAN; b++)
            sources[u][b] = (char)(1 + u + b);
        const int64_t dst_pitch = u == 0 ? WIDTH : PITCH;
        const struct tp_move direct = upload_of(sources[u], expected[u], dst_pitch);
        tp_cpu_move(&direct);
        uploads[u] = upload_of(sources[u], destinations[u], dst_pitch);
        tp_snapshot_take(&snapshot, &uploads[u]);
    }
    memset(sources, 0, sizeof sources);
    for (int u = 0; u < UPLOADS; u++)
        tp_cpu_move(&uploads[u]);
    assert_memory_equal(destinations, expected, sizeof expected);
    assert_int_equal(tp_move_runs(&uploads[0]), 1);
}

static void any_element_makes_it_stale_and_no_padding_does(void **)
{
    char sources[UPLOADS][SPAN] = {};
    struct tp_snapshot snapshot;
    tp_snapshot_init(&snapshot);
    for (int u = 0; u < UPLOADS; u++) {
        struct tp_move upload = upload_of(sources[u], nullptr, PITCH);
        tp_snapshot_take(&snapshot, &upload);
    }
    for (int u = 0; u < UPLOADS; u++)
        for (int b = 0; b < SPAN; b++) {
            sources[u][b] = 1;
            assert_int_equal(tp_snapshot_is_current(&snapshot), b % PITCH >= WIDTH);
            sources[u][b] = 0;
        }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(uploads_move_what_was_taken),
        cmocka_unit_test(any_element_makes_it_stale_and_no_padding_does),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
