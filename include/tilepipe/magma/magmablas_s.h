/** @file
 * Transfers in single precision. magma_copy.h and magmablas.h state their contracts. */
#ifndef MAGMABLAS_S_H
#define MAGMABLAS_S_H

#include "magma_copy.h"

#ifdef __cplusplus
extern "C" {
#endif

TP_MAGMA_TYPED_COPIES(MATRIX, s, Float)
TP_MAGMA_TYPED_COPIES(VECTOR, s, Float)

#define magma_ssetmatrix(...) magma_ssetmatrix_internal(__VA_ARGS__, TP_MAGMA_SITE)
#define magma_sgetmatrix(...) magma_sgetmatrix_internal(__VA_ARGS__, TP_MAGMA_SITE)
#define magma_scopymatrix(...) magma_scopymatrix_internal(__VA_ARGS__, TP_MAGMA_SITE)
#define magma_ssetmatrix_async(...) magma_ssetmatrix_async_internal(__VA_ARGS__, TP_MAGMA_SITE)
#define magma_sgetmatrix_async(...) magma_sgetmatrix_async_internal(__VA_ARGS__, TP_MAGMA_SITE)
#define magma_scopymatrix_async(...) magma_scopymatrix_async_internal(__VA_ARGS__, TP_MAGMA_SITE)
#define magma_ssetvector(...) magma_ssetvector_internal(__VA_ARGS__, TP_MAGMA_SITE)
#define magma_sgetvector(...) magma_sgetvector_internal(__VA_ARGS__, TP_MAGMA_SITE)
#define magma_scopyvector(...) magma_scopyvector_internal(__VA_ARGS__, TP_MAGMA_SITE)
#define magma_ssetvector_async(...) magma_ssetvector_async_internal(__VA_ARGS__, TP_MAGMA_SITE)
#define magma_sgetvector_async(...) magma_sgetvector_async_internal(__VA_ARGS__, TP_MAGMA_SITE)
#define magma_scopyvector_async(...) magma_scopyvector_async_internal(__VA_ARGS__, TP_MAGMA_SITE)

TP_API void magmablas_ssetmatrix_transpose(magma_int_t m, magma_int_t n, magma_int_t nb,
                                           const float *hA, magma_int_t lda, float *dA,
                                           magma_int_t ldda, float *dwork, magma_int_t lddw,
                                           magma_queue_t queues[2]);
TP_API void magmablas_sgetmatrix_transpose(magma_int_t m, magma_int_t n, magma_int_t nb,
                                           const float *dA, magma_int_t ldda, float *hA,
                                           magma_int_t lda, float *dwork, magma_int_t lddw,
                                           magma_queue_t queues[2]);
TP_API void magmablas_ssetmatrix_transpose_mgpu(magma_int_t ngpu, magma_int_t m, magma_int_t n,
                                                magma_int_t nb, const float *hA, magma_int_t lda,
                                                float *dA[], magma_int_t ldda, float *dwork[],
                                                magma_int_t lddw, magma_queue_t queues[][2]);
TP_API void magmablas_sgetmatrix_transpose_mgpu(magma_int_t ngpu, magma_int_t m, magma_int_t n,
                                                magma_int_t nb, const float *const dA[],
                                                magma_int_t ldda, float *hA, magma_int_t lda,
                                                float *dwork[], magma_int_t lddw,
                                                magma_queue_t queues[][2]);
TP_API void magma_ssetmatrix_1D_col_bcyclic(magma_int_t ngpu, magma_int_t m, magma_int_t n,
                                            magma_int_t nb, const float *hA, magma_int_t lda,
                                            float *dA[], magma_int_t ldda, magma_queue_t queues[]);
TP_API void magma_sgetmatrix_1D_col_bcyclic(magma_int_t ngpu, magma_int_t m, magma_int_t n,
                                            magma_int_t nb, const float *const dA[],
                                            magma_int_t ldda, float *hA, magma_int_t lda,
                                            magma_queue_t queues[]);
TP_API void magma_ssetmatrix_1D_row_bcyclic(magma_int_t ngpu, magma_int_t m, magma_int_t n,
                                            magma_int_t nb, const float *hA, magma_int_t lda,
                                            float *dA[], magma_int_t ldda, magma_queue_t queues[]);
TP_API void magma_sgetmatrix_1D_row_bcyclic(magma_int_t ngpu, magma_int_t m, magma_int_t n,
                                            magma_int_t nb, const float *const dA[],
                                            magma_int_t ldda, float *hA, magma_int_t lda,
                                            magma_queue_t queues[]);

TP_API tp_handle magmablas_ssetmatrix_transpose_async(magma_int_t m, magma_int_t n, magma_int_t nb,
                                                      const float *hA, magma_int_t lda, float *dA,
                                                      magma_int_t ldda, float *dwork,
                                                      magma_int_t lddw, magma_queue_t queues[2]);
TP_API tp_handle magmablas_sgetmatrix_transpose_async(magma_int_t m, magma_int_t n, magma_int_t nb,
                                                      const float *dA, magma_int_t ldda, float *hA,
                                                      magma_int_t lda, float *dwork,
                                                      magma_int_t lddw, magma_queue_t queues[2]);
TP_API tp_handle magmablas_ssetmatrix_transpose_mgpu_async(magma_int_t ngpu, magma_int_t m,
                                                           magma_int_t n, magma_int_t nb,
                                                           const float *hA, magma_int_t lda,
                                                           float *dA[], magma_int_t ldda,
                                                           float *dwork[], magma_int_t lddw,
                                                           magma_queue_t queues[][2]);
TP_API tp_handle magmablas_sgetmatrix_transpose_mgpu_async(
    magma_int_t ngpu, magma_int_t m, magma_int_t n, magma_int_t nb, const float *const dA[],
    magma_int_t ldda, float *hA, magma_int_t lda, float *dwork[], magma_int_t lddw,
    magma_queue_t queues[][2]);
TP_API tp_handle magma_ssetmatrix_1D_col_bcyclic_async(magma_int_t ngpu, magma_int_t m,
                                                       magma_int_t n, magma_int_t nb,
                                                       const float *hA, magma_int_t lda,
                                                       float *dA[], magma_int_t ldda,
                                                       magma_queue_t queues[]);
TP_API tp_handle magma_sgetmatrix_1D_col_bcyclic_async(magma_int_t ngpu, magma_int_t m,
                                                       magma_int_t n, magma_int_t nb,
                                                       const float *const dA[], magma_int_t ldda,
                                                       float *hA, magma_int_t lda,
                                                       magma_queue_t queues[]);
TP_API tp_handle magma_ssetmatrix_1D_row_bcyclic_async(magma_int_t ngpu, magma_int_t m,
                                                       magma_int_t n, magma_int_t nb,
                                                       const float *hA, magma_int_t lda,
                                                       float *dA[], magma_int_t ldda,
                                                       magma_queue_t queues[]);
TP_API tp_handle magma_sgetmatrix_1D_row_bcyclic_async(magma_int_t ngpu, magma_int_t m,
                                                       magma_int_t n, magma_int_t nb,
                                                       const float *const dA[], magma_int_t ldda,
                                                       float *hA, magma_int_t lda,
                                                       magma_queue_t queues[]);

TP_API void magmablas_stranspose(magma_int_t m, magma_int_t n, const float *src, magma_int_t ldsrc,
                                 float *dst, magma_int_t lddst, magma_queue_t queue);
TP_API void magmablas_slacpy(magma_uplo_t uplo, magma_int_t m, magma_int_t n, const float *src,
                             magma_int_t ldsrc, float *dst, magma_int_t lddst, magma_queue_t queue);

#ifdef __cplusplus
}
#endif
#endif
