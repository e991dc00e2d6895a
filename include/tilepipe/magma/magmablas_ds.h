/** @file
 * Conversions between double and single. magmablas.h states their contracts. */
#ifndef MAGMABLAS_DS_H
#define MAGMABLAS_DS_H

#include "magma_copy.h"

#ifdef __cplusplus
extern "C" {
#endif

TP_API void magmablas_dlag2s(magma_int_t m, magma_int_t n, const double *src, magma_int_t ldsrc,
                             float *dst, magma_int_t lddst, magma_queue_t queue, magma_int_t *info);
TP_API void magmablas_dlat2s(magma_uplo_t uplo, magma_int_t n, const double *src, magma_int_t ldsrc,
                             float *dst, magma_int_t lddst, magma_queue_t queue, magma_int_t *info);
TP_API void magmablas_slag2d(magma_int_t m, magma_int_t n, const float *src, magma_int_t ldsrc,
                             double *dst, magma_int_t lddst, magma_queue_t queue,
                             magma_int_t *info);
TP_API void magmablas_slat2d(magma_uplo_t uplo, magma_int_t n, const float *src, magma_int_t ldsrc,
                             double *dst, magma_int_t lddst, magma_queue_t queue,
                             magma_int_t *info);

#ifdef __cplusplus
}
#endif
#endif
