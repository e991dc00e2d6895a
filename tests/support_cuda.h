/* What the tests that call CUDA themselves share. */
#ifndef TESTS_SUPPORT_CUDA_H
#define TESTS_SUPPORT_CUDA_H

#include "tests/support.h"

#include <cuda_runtime_api.h>

#define assert_cuda(call) assert_string_equal(cudaGetErrorName(call), "cudaSuccess")

/* Of one of device 0's two queues. */
static inline cudaStream_t stream_of(int which)
{
    return magma_queue_get_cuda_stream(api.queues[0][which]);
}

#endif
