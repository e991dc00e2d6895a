/* Upload B, multiply, download C. The baseline does one after another, and tilepipe panel by panel.
 * C = W B(0:k, :), where k is chosen so that the GEMM takes as long as one pinned transfer, and W
 * picks one row of B for each row of C, so that the result is exact. */
#include "tools/bench/graph_cuda.h"
#include "tools/bench/measure.h"

#include <stdlib.h>
#include <string.h>

constexpr int MOST_PANELS = 256;
constexpr int K_STEP = 16;

struct field {
    struct bench *bench;
    int m, n, nb, k, panels;
    struct trial trials[DIRECTIONS]; /* B and C */
    struct trial floor;
    double *dW;
    magma_queue_t compute;
    tp_queue *queues[DIRECTIONS];

    tp_event *multiplied[MOST_PANELS];
    tp_transfer transfers[DIRECTIONS];
    tp_recording *recordings[DIRECTIONS];
    cudaGraphExec_t graph;
};

static cudaStream_t compute_stream(const struct field *field)
{
    return magma_queue_get_cuda_stream(field->compute);
}

static bool multiply(const struct field *field, int first, int columns)
{
    const double one = 1, zero = 0;
    const double *dB = field->trials[SET].operands.parts[0];
    double *dC = field->trials[GET].operands.parts[0];
    const ptrdiff_t offset = (ptrdiff_t)first * field->m;
    return cublasDgemm(magma_queue_get_cublas_handle(field->compute), CUBLAS_OP_N, CUBLAS_OP_N,
                       field->m, columns, field->k, &one, field->dW, field->m, dB + offset,
                       field->m, &zero, dC + offset, field->m) == CUBLAS_STATUS_SUCCESS;
}

static bool issue_baseline(void *argument)
{
    const struct field *field = argument;
    const struct operands *B = &field->trials[SET].operands, *C = &field->trials[GET].operands;
    const int m = field->m, n = field->n;
    return !cublasSetMatrixAsync(m, n, sizeof(double), B->A, m, B->parts[0], m,
                                 compute_stream(field)) &&
           multiply(field, 0, n) &&
           !cublasGetMatrixAsync(m, n, sizeof(double), C->parts[0], m, C->A, m,
                                 compute_stream(field));
}

static bool start(struct field *field, enum direction direction, bool replays, tp_handle *handle)
{
    tp_queue *const *queue = &field->queues[direction];
    return succeeded(replays ? tp_recording_launch(field->recordings[direction], queue, 1, handle)
                             : tp_transfer_submit(&field->transfers[direction], queue, 1, handle));
}

static bool run_pipeline(struct field *field, bool replays)
{
    tp_queue *compute = tp_magma_queue(field->compute);
    tp_handle handle;
    bool ok = start(field, SET, replays, nullptr);
    for (int p = 0; ok && p < field->panels; p++) {
        const int first = p * field->nb, left = field->n - first;
        ok = succeeded(tp_queue_await_tile(compute, field->transfers[SET].tiles, 0, p)) &&
             multiply(field, first, left < field->nb ? left : field->nb) &&
             succeeded(tp_queue_record(compute, field->multiplied[p]));
    }
    return ok && start(field, GET, replays, &handle) && succeeded(tp_handle_wait(handle));
}

static bool run_duplex(const struct field *field)
{
    bool ok = true;
    for (enum direction d = SET; d < DIRECTIONS; d++) {
        const tp_transfer *whole = &field->transfers[d];
        ok &= cudaMemcpyAsync(whole->dst.data[0], whole->src.data[0],
                              (size_t)shape_bytes(&field->trials[d].shape), cudaMemcpyDefault,
                              tp_queue_stream(field->queues[d])) == cudaSuccess;
    }
    for (enum direction d = SET; d < DIRECTIONS; d++)
        ok &= cudaStreamSynchronize(tp_queue_stream(field->queues[d])) == cudaSuccess;
    return ok;
}

static bool run(void *argument, enum contender contender)
{
    struct field *field = argument;
    if (contender == BASELINE)
        return issue_baseline(field) && cudaStreamSynchronize(compute_stream(field)) == cudaSuccess;
    if (contender == CAPTURED_BASELINE)
        return graph_run(field->graph, compute_stream(field));
    if (contender == FLOOR)
        return floor_run(field->bench, &field->floor, SET, shape_bytes(&field->trials[SET].shape));
    return contender == DUPLEX ? run_duplex(field) : run_pipeline(field, contender == AS_RECORDING);
}

static bool run_alone(void *argument, enum contender contender)
{
    struct field *field = argument;
    if (contender == FLOOR)
        return run(field, FLOOR);
    return multiply(field, 0, field->n) &&
           cudaStreamSynchronize(compute_stream(field)) == cudaSuccess;
}

static bool set_inner_size(struct field *field, int k)
{
    const size_t m = (size_t)field->m;
    double *ones = malloc(m * sizeof *ones);
    for (size_t i = 0; ones && i < m; i++)
        ones[i] = 1;
    field->k = k < K_STEP ? K_STEP : k > field->m ? field->m : k;
    bool ok = ones && magma_memset(field->dW, 0, m * m * sizeof(double)) == MAGMA_SUCCESS;
    for (int i = 0; ok && i < field->m; i += field->k)
        magma_dsetvector(field->m - i < field->k ? field->m - i : field->k, ones, 1, field->dW + i,
                         field->m + 1, field->compute);
    free(ones);
    return ok;
}

static bool calibrate(struct field *field)
{
    struct result result;
    if (!set_inner_size(field, field->m / 2) || !run(field, BASELINE) ||
        !contest_time(field->bench,
                      (struct contest){run_alone, field, 1U << BASELINE | 1U << FLOOR, 1, nullptr},
                      &result))
        return false;
    const double k = field->k * result.timing[FLOOR].median / result.timing[BASELINE].median;
    return set_inner_size(field, (int)(k / K_STEP + 0.5) * K_STEP);
}

static bool run_and_check(struct field *field, enum contender contender)
{
    const double *B = field->trials[SET].operands.A, *C = field->trials[GET].operands.A;
    if (!trial_prepare(&field->trials[SET], SET) || !run(field, contender) ||
        !trial_check(&field->trials[SET], SET))
        return false;
    for (ptrdiff_t j = 0; j < field->n; j++)
        for (int i = 0; i < field->m; i += field->k) {
            const size_t rows = (size_t)(field->m - i < field->k ? field->m - i : field->k);
            if (memcmp(&C[i + j * field->m], &B[j * field->m], rows * sizeof *C) != 0) {
                fprintf(stderr, "tilepipe: column %td of the product is wrong\n", j);
                return false;
            }
        }
    return true;
}

static bool record(struct field *field, enum direction direction)
{
    tp_recording **recording = &field->recordings[direction];
    return succeeded(tp_recording_begin(nullptr, recording)) &&
           start(field, direction, false, nullptr) && succeeded(tp_recording_end(*recording));
}

static bool time_pipeline(struct field *field, struct result *result)
{
    bool ok = calibrate(field) && run(field, BASELINE) &&
              graph_capture(compute_stream(field), issue_baseline, field, &field->graph);
    for (int turn = 0; ok && turn < RECORDINGS; turn++) {
        tp_recording_destroy(field->recordings[SET]);
        tp_recording_destroy(field->recordings[GET]);
        field->recordings[GET] = nullptr;
        const double begun = seconds_now();
        ok = record(field, SET) && record(field, GET);
        result->recording = seconds_now() - begun;
    }
    result->bytes = (double)shape_bytes(&field->trials[SET].shape);
    const bool is_pinned = field->trials[SET].shape.memory == TP_MEMORY_PINNED;
    const unsigned entrants = 1U << TILEPIPE | 1U << AS_RECORDING | 1U << BASELINE |
                              1U << CAPTURED_BASELINE | 1U << FLOOR |
                              (is_pinned ? 1U << DUPLEX : 0);
    return ok && run_and_check(field, TILEPIPE) && run_and_check(field, AS_RECORDING) &&
           contest_time(field->bench, (struct contest){run, field, entrants, 1, nullptr}, result);
}

static bool open_field(struct field *field, const struct shape *shape)
{
    bool ok = floor_open(&field->floor, shape_bytes(shape)) &&
              succeeded(tp_device_alloc(nullptr, 0, (size_t)(shape->m * shape->m) * sizeof(double),
                                        (void **)&field->dW));
    for (int p = 0; ok && p < field->panels; p++)
        ok = succeeded(tp_event_create(nullptr, 0, false, &field->multiplied[p]));
    for (enum direction d = SET; ok && d < DIRECTIONS; d++) {
        struct trial *trial = &field->trials[d];
        const tp_tiling tiling = {shape->m, shape->n, 0, shape->nb,
                                  d == GET ? field->multiplied : nullptr};
        ok = trial_open(trial, shape) && succeeded(tp_queue_create(nullptr, 0, &field->queues[d]));
        field->transfers[d] = shape_transfer(shape, d, trial->operands.A, trial->operands.parts);
        ok = ok && succeeded(tp_tiles_create(nullptr, &tiling, &field->transfers[d].tiles));
    }
    return ok && trial_prepare(&field->trials[SET], SET);
}

static void close_field(struct field *field)
{
    graph_destroy(field->graph);
    for (enum direction d = SET; d < DIRECTIONS; d++) {
        tp_recording_destroy(field->recordings[d]);
        tp_queue_destroy(field->queues[d]);
        tp_tiles_destroy(field->transfers[d].tiles);
        trial_close(&field->trials[d]);
    }
    for (int p = 0; p < field->panels; p++)
        tp_event_destroy(nullptr, field->multiplied[p]);
    tp_device_free(nullptr, field->dW);
    trial_close(&field->floor);
}

bool measure_overlap(struct bench *bench, const struct bench_case *c,
                     struct result results[DIRECTIONS])
{
    struct field field = {.bench = bench,
                          .m = (int)c->shape.m,
                          .n = (int)c->shape.n,
                          .nb = (int)c->shape.nb,
                          .panels = magma_ceildiv((int)c->shape.n, (int)c->shape.nb),
                          .compute = bench->tilepipe.queues[0][0]};
    const bool ok = open_field(&field, &c->shape) && time_pipeline(&field, &results[0]);
    close_field(&field);
    return ok;
}
