/** @file
 * Transfers in double complex. magma_copy.h and magmablas.h state their contracts. */
#ifndef MAGMABLAS_Z_H
#define MAGMABLAS_Z_H

#include "magma_copy.h"

#ifdef __cplusplus
extern "C" {
#endif

TP_MAGMA_TYPED_COPIES(MATRIX, z, DoubleComplex)
TP_MAGMA_TYPED_COPIES(VECTOR, z, DoubleComplex)

#define magma_zsetmatrix(...) magma_zsetmatrix_internal(__VA_ARGS__, TP_MAGMA_SITE)
#define magma_zgetmatrix(...) magma_zgetmatrix_internal(__VA_ARGS__, TP_MAGMA_SITE)
#define magma_zcopymatrix(...) magma_zcopymatrix_internal(__VA_ARGS__, TP_MAGMA_SITE)
#define magma_zsetmatrix_async(...) magma_zsetmatrix_async_internal(__VA_ARGS__, TP_MAGMA_SITE)
#define magma_zgetmatrix_async(...) magma_zgetmatrix_async_internal(__VA_ARGS__, TP_MAGMA_SITE)
#define magma_zcopymatrix_async(...) magma_zcopymatrix_async_internal(__VA_ARGS__, TP_MAGMA_SITE)
#define magma_zsetvector(...) magma_zsetvector_internal(__VA_ARGS__, TP_MAGMA_SITE)
#define magma_zgetvector(...) magma_zgetvector_internal(__VA_ARGS__, TP_MAGMA_SITE)
#define magma_zcopyvector(...) magma_zcopyvector_internal(__VA_ARGS__, TP_MAGMA_SITE)
#define magma_zsetvector_async(...) magma_zsetvector_async_internal(__VA_ARGS__, TP_MAGMA_SITE)
#define magma_zgetvector_async(...) magma_zgetvector_async_internal(__VA_ARGS__, TP_MAGMA_SITE)
#define magma_zcopyvector_async(...) magma_zcopyvector_async_internal(__VA_ARGS__, TP_MAGMA_SITE)

TP_API void magmablas_zsetmatrix_transpose(magma_int_t m, magma_int_t n, magma_int_t nb,
                                           const magmaDoubleComplex *hA, magma_int_t lda,
                                           magmaDoubleComplex *dA, magma_int_t ldda,
                                           magmaDoubleComplex *dwork, magma_int_t lddw,
                                           magma_queue_t queues[2]);
TP_API void magmablas_zgetmatrix_transpose(magma_int_t m, magma_int_t n, magma_int_t nb,
                                           const magmaDoubleComplex *dA, magma_int_t ldda,
                                           magmaDoubleComplex *hA, magma_int_t lda,
                                           magmaDoubleComplex *dwork, magma_int_t lddw,
                                           magma_queue_t queues[2]);
TP_API void magmablas_zsetmatrix_transpose_mgpu(magma_int_t ngpu, magma_int_t m, magma_int_t n,
                                                magma_int_t nb, const magmaDoubleComplex *hA,
                                                magma_int_t lda, magmaDoubleComplex *dA[],
                                                magma_int_t ldda, magmaDoubleComplex *dwork[],
                                                magma_int_t lddw, magma_queue_t queues[][2]);
TP_API void magmablas_zgetmatrix_transpose_mgpu(magma_int_t ngpu, magma_int_t m, magma_int_t n,
                                                magma_int_t nb,
                                                const magmaDoubleComplex *const dA[],
                                                magma_int_t ldda, magmaDoubleComplex *hA,
                                                magma_int_t lda, magmaDoubleComplex *dwork[],
                                                magma_int_t lddw, magma_queue_t queues[][2]);
TP_API void magma_zsetmatrix_1D_col_bcyclic(magma_int_t ngpu, magma_int_t m, magma_int_t n,
                                            magma_int_t nb, const magmaDoubleComplex *hA,
                                            magma_int_t lda, magmaDoubleComplex *dA[],
                                            magma_int_t ldda, magma_queue_t queues[]);
TP_API void magma_zgetmatrix_1D_col_bcyclic(magma_int_t ngpu, magma_int_t m, magma_int_t n,
                                            magma_int_t nb, const magmaDoubleComplex *const dA[],
                                            magma_int_t ldda, magmaDoubleComplex *hA,
                                            magma_int_t lda, magma_queue_t queues[]);
TP_API void magma_zsetmatrix_1D_row_bcyclic(magma_int_t ngpu, magma_int_t m, magma_int_t n,
                                            magma_int_t nb, const magmaDoubleComplex *hA,
                                            magma_int_t lda, magmaDoubleComplex *dA[],
                                            magma_int_t ldda, magma_queue_t queues[]);
TP_API void magma_zgetmatrix_1D_row_bcyclic(magma_int_t ngpu, magma_int_t m, magma_int_t n,
                                            magma_int_t nb, const magmaDoubleComplex *const dA[],
                                            magma_int_t ldda, magmaDoubleComplex *hA,
                                            magma_int_t lda, magma_queue_t queues[]);

TP_API tp_handle magmablas_zsetmatrix_transpose_async(magma_int_t m, magma_int_t n, magma_int_t nb,
                                                      const magmaDoubleComplex *hA, magma_int_t lda,
                                                      magmaDoubleComplex *dA, magma_int_t ldda,
                                                      magmaDoubleComplex *dwork, magma_int_t lddw,
                                                      magma_queue_t queues[2]);
TP_API tp_handle magmablas_zgetmatrix_transpose_async(magma_int_t m, magma_int_t n, magma_int_t nb,
                                                      const magmaDoubleComplex *dA,
                                                      magma_int_t ldda, magmaDoubleComplex *hA,
                                                      magma_int_t lda, magmaDoubleComplex *dwork,
                                                      magma_int_t lddw, magma_queue_t queues[2]);
TP_API tp_handle magmablas_zsetmatrix_transpose_mgpu_async(
    magma_int_t ngpu, magma_int_t m, magma_int_t n, magma_int_t nb, const magmaDoubleComplex *hA,
    magma_int_t lda, magmaDoubleComplex *dA[], magma_int_t ldda, magmaDoubleComplex *dwork[],
    magma_int_t lddw, magma_queue_t queues[][2]);
TP_API tp_handle magmablas_zgetmatrix_transpose_mgpu_async(
    magma_int_t ngpu, magma_int_t m, magma_int_t n, magma_int_t nb,
    const magmaDoubleComplex *const dA[], magma_int_t ldda, magmaDoubleComplex *hA, magma_int_t lda,
    magmaDoubleComplex *dwork[], magma_int_t lddw, magma_queue_t queues[][2]);
TP_API tp_handle magma_zsetmatrix_1D_col_bcyclic_async(magma_int_t ngpu, magma_int_t m,
                                                       magma_int_t n, magma_int_t nb,
                                                       const magmaDoubleComplex *hA,
                                                       magma_int_t lda, magmaDoubleComplex *dA[],
                                                       magma_int_t ldda, magma_queue_t queues[]);
TP_API tp_handle magma_zgetmatrix_1D_col_bcyclic_async(magma_int_t ngpu, magma_int_t m,
                                                       magma_int_t n, magma_int_t nb,
                                                       const magmaDoubleComplex *const dA[],
                                                       magma_int_t ldda, magmaDoubleComplex *hA,
                                                       magma_int_t lda, magma_queue_t queues[]);
TP_API tp_handle magma_zsetmatrix_1D_row_bcyclic_async(magma_int_t ngpu, magma_int_t m,
                                                       magma_int_t n, magma_int_t nb,
                                                       const magmaDoubleComplex *hA,
                                                       magma_int_t lda, magmaDoubleComplex *dA[],
                                                       magma_int_t ldda, magma_queue_t queues[]);
TP_API tp_handle magma_zgetmatrix_1D_row_bcyclic_async(magma_int_t ngpu, magma_int_t m,
                                                       magma_int_t n, magma_int_t nb,
                                                       const magmaDoubleComplex *const dA[],
                                                       magma_int_t ldda, magmaDoubleComplex *hA,
                                                       magma_int_t lda, magma_queue_t queues[]);

TP_API void magmablas_ztranspose(magma_int_t m, magma_int_t n, const magmaDoubleComplex *src,
                                 magma_int_t ldsrc, magmaDoubleComplex *dst, magma_int_t lddst,
                                 magma_queue_t queue);
TP_API void magmablas_ztranspose_conj(magma_int_t m, magma_int_t n, const magmaDoubleComplex *src,
                                      magma_int_t ldsrc, magmaDoubleComplex *dst, magma_int_t lddst,
                                      magma_queue_t queue);
TP_API void magmablas_zlacpy(magma_uplo_t uplo, magma_int_t m, magma_int_t n,
                             const magmaDoubleComplex *src, magma_int_t ldsrc,
                             magmaDoubleComplex *dst, magma_int_t lddst, magma_queue_t queue);

#ifdef __cplusplus
}
#endif
#endif
