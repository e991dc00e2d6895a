/* A pairing with buffers: filled with known values, transferred, and checked by a plain loop. */
#ifndef RIG_PAIR_H
#define RIG_PAIR_H

#include "tools/rig/pairing.h"

struct pair {
    struct pairing pairing;
    struct matrix matrices[DIRECTIONS];
    uint64_t seed;
};

/* The calls that return false have said why on stderr. */

/* Allocates in the default context. Call pair_close() afterwards, also on failure. */
bool pair_open(struct pair *pair, const struct pairing *pairing);
void pair_close(const struct pair *pair);

static inline tp_transfer pair_transfer(const struct pair *pair, enum direction direction)
{
    return pairing_transfer(&pair->pairing, direction, pair->matrices);
}

/* Fills the source with new values, and the destination with poison. */
bool pair_prepare(struct pair *pair, enum direction direction);

/* Checks every element of the destination, and that all else in its buffers is still poison.
 * Leaves the destination all poison, so that the transfer can be made and checked again. */
bool pair_check(const struct pair *pair, enum direction direction);

/* Checks only what came from the source's rows and columns in a window, and changes nothing. */
bool pair_check_window(const struct pair *pair, enum direction direction, const int64_t first[AXES],
                       const int64_t end[AXES]);

/* Whether the destination is all poison, as a preparation or a check leaves it. */
bool pair_is_untouched(const struct pair *pair, enum direction direction);

#endif
