/* The real MAGMA of this process, however it was loaded. */
#ifndef TP_PRELOAD_HOST_MAGMA_H
#define TP_PRELOAD_HOST_MAGMA_H

#include "src/preload/routine.h"

struct tp_host_magma {
    void *library; /* NULL if there is none */
    bool is_tilepipe;
    int integer_bits; /* 0 if it lacks one of the calls below, or magma_version() */
    int (*queue_device)(magma_queue_t queue);
    struct CUstream_st *(*queue_stream)(magma_queue_t queue);
    void (*xerbla)(const char *routine, tp_word position);
};

void tp_host_magma_find(struct tp_host_magma *magma);

/* Copies the address of a library's function, or NULL, into the function pointer at `place`. */
bool tp_find_function(void *library, const char *name, void *place);

#endif
