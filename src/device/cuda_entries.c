#include "src/device/cuda_entries.h"

#include <cuda_runtime_api.h>
#include <pthread.h>
#include <string.h>

struct tp_cuda_entries tp_cuda_entries;
static bool has_all;

static bool find(const char *name, void *function)
{
    void *address = nullptr;
#if CUDART_VERSION >= 12050
    cudaGetDriverEntryPointByVersion(name, &address, 12000, 0, nullptr);
#else
    cudaGetDriverEntryPoint(name, &address, 0, nullptr);
#endif
    memcpy(function, (void *)&address, sizeof address);
    return address != nullptr;
}

#define FIND(name, entry) find(#name, (void *)&tp_cuda_entries.entry)

static void find_all(void)
{
    has_all = FIND(cuPointerGetAttributes, get_pointer_attributes) &&
              FIND(cuCtxGetCurrent, get_context) && FIND(cuCtxGetDevice, get_gpu) &&
              FIND(cuThreadExchangeStreamCaptureMode, exchange_mode) &&
              FIND(cuStreamIsCapturing, ask_capture) && FIND(cuStreamQuery, ask_stream) &&
              FIND(cuStreamSynchronize, wait_for_stream) && FIND(cuEventQuery, ask_event) &&
              FIND(cuEventSynchronize, wait_for_event) && FIND(cuEventRecord, record) &&
              FIND(cuStreamWaitEvent, await) && FIND(cuGraphLaunch, launch_graph) &&
              FIND(cuMemcpyAsync, copy_run) && FIND(cuMemcpy2DAsync, copy_runs) &&
              FIND(cuStreamWriteValue32, write_value) &&
              FIND(cuStreamWaitValue32, wait_for_value) &&
              FIND(cuGraphAddBatchMemOpNode, add_memory_node);
}

bool tp_cuda_find_entries(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_all);
    return has_all;
}
