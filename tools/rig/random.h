/* A seeded stream of random numbers. */
#ifndef RIG_RANDOM_H
#define RIG_RANDOM_H

#include <stdint.h>

uint64_t random_next(uint64_t *state);
int64_t random_between(uint64_t *state, int64_t least, int64_t most);

/* As likely to fall between 1 and 10 as between 100 and 1000. */
int64_t random_scale(uint64_t *state, int64_t least, int64_t most);

static inline bool random_one_in(uint64_t *state, int64_t times)
{
    return random_between(state, 1, times) == 1;
}

#endif
