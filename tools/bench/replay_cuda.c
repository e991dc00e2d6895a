/* Small tiles at random places in a large host matrix, each packed on the device. The baseline
 * makes a call for each, and tilepipe launches a recording of the same calls. */
#include "tools/bench/graph_cuda.h"
#include "tools/bench/measure.h"

#include <stdlib.h>
#include <string.h>

struct field {
    struct bench *bench;
    magma_queue_t queue;
    enum direction direction;
    int side, lda;
    struct trial matrix; /* of which only the host's side is used */
    struct trial
        packed; /* the tiles side by side: the device's data, and what the host's should be */
    struct trial floor;
    double *corners[REPLAY_TILES];

    tp_transfer transfers[REPLAY_TILES];
    tp_recording *recording;
    cudaGraphExec_t graph;
};

static double *packed_tile(const struct field *field, void *packed, int tile)
{
    return (double *)packed + (ptrdiff_t)tile * field->side * field->side;
}

/* Chooses a different cell of the matrix for each tile. */
static void scatter_tiles(struct field *field)
{
    const int64_t down = field->lda / field->side, across = field->matrix.shape.n / field->side;
    uint64_t seed = 1;
    for (int placed = 0; placed < REPLAY_TILES;) {
        const int64_t i = random_between(&seed, 0, down - 1),
                      j = random_between(&seed, 0, across - 1);
        field->corners[placed] =
            (double *)field->matrix.operands.A + (i + j * field->lda) * field->side;
        int first = 0;
        while (field->corners[first] != field->corners[placed])
            first++;
        placed += first == placed;
    }
}

/* Exchanges the tiles of the host's matrix with their packed copies. */
static void swap_tiles(const struct field *field)
{
    for (int t = 0; t < REPLAY_TILES; t++) {
        double *packed = packed_tile(field, field->packed.operands.A, t);
        for (ptrdiff_t j = 0; j < field->side; j++)
            for (int i = 0; i < field->side; i++, packed++) {
                const double value = *packed;
                *packed = field->corners[t][i + j * field->lda];
                field->corners[t][i + j * field->lda] = value;
            }
    }
}

static void describe_transfers(struct field *field)
{
    for (int t = 0; t < REPLAY_TILES; t++) {
        const tp_layout host = tp_layout_host(field->corners[t], field->lda);
        const tp_layout device = tp_layout_device(
            0, packed_tile(field, field->packed.operands.parts[0], t), field->side);
        field->transfers[t] = (tp_transfer){field->side, field->side, sizeof(double),
                                            .src = field->direction == SET ? host : device,
                                            .dst = field->direction == SET ? device : host};
    }
}

static bool issue_baseline(void *argument)
{
    const struct field *field = argument;
    cudaStream_t stream = magma_queue_get_cuda_stream(field->queue);
    bool ok = true;
    for (const tp_transfer *t = field->transfers; ok && t < &field->transfers[REPLAY_TILES]; t++)
        ok = (field->direction == SET ? cublasSetMatrixAsync : cublasGetMatrixAsync)(
                 field->side, field->side, sizeof(double), t->src.data[0], (int)t->src.ld[0],
                 t->dst.data[0], (int)t->dst.ld[0], stream) == CUBLAS_STATUS_SUCCESS;
    return ok;
}

static bool record(struct field *field)
{
    if (!succeeded(tp_recording_begin(nullptr, &field->recording)))
        return false;
    for (const tp_transfer *t = field->transfers; t < &field->transfers[REPLAY_TILES]; t++) {
        if (field->direction == SET)
            magma_dsetmatrix(field->side, field->side, t->src.data[0], field->lda, t->dst.data[0],
                             field->side, field->queue);
        else
            magma_dgetmatrix(field->side, field->side, t->src.data[0], field->side, t->dst.data[0],
                             field->lda, field->queue);
    }
    return succeeded(tp_recording_end(field->recording));
}

static bool run(void *argument, enum contender contender)
{
    struct field *field = argument;
    tp_queue *queue = tp_magma_queue(field->queue);
    cudaStream_t stream = tp_queue_stream(queue);
    if (contender == BASELINE)
        return issue_baseline(field) && cudaStreamSynchronize(stream) == cudaSuccess;
    if (contender == CAPTURED_BASELINE)
        return graph_run(field->graph, stream);
    if (contender == FLOOR)
        return floor_run(field->bench, &field->floor, field->direction,
                         shape_bytes(&field->packed.shape));
    tp_handle handle;
    return succeeded(
               contender == AS_BATCH
                   ? tp_transfer_submit_batch(field->transfers, REPLAY_TILES, &queue, 1, &handle)
                   : tp_recording_launch(field->recording, &queue, 1, &handle)) &&
           succeeded(tp_handle_wait(handle));
}

static bool run_and_check(struct field *field, enum contender contender)
{
    if (!trial_prepare(&field->packed, field->direction))
        return false;
    swap_tiles(field);
    const bool ran = run(field, contender);
    swap_tiles(field);
    return ran && trial_check(&field->packed, field->direction);
}

static bool time_direction(struct field *field, enum direction direction, struct result *result)
{
    static const enum contender checked[] = {TILEPIPE, AS_BATCH, BASELINE, CAPTURED_BASELINE};
    field->direction = direction;
    describe_transfers(field);
    bool ok = graph_capture(magma_queue_get_cuda_stream(field->queue), issue_baseline, field,
                            &field->graph);
    for (int turn = 0; ok && turn < RECORDINGS; turn++) {
        tp_recording_destroy(field->recording);
        const double start = seconds_now();
        ok = record(field);
        result->recording = seconds_now() - start;
    }
    result->bytes = (double)shape_bytes(&field->packed.shape);

    unsigned entrants = 1U << FLOOR;
    for (size_t c = 0; ok && c < sizeof checked / sizeof *checked; c++) {
        entrants |= 1U << checked[c];
        ok = run_and_check(field, checked[c]);
    }
    ok = ok &&
         contest_time(field->bench, (struct contest){run, field, entrants, 1, nullptr}, result);
    graph_destroy(field->graph);
    field->graph = nullptr;
    return ok;
}

static bool open_field(struct field *field, const struct shape *tile)
{
    enum { MATRIX_COLUMNS = 4096 };
    const struct shape matrix = shape_with_defaults(
        (struct shape){MATRIX, tile->memory, .m = tile->lda, .n = MATRIX_COLUMNS});
    const struct shape packed =
        shape_with_defaults((struct shape){MATRIX, .m = tile->m, .n = tile->m * REPLAY_TILES});
    if (!trial_open(&field->matrix, &matrix) || !trial_open(&field->packed, &packed) ||
        !floor_open(&field->floor, shape_bytes(&packed)))
        return false;
    memset(field->matrix.operands.A, 1, (size_t)shape_bytes(&matrix));
    scatter_tiles(field);
    return true;
}

bool measure_replay(struct bench *bench, const struct bench_case *c,
                    struct result results[DIRECTIONS])
{
    static struct field field; /* too large for a stack */
    field = (struct field){.bench = bench,
                           .queue = bench->tilepipe.queues[0][0],
                           .side = (int)c->shape.m,
                           .lda = (int)c->shape.lda};
    const bool ok = open_field(&field, &c->shape) && time_direction(&field, SET, &results[SET]) &&
                    time_direction(&field, GET, &results[GET]);
    tp_recording_destroy(field.recording);
    trial_close(&field.matrix);
    trial_close(&field.packed);
    trial_close(&field.floor);
    return ok;
}
