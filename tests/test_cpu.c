/* The CPU codelets, in every instruction set that this processor has. */
#include "tests/support.h"

#include "codelets/cpu.h"

static void check_variant(void (*move_with)(const struct tp_move *))
{
    static const int64_t sizes[] = {1, 3, 4, 8, 16, 24};
    enum { SIDE = 150, BYTES = (SIDE + 3) * (SIDE + 3) * 24 };
    static alignas(64) char src[BYTES], dst[BYTES], expected[BYTES];
    uint64_t seed = 7;
    for (size_t b = 0; b < BYTES; b++)
        src[b] = (char)random_next(&seed);

    for (int round = 0; round < 1000; round++) {
        const int64_t size = sizes[random_between(&seed, 0, COUNT(sizes) - 1)];
        const int64_t m = random_between(&seed, 1, SIDE), n = random_between(&seed, 1, SIDE);
        const bool transposes = round % 2;
        const int64_t src_pitch = size * (m + random_between(&seed, 0, 2));
        const int64_t dst_pitch = size * ((transposes ? n : m) + random_between(&seed, 0, 2));
        const int64_t skew = round % 4 < 2 ? 0 : random_between(&seed, 0, 63);
        const struct tp_dim rows = {m, size, transposes ? dst_pitch : size};
        const struct tp_dim cols = {n, src_pitch, transposes ? size : dst_pitch};

        memset(dst, 0, BYTES);
        memset(expected, 0, BYTES);
        for (int64_t j = 0; j < n; j++)
            for (int64_t i = 0; i < m; i++)
                memcpy(expected + skew + i * rows.dst + j * cols.dst,
                       src + i * rows.src + j * cols.src, (size_t)size);
        struct tp_move move = {(uintptr_t)src,
                               (uintptr_t)(dst + skew),
                               size,
                               {rows, cols, {.count = 1}, {.count = 1}},
                               random_next(&seed) & (TP_MOVE_DST_LEADS | TP_MOVE_BYPASS_CACHE |
                                                     TP_MOVE_SHARES_SRC | TP_MOVE_SHARES_DST)};
        tp_move_simplify(&move);
        move_with(&move);
        assert_int_equal(memcmp(dst, expected, BYTES), 0);
    }
}

static void baseline(void **)
{
    check_variant(tp_cpu_move_baseline);
}

/* Where CLDEMOTE is unknown it does nothing, so this runs wherever AVX2 does. */
static void avx2_with_and_without_cldemote(void **)
{
    if (strcmp(tp_cpu_instruction_set(), "baseline") == 0)
        skip();
#ifdef __x86_64__
    check_variant(tp_cpu_move_avx2);
    check_variant(tp_cpu_move_cldemote);
#endif
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(baseline),
                                       cmocka_unit_test(avx2_with_and_without_cldemote)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
