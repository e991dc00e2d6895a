/** @file
 * The types and constants of MAGMA 1.x, and the patterns of its typed routines. */
#ifndef MAGMA1_TYPES_H
#define MAGMA1_TYPES_H

#include "magma1_core.h"

#include <cublas.h>
#include <cuda.h>

typedef int magma_int_t;
typedef int magma_err_t;
typedef int magma_device_t;
typedef void *magma_devptr;
typedef cudaStream_t magma_queue_t;
typedef cudaStream_t magma_stream_t;
typedef cudaEvent_t magma_event_t;

#define MagmaNoTrans 'N'
#define MagmaTrans 'T'
#define MagmaConjTrans 'C'
#define MagmaUpper 'U'
#define MagmaLower 'L'
#define MagmaUpperLower 'A'
#define MagmaNonUnit 'N'
#define MagmaUnit 'U'
#define MagmaLeft 'L'
#define MagmaRight 'R'

#define MAGMA_SUCCESS 0
#define MAGMA_ERR_ILLEGAL_VALUE (-100)
#define MAGMA_ERR_HOST_ALLOC (-102)
#define MAGMA_ERR_DEVICE_ALLOC (-103)
#define MAGMA_ERR_CUDASTREAM (-104)
#define MAGMA_ERR_INVALID_PTR (-105)

/* The routines are static, because the library has others of the same names, for MAGMA 2. */
#define TP_MAGMA1_MATRICES(From, To) const From *src, magma_int_t ldsrc, To(*dst), magma_int_t lddst
#define TP_MAGMA1_CALL(m, n) const tp_magma1_call call = {__func__, m, n, src, ldsrc, dst, lddst}

#define TP_MAGMA1_COPIES(name, verb, T, m, ...)                                                 \
    static inline void name(__VA_ARGS__, TP_MAGMA1_MATRICES(T, T))                              \
    {                                                                                           \
        TP_MAGMA1_CALL(m, n);                                                                   \
        tp_magma1_copy(call, verb, sizeof(T), NULL);                                            \
    }                                                                                           \
    static inline void name##_async(__VA_ARGS__, TP_MAGMA1_MATRICES(T, T), cudaStream_t stream) \
    {                                                                                           \
        TP_MAGMA1_CALL(m, n);                                                                   \
        tp_magma1_copy(call, verb, sizeof(T), &stream);                                         \
    }

#define TP_MAGMA1_MATRIX(name, verb, T) \
    TP_MAGMA1_COPIES(name, verb, T, m, magma_int_t m, magma_int_t n)
#define TP_MAGMA1_VECTOR(name, verb, T) TP_MAGMA1_COPIES(name, verb, T, 1, magma_int_t n)

#define TP_MAGMA1_TRANSPOSE(name, T, type, op)                                           \
    static inline void name(T(*dst), magma_int_t lddst, const T *src, magma_int_t ldsrc, \
                            magma_int_t m, magma_int_t n)                                \
    {                                                                                    \
        TP_MAGMA1_CALL(m, n);                                                            \
        tp_magma1_transpose(call, type, op);                                             \
    }

#define TP_MAGMA1_LACPY(name, T, type)                                                         \
    static inline void name(char uplo, magma_int_t m, magma_int_t n, TP_MAGMA1_MATRICES(T, T)) \
    {                                                                                          \
        TP_MAGMA1_CALL(m, n);                                                                  \
        tp_magma1_lacpy(call, type, uplo);                                                     \
    }

#define TP_MAGMA1_CONVERSIONS(lag2, lat2, From, from, To, to)                           \
    static inline void lag2(magma_int_t m, magma_int_t n, TP_MAGMA1_MATRICES(From, To), \
                            magma_int_t *info)                                          \
    {                                                                                   \
        TP_MAGMA1_CALL(m, n);                                                           \
        tp_magma1_lag2(call, from, to, info);                                           \
    }                                                                                   \
    static inline void lat2(char uplo, magma_int_t n, TP_MAGMA1_MATRICES(From, To),     \
                            magma_int_t *info)                                          \
    {                                                                                   \
        TP_MAGMA1_CALL(n, n);                                                           \
        tp_magma1_lat2(call, from, to, uplo, info);                                     \
    }

#endif
