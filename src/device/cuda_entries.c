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

static void find_all(void)
{
    has_all = find("cuPointerGetAttributes", (void *)&tp_cuda_entries.get_pointer_attributes) &&
              find("cuCtxGetCurrent", (void *)&tp_cuda_entries.get_context) &&
              find("cuMemcpyAsync", (void *)&tp_cuda_entries.copy_run) &&
              find("cuMemcpy2DAsync", (void *)&tp_cuda_entries.copy_runs) &&
              find("cuStreamWriteValue32", (void *)&tp_cuda_entries.write_value) &&
              find("cuStreamWaitValue32", (void *)&tp_cuda_entries.wait_for_value) &&
              find("cuGraphAddBatchMemOpNode", (void *)&tp_cuda_entries.add_memory_node);
}

bool tp_cuda_find_entries(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_all);
    return has_all;
}
