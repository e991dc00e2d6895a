/* Making a CUDA call on some GPU, and leaving the thread's CUDA state as it was. */
#ifndef TP_DEVICE_CUDA_VISIT_H
#define TP_DEVICE_CUDA_VISIT_H

#include "src/device/cuda_entries.h"
#include "src/device/driver.h"

#include <cuda_runtime_api.h>

static inline tp_status checked(cudaError_t error, const char *doing)
{
    if (error == cudaSuccess)
        return TP_OK;
    tp_status status = TP_ERROR_DEVICE;
    if (error == cudaErrorMemoryAllocation)
        status = TP_ERROR_MEMORY;
    else if (error == cudaErrorStreamCaptureImplicit)
        status = TP_ERROR_CAPTURE;
    return tp_fail(status, "CUDA failed while %s: %s", doing, cudaGetErrorString(error));
}

/* The thread's CUDA state that a call changes and puts back. */
struct visit {
    int home_gpu; /* or TP_NONE if it was not left */
    bool relaxed;
    CUstreamCaptureMode home_mode;
    cudaError_t error;
};

/* The driver's calls need the thread to have a context, which selecting a GPU gives it. Asking for
 * the GPU of none would count as an error under compute-sanitizer. */
static inline struct visit visit_gpu(int gpu)
{
    struct visit visit = {.home_gpu = TP_NONE};
    int current = 0;
    CUcontext context = nullptr;
    tp_cuda_entries.get_context(&context);
    const bool has_context =
        context && (gpu == TP_NONE || TP_ENTER(get_gpu, &current) == cudaSuccess);
    if (!has_context)
        visit.error = cudaGetDevice(&current);
    if (visit.error != cudaSuccess)
        return visit;
    const bool leaves = gpu != TP_NONE && gpu != current;
    if (leaves)
        visit.home_gpu = current;
    if (leaves || !has_context)
        visit.error = cudaSetDevice(leaves ? gpu : current);
    return visit;
}

/* Allocating, waiting and querying would spoil any thread's global capture in the default mode. */
static inline struct visit visit_relaxed(int gpu)
{
    struct visit visit = visit_gpu(gpu);
    visit.home_mode = CU_STREAM_CAPTURE_MODE_RELAXED;
    visit.relaxed = TP_ENTER(exchange_mode, &visit.home_mode) == cudaSuccess;
    return visit;
}

static inline tp_status leave(struct visit *visit, cudaError_t error, const char *doing)
{
    if (visit->relaxed)
        tp_cuda_entries.exchange_mode(&visit->home_mode);
    if (visit->home_gpu != TP_NONE)
        cudaSetDevice(visit->home_gpu);
    return checked(error, doing);
}

/* The body of a function that makes one CUDA call during a visit. */
#define RETURN_VISITING(arrival, call, doing) \
    struct visit visit = (arrival);           \
    return leave(&visit, visit.error == cudaSuccess ? (call) : visit.error, (doing))

/* A stream knows its GPU, but the default streams' handles mean those of the current one. */
static inline int gpu_to_visit(struct tp_stream stream)
{
    const bool is_default =
        !stream.handle || stream.handle == cudaStreamLegacy || stream.handle == cudaStreamPerThread;
    return is_default ? stream.gpu : TP_NONE;
}

#endif
