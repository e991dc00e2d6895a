/* Without CUDA there are only host devices, whose queues carry no handles. */
#include "src/magma/libraries.h"

const char *tp_libraries_open(struct tp_libraries *, cudaStream_t)
{
    return "tilepipe was built without CUDA";
}

void tp_libraries_close(const struct tp_libraries *)
{
}
