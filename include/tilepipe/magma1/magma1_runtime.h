/** @file
 * The runtime of MAGMA 1.x, whose queues are CUDA's streams. None of it is needed for transfers. */
#ifndef MAGMA1_RUNTIME_H
#define MAGMA1_RUNTIME_H

#include "magma1_types.h"

#include <cuda_runtime_api.h>

static inline void magma_init(void)
{
    cublasInit();
}

/** Call it before cudaDeviceReset(), if transfers are to follow. */
static inline void magma_finalize(void)
{
    cudaDeviceSynchronize();
    tp_magma1_finalize();
}

static inline magma_err_t magma_malloc(magma_devptr *pointer, size_t bytes)
{
    return cudaMalloc(pointer, bytes) == cudaSuccess ? MAGMA_SUCCESS : MAGMA_ERR_DEVICE_ALLOC;
}

static inline magma_err_t magma_free(magma_devptr pointer)
{
    return cudaFree(pointer) == cudaSuccess ? MAGMA_SUCCESS : MAGMA_ERR_INVALID_PTR;
}

/** Pinned memory. */
static inline magma_err_t magma_malloc_host(void **pointer, size_t bytes)
{
    return cudaMallocHost(pointer, bytes) == cudaSuccess ? MAGMA_SUCCESS : MAGMA_ERR_HOST_ALLOC;
}

static inline magma_err_t magma_free_host(void *pointer)
{
    return cudaFreeHost(pointer) == cudaSuccess ? MAGMA_SUCCESS : MAGMA_ERR_INVALID_PTR;
}

static inline void magma_queue_create(magma_queue_t *queue)
{
    cudaStreamCreate(queue);
}

/** If it is the kernel stream, the default stream takes its place. */
static inline void magma_queue_destroy(magma_queue_t queue)
{
    if (queue == magma_stream)
        cublasSetKernelStream(magma_stream = NULL);
    cudaStreamDestroy(queue);
}

static inline void magma_queue_sync(magma_queue_t queue)
{
    cudaStreamSynchronize(queue);
}

static inline void magma_device_sync(void)
{
    cudaDeviceSynchronize();
}

#endif
