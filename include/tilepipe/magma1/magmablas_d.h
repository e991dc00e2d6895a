/** @file
 * Routines in double precision. magmablas.h states their contracts. */
#ifndef MAGMABLAS1_D_H
#define MAGMABLAS1_D_H

#include "magma1_types.h"

TP_MAGMA1_MATRIX(magma_dsetmatrix, TP_MAGMA1_SET, double)
TP_MAGMA1_MATRIX(magma_dgetmatrix, TP_MAGMA1_GET, double)
TP_MAGMA1_MATRIX(magma_dcopymatrix, TP_MAGMA1_COPY, double)
TP_MAGMA1_VECTOR(magma_dsetvector, TP_MAGMA1_SET, double)
TP_MAGMA1_VECTOR(magma_dgetvector, TP_MAGMA1_GET, double)
TP_MAGMA1_TRANSPOSE(magmablas_dtranspose, double, TP_DOUBLE, TP_TRANSPOSE)
TP_MAGMA1_TRANSPOSE(magmablas_dtranspose2, double, TP_DOUBLE, TP_TRANSPOSE)
TP_MAGMA1_LACPY(magmablas_dlacpy, double, TP_DOUBLE)

#endif
