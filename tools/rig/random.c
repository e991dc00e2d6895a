#include "tools/rig/random.h"

#include <math.h>

/* SplitMix64. */
uint64_t random_next(uint64_t *state)
{
    uint64_t z = *state += UINT64_C(0x9e3779b97f4a7c15);
    z = (z ^ z >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    z = (z ^ z >> 27) * UINT64_C(0x94d049bb133111eb);
    return z ^ z >> 31;
}

int64_t random_between(uint64_t *state, int64_t least, int64_t most)
{
    return least + (int64_t)(random_next(state) % (uint64_t)(most - least + 1));
}

int64_t random_scale(uint64_t *state, int64_t least, int64_t most)
{
    const double fraction = (double)random_between(state, 0, 1 << 20) / (1 << 20);
    return llround((double)least * pow((double)most / (double)least, fraction));
}
