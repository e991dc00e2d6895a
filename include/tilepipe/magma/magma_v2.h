/** @file
 * MAGMA's transfer and runtime API, implemented by tilepipe. MAGMA's solvers are not part of it.
 *
 * Throughout, a NULL queue means a device's default stream. A call that fails says why on stderr
 * and returns. Each asynchronous call yields a tp_handle, which may be ignored.
 */
#ifndef MAGMA_V2_H
#define MAGMA_V2_H

#ifndef MAGMA_API
#define MAGMA_API 2
#endif

#include "magma_auxiliary.h"
#include "magmablas.h"

#endif
