/* NVTX comes with the CUDA toolkit. */
#include "src/range.h"

void tp_range_open(struct tp_label)
{
}

void tp_range_close(void)
{
}
