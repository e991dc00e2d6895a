/** @file
 * Conversions between double and single complex. magmablas.h states their contracts. */
#ifndef MAGMABLAS1_ZC_H
#define MAGMABLAS1_ZC_H

#include "magma1_types.h"

TP_MAGMA1_CONVERSIONS(magmablas_zlag2c, magmablas_zlat2c, cuDoubleComplex, TP_COMPLEX_DOUBLE,
                      cuFloatComplex, TP_COMPLEX_FLOAT)
TP_MAGMA1_CONVERSIONS(magmablas_clag2z, magmablas_clat2z, cuFloatComplex, TP_COMPLEX_FLOAT,
                      cuDoubleComplex, TP_COMPLEX_DOUBLE)

#endif
