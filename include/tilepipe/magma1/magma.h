/** @file
 * All that there is of MAGMA 1.x. This also hides the MAGMA 2 header of the same name. */
#include "magmablas.h"
