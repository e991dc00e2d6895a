/* Calls of CUDA's driver that its runtime lacks. They are looked up, so that the library loads
 * where no driver is. Their error codes are the runtime's. */
#ifndef TP_DEVICE_CUDA_ENTRIES_H
#define TP_DEVICE_CUDA_ENTRIES_H

#include <cuda.h>
#include <cudaTypedefs.h>

extern struct tp_cuda_entries {
    PFN_cuPointerGetAttributes_v7000 get_pointer_attributes;
    PFN_cuCtxGetCurrent_v4000 get_context;
    PFN_cuMemcpyAsync_v4000 copy_run;
    PFN_cuMemcpy2DAsync_v3020 copy_runs;
    PFN_cuStreamWriteValue32_v11070 write_value;
    PFN_cuStreamWaitValue32_v11070 wait_for_value;
    PFN_cuGraphAddBatchMemOpNode_v11070 add_memory_node;
} tp_cuda_entries;

/* Returns false if one is missing. */
bool tp_cuda_find_entries(void);

#endif
