/** @file
 * Transfers in single complex. magma_copy.h and magmablas.h state their contracts. */
#ifndef MAGMABLAS_C_H
#define MAGMABLAS_C_H

#include "magma_copy.h"

#ifdef __cplusplus
extern "C" {
#endif

TP_MAGMA_TYPED_COPIES(MATRIX, c, FloatComplex)
TP_MAGMA_TYPED_COPIES(VECTOR, c, FloatComplex)

#define magma_csetmatrix(...) magma_csetmatrix_internal(__VA_ARGS__, TP_MAGMA_SITE)
#define magma_cgetmatrix(...) magma_cgetmatrix_internal(__VA_ARGS__, TP_MAGMA_SITE)
#define magma_ccopymatrix(...) magma_ccopymatrix_internal(__VA_ARGS__, TP_MAGMA_SITE)
#define magma_csetmatrix_async(...) magma_csetmatrix_async_internal(__VA_ARGS__, TP_MAGMA_SITE)
#define magma_cgetmatrix_async(...) magma_cgetmatrix_async_internal(__VA_ARGS__, TP_MAGMA_SITE)
#define magma_ccopymatrix_async(...) magma_ccopymatrix_async_internal(__VA_ARGS__, TP_MAGMA_SITE)
#define magma_csetvector(...) magma_csetvector_internal(__VA_ARGS__, TP_MAGMA_SITE)
#define magma_cgetvector(...) magma_cgetvector_internal(__VA_ARGS__, TP_MAGMA_SITE)
#define magma_ccopyvector(...) magma_ccopyvector_internal(__VA_ARGS__, TP_MAGMA_SITE)
#define magma_csetvector_async(...) magma_csetvector_async_internal(__VA_ARGS__, TP_MAGMA_SITE)
#define magma_cgetvector_async(...) magma_cgetvector_async_internal(__VA_ARGS__, TP_MAGMA_SITE)
#define magma_ccopyvector_async(...) magma_ccopyvector_async_internal(__VA_ARGS__, TP_MAGMA_SITE)

TP_API void magmablas_csetmatrix_transpose(magma_int_t m, magma_int_t n, magma_int_t nb,
                                           const magmaFloatComplex *hA, magma_int_t lda,
                                           magmaFloatComplex *dA, magma_int_t ldda,
                                           magmaFloatComplex *dwork, magma_int_t lddw,
                                           magma_queue_t queues[2]);
TP_API void magmablas_cgetmatrix_transpose(magma_int_t m, magma_int_t n, magma_int_t nb,
                                           const magmaFloatComplex *dA, magma_int_t ldda,
                                           magmaFloatComplex *hA, magma_int_t lda,
                                           magmaFloatComplex *dwork, magma_int_t lddw,
                                           magma_queue_t queues[2]);
TP_API void magmablas_csetmatrix_transpose_mgpu(magma_int_t ngpu, magma_int_t m, magma_int_t n,
                                                magma_int_t nb, const magmaFloatComplex *hA,
                                                magma_int_t lda, magmaFloatComplex *dA[],
                                                magma_int_t ldda, magmaFloatComplex *dwork[],
                                                magma_int_t lddw, magma_queue_t queues[][2]);
TP_API void magmablas_cgetmatrix_transpose_mgpu(magma_int_t ngpu, magma_int_t m, magma_int_t n,
                                                magma_int_t nb, const magmaFloatComplex *const dA[],
                                                magma_int_t ldda, magmaFloatComplex *hA,
                                                magma_int_t lda, magmaFloatComplex *dwork[],
                                                magma_int_t lddw, magma_queue_t queues[][2]);
TP_API void magma_csetmatrix_1D_col_bcyclic(magma_int_t ngpu, magma_int_t m, magma_int_t n,
                                            magma_int_t nb, const magmaFloatComplex *hA,
                                            magma_int_t lda, magmaFloatComplex *dA[],
                                            magma_int_t ldda, magma_queue_t queues[]);
TP_API void magma_cgetmatrix_1D_col_bcyclic(magma_int_t ngpu, magma_int_t m, magma_int_t n,
                                            magma_int_t nb, const magmaFloatComplex *const dA[],
                                            magma_int_t ldda, magmaFloatComplex *hA,
                                            magma_int_t lda, magma_queue_t queues[]);
TP_API void magma_csetmatrix_1D_row_bcyclic(magma_int_t ngpu, magma_int_t m, magma_int_t n,
                                            magma_int_t nb, const magmaFloatComplex *hA,
                                            magma_int_t lda, magmaFloatComplex *dA[],
                                            magma_int_t ldda, magma_queue_t queues[]);
TP_API void magma_cgetmatrix_1D_row_bcyclic(magma_int_t ngpu, magma_int_t m, magma_int_t n,
                                            magma_int_t nb, const magmaFloatComplex *const dA[],
                                            magma_int_t ldda, magmaFloatComplex *hA,
                                            magma_int_t lda, magma_queue_t queues[]);

TP_API tp_handle magmablas_csetmatrix_transpose_async(magma_int_t m, magma_int_t n, magma_int_t nb,
                                                      const magmaFloatComplex *hA, magma_int_t lda,
                                                      magmaFloatComplex *dA, magma_int_t ldda,
                                                      magmaFloatComplex *dwork, magma_int_t lddw,
                                                      magma_queue_t queues[2]);
TP_API tp_handle magmablas_cgetmatrix_transpose_async(magma_int_t m, magma_int_t n, magma_int_t nb,
                                                      const magmaFloatComplex *dA, magma_int_t ldda,
                                                      magmaFloatComplex *hA, magma_int_t lda,
                                                      magmaFloatComplex *dwork, magma_int_t lddw,
                                                      magma_queue_t queues[2]);
TP_API tp_handle magmablas_csetmatrix_transpose_mgpu_async(
    magma_int_t ngpu, magma_int_t m, magma_int_t n, magma_int_t nb, const magmaFloatComplex *hA,
    magma_int_t lda, magmaFloatComplex *dA[], magma_int_t ldda, magmaFloatComplex *dwork[],
    magma_int_t lddw, magma_queue_t queues[][2]);
TP_API tp_handle magmablas_cgetmatrix_transpose_mgpu_async(
    magma_int_t ngpu, magma_int_t m, magma_int_t n, magma_int_t nb,
    const magmaFloatComplex *const dA[], magma_int_t ldda, magmaFloatComplex *hA, magma_int_t lda,
    magmaFloatComplex *dwork[], magma_int_t lddw, magma_queue_t queues[][2]);
TP_API tp_handle magma_csetmatrix_1D_col_bcyclic_async(magma_int_t ngpu, magma_int_t m,
                                                       magma_int_t n, magma_int_t nb,
                                                       const magmaFloatComplex *hA, magma_int_t lda,
                                                       magmaFloatComplex *dA[], magma_int_t ldda,
                                                       magma_queue_t queues[]);
TP_API tp_handle magma_cgetmatrix_1D_col_bcyclic_async(magma_int_t ngpu, magma_int_t m,
                                                       magma_int_t n, magma_int_t nb,
                                                       const magmaFloatComplex *const dA[],
                                                       magma_int_t ldda, magmaFloatComplex *hA,
                                                       magma_int_t lda, magma_queue_t queues[]);
TP_API tp_handle magma_csetmatrix_1D_row_bcyclic_async(magma_int_t ngpu, magma_int_t m,
                                                       magma_int_t n, magma_int_t nb,
                                                       const magmaFloatComplex *hA, magma_int_t lda,
                                                       magmaFloatComplex *dA[], magma_int_t ldda,
                                                       magma_queue_t queues[]);
TP_API tp_handle magma_cgetmatrix_1D_row_bcyclic_async(magma_int_t ngpu, magma_int_t m,
                                                       magma_int_t n, magma_int_t nb,
                                                       const magmaFloatComplex *const dA[],
                                                       magma_int_t ldda, magmaFloatComplex *hA,
                                                       magma_int_t lda, magma_queue_t queues[]);

TP_API void magmablas_ctranspose(magma_int_t m, magma_int_t n, const magmaFloatComplex *src,
                                 magma_int_t ldsrc, magmaFloatComplex *dst, magma_int_t lddst,
                                 magma_queue_t queue);
TP_API void magmablas_ctranspose_conj(magma_int_t m, magma_int_t n, const magmaFloatComplex *src,
                                      magma_int_t ldsrc, magmaFloatComplex *dst, magma_int_t lddst,
                                      magma_queue_t queue);
TP_API void magmablas_clacpy(magma_uplo_t uplo, magma_int_t m, magma_int_t n,
                             const magmaFloatComplex *src, magma_int_t ldsrc,
                             magmaFloatComplex *dst, magma_int_t lddst, magma_queue_t queue);

#ifdef __cplusplus
}
#endif
#endif
