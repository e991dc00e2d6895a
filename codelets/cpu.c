#include "codelets/cpu.h"

struct variant {
    const char *name;
    void (*move)(const struct tp_move *move);
};

static struct variant best_variant(void)
{
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2"))
        return (struct variant){"avx2", tp_cpu_move_avx2};
#endif
    return (struct variant){"baseline", tp_cpu_move_baseline};
}

void tp_cpu_move(const struct tp_move *move)
{
    best_variant().move(move);
}

const char *tp_cpu_instruction_set(void)
{
    return best_variant().name;
}
