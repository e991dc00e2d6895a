/** @file
 * As in MAGMA 2.10, the same API as magma_v2.h. */
#include "magma_v2.h"
