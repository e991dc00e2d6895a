/* C = W B, for B and C in ordinary host memory. While one panel is multiplied, later ones are being
 * uploaded and earlier ones downloaded. */
#include <tilepipe/tilepipe.h>

#include <cublas_v2.h>
#include <stdlib.h>

enum { M = 1024, N = 4096, NB = 256, PANELS = N / NB };

static void check(tp_status status)
{
    if (status != TP_OK) {
        fprintf(stderr, "tilepipe: %s\n", tp_error_message());
        exit(EXIT_FAILURE);
    }
}

static double *on_device(int rows, int cols)
{
    void *matrix;
    check(tp_device_alloc(nullptr, 0, sizeof(double) * (size_t)rows * (size_t)cols, &matrix));
    return matrix;
}

static void multiply(const double *dW, const double *B, double *C, tp_queue *compute,
                     cublasHandle_t cublas)
{
    double *dB = on_device(M, N), *dC = on_device(M, N);
    tp_queue *uploads, *downloads;
    check(tp_queue_create(nullptr, 0, &uploads));
    check(tp_queue_create(nullptr, 0, &downloads));
    tp_event *multiplied[PANELS];
    for (int p = 0; p < PANELS; p++)
        check(tp_event_create(nullptr, 0, false, &multiplied[p]));

    tp_transfer upload = {.m = M, .n = N, .elem_size = sizeof(double)}, download = upload;
    upload.src = tp_layout_host(B, M);
    upload.dst = tp_layout_device(0, dB, M);
    download.src = tp_layout_device(0, dC, M);
    download.dst = tp_layout_host(C, M);
    check(tp_tiles_create(nullptr, &(tp_tiling){.m = M, .n = N, .nb = NB}, &upload.tiles));
    check(tp_tiles_create(nullptr, &(tp_tiling){.m = M, .n = N, .nb = NB, .gates = multiplied},
                          &download.tiles));

    check(tp_transfer_submit(&upload, &uploads, 1, nullptr));
    for (int p = 0; p < PANELS; p++) {
        const double one = 1, zero = 0;
        const size_t first = (size_t)p * NB * M;
        check(tp_queue_await_tile(compute, upload.tiles, 0, p));
        cublasDgemm(cublas, CUBLAS_OP_N, CUBLAS_OP_N, M, NB, M, &one, dW, M, dB + first, M, &zero,
                    dC + first, M);
        check(tp_queue_record(compute, multiplied[p]));
    }
    /* Only now, because a gate means its event's latest record. */
    check(tp_transfer_run(&download, &downloads, 1));

    tp_tiles_destroy(upload.tiles);
    tp_tiles_destroy(download.tiles);
    for (int p = 0; p < PANELS; p++)
        check(tp_event_destroy(nullptr, multiplied[p]));
    tp_queue_destroy(uploads);
    tp_queue_destroy(downloads);
    check(tp_device_free(nullptr, dB));
    check(tp_device_free(nullptr, dC));
}

int main(void)
{
    /* W is a lower triangle of ones, so each column of C is the running sum of B's. */
    static double W[M][M], B[N][M], C[N][M];
    for (int j = 0; j < N; j++)
        for (int i = 0; i < M; i++) {
            B[j][i] = (7 * i + 13 * j) % 101;
            if (j < M)
                W[j][i] = i >= j;
        }

    tp_queue *compute;
    cublasHandle_t cublas;
    check(tp_queue_create(nullptr, 0, &compute));
    if (cublasCreate(&cublas) || cublasSetStream(cublas, tp_queue_stream(compute))) {
        fputs("cuBLAS did not start\n", stderr);
        return EXIT_FAILURE;
    }
    double *dW = on_device(M, M);
    check(tp_transfer_run(&(tp_transfer){.m = M,
                                         .n = M,
                                         .elem_size = sizeof(double),
                                         .src = tp_layout_host(W, M),
                                         .dst = tp_layout_device(0, dW, M)},
                          &compute, 1));
    multiply(dW, B[0], C[0], compute, cublas);

    int wrong = 0;
    for (int j = 0; j < N; j++) {
        double sum = 0;
        for (int i = 0; i < M; i++) {
            sum += B[j][i];
            wrong += C[j][i] != sum;
        }
    }
    printf("%d of %d elements are wrong\n", wrong, M * N);
    check(tp_device_free(nullptr, dW));
    cublasDestroy(cublas);
    tp_queue_destroy(compute);
    return wrong == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
