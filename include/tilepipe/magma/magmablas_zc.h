/** @file
 * Conversions between double and single complex. magmablas.h states their contracts. */
#ifndef MAGMABLAS_ZC_H
#define MAGMABLAS_ZC_H

#include "magma_copy.h"

#ifdef __cplusplus
extern "C" {
#endif

TP_API void magmablas_zlag2c(magma_int_t m, magma_int_t n, const magmaDoubleComplex *src,
                             magma_int_t ldsrc, magmaFloatComplex *dst, magma_int_t lddst,
                             magma_queue_t queue, magma_int_t *info);
TP_API void magmablas_zlat2c(magma_uplo_t uplo, magma_int_t n, const magmaDoubleComplex *src,
                             magma_int_t ldsrc, magmaFloatComplex *dst, magma_int_t lddst,
                             magma_queue_t queue, magma_int_t *info);
TP_API void magmablas_clag2z(magma_int_t m, magma_int_t n, const magmaFloatComplex *src,
                             magma_int_t ldsrc, magmaDoubleComplex *dst, magma_int_t lddst,
                             magma_queue_t queue, magma_int_t *info);
TP_API void magmablas_clat2z(magma_uplo_t uplo, magma_int_t n, const magmaFloatComplex *src,
                             magma_int_t ldsrc, magmaDoubleComplex *dst, magma_int_t lddst,
                             magma_queue_t queue, magma_int_t *info);

#ifdef __cplusplus
}
#endif
#endif
