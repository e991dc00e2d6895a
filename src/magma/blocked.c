#include "src/magma/blocked.h"

#include "graphs/arithmetic.h"
#include "src/magma/queue.h"

#include <string.h>

static bool transposes(const struct tp_blocked *a)
{
    return a->form == TP_TRANSPOSED || a->form == TP_TRANSPOSED_MGPU;
}

/* With one device any block size gives the same layout, so the transposed forms may leave it 0. */
static tp_cycle cycle_of(const struct tp_blocked *a)
{
    return (tp_cycle){.block = a->nb > 0 ? a->nb : 1, .parts = (int)a->ngpu};
}

static int64_t least_ldda(const struct tp_blocked *a)
{
    if (a->form == TP_COL_CYCLIC)
        return a->m;
    return tp_cycle_count(cycle_of(a), 0, transposes(a) ? a->n : a->m);
}

/* The position of the first bad argument, or 0. */
static int find_bad_argument(const struct tp_blocked *a)
{
    const bool bad_lda = a->lda < a->m, bad_ldda = a->ldda < least_ldda(a);
    const bool is_empty = a->m == 0 || a->n == 0;
    const bool bad_hA = !a->hA && !is_empty, bad_dA = !a->dA && !is_empty;
    const bool is_bad[] = {
        a->ngpu < 1 || a->ngpu > TP_MAX_DEVICES,
        a->m < 0,
        a->n < 0,
        a->nb < (transposes(a) && a->ngpu == 1 ? 0 : 1),
        a->is_get ? bad_dA : bad_hA,
        a->is_get ? bad_ldda : bad_lda,
        a->is_get ? bad_hA : bad_dA,
        a->is_get ? bad_lda : bad_ldda,
        !transposes(a) && !a->queues,
        transposes(a) && a->lddw < a->m,
        !a->queues,
    };
    const int first = a->form == TP_TRANSPOSED ? 1 : 0; /* it has no ngpu */
    for (int i = first; i < (int)sizeof is_bad; i++)
        if (is_bad[i])
            return i - first + 1;
    return 0;
}

/* The queues that get a block. MAGMA's transposed routines read no others, so callers may leave
 * those uninitialised. */
static int count_used_queues(const struct tp_blocked *a)
{
    const int64_t most = transposes(a) ? 2 * a->ngpu : a->ngpu;
    const int64_t length = a->form == TP_ROW_CYCLIC ? a->m : a->n;
    return (int)tp_min(a->nb > 0 ? tp_ceil_div(tp_max(length, 1), a->nb) : 2, most);
}

/* Lists the first queue of each device, and then the second. */
static bool resolve_queues(const struct tp_blocked *a, int count, tp_queue *queues[],
                           struct tp_call call)
{
    const magma_queue_t *given = a->queues;
    for (int k = 0; k < count; k++) {
        const int device = (int)(k % a->ngpu);
        queues[k] = tp_magma_resolve(given[transposes(a) ? 2 * device + k / a->ngpu : k],
                                     a->form == TP_TRANSPOSED ? TP_CURRENT_DEVICE : device, call);
        if (!queues[k])
            return false;
    }
    return true;
}

static tp_transfer describe(const struct tp_blocked *a, tp_queue *const queues[], int count)
{
    void *parts[TP_MAX_DEVICES] = {};
    int devices[TP_MAX_DEVICES] = {};
    const int used = (int)tp_min(count, a->ngpu);
    if (a->dA)
        memcpy((void *)parts, a->dA, (size_t)used * sizeof *parts);
    for (int d = 0; d < used; d++)
        devices[d] = tp_queue_device(queues[d]);

    const tp_layout host = tp_layout_host(a->hA, a->lda);
    const tp_layout spread =
        (a->form == TP_COL_CYCLIC ? tp_layout_col_cyclic : tp_layout_row_cyclic)(
            used, devices, parts, a->ldda, cycle_of(a).block);
    const bool turned = a->is_get && transposes(a);
    return (tp_transfer){.m = turned ? a->n : a->m,
                         .n = turned ? a->m : a->n,
                         .elem_size = a->elem_size,
                         .op = transposes(a) ? TP_TRANSPOSE : TP_COPY,
                         .nb = a->nb,
                         .src = a->is_get ? spread : host,
                         .dst = a->is_get ? host : spread,
                         .starts_per_queue = !transposes(a)};
}

tp_handle tp_magma_blocked(struct tp_blocked arguments, bool is_twin, const char *routine)
{
    const struct tp_call call = {.routine = routine};
    if (transposes(&arguments) && (arguments.m == 0 || arguments.n == 0))
        return (tp_handle){};
    tp_handle handle = {.refusal = TP_ERROR_ARGUMENT};
    const int bad_argument = find_bad_argument(&arguments);
    if (bad_argument > 0) {
        magma_xerbla(routine, bad_argument);
        tp_recording_spoil(routine);
        return handle;
    }
    tp_queue *queues[TP_MAX_QUEUES];
    const int count = count_used_queues(&arguments);
    const int drained = transposes(&arguments) || is_twin ? count : (int)arguments.ngpu;
    if (!resolve_queues(&arguments, drained, queues, call)) {
        tp_recording_spoil(routine);
        return handle;
    }

    const tp_transfer transfer = describe(&arguments, queues, count);
    tp_status status;
    if (is_twin)
        status = tp_transfer_submit(&transfer, queues, count, &handle);
    else if (transposes(&arguments) && tp_queue_executor(queues[0]) != TP_EXECUTOR_STARPU)
        status = tp_transfer_enqueue(&transfer, queues, count, nullptr);
    else /* A stream cannot wait for StarPU, so there a transposed transfer must finish too. */
        status = tp_transfer_run(&transfer, queues, drained);
    tp_magma_succeeded(status, call);
    return handle;
}

void magma_indices_1D_bcyclic(magma_int_t nb, magma_int_t ngpu, magma_int_t dev, magma_int_t j0,
                              magma_int_t j1, magma_int_t *dj0, magma_int_t *dj1)
{
    const int bad_argument = nb < 1 ? 1 : ngpu < 1 ? 2 : !dj0 ? 6 : !dj1 ? 7 : 0;
    if (bad_argument > 0) {
        magma_xerbla(__func__, bad_argument);
        return;
    }
    *dj0 = (magma_int_t)tp_cycle_count((tp_cycle){.block = nb, .parts = ngpu}, dev, j0);
    *dj1 = (magma_int_t)tp_cycle_count((tp_cycle){.block = nb, .parts = ngpu}, dev, j1);
}
