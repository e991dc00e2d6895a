/* A shape with buffers: filled with known values, transferred, and checked by a plain loop. */
#ifndef RIG_TRIAL_H
#define RIG_TRIAL_H

#include "tools/rig/magma_api.h"

enum interface { MAGMA, MAGMA_ASYNC, NATIVE, NATIVE_ASYNC, INTERFACES };

extern const char *const interface_names[INTERFACES];

struct buffer {
    char *start; /* of the first guard */
    size_t bytes;
    tp_memory memory;
};

struct trial {
    struct shape shape;
    struct operands operands;
    struct buffer whole, parts[TP_MAX_DEVICES];
    char *image; /* a device's buffer is worked on as a copy here */
    uint64_t seed;
};

/* The calls that return false have said why on stderr. */

bool succeeded(tp_status status);

/* Allocates in the default context. Call trial_close() afterwards, also on failure. */
bool trial_open(struct trial *trial, const struct shape *shape);
void trial_close(struct trial *trial);

/* Adds the workspace that MAGMA's transposed routines need, and tilepipe's do not. */
bool trial_add_work(struct trial *trial);

/* Fills the source with new values, and the destination with poison. */
bool trial_prepare(struct trial *trial, enum direction direction);

/* Makes the transfer through tilepipe, and waits for it. */
bool trial_run(struct trial *trial, struct magma_api *api, enum interface interface,
               enum direction direction);

/* Checks every element of the destination, and that its padding and guards are still poison.
 * Leaves the destination all poison, so that the transfer can be made and checked again. */
bool trial_check(struct trial *trial, enum direction direction);

/* Whether the destination is all poison, as a preparation or a check leaves it. */
bool trial_is_untouched(const struct trial *trial, enum direction direction);

#endif
