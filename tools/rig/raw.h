/* Reaching device memory without tilepipe, so that checks do not rest on what they check. */
#ifndef RIG_RAW_H
#define RIG_RAW_H

#include <stddef.h>

/* Copies between any two kinds of memory, and is finished on return. */
bool raw_copy(void *dst, const void *src, size_t bytes);

/* Whether CUDA has an error waiting for this thread; it is printed. */
bool raw_has_pending_error(void);

/* A real MAGMA leaves one behind when devices share a GPU, and it selects one that is not there. */
void raw_forget_error(void);

#endif
