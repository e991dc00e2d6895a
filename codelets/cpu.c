#include "codelets/cpu.h"

#include <pthread.h>

static struct variant {
    const char *name;
    void (*move)(const struct tp_move *move);
} best = {"baseline", tp_cpu_move_baseline};

#ifdef __x86_64__
#include <cpuid.h>

static void choose_variant(void)
{
    unsigned a, b, c, d;
    if (!__builtin_cpu_supports("avx2"))
        return;
    if (__get_cpuid_count(7, 0, &a, &b, &c, &d) && c & bit_CLDEMOTE)
        best = (struct variant){"avx2+cldemote", tp_cpu_move_cldemote};
    else
        best = (struct variant){"avx2", tp_cpu_move_avx2};
}
#else
static void choose_variant(void)
{
}
#endif

static const struct variant *best_variant(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, choose_variant);
    return &best;
}

void tp_cpu_move(const struct tp_move *move)
{
    const struct variant *variant = best_variant();
    if (!(move->hints & TP_MOVE_TABLE)) {
        variant->move(move);
        return;
    }
    const struct tp_move *entries = (const struct tp_move *)move->src;
    for (int64_t e = 0; e < tp_move_runs(move); e++)
        variant->move(&entries[e]);
}

const char *tp_cpu_instruction_set(void)
{
    return best_variant()->name;
}
