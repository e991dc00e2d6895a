/** @file
 * Routines in single complex. magmablas.h states their contracts. */
#ifndef MAGMABLAS1_C_H
#define MAGMABLAS1_C_H

#include "magma1_types.h"

TP_MAGMA1_MATRIX(magma_csetmatrix, TP_MAGMA1_SET, cuFloatComplex)
TP_MAGMA1_MATRIX(magma_cgetmatrix, TP_MAGMA1_GET, cuFloatComplex)
TP_MAGMA1_MATRIX(magma_ccopymatrix, TP_MAGMA1_COPY, cuFloatComplex)
TP_MAGMA1_VECTOR(magma_csetvector, TP_MAGMA1_SET, cuFloatComplex)
TP_MAGMA1_VECTOR(magma_cgetvector, TP_MAGMA1_GET, cuFloatComplex)
TP_MAGMA1_TRANSPOSE(magmablas_ctranspose, cuFloatComplex, TP_COMPLEX_FLOAT, TP_TRANSPOSE)
TP_MAGMA1_TRANSPOSE(magmablas_ctranspose2, cuFloatComplex, TP_COMPLEX_FLOAT, TP_TRANSPOSE)
TP_MAGMA1_TRANSPOSE(magmablas_ctranspose_conj, cuFloatComplex, TP_COMPLEX_FLOAT, TP_CONJ_TRANSPOSE)
TP_MAGMA1_LACPY(magmablas_clacpy, cuFloatComplex, TP_COMPLEX_FLOAT)

#endif
