/* The CUDA runtime is linked statically, so its last-error slot is ours alone: the caller's pending
 * error is never taken, and ours are never left for the caller. */
#include "codelets/kernels.h"
#include "src/device/cuda_graph.h"
#include "src/device/cuda_visit.h"
#include "src/device/cuda_work.h"

static tp_status count(int *gpus)
{
    const cudaError_t error = cudaGetDeviceCount(gpus);
    if (error == cudaErrorNoDevice || error == cudaErrorInsufficientDriver ||
        error == cudaErrorStubLibrary)
        return tp_fail(TP_ERROR_NO_DEVICE,
                       "no usable GPU (%s); set TILEPIPE_DEVICES=host:1 to run without one",
                       cudaGetErrorString(error));
    TP_TRY(checked(error, "counting GPUs"));
    return tp_cuda_find_entries()
               ? TP_OK
               : tp_fail(TP_ERROR_DEVICE, "the CUDA driver is older than CUDA 12");
}

static cudaError_t describe_current(int gpu, tp_device_info *info)
{
    struct cudaDeviceProp properties;
    const cudaError_t error = cudaGetDeviceProperties(&properties, gpu);
    if (error != cudaSuccess)
        return error;
    *info = (tp_device_info){.gpu = gpu, .arch = 100 * properties.major + 10 * properties.minor};
    snprintf(info->name, sizeof info->name, "%s", properties.name);
    return cudaMemGetInfo(&info->free_bytes, &info->total_bytes);
}

static tp_status describe(int gpu, tp_device_info *info)
{
    RETURN_VISITING(visit_relaxed(gpu), describe_current(gpu, info), "describing a GPU");
}

static tp_status prepare(int gpu)
{
    RETURN_VISITING(visit_relaxed(gpu), tp_kernels_load(), "loading kernels");
}

static int nearest_node(int gpu)
{
    int node = TP_NONE;
#if CUDART_VERSION >= 12020
    cudaDeviceGetAttribute(&node, cudaDevAttrHostNumaId, gpu);
#endif
    return node;
}

static tp_status select_gpu(int gpu)
{
    return checked(cudaSetDevice(gpu), "selecting a GPU");
}

static tp_status current_gpu(int *gpu)
{
    return checked(cudaGetDevice(gpu), "asking for the current GPU");
}

static cudaError_t enable_peer_access(int gpu, int peer)
{
    int is_possible = 0;
    const cudaError_t error =
        gpu == peer ? cudaSuccess : cudaDeviceCanAccessPeer(&is_possible, gpu, peer);
    return is_possible ? cudaDeviceEnablePeerAccess(peer, 0) : error;
}

static tp_status connect_gpus(int gpu, int peer)
{
    RETURN_VISITING(visit_relaxed(gpu), enable_peer_access(gpu, peer), "connecting two GPUs");
}

static tp_status allocate(int gpu, tp_memory memory, size_t bytes, void **pointer)
{
    if (memory == TP_MEMORY_PINNED) {
        RETURN_VISITING(visit_relaxed(gpu),
                        cudaHostAlloc(pointer, bytes, cudaHostAllocPortable | cudaHostAllocMapped),
                        "pinning host memory");
    }
    RETURN_VISITING(visit_relaxed(gpu), cudaMalloc(pointer, bytes), "allocating device memory");
}

static tp_status release(tp_memory memory, void *pointer)
{
    RETURN_VISITING(visit_relaxed(TP_NONE),
                    memory == TP_MEMORY_PINNED ? cudaFreeHost(pointer) : cudaFree(pointer),
                    "freeing memory");
}

static tp_status locate_byte(const char *pointer, struct tp_place *place)
{
    unsigned type = 0, managed = 0;
    int gpu = 0;
    CUdeviceptr start = 0;
    size_t size = 0;
    unsigned long long id = 0;
    CUpointer_attribute names[] = {
        CU_POINTER_ATTRIBUTE_MEMORY_TYPE,    CU_POINTER_ATTRIBUTE_IS_MANAGED,
        CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, CU_POINTER_ATTRIBUTE_RANGE_START_ADDR,
        CU_POINTER_ATTRIBUTE_RANGE_SIZE,     CU_POINTER_ATTRIBUTE_BUFFER_ID,
    };
    void *values[] = {&type, &managed, &gpu, &start, &size, &id};
    const CUdeviceptr address = (uintptr_t)pointer;
    const CUresult result = tp_cuda_entries.get_pointer_attributes(sizeof names / sizeof *names,
                                                                   names, values, address);
    if (result != CUDA_SUCCESS)
        return tp_fail(TP_ERROR_DEVICE, "CUDA error %d while asking what %p points to", (int)result,
                       (const void *)pointer);

    *place = (struct tp_place){.memory = TP_MEMORY_PAGEABLE, .gpu = gpu, .allocation = id};
    if (managed)
        place->memory = TP_MEMORY_MANAGED;
    else if (type != 0)
        place->memory = type == CU_MEMORYTYPE_HOST ? TP_MEMORY_PINNED : TP_MEMORY_DEVICE;
    /* Where kernels need another address for registered memory, the range does not hold ours. */
    if (type != 0 && address - start < size) {
        place->start = start;
        place->end = start + size;
    }
    return TP_OK;
}

static tp_status locate(const void *pointer, size_t bytes, struct tp_place *place)
{
    TP_TRY(locate_byte(pointer, place));
    if (place->memory == TP_MEMORY_PAGEABLE || (uintptr_t)pointer + bytes <= place->end)
        return TP_OK;
    if (place->memory == TP_MEMORY_PINNED) {
        *place = (struct tp_place){.memory = TP_MEMORY_PAGEABLE, .straddles = true};
        return TP_OK;
    }
    /* Allocators that grow a range map several allocations end to end. */
    struct tp_place end;
    TP_TRY(locate_byte((const char *)pointer + bytes - 1, &end));
    return end.memory == place->memory ? TP_OK : tp_fail_past_end(pointer, bytes);
}

static tp_status stream_create(int gpu, enum tp_stream_kind kind, struct tp_stream *stream)
{
    *stream = (struct tp_stream){.gpu = gpu};
    if (kind == TP_STREAM_DEFAULT)
        return TP_OK;
    const unsigned flags = kind == TP_STREAM_BLOCKING ? cudaStreamDefault : cudaStreamNonBlocking;
    RETURN_VISITING(visit_relaxed(gpu), cudaStreamCreateWithFlags(&stream->handle, flags),
                    "creating a stream");
}

static void stream_destroy(struct tp_stream stream)
{
    if (stream.handle)
        cudaStreamDestroy(stream.handle);
}

static cudaError_t answer(cudaError_t query, bool *done)
{
    *done = query == cudaSuccess;
    return query == cudaErrorNotReady ? cudaSuccess : query;
}

static tp_status stream_finish(struct tp_stream stream, bool *done)
{
    RETURN_VISITING(visit_relaxed(gpu_to_visit(stream)),
                    done ? answer(TP_ENTER(ask_stream, stream.handle), done)
                         : TP_ENTER(wait_for_stream, stream.handle),
                    "waiting for a stream");
}

static cudaError_t ask_capture(cudaStream_t stream, bool *captured)
{
    CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
    const cudaError_t error = TP_ENTER(ask_capture, stream, &status);
    *captured = status != CU_STREAM_CAPTURE_STATUS_NONE;
    return error;
}

static tp_status stream_is_captured(struct tp_stream stream, bool *captured)
{
    RETURN_VISITING(visit_gpu(gpu_to_visit(stream)), ask_capture(stream.handle, captured),
                    "using a stream");
}

static tp_status event_create(int gpu, bool timed, tp_event **event)
{
    RETURN_VISITING(visit_relaxed(gpu),
                    cudaEventCreateWithFlags(event, timed ? 0 : cudaEventDisableTiming),
                    "creating an event");
}

static void event_destroy(tp_event *event)
{
    cudaEventDestroy(event);
}

static tp_status event_finish(tp_event *event, bool *done)
{
    RETURN_VISITING(visit_relaxed(TP_NONE),
                    done ? answer(TP_ENTER(ask_event, event), done)
                         : TP_ENTER(wait_for_event, event),
                    "waiting for an event");
}

static const struct tp_driver driver = {
    .version = TP_CUDA_VERSION,
    .count = count,
    .describe = describe,
    .nearest_node = nearest_node,
    .prepare = prepare,
    .select = select_gpu,
    .current = current_gpu,
    .connect = connect_gpus,
    .allocate = allocate,
    .release = release,
    .locate = locate,
    .stream_create = stream_create,
    .stream_destroy = stream_destroy,
    .stream_finish = stream_finish,
    .stream_is_captured = stream_is_captured,
    .event_create = event_create,
    .event_destroy = event_destroy,
    .event_finish = event_finish,
    .record = tp_cuda_record,
    .await = tp_cuda_await,
    .signal = tp_cuda_signal,
    .await_signal = tp_cuda_await_signal,
    .copy = tp_cuda_copy,
    .kernel = tp_cuda_kernel,
    .fill = tp_cuda_fill,
    .call = tp_cuda_call,
    .launch = tp_cuda_launch,
    .capture_begin = tp_cuda_capture_begin,
    .capture_id = tp_cuda_capture_id,
    .record_at_launch = tp_cuda_record_at_launch,
    .await_at_launch = tp_cuda_await_at_launch,
    .capture_keep = tp_cuda_capture_keep,
    .capture_end = tp_cuda_capture_end,
    .capture_graft = tp_cuda_capture_graft,
    .graph_destroy = tp_cuda_graph_destroy,
};

const struct tp_driver *const tp_cuda_driver = &driver;
