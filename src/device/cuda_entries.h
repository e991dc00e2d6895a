/* Calls of CUDA's driver that its runtime lacks, or that every small transfer makes: our copy of
 * the runtime is often out of the caches, and then adds a tenth of a microsecond to each. They are
 * looked up, so that the library loads where no driver is. Their error codes are the runtime's. */
#ifndef TP_DEVICE_CUDA_ENTRIES_H
#define TP_DEVICE_CUDA_ENTRIES_H

#include <cuda.h>
#include <cudaTypedefs.h>

extern struct tp_cuda_entries {
    PFN_cuPointerGetAttributes_v7000 get_pointer_attributes;
    PFN_cuCtxGetCurrent_v4000 get_context;
    PFN_cuCtxGetDevice_v2000 get_gpu;
    PFN_cuThreadExchangeStreamCaptureMode_v10010 exchange_mode;
    PFN_cuStreamIsCapturing_v10000 ask_capture;
    PFN_cuStreamQuery_v2000 ask_stream;
    PFN_cuStreamSynchronize_v2000 wait_for_stream;
    PFN_cuEventQuery_v2000 ask_event;
    PFN_cuEventSynchronize_v2000 wait_for_event;
    PFN_cuEventRecord_v2000 record;
    PFN_cuStreamWaitEvent_v3020 await;
    PFN_cuGraphLaunch_v10000 launch_graph;
    PFN_cuMemcpyAsync_v4000 copy_run;
    PFN_cuMemcpy2DAsync_v3020 copy_runs;
    PFN_cuStreamWriteValue32_v11070 write_value;
    PFN_cuStreamWaitValue32_v11070 wait_for_value;
    PFN_cuGraphAddBatchMemOpNode_v11070 add_memory_node;
} tp_cuda_entries;

/* Calls one, with its error as the runtime's type. */
#define TP_ENTER(entry, ...) ((cudaError_t)tp_cuda_entries.entry(__VA_ARGS__))

/* Returns false if one is missing. */
bool tp_cuda_find_entries(void);

#endif
