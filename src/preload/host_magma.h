/* The real MAGMAs of this process, however they were loaded. There may be several. */
#ifndef TP_PRELOAD_HOST_MAGMA_H
#define TP_PRELOAD_HOST_MAGMA_H

#include "src/preload/routine.h"

struct tp_host_magma {
    void *library; /* NULL if there is none */
    bool is_tilepipe;
    bool has_host_devices; /* as only the tests' mock has */
    int integer_bits;      /* 0 if it lacks one of the calls below, or magma_version() */
    int version;           /* 100 * major + minor */
    int (*queue_device)(magma_queue_t queue);
    struct CUstream_st *(*queue_stream)(magma_queue_t queue);
    void (*xerbla)(const char *routine, tp_word position);
};

/* The one that the code at `caller` is part of or is linked to, or else the first. Takes no lock of
 * its own, since the caller may hold the loader's. */
const struct tp_host_magma *tp_host_magma_of(const void *caller);

/* Copies the address of a library's function, or NULL, into the function pointer at `place`. */
bool tp_find_function(void *library, const char *name, void *place);

#endif
