#include "src/magma/libraries.h"

const char *tp_libraries_open(struct tp_libraries *libraries, cudaStream_t stream)
{
    if (!libraries->cublas) {
        libraries->owns_cublas = cublasCreate(&libraries->cublas) == CUBLAS_STATUS_SUCCESS;
        if (!libraries->owns_cublas)
            return "cannot make a cuBLAS handle";
    }
    if (!libraries->cusparse) {
        libraries->owns_cusparse = cusparseCreate(&libraries->cusparse) == CUSPARSE_STATUS_SUCCESS;
        if (!libraries->owns_cusparse)
            return "cannot make a cuSPARSE handle";
    }
    if (cublasSetStream(libraries->cublas, stream) != CUBLAS_STATUS_SUCCESS ||
        cusparseSetStream(libraries->cusparse, stream) != CUSPARSE_STATUS_SUCCESS)
        return "cannot bind the cuBLAS and cuSPARSE handles to the stream";
    return nullptr;
}

void tp_libraries_close(const struct tp_libraries *libraries)
{
    if (libraries->owns_cublas)
        cublasDestroy(libraries->cublas);
    if (libraries->owns_cusparse)
        cusparseDestroy(libraries->cusparse);
}
