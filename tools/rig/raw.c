#include "tools/rig/raw.h"

#include <magma_v2.h>
#include <stdio.h>
#include <string.h>

#ifdef MAGMA_HAVE_CUDA
#include <cuda_runtime_api.h>

static bool is_on_gpu(void)
{
    tp_context_info context;
    return tp_context_describe(nullptr, &context) == TP_OK && !context.host_devices;
}
#endif

bool raw_copy(void *dst, const void *src, size_t bytes)
{
#ifdef MAGMA_HAVE_CUDA
    if (is_on_gpu()) {
        /* Not the legacy stream, which would wait for the queues and so hide a missing wait. */
        cudaStream_t stream;
        if (cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking) != cudaSuccess)
            return false;
        const bool copied = cudaMemcpyAsync(dst, src, bytes, cudaMemcpyDefault, stream) == 0 &&
                            cudaStreamSynchronize(stream) == cudaSuccess;
        cudaStreamDestroy(stream);
        return copied;
    }
#endif
    memcpy(dst, src, bytes);
    return true;
}

void raw_forget_error(void)
{
#ifdef MAGMA_HAVE_CUDA
    cudaGetLastError();
#endif
}

bool raw_has_pending_error(void)
{
#ifdef MAGMA_HAVE_CUDA
    const cudaError_t error = is_on_gpu() ? cudaGetLastError() : cudaSuccess;
    if (error != cudaSuccess) {
        fprintf(stderr, "tilepipe: pending CUDA error: %s\n", cudaGetErrorString(error));
        return true;
    }
#endif
    return false;
}
