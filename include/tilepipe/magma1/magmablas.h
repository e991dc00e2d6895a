/** @file
 * The transfers of MAGMA 1.x, for programs that are compiled again. `?` below is s, d, c or z.
 * Everything happens on the current device. A call that fails says why on stderr and returns.
 *
 * magma_?{set,get,copy}matrix(m, n, src, ldsrc, dst, lddst) and magma_?{set,get}vector(n, src,
 * incsrc, dst, incdst) follow the kernel stream and the default stream, and block. Their _async
 * forms go into the stream that is given last.
 *
 * These go into the kernel stream, and are otherwise as in MAGMA 2:
 *   magmablas_?transpose, ?transpose2 and _conj (dst, lddst, src, ldsrc, m, n), for any size
 *   magmablas_?lacpy(uplo, m, n, src, ldsrc, dst, lddst), which copies all unless uplo is U or L
 *   magmablas_?lag2?(m, n, src, ldsrc, dst, lddst, info)
 *   magmablas_?lat2?(uplo, n, src, ldsrc, dst, lddst, info)
 */
#ifndef MAGMABLAS1_H
#define MAGMABLAS1_H

#include "magma1_runtime.h"
#include "magmablas_c.h"
#include "magmablas_d.h"
#include "magmablas_ds.h"
#include "magmablas_s.h"
#include "magmablas_z.h"
#include "magmablas_zc.h"

#define magmablas_cgemm cublasCgemm
#if !defined(GPUSHMEM) || GPUSHMEM < 200
#define magmablas_zgemm cublasZgemm
#endif

/** Sets the stream of cuBLAS's calls without a handle too. Copies use it as well, so set another
 *  before cudaStreamDestroy(). */
static inline cublasStatus_t magmablasSetKernelStream(cudaStream_t stream)
{
    magma_stream = stream;
    return cublasSetKernelStream(stream);
}

static inline cublasStatus_t magmablasGetKernelStream(cudaStream_t *stream)
{
    if (!stream)
        return CUBLAS_STATUS_INVALID_VALUE;
    *stream = magma_stream;
    return CUBLAS_STATUS_SUCCESS;
}

#endif
