/** @file
 * Transfers in double precision. magma_copy.h and magmablas.h state their contracts. */
#ifndef MAGMABLAS_D_H
#define MAGMABLAS_D_H

#include "magma_copy.h"

#ifdef __cplusplus
extern "C" {
#endif

TP_MAGMA_TYPED_COPIES(MATRIX, d, Double)
TP_MAGMA_TYPED_COPIES(VECTOR, d, Double)

#define magma_dsetmatrix(...) magma_dsetmatrix_internal(__VA_ARGS__, TP_MAGMA_SITE)
#define magma_dgetmatrix(...) magma_dgetmatrix_internal(__VA_ARGS__, TP_MAGMA_SITE)
#define magma_dcopymatrix(...) magma_dcopymatrix_internal(__VA_ARGS__, TP_MAGMA_SITE)
#define magma_dsetmatrix_async(...) magma_dsetmatrix_async_internal(__VA_ARGS__, TP_MAGMA_SITE)
#define magma_dgetmatrix_async(...) magma_dgetmatrix_async_internal(__VA_ARGS__, TP_MAGMA_SITE)
#define magma_dcopymatrix_async(...) magma_dcopymatrix_async_internal(__VA_ARGS__, TP_MAGMA_SITE)
#define magma_dsetvector(...) magma_dsetvector_internal(__VA_ARGS__, TP_MAGMA_SITE)
#define magma_dgetvector(...) magma_dgetvector_internal(__VA_ARGS__, TP_MAGMA_SITE)
#define magma_dcopyvector(...) magma_dcopyvector_internal(__VA_ARGS__, TP_MAGMA_SITE)
#define magma_dsetvector_async(...) magma_dsetvector_async_internal(__VA_ARGS__, TP_MAGMA_SITE)
#define magma_dgetvector_async(...) magma_dgetvector_async_internal(__VA_ARGS__, TP_MAGMA_SITE)
#define magma_dcopyvector_async(...) magma_dcopyvector_async_internal(__VA_ARGS__, TP_MAGMA_SITE)

TP_API void magmablas_dsetmatrix_transpose(magma_int_t m, magma_int_t n, magma_int_t nb,
                                           const double *hA, magma_int_t lda, double *dA,
                                           magma_int_t ldda, double *dwork, magma_int_t lddw,
                                           magma_queue_t queues[2]);
TP_API void magmablas_dgetmatrix_transpose(magma_int_t m, magma_int_t n, magma_int_t nb,
                                           const double *dA, magma_int_t ldda, double *hA,
                                           magma_int_t lda, double *dwork, magma_int_t lddw,
                                           magma_queue_t queues[2]);
TP_API void magmablas_dsetmatrix_transpose_mgpu(magma_int_t ngpu, magma_int_t m, magma_int_t n,
                                                magma_int_t nb, const double *hA, magma_int_t lda,
                                                double *dA[], magma_int_t ldda, double *dwork[],
                                                magma_int_t lddw, magma_queue_t queues[][2]);
TP_API void magmablas_dgetmatrix_transpose_mgpu(magma_int_t ngpu, magma_int_t m, magma_int_t n,
                                                magma_int_t nb, const double *const dA[],
                                                magma_int_t ldda, double *hA, magma_int_t lda,
                                                double *dwork[], magma_int_t lddw,
                                                magma_queue_t queues[][2]);
TP_API void magma_dsetmatrix_1D_col_bcyclic(magma_int_t ngpu, magma_int_t m, magma_int_t n,
                                            magma_int_t nb, const double *hA, magma_int_t lda,
                                            double *dA[], magma_int_t ldda, magma_queue_t queues[]);
TP_API void magma_dgetmatrix_1D_col_bcyclic(magma_int_t ngpu, magma_int_t m, magma_int_t n,
                                            magma_int_t nb, const double *const dA[],
                                            magma_int_t ldda, double *hA, magma_int_t lda,
                                            magma_queue_t queues[]);
TP_API void magma_dsetmatrix_1D_row_bcyclic(magma_int_t ngpu, magma_int_t m, magma_int_t n,
                                            magma_int_t nb, const double *hA, magma_int_t lda,
                                            double *dA[], magma_int_t ldda, magma_queue_t queues[]);
TP_API void magma_dgetmatrix_1D_row_bcyclic(magma_int_t ngpu, magma_int_t m, magma_int_t n,
                                            magma_int_t nb, const double *const dA[],
                                            magma_int_t ldda, double *hA, magma_int_t lda,
                                            magma_queue_t queues[]);

TP_API tp_handle magmablas_dsetmatrix_transpose_async(magma_int_t m, magma_int_t n, magma_int_t nb,
                                                      const double *hA, magma_int_t lda, double *dA,
                                                      magma_int_t ldda, double *dwork,
                                                      magma_int_t lddw, magma_queue_t queues[2]);
TP_API tp_handle magmablas_dgetmatrix_transpose_async(magma_int_t m, magma_int_t n, magma_int_t nb,
                                                      const double *dA, magma_int_t ldda,
                                                      double *hA, magma_int_t lda, double *dwork,
                                                      magma_int_t lddw, magma_queue_t queues[2]);
TP_API tp_handle magmablas_dsetmatrix_transpose_mgpu_async(magma_int_t ngpu, magma_int_t m,
                                                           magma_int_t n, magma_int_t nb,
                                                           const double *hA, magma_int_t lda,
                                                           double *dA[], magma_int_t ldda,
                                                           double *dwork[], magma_int_t lddw,
                                                           magma_queue_t queues[][2]);
TP_API tp_handle magmablas_dgetmatrix_transpose_mgpu_async(
    magma_int_t ngpu, magma_int_t m, magma_int_t n, magma_int_t nb, const double *const dA[],
    magma_int_t ldda, double *hA, magma_int_t lda, double *dwork[], magma_int_t lddw,
    magma_queue_t queues[][2]);
TP_API tp_handle magma_dsetmatrix_1D_col_bcyclic_async(magma_int_t ngpu, magma_int_t m,
                                                       magma_int_t n, magma_int_t nb,
                                                       const double *hA, magma_int_t lda,
                                                       double *dA[], magma_int_t ldda,
                                                       magma_queue_t queues[]);
TP_API tp_handle magma_dgetmatrix_1D_col_bcyclic_async(magma_int_t ngpu, magma_int_t m,
                                                       magma_int_t n, magma_int_t nb,
                                                       const double *const dA[], magma_int_t ldda,
                                                       double *hA, magma_int_t lda,
                                                       magma_queue_t queues[]);
TP_API tp_handle magma_dsetmatrix_1D_row_bcyclic_async(magma_int_t ngpu, magma_int_t m,
                                                       magma_int_t n, magma_int_t nb,
                                                       const double *hA, magma_int_t lda,
                                                       double *dA[], magma_int_t ldda,
                                                       magma_queue_t queues[]);
TP_API tp_handle magma_dgetmatrix_1D_row_bcyclic_async(magma_int_t ngpu, magma_int_t m,
                                                       magma_int_t n, magma_int_t nb,
                                                       const double *const dA[], magma_int_t ldda,
                                                       double *hA, magma_int_t lda,
                                                       magma_queue_t queues[]);

TP_API void magmablas_dtranspose(magma_int_t m, magma_int_t n, const double *src, magma_int_t ldsrc,
                                 double *dst, magma_int_t lddst, magma_queue_t queue);
TP_API void magmablas_dlacpy(magma_uplo_t uplo, magma_int_t m, magma_int_t n, const double *src,
                             magma_int_t ldsrc, double *dst, magma_int_t lddst,
                             magma_queue_t queue);

#ifdef __cplusplus
}
#endif
#endif
