/** @file
 * Plain copies: `set` goes from host to device, `get` from device to host, and `copy` from device
 * to device. Call them through the macros, which add the call site:
 *
 *     magma_getmatrix(m, n, elemSize, src, ldsrc, dst, lddst, queue)
 *     magma_getvector(n, elemSize, src, incsrc, dst, incdst, queue)
 *
 * The typed forms, such as magma_dgetmatrix, leave out elemSize. Increments must be positive.
 *
 * A copy takes its place in the queue's stream. The blocking forms then wait for the whole queue.
 * The _async forms return at once for pinned memory; a pageable source has been read, and a
 * pageable destination filled. Their value is the copy's tp_handle.
 */
#ifndef MAGMA_COPY_H
#define MAGMA_COPY_H

#include "magma_types.h"

#include <tilepipe/queue.h>

#ifdef __cplusplus
extern "C" {
#endif

#define TP_MAGMA_MATRIX_PARAMETERS                                                          \
    magma_int_t m, magma_int_t n, magma_int_t elemSize, const void *src, magma_int_t ldsrc, \
        void *dst, magma_int_t lddst, magma_queue_t queue, TP_MAGMA_SITE_PARAMETERS
#define TP_MAGMA_VECTOR_PARAMETERS                                                       \
    magma_int_t n, magma_int_t elemSize, const void *src, magma_int_t incsrc, void *dst, \
        magma_int_t incdst, magma_queue_t queue, TP_MAGMA_SITE_PARAMETERS

TP_API void magma_setmatrix_internal(TP_MAGMA_MATRIX_PARAMETERS);
TP_API void magma_getmatrix_internal(TP_MAGMA_MATRIX_PARAMETERS);
TP_API void magma_copymatrix_internal(TP_MAGMA_MATRIX_PARAMETERS);
TP_API void magma_setmatrix_async_internal(TP_MAGMA_MATRIX_PARAMETERS);
TP_API void magma_getmatrix_async_internal(TP_MAGMA_MATRIX_PARAMETERS);
TP_API void magma_copymatrix_async_internal(TP_MAGMA_MATRIX_PARAMETERS);
TP_API void magma_setvector_internal(TP_MAGMA_VECTOR_PARAMETERS);
TP_API void magma_getvector_internal(TP_MAGMA_VECTOR_PARAMETERS);
TP_API void magma_copyvector_internal(TP_MAGMA_VECTOR_PARAMETERS);
TP_API void magma_setvector_async_internal(TP_MAGMA_VECTOR_PARAMETERS);
TP_API void magma_getvector_async_internal(TP_MAGMA_VECTOR_PARAMETERS);
TP_API void magma_copyvector_async_internal(TP_MAGMA_VECTOR_PARAMETERS);

/* MAGMA's symbols return nothing, so the handles come from these. */
TP_API tp_handle tp_magma_setmatrix_async(TP_MAGMA_MATRIX_PARAMETERS);
TP_API tp_handle tp_magma_getmatrix_async(TP_MAGMA_MATRIX_PARAMETERS);
TP_API tp_handle tp_magma_copymatrix_async(TP_MAGMA_MATRIX_PARAMETERS);
TP_API tp_handle tp_magma_setvector_async(TP_MAGMA_VECTOR_PARAMETERS);
TP_API tp_handle tp_magma_getvector_async(TP_MAGMA_VECTOR_PARAMETERS);
TP_API tp_handle tp_magma_copyvector_async(TP_MAGMA_VECTOR_PARAMETERS);

#define magma_setmatrix(...) magma_setmatrix_internal(__VA_ARGS__, TP_MAGMA_SITE)
#define magma_getmatrix(...) magma_getmatrix_internal(__VA_ARGS__, TP_MAGMA_SITE)
#define magma_copymatrix(...) magma_copymatrix_internal(__VA_ARGS__, TP_MAGMA_SITE)
#define magma_setmatrix_async(...) tp_magma_setmatrix_async(__VA_ARGS__, TP_MAGMA_SITE)
#define magma_getmatrix_async(...) tp_magma_getmatrix_async(__VA_ARGS__, TP_MAGMA_SITE)
#define magma_copymatrix_async(...) tp_magma_copymatrix_async(__VA_ARGS__, TP_MAGMA_SITE)
#define magma_setvector(...) magma_setvector_internal(__VA_ARGS__, TP_MAGMA_SITE)
#define magma_getvector(...) magma_getvector_internal(__VA_ARGS__, TP_MAGMA_SITE)
#define magma_copyvector(...) magma_copyvector_internal(__VA_ARGS__, TP_MAGMA_SITE)
#define magma_setvector_async(...) tp_magma_setvector_async(__VA_ARGS__, TP_MAGMA_SITE)
#define magma_getvector_async(...) tp_magma_getvector_async(__VA_ARGS__, TP_MAGMA_SITE)
#define magma_copyvector_async(...) tp_magma_copyvector_async(__VA_ARGS__, TP_MAGMA_SITE)

/* These define magma_<t><verb>{matrix,vector}[_async]_internal for the pointer types given. */
#define TP_MAGMA_TYPED_MATRIX_COPY(t, verb, Source, Destination)                               \
    static inline void magma_##t##verb##matrix_internal(                                       \
        magma_int_t m, magma_int_t n, Source src, magma_int_t ldsrc, Destination dst,          \
        magma_int_t lddst, magma_queue_t queue, TP_MAGMA_SITE_PARAMETERS)                      \
    {                                                                                          \
        magma_##verb##matrix_internal(m, n, sizeof *src, src, ldsrc, dst, lddst, queue, func,  \
                                      file, line);                                             \
    }                                                                                          \
    static inline tp_handle magma_##t##verb##matrix_async_internal(                            \
        magma_int_t m, magma_int_t n, Source src, magma_int_t ldsrc, Destination dst,          \
        magma_int_t lddst, magma_queue_t queue, TP_MAGMA_SITE_PARAMETERS)                      \
    {                                                                                          \
        return tp_magma_##verb##matrix_async(m, n, sizeof *src, src, ldsrc, dst, lddst, queue, \
                                             func, file, line);                                \
    }

#define TP_MAGMA_TYPED_VECTOR_COPY(t, verb, Source, Destination)                                   \
    static inline void magma_##t##verb##vector_internal(                                           \
        magma_int_t n, Source src, magma_int_t incsrc, Destination dst, magma_int_t incdst,        \
        magma_queue_t queue, TP_MAGMA_SITE_PARAMETERS)                                             \
    {                                                                                              \
        magma_##verb##vector_internal(n, sizeof *src, src, incsrc, dst, incdst, queue, func, file, \
                                      line);                                                       \
    }                                                                                              \
    static inline tp_handle magma_##t##verb##vector_async_internal(                                \
        magma_int_t n, Source src, magma_int_t incsrc, Destination dst, magma_int_t incdst,        \
        magma_queue_t queue, TP_MAGMA_SITE_PARAMETERS)                                             \
    {                                                                                              \
        return tp_magma_##verb##vector_async(n, sizeof *src, src, incsrc, dst, incdst, queue,      \
                                             func, file, line);                                    \
    }

#define TP_MAGMA_TYPED_COPIES(SHAPE, t, Name)                                             \
    TP_MAGMA_TYPED_##SHAPE##_COPY(t, set, magma##Name##_const_ptr, magma##Name##_ptr)     \
        TP_MAGMA_TYPED_##SHAPE##_COPY(t, get, magma##Name##_const_ptr, magma##Name##_ptr) \
            TP_MAGMA_TYPED_##SHAPE##_COPY(t, copy, magma##Name##_const_ptr, magma##Name##_ptr)

TP_MAGMA_TYPED_COPIES(MATRIX, i, Int)
TP_MAGMA_TYPED_COPIES(VECTOR, i, Int)
TP_MAGMA_TYPED_COPIES(MATRIX, index_, Index)
TP_MAGMA_TYPED_COPIES(VECTOR, index_, Index)
TP_MAGMA_TYPED_COPIES(VECTOR, uindex_, UIndex)

#define magma_isetmatrix(...) magma_isetmatrix_internal(__VA_ARGS__, TP_MAGMA_SITE)
#define magma_igetmatrix(...) magma_igetmatrix_internal(__VA_ARGS__, TP_MAGMA_SITE)
#define magma_icopymatrix(...) magma_icopymatrix_internal(__VA_ARGS__, TP_MAGMA_SITE)
#define magma_isetmatrix_async(...) magma_isetmatrix_async_internal(__VA_ARGS__, TP_MAGMA_SITE)
#define magma_igetmatrix_async(...) magma_igetmatrix_async_internal(__VA_ARGS__, TP_MAGMA_SITE)
#define magma_icopymatrix_async(...) magma_icopymatrix_async_internal(__VA_ARGS__, TP_MAGMA_SITE)
#define magma_isetvector(...) magma_isetvector_internal(__VA_ARGS__, TP_MAGMA_SITE)
#define magma_igetvector(...) magma_igetvector_internal(__VA_ARGS__, TP_MAGMA_SITE)
#define magma_icopyvector(...) magma_icopyvector_internal(__VA_ARGS__, TP_MAGMA_SITE)
#define magma_isetvector_async(...) magma_isetvector_async_internal(__VA_ARGS__, TP_MAGMA_SITE)
#define magma_igetvector_async(...) magma_igetvector_async_internal(__VA_ARGS__, TP_MAGMA_SITE)
#define magma_icopyvector_async(...) magma_icopyvector_async_internal(__VA_ARGS__, TP_MAGMA_SITE)

#define magma_index_setmatrix(...) magma_index_setmatrix_internal(__VA_ARGS__, TP_MAGMA_SITE)
#define magma_index_getmatrix(...) magma_index_getmatrix_internal(__VA_ARGS__, TP_MAGMA_SITE)
#define magma_index_copymatrix(...) magma_index_copymatrix_internal(__VA_ARGS__, TP_MAGMA_SITE)
#define magma_index_setmatrix_async(...) \
    magma_index_setmatrix_async_internal(__VA_ARGS__, TP_MAGMA_SITE)
#define magma_index_getmatrix_async(...) \
    magma_index_getmatrix_async_internal(__VA_ARGS__, TP_MAGMA_SITE)
#define magma_index_copymatrix_async(...) \
    magma_index_copymatrix_async_internal(__VA_ARGS__, TP_MAGMA_SITE)
#define magma_index_setvector(...) magma_index_setvector_internal(__VA_ARGS__, TP_MAGMA_SITE)
#define magma_index_getvector(...) magma_index_getvector_internal(__VA_ARGS__, TP_MAGMA_SITE)
#define magma_index_copyvector(...) magma_index_copyvector_internal(__VA_ARGS__, TP_MAGMA_SITE)
#define magma_index_setvector_async(...) \
    magma_index_setvector_async_internal(__VA_ARGS__, TP_MAGMA_SITE)
#define magma_index_getvector_async(...) \
    magma_index_getvector_async_internal(__VA_ARGS__, TP_MAGMA_SITE)
#define magma_index_copyvector_async(...) \
    magma_index_copyvector_async_internal(__VA_ARGS__, TP_MAGMA_SITE)

#define magma_uindex_setvector(...) magma_uindex_setvector_internal(__VA_ARGS__, TP_MAGMA_SITE)
#define magma_uindex_getvector(...) magma_uindex_getvector_internal(__VA_ARGS__, TP_MAGMA_SITE)
#define magma_uindex_copyvector(...) magma_uindex_copyvector_internal(__VA_ARGS__, TP_MAGMA_SITE)
#define magma_uindex_setvector_async(...) \
    magma_uindex_setvector_async_internal(__VA_ARGS__, TP_MAGMA_SITE)
#define magma_uindex_getvector_async(...) \
    magma_uindex_getvector_async_internal(__VA_ARGS__, TP_MAGMA_SITE)
#define magma_uindex_copyvector_async(...) \
    magma_uindex_copyvector_async_internal(__VA_ARGS__, TP_MAGMA_SITE)

#ifdef __cplusplus
}
#endif
#endif
