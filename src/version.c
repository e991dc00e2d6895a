#include "codelets/cpu.h"
#include "src/device/driver.h"
#include "src/starpu/features.h"

tp_versions tp_version(void)
{
    return (tp_versions){.tilepipe = TP_VERSION,
                         .starpu = TP_STARPU_VERSION,
                         .starpu_has_cuda = TP_STARPU_HAS_CUDA,
                         .starpu_has_fxt = TP_STARPU_HAS_FXT,
                         .cuda = tp_cuda_driver ? tp_cuda_driver->version : nullptr,
                         .cpu = tp_cpu_instruction_set()};
}
