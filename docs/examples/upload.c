/* Uploads a matrix so that it arrives transposed, and reads its first device column back. */
#include <tilepipe/tilepipe.h>

#include <stdlib.h>

enum { M = 300, N = 200 };

static double hA[M * N], row[N];

static void check(tp_status status)
{
    if (status != TP_OK) {
        fprintf(stderr, "%s\n", tp_error_message());
        exit(EXIT_FAILURE);
    }
}

int main(void)
{
    for (int k = 0; k < M * N; k++)
        hA[k] = k;

    tp_queue *queue;
    void *dAT;
    check(tp_queue_create(nullptr, 0, &queue));
    check(tp_device_alloc(nullptr, 0, sizeof hA, &dAT));

    const tp_transfer upload = {.m = M,
                                .n = N,
                                .elem_size = sizeof(double),
                                .op = TP_TRANSPOSE,
                                .src = tp_layout_host(hA, M),
                                .dst = tp_layout_device(0, dAT, N)};
    tp_handle handle;
    check(tp_transfer_submit(&upload, &queue, 1, &handle));
    /* The thread is free for other work here. */
    check(tp_handle_wait(handle));

    const tp_transfer download = {.m = N,
                                  .n = 1,
                                  .elem_size = sizeof(double),
                                  .src = tp_layout_device(0, dAT, N),
                                  .dst = tp_layout_host(row, N)};
    check(tp_transfer_run(&download, &queue, 1));
    check(tp_device_free(nullptr, dAT));
    tp_queue_destroy(queue);

    for (int j = 0; j < N; j++)
        if (row[j] != hA[j * M])
            return EXIT_FAILURE;
    puts("The first row arrived as the first column.");
    return EXIT_SUCCESS;
}
