/* The baseline's transpose of a panel. MAGMA launches a kernel of its own, which on small panels is
 * up to a quarter quicker than cuBLAS's geam. */
#ifndef BENCH_PANEL_H
#define BENCH_PANEL_H

#include <cuda_runtime_api.h>

#ifdef __cplusplus
extern "C" {
#endif

struct block {
    char *data;
    int ld;
};

/* The source is m by n, in elements of 4, 8 or 16 bytes. A failure is left as CUDA's last error. */
void panel_transpose(int elem_size, int m, int n, struct block src, struct block dst,
                     cudaStream_t stream);

#ifdef __cplusplus
}
#endif
#endif
