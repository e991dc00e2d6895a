/* The baseline's transpose of a panel. MAGMA launches a kernel of its own, which takes less of the
 * caller's time than cuBLAS's geam. */
#ifndef BENCH_PANEL_H
#define BENCH_PANEL_H

#include <cuda_runtime_api.h>
#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

struct block {
    char *data;
    int ld;
};

/* The source is m by n, in elements of 4, 8 or 16 bytes. */
bool panel_transpose(int elem_size, int m, int n, struct block src, struct block dst,
                     cudaStream_t stream);

#ifdef __cplusplus
}
#endif
#endif
