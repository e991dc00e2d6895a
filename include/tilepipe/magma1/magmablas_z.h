/** @file
 * Routines in double complex. magmablas.h states their contracts. */
#ifndef MAGMABLAS1_Z_H
#define MAGMABLAS1_Z_H

#include "magma1_types.h"

TP_MAGMA1_MATRIX(magma_zsetmatrix, TP_MAGMA1_SET, cuDoubleComplex)
TP_MAGMA1_MATRIX(magma_zgetmatrix, TP_MAGMA1_GET, cuDoubleComplex)
TP_MAGMA1_MATRIX(magma_zcopymatrix, TP_MAGMA1_COPY, cuDoubleComplex)
TP_MAGMA1_VECTOR(magma_zsetvector, TP_MAGMA1_SET, cuDoubleComplex)
TP_MAGMA1_VECTOR(magma_zgetvector, TP_MAGMA1_GET, cuDoubleComplex)
TP_MAGMA1_TRANSPOSE(magmablas_ztranspose, cuDoubleComplex, TP_COMPLEX_DOUBLE, TP_TRANSPOSE)
TP_MAGMA1_TRANSPOSE(magmablas_ztranspose2, cuDoubleComplex, TP_COMPLEX_DOUBLE, TP_TRANSPOSE)
TP_MAGMA1_TRANSPOSE(magmablas_ztranspose_conj, cuDoubleComplex, TP_COMPLEX_DOUBLE,
                    TP_CONJ_TRANSPOSE)
TP_MAGMA1_LACPY(magmablas_zlacpy, cuDoubleComplex, TP_COMPLEX_DOUBLE)

#endif
