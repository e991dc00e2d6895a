/* The entry points of MAGMA's transfers, and their twins that return a handle. */
#include "src/magma/blocked.h"
#include "src/magma/copy.h"

#define MATRIX false, m, n, elemSize, src, ldsrc, dst, lddst, queue
#define VECTOR true, 1, n, elemSize, src, incsrc, dst, incdst, queue

#define DEFINE_COPIES(name, verb, SHAPE)                                                       \
    void name##_internal(TP_MAGMA_##SHAPE##_PARAMETERS)                                        \
    {                                                                                          \
        tp_magma_copy((struct tp_copy){verb, false, SHAPE}, TP_CALL_FROM_SITE(#name));         \
    }                                                                                          \
    void name##_async_internal(TP_MAGMA_##SHAPE##_PARAMETERS)                                  \
    {                                                                                          \
        tp_magma_copy((struct tp_copy){verb, true, SHAPE}, TP_CALL_FROM_SITE(#name "_async")); \
    }                                                                                          \
    tp_handle tp_##name##_async(TP_MAGMA_##SHAPE##_PARAMETERS)                                 \
    {                                                                                          \
        return tp_magma_copy((struct tp_copy){verb, true, SHAPE},                              \
                             TP_CALL_FROM_SITE(#name "_async"));                               \
    }

DEFINE_COPIES(magma_setmatrix, TP_SET, MATRIX)
DEFINE_COPIES(magma_getmatrix, TP_GET, MATRIX)
DEFINE_COPIES(magma_copymatrix, TP_COPY_ON_DEVICE, MATRIX)
DEFINE_COPIES(magma_setvector, TP_SET, VECTOR)
DEFINE_COPIES(magma_getvector, TP_GET, VECTOR)
DEFINE_COPIES(magma_copyvector, TP_COPY_ON_DEVICE, VECTOR)

#define DEFINE_WITH_TWIN(name, PARAMETERS, ...)                                    \
    void name(PARAMETERS)                                                          \
    {                                                                              \
        tp_magma_blocked((struct tp_blocked){__VA_ARGS__}, false, __func__);       \
    }                                                                              \
    tp_handle name##_async(PARAMETERS)                                             \
    {                                                                              \
        return tp_magma_blocked((struct tp_blocked){__VA_ARGS__}, true, __func__); \
    }

#define SIZES magma_int_t m, magma_int_t n, magma_int_t nb
#define SET(In, Out) In hA, magma_int_t lda, Out dA, magma_int_t ldda
#define GET(In, Out) In dA, magma_int_t ldda, Out hA, magma_int_t lda
#define SET_SPREAD(In, Out) In hA, magma_int_t lda, Out dA[], magma_int_t ldda
#define GET_SPREAD(In, Out) In const dA[], magma_int_t ldda, Out hA, magma_int_t lda

/* MAGMA's signatures have a workspace, which tilepipe does not need. */
#define TRANSPOSED(MATRICES, In, Out) \
    SIZES, MATRICES(In, Out), [[maybe_unused]] Out dwork, magma_int_t lddw, magma_queue_t queues[2]
#define TRANSPOSED_MGPU(MATRICES, In, Out)                                                      \
    magma_int_t ngpu, SIZES, MATRICES(In, Out), [[maybe_unused]] Out dwork[], magma_int_t lddw, \
        magma_queue_t queues[][2]
#define CYCLIC(MATRICES, In, Out) magma_int_t ngpu, SIZES, MATRICES(In, Out), magma_queue_t queues[]

#define DEFINE_DIRECTION(p, verb, is_get, ONE, SPREAD, In, Out)                                    \
    DEFINE_WITH_TWIN(magmablas_##p##verb##matrix_transpose, TRANSPOSED(ONE, In, Out),              \
                     TP_TRANSPOSED, is_get, sizeof *hA, 1, m, n, nb, hA, lda, dA ? &dA : nullptr,  \
                     ldda, lddw, queues)                                                           \
    DEFINE_WITH_TWIN(magmablas_##p##verb##matrix_transpose_mgpu, TRANSPOSED_MGPU(SPREAD, In, Out), \
                     TP_TRANSPOSED_MGPU, is_get, sizeof *hA, ngpu, m, n, nb, hA, lda, dA, ldda,    \
                     lddw, queues)                                                                 \
    DEFINE_WITH_TWIN(magma_##p##verb##matrix_1D_col_bcyclic, CYCLIC(SPREAD, In, Out),              \
                     TP_COL_CYCLIC, is_get, sizeof *hA, ngpu, m, n, nb, hA, lda, dA, ldda, 0,      \
                     queues)                                                                       \
    DEFINE_WITH_TWIN(magma_##p##verb##matrix_1D_row_bcyclic, CYCLIC(SPREAD, In, Out),              \
                     TP_ROW_CYCLIC, is_get, sizeof *hA, ngpu, m, n, nb, hA, lda, dA, ldda, 0,      \
                     queues)

#define DEFINE_PRECISION(p, In, Out)                          \
    DEFINE_DIRECTION(p, set, false, SET, SET_SPREAD, In, Out) \
    DEFINE_DIRECTION(p, get, true, GET, GET_SPREAD, In, Out)

DEFINE_PRECISION(s, magmaFloat_const_ptr, magmaFloat_ptr)
DEFINE_PRECISION(d, magmaDouble_const_ptr, magmaDouble_ptr)
DEFINE_PRECISION(c, magmaFloatComplex_const_ptr, magmaFloatComplex_ptr)
DEFINE_PRECISION(z, magmaDoubleComplex_const_ptr, magmaDoubleComplex_ptr)
