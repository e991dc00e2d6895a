/* The two-queue baseline: a cuBLAS copy for each block, and for transposes a kernel for each panel,
 * alternating between two streams on each device. */
#include "tools/bench/measure.h"
#include "tools/bench/panel.h"
#include "tools/bench/reference.h"

#include <cuda_runtime_api.h>

static bool floor_copy(struct magma_api *api, void *dst, const void *src, size_t bytes)
{
    cudaStream_t stream = magma_queue_get_cuda_stream(api->queues[0][0]);
    return cudaMemcpyAsync(dst, src, bytes, cudaMemcpyDefault, stream) == cudaSuccess &&
           cudaStreamSynchronize(stream) == cudaSuccess;
}

static struct block corner(void *data, int64_t ld, int64_t i, int64_t j, int64_t elem_size)
{
    return (struct block){(char *)data + (i + j * ld) * elem_size, (int)ld};
}

static bool copy(const struct shape *shape, enum direction direction, int m, int n,
                 struct block host, struct block device, magma_queue_t queue)
{
    const struct block src = direction == SET ? host : device;
    const struct block dst = direction == SET ? device : host;
    const int size = (int)shape->elem_size;
    cudaStream_t stream = magma_queue_get_cuda_stream(queue);
    if (shape->routine == VECTOR)
        return (direction == SET ? cublasSetVectorAsync : cublasGetVectorAsync)(
                   n, size, src.data, src.ld, dst.data, dst.ld, stream) == CUBLAS_STATUS_SUCCESS;
    return (direction == SET ? cublasSetMatrixAsync : cublasGetMatrixAsync)(
               m, n, size, src.data, src.ld, dst.data, dst.ld, stream) == CUBLAS_STATUS_SUCCESS;
}

static bool move_block(struct magma_api *api, const struct trial *trial, enum direction direction,
                       int64_t k)
{
    const struct shape *s = &trial->shape;
    const int device = (int)(k % s->devices);
    const int64_t first = k * s->nb, local = k / s->devices * s->nb;
    const int64_t left = (s->routine == ROW_CYCLIC ? s->m : s->n) - first;
    const int width = (int)(left < s->nb ? left : s->nb), m = (int)s->m;
    void *part = trial->operands.parts[device];
    if (s->routine != TRANSPOSE)
        magma_setdevice(device);

    if (s->routine == ROW_CYCLIC)
        return copy(s, direction, width, (int)s->n,
                    corner(trial->operands.A, s->lda, first, 0, s->elem_size),
                    corner(part, s->ldda, local, 0, s->elem_size), api->queues[device][0]);
    const struct block panel = corner(trial->operands.A, s->lda, 0, first, s->elem_size);
    if (s->routine == COL_CYCLIC)
        return copy(s, direction, m, width, panel, corner(part, s->ldda, 0, local, s->elem_size),
                    api->queues[device][0]);

    const int64_t turn = k / s->devices % 2;
    magma_queue_t queue = api->queues[device][turn];
    const struct block work =
        corner(trial->operands.work[device], m, 0, turn * s->nb, s->elem_size);
    const struct block rows = corner(part, s->ldda, local, 0, s->elem_size);
    const int size = (int)s->elem_size;
    cudaStream_t stream = magma_queue_get_cuda_stream(queue);
    if (direction == GET)
        panel_transpose(size, width, m, rows, work, stream);
    const bool ok = copy(s, direction, m, width, panel, work, queue);
    if (direction == SET)
        panel_transpose(size, m, width, work, rows, stream);
    return ok;
}

static bool wait_for(magma_queue_t queue)
{
    return cudaStreamSynchronize(magma_queue_get_cuda_stream(queue)) == cudaSuccess;
}

/* The block-cyclic routines visit each device again to wait for it. */
static bool move_blocks(struct magma_api *api, const struct trial *trial, enum direction direction)
{
    const struct shape *s = &trial->shape;
    magma_device_t home = 0;
    if (!shape_transposes(s))
        magma_getdevice(&home);
    bool ok = true;
    for (int64_t k = 0; ok && k * s->nb < (s->routine == ROW_CYCLIC ? s->m : s->n); k++)
        ok = move_block(api, trial, direction, k);
    for (int d = 0; !shape_transposes(s) && d < s->devices; d++) {
        magma_setdevice(d);
        ok &= wait_for(api->queues[d][0]);
    }
    if (!shape_transposes(s) || s->devices > 1)
        magma_setdevice(home);
    return ok;
}

static bool baseline(struct magma_api *api, struct trial *trial, enum direction direction)
{
    const struct shape *s = &trial->shape;
    if (shape_is_plain(s))
        return copy(s, direction, (int)s->m, (int)s->n, corner(trial->operands.A, s->lda, 0, 0, 0),
                    corner(trial->operands.parts[0], s->ldda, 0, 0, 0), api->queues[0][0]) &&
               wait_for(api->queues[0][0]);
    bool ok = move_blocks(api, trial, direction);
    for (int d = 0; shape_transposes(s) && d < s->devices; d++)
        for (int q = 0; q < magma_api_queues_used(s, d); q++)
            ok &= wait_for(api->queues[d][q]);
    return ok;
}

#define GEAM(function, Type, ...)                                                         \
    function(magma_queue_get_cublas_handle(queue), CUBLAS_OP_T, CUBLAS_OP_N, m, n,        \
             &(const Type){__VA_ARGS__}, (const Type *)src.data, src.ld, &(const Type){}, \
             (const Type *)dst.data, dst.ld, (Type *)dst.data, dst.ld)

/* The destination is m by n. */
static bool geam(int64_t elem_size, int m, int n, struct block src, struct block dst,
                 magma_queue_t queue)
{
    const cublasStatus_t status = elem_size == 4   ? GEAM(cublasSgeam, float, 1)
                                  : elem_size == 8 ? GEAM(cublasDgeam, double, 1)
                                                   : GEAM(cublasZgeam, cuDoubleComplex, 1, 0);
    return status == CUBLAS_STATUS_SUCCESS;
}

/* Through MAGMA's routine, as the baseline goes through cuBLAS's. */
static bool run_device_transpose(struct duel *duel, enum contender contender)
{
    const tp_transfer *t = &duel->transfer;
    const struct block src = {t->src.data[0], (int)t->src.ld[0]},
                       dst = {t->dst.data[0], (int)t->dst.ld[0]};
    const int m = (int)t->m, n = (int)t->n;
    magma_queue_t queue = duel->bench->tilepipe.queues[0][0];
    if (contender == BASELINE)
        return geam(t->elem_size, n, m, src, dst, queue) && wait_for(queue);
    if (t->elem_size == 4)
        magmablas_stranspose(m, n, (void *)src.data, src.ld, (void *)dst.data, dst.ld, queue);
    else if (t->elem_size == 8)
        magmablas_dtranspose(m, n, (void *)src.data, src.ld, (void *)dst.data, dst.ld, queue);
    else
        magmablas_ztranspose(m, n, (void *)src.data, src.ld, (void *)dst.data, dst.ld, queue);
    magma_queue_sync(queue);
    return true;
}

bool measure_device_transpose(struct bench *bench, const struct bench_case *c,
                              struct result results[DIRECTIONS])
{
    struct duel duel = {.bench = bench, .has_baseline = true, .run = run_device_transpose};
    return duel_measure(&duel, &c->pairing, results);
}

const struct reference cuda_reference = {floor_copy,
                                         baseline,
                                         {[TRANSFER] = measure_transfer,
                                          [REPLAY] = measure_replay,
                                          [OVERLAP] = measure_overlap,
                                          [LAYOUT] = measure_layouts,
                                          [DEVICE_TRANSPOSE] = measure_device_transpose,
                                          [CPU_TRANSPOSE] = measure_cpu_transpose}};
