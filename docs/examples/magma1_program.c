/* A program in the style of MAGMA 1.x: C = A^T B in single complex, on a kernel stream. */
#include <magma.h>
#include <magmablas.h>

#include <stdio.h>
#include <stdlib.h>

enum { M = 300, N = 200, K = 250 };

int main(void)
{
    static cuDoubleComplex A[K * M];
    static cuFloatComplex B[K * N], C[M * N];
    for (int e = 0; e < K * M; e++)
        A[e] = make_cuDoubleComplex(e % 7, e % 3);
    for (int e = 0; e < K * N; e++)
        B[e] = make_cuFloatComplex((float)(e % 5), 0);

    magma_devptr dA, dS, dST, dB, dC;
    magma_init();
    if (magma_malloc(&dA, sizeof A) || magma_malloc(&dS, sizeof A / 2) ||
        magma_malloc(&dST, sizeof A / 2) || magma_malloc(&dB, sizeof B) ||
        magma_malloc(&dC, sizeof C)) {
        fputs("magma1_program: no usable GPU\n", stderr);
        return EXIT_FAILURE;
    }
    /* The default stream does not wait for this one, so only being the kernel stream orders it. */
    magma_queue_t stream, found;
    cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
    magmablasSetKernelStream(stream);
    magmablasGetKernelStream(&found);

    magma_int_t info;
    magma_zsetmatrix_async(K, M, A, K, (cuDoubleComplex *)dA, K, stream);
    magma_csetvector(K * N, B, 1, (cuFloatComplex *)dB, 1);
    magmablas_zlag2c(K, M, (cuDoubleComplex *)dA, K, (cuFloatComplex *)dS, K, &info);
    magmablas_ctranspose2((cuFloatComplex *)dST, M, (cuFloatComplex *)dS, K, K, M);
    magmablas_cgemm(MagmaNoTrans, MagmaNoTrans, M, N, K, make_cuFloatComplex(1, 0),
                    (cuFloatComplex *)dST, M, (cuFloatComplex *)dB, K, make_cuFloatComplex(0, 0),
                    (cuFloatComplex *)dC, M);
    magma_cgetmatrix(M, N, (cuFloatComplex *)dC, M, C, M);

    int wrong = info != 0 || found != stream;
    for (int e = 0; e < M * N; e++) {
        double real = 0, imaginary = 0;
        for (int k = 0; k < K; k++) {
            real += A[k + e % M * K].x * B[k + e / M * K].x;
            imaginary += A[k + e % M * K].y * B[k + e / M * K].x;
        }
        wrong += C[e].x != real || C[e].y != imaginary;
    }
    printf("%d wrong elements\n", wrong);

    magma_queue_destroy(stream);
    magma_finalize();
    return wrong ? EXIT_FAILURE : EXIT_SUCCESS;
}
