/** @file
 * What the routines of the MAGMA 1.x headers expand to. Programs use the names in magmablas.h. */
#ifndef MAGMA1_CORE_H
#define MAGMA1_CORE_H

#include <tilepipe/transfer.h>

#ifdef __cplusplus
extern "C" {
#endif

/** The kernel stream, which is one for the whole process. */
TP_API extern struct CUstream_st *magma_stream;

typedef enum tp_magma1_verb { TP_MAGMA1_SET, TP_MAGMA1_GET, TP_MAGMA1_COPY } tp_magma1_verb;

typedef struct tp_magma1_call {
    const char *routine;
    int m, n;
    const void *src;
    int ldsrc;
    void *dst;
    int lddst;
} tp_magma1_call;

/** Blocks if `stream` is NULL, and otherwise goes into `*stream`. */
TP_API void tp_magma1_copy(tp_magma1_call call, tp_magma1_verb verb, int elem_size,
                           struct CUstream_st *const *stream);

/** These go into the kernel stream. */
TP_API void tp_magma1_transpose(tp_magma1_call call, tp_type type, tp_op op);
TP_API void tp_magma1_lacpy(tp_magma1_call call, tp_type type, char uplo);
TP_API void tp_magma1_lag2(tp_magma1_call call, tp_type from, tp_type to, int *info);
TP_API void tp_magma1_lat2(tp_magma1_call call, tp_type from, tp_type to, char uplo, int *info);

/** Gives up what tilepipe holds for these routines. */
TP_API void tp_magma1_finalize(void);

#ifdef __cplusplus
}
#endif
#endif
