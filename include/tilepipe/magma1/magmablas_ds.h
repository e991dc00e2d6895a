/** @file
 * Conversions between double and single. magmablas.h states their contracts. */
#ifndef MAGMABLAS1_DS_H
#define MAGMABLAS1_DS_H

#include "magma1_types.h"

TP_MAGMA1_CONVERSIONS(magmablas_dlag2s, magmablas_dlat2s, double, TP_DOUBLE, float, TP_FLOAT)
TP_MAGMA1_CONVERSIONS(magmablas_slag2d, magmablas_slat2d, float, TP_FLOAT, double, TP_DOUBLE)

#endif
