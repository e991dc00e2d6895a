/** @file
 * Routines in single precision. magmablas.h states their contracts. */
#ifndef MAGMABLAS1_S_H
#define MAGMABLAS1_S_H

#include "magma1_types.h"

TP_MAGMA1_MATRIX(magma_ssetmatrix, TP_MAGMA1_SET, float)
TP_MAGMA1_MATRIX(magma_sgetmatrix, TP_MAGMA1_GET, float)
TP_MAGMA1_MATRIX(magma_scopymatrix, TP_MAGMA1_COPY, float)
TP_MAGMA1_VECTOR(magma_ssetvector, TP_MAGMA1_SET, float)
TP_MAGMA1_VECTOR(magma_sgetvector, TP_MAGMA1_GET, float)
TP_MAGMA1_TRANSPOSE(magmablas_stranspose, float, TP_FLOAT, TP_TRANSPOSE)
TP_MAGMA1_TRANSPOSE(magmablas_stranspose2, float, TP_FLOAT, TP_TRANSPOSE)
TP_MAGMA1_LACPY(magmablas_slacpy, float, TP_FLOAT)

#endif
