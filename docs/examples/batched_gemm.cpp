// A queue's members in C++: its pointer arrays and its cuBLAS handle run a batch of small products.
#include <magma_v2.h>

#include <algorithm>
#include <cstdio>
#include <cuda_runtime_api.h>
#include <vector>

int main()
{
    magma_queue_t queue = nullptr;
    magma_init();
    magma_queue_create(0, &queue);
    if (!queue)
        return 1;

    // Product k is A[k] * A[k], for 2 by 2 matrices whose elements are all k.
    const int batch = queue->get_maxBatch(), size = 4;
    std::vector<double> values(static_cast<size_t>(batch) * size);
    std::vector<double *> factors(batch), products(batch);
    double *dA = nullptr, *dC = nullptr;
    if (magma_dmalloc(&dA, values.size()) || magma_dmalloc(&dC, values.size()))
        return 1;
    for (int k = 0; k < batch; k++) {
        std::fill_n(&values[k * size], size, k);
        factors[k] = dA + k * size;
        products[k] = dC + k * size;
    }
    magma_dsetvector(batch * size, values.data(), 1, dA, 1, queue);
    magma_setvector(batch, sizeof(double *), factors.data(), 1, queue->get_dAarray(), 1, queue);
    magma_setvector(batch, sizeof(double *), factors.data(), 1, queue->get_dBarray(), 1, queue);
    magma_setvector(batch, sizeof(double *), products.data(), 1, queue->get_dCarray(), 1, queue);

    const double one = 1, zero = 0;
    const cublasStatus_t status =
        cublasDgemmBatched(queue->cublas_handle(), CUBLAS_OP_N, CUBLAS_OP_N, 2, 2, 2, &one,
                           reinterpret_cast<double **>(queue->get_dAarray()), 2,
                           reinterpret_cast<double **>(queue->get_dBarray()), 2, &zero,
                           reinterpret_cast<double **>(queue->get_dCarray()), 2, batch);
    magma_dgetvector(batch * size, dC, 1, values.data(), 1, queue);

    cudaStream_t sparse_stream = nullptr;
    cusparseGetStream(queue->cusparse_handle(), &sparse_stream);
    int wrong = status != CUBLAS_STATUS_SUCCESS || sparse_stream != queue->cuda_stream() ||
                queue->device() != 0;
    for (int k = 0; k < batch; k++)
        wrong += std::count(&values[k * size], &values[k * size] + size, 2.0 * k * k) != size;
    std::printf("%d of %d products are wrong\n", wrong, batch);
    magma_free(dA);
    magma_free(dC);
    magma_queue_destroy(queue);
    magma_finalize();
    return wrong != 0;
}
