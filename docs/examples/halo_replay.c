/* The heat equation on a periodic grid, in two blocks of columns. Their halos pass through host
 * memory, as they would on the way to another node. The exchange is written with MAGMA's blocking
 * calls, recorded once, and launched at each step with no wait. */
#include <magma_v2.h>
#include <tilepipe/tilepipe.h>

#include <math.h>
#include <stdlib.h>

constexpr int SIDE = 64;
constexpr int LD = SIDE + 2;
constexpr int BLOCKS = 2;
constexpr int STEPS = 200;
enum edge { TOP, BOTTOM, LEFT, RIGHT, EDGES };
static const double rate = 0.2;

/* Each is LD by LD, with the halo around the outside. */
static double *now[BLOCKS], *next[BLOCKS];
static double mail[BLOCKS][EDGES][SIDE];

static void check(tp_status status)
{
    if (status != TP_OK) {
        fprintf(stderr, "tilepipe: %s\n", tp_error_message());
        exit(EXIT_FAILURE);
    }
}

static double *at(double *block, size_t i, size_t j)
{
    return block + i + j * LD;
}

static void exchange_halos(magma_queue_t queue)
{
    for (int b = 0; b < BLOCKS; b++) {
        magma_dcopymatrix(SIDE, SIDE, at(next[b], 1, 1), LD, at(now[b], 1, 1), LD, queue);
        magma_dgetvector(SIDE, at(next[b], 1, 1), LD, mail[b][TOP], 1, queue);
        magma_dgetvector(SIDE, at(next[b], SIDE, 1), LD, mail[b][BOTTOM], 1, queue);
        magma_dgetvector(SIDE, at(next[b], 1, 1), 1, mail[b][LEFT], 1, queue);
        magma_dgetvector(SIDE, at(next[b], 1, SIDE), 1, mail[b][RIGHT], 1, queue);
    }
    for (int b = 0; b < BLOCKS; b++) {
        magma_dsetvector(SIDE, mail[b][BOTTOM], 1, at(now[b], 0, 1), LD, queue);
        magma_dsetvector(SIDE, mail[b][TOP], 1, at(now[b], SIDE + 1, 1), LD, queue);
        magma_dsetvector(SIDE, mail[!b][RIGHT], 1, at(now[b], 1, 0), 1, queue);
        magma_dsetvector(SIDE, mail[!b][LEFT], 1, at(now[b], 1, SIDE + 1), 1, queue);
    }
}

/* y += alpha x on the interior, in the queue's order. */
static void add(double alpha, const double *x, double *y, magma_queue_t queue)
{
#ifdef MAGMA_HAVE_CUDA
    if (magma_queue_get_cuda_stream(queue)) {
        const double one = 1;
        cublasDgeam(magma_queue_get_cublas_handle(queue), CUBLAS_OP_N, CUBLAS_OP_N, SIDE, SIDE,
                    &alpha, x, LD, &one, y, LD, y, LD);
        return;
    }
#endif
    magma_queue_sync(queue); /* a host device's memory is the host's */
    for (int j = 0; j < SIDE; j++)
        for (int i = 0; i < SIDE; i++)
            y[i + j * LD] += alpha * x[i + j * LD];
}

static void step(int b, magma_queue_t queue)
{
    double *result = at(next[b], 1, 1);
    add(-4 * rate, at(now[b], 1, 1), result, queue);
    add(rate, at(now[b], 0, 1), result, queue);
    add(rate, at(now[b], 2, 1), result, queue);
    add(rate, at(now[b], 1, 0), result, queue);
    add(rate, at(now[b], 1, 2), result, queue);
}

/* One wave along each axis, which keeps its form and decays at a known rate. */
static double solution(int i, int j, int steps)
{
    const double x = 2 * acos(-1) / SIDE, y = x / BLOCKS;
    return pow(1 - rate * (4 - 2 * cos(x) - 2 * cos(y)), steps) * sin(x * i + y * j + 1);
}

int main(void)
{
    static double field[BLOCKS * SIDE][SIDE];
    for (int j = 0; j < BLOCKS * SIDE; j++)
        for (int i = 0; i < SIDE; i++)
            field[j][i] = solution(i, j, 0);
    if (magma_init() != MAGMA_SUCCESS)
        return EXIT_FAILURE;
    magma_queue_t queue;
    magma_queue_create(0, &queue);
    for (size_t b = 0; b < BLOCKS; b++) {
        if (magma_dmalloc(&now[b], LD * LD) || magma_dmalloc(&next[b], LD * LD))
            return EXIT_FAILURE;
        magma_dsetmatrix(SIDE, SIDE, field[b * SIDE], SIDE, at(next[b], 1, 1), LD, queue);
    }

    tp_recording *exchange;
    check(tp_recording_begin(nullptr, &exchange));
    exchange_halos(queue);
    check(tp_recording_end(exchange));

    tp_queue *native = tp_magma_queue(queue);
    for (int s = 0; s < STEPS; s++) {
        check(tp_recording_launch(exchange, &native, 1, nullptr));
        /* Kernels follow a launch in its stream, but a stream cannot wait for StarPU. */
        if (tp_queue_executor(native) == TP_EXECUTOR_STARPU)
            check(tp_queue_wait(native));
        for (int b = 0; b < BLOCKS; b++)
            step(b, queue);
    }
    tp_recording_destroy(exchange);

    for (size_t b = 0; b < BLOCKS; b++) {
        magma_dgetmatrix(SIDE, SIDE, at(next[b], 1, 1), LD, field[b * SIDE], SIDE, queue);
        magma_free(now[b]);
        magma_free(next[b]);
    }
    int wrong = 0;
    for (int j = 0; j < BLOCKS * SIDE; j++)
        for (int i = 0; i < SIDE; i++)
            wrong += !(fabs(field[j][i] - solution(i, j, STEPS)) < 1e-12);
    printf("after %d steps, %d points are off the exact solution\n", STEPS, wrong);
    magma_queue_destroy(queue);
    magma_finalize();
    return wrong == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
