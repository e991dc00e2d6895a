/* Sends the lower triangle of a matrix of doubles to a 2 by 2 block-cyclic grid, as floats, and
 * brings a sub-matrix of it back by rows. The four parts share device 0, so it runs anywhere. */
#include <tilepipe/tilepipe.h>

#include <stdlib.h>

enum { N = 500, NB = 64, PARTS = 4, CORNER = 300, SIDE = 100 };

static void check(tp_status status)
{
    if (status != TP_OK) {
        fprintf(stderr, "distribute: %s\n", tp_error_message());
        exit(EXIT_FAILURE);
    }
}

int main(void)
{
    static double A[N][N]; /* column-major, so element (i, j) is A[j][i] */
    static float window[SIDE][SIDE];
    for (int j = 0; j < N; j++)
        for (int i = 0; i < N; i++)
            A[j][i] = i - 0.25 * j;

    const tp_cycle cycle = {.block = NB, .parts = 2};
    const int devices[PARTS] = {};
    void *parts[PARTS];
    int64_t ld[PARTS];
    for (int k = 0; k < PARTS; k++) {
        ld[k] = tp_cycle_count(cycle, k % 2, N);
        const int64_t elements = ld[k] * tp_cycle_count(cycle, k / 2, N);
        check(tp_device_alloc(nullptr, devices[k], (size_t)elements * sizeof(float), &parts[k]));
    }
    const tp_layout grid = tp_layout_cyclic(cycle, cycle, devices, parts, ld);

    tp_queue *queue;
    int overflow = 0;
    check(tp_queue_create(nullptr, 0, &queue));
    const tp_transfer scatter = {.m = N,
                                 .n = N,
                                 .src = tp_layout_host(A, N),
                                 .dst = grid,
                                 .triangle = TP_LOWER,
                                 .src_type = TP_DOUBLE,
                                 .dst_type = TP_FLOAT,
                                 .overflow = &overflow};
    const tp_transfer gather = {.m = SIDE,
                                .n = SIDE,
                                .src = tp_layout_sub(grid, N, N, CORNER, 0),
                                .dst = tp_layout_row_major(tp_layout_host(window, SIDE)),
                                .src_type = TP_FLOAT};
    check(tp_transfer_run(&scatter, &queue, 1));
    check(tp_transfer_run(&gather, &queue, 1));

    int wrong = 0;
    for (int i = 0; i < SIDE; i++)
        for (int j = 0; j < SIDE; j++)
            wrong += window[i][j] != (float)A[j][CORNER + i];
    printf("%d wrong elements, %s overflow\n", wrong, overflow ? "with" : "no");
    for (int k = 0; k < PARTS; k++)
        tp_device_free(nullptr, parts[k]);
    tp_queue_destroy(queue);
    return wrong || overflow ? EXIT_FAILURE : EXIT_SUCCESS;
}
