/* Reaching device memory without tilepipe, so that checks do not rest on what they check. */
#ifndef RIG_RAW_H
#define RIG_RAW_H

#include <stdbool.h>
#include <stddef.h>

/* Copies between any two kinds of memory, and is finished on return. */
bool raw_copy(void *dst, const void *src, size_t bytes);

/* Whether CUDA has an error waiting for this thread; it is printed. */
bool raw_has_pending_error(void);

#endif
