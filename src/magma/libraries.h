/* The cuBLAS and cuSPARSE handles that a queue on a GPU carries. */
#ifndef TP_MAGMA_LIBRARIES_H
#define TP_MAGMA_LIBRARIES_H

#include <magma_types.h>

struct tp_libraries {
    cublasHandle_t cublas;
    cusparseHandle_t cusparse;
    bool owns_cublas, owns_cusparse;
};

/* Makes the handles that are NULL, on the current GPU, and binds both to the stream. Returns NULL,
 * or the cause of a failure. Either way, tp_libraries_close() cleans up. */
const char *tp_libraries_open(struct tp_libraries *libraries, cudaStream_t stream);
void tp_libraries_close(const struct tp_libraries *libraries);

#endif
