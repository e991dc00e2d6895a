#include "tools/rig/magma_api.h"

#include "tools/rig/matrix.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdarg.h>
#include <string.h>

[[gnu::format(printf, 2, 3)]] static any_function *find(const struct magma_api *api,
                                                        const char *format, ...)
{
    char name[64];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(name, sizeof name, format, arguments);
    va_end(arguments);
    void *address = dlsym(api->library, name);
    any_function *function;
    memcpy((void *)&function, (const void *)&address, sizeof function);
    return function;
}

static void find_transfers(struct magma_api *api)
{
    static const char *const verbs[] = {"set", "get", "copy"};
    static const char *const endings[ROUTINES] = {
        nullptr, nullptr, "transpose", "transpose_mgpu", "1D_col_bcyclic", "1D_row_bcyclic"};
    for (int r = MATRIX; r <= VECTOR; r++)
        for (int v = 0; v < 3; v++) {
            api->copies[r][v][0] = find(api, "magma_%s%s_internal", verbs[v], routine_names[r]);
            api->copies[r][v][1] = find(api, "tp_magma_%s%s_async", verbs[v], routine_names[r]);
        }
    for (int r = TRANSPOSE; r < ROUTINES; r++)
        for (int d = SET; d < DIRECTIONS; d++)
            for (int p = 0; p < PRECISIONS; p++)
                for (int async = 0; async < 2; async++)
                    api->blocked[r][d][p][async] =
                        find(api, "%s_%c%smatrix_%s%s", r < COL_CYCLIC ? "magmablas" : "magma",
                             "sdcz"[p], verbs[d], endings[r], async ? "_async" : "");
}

typedef void wrap_function(magma_device_t, cudaStream_t, cublasHandle_t, cusparseHandle_t,
                           magma_queue_t *, TP_MAGMA_SITE_PARAMETERS);
typedef void queue_function(magma_queue_t, TP_MAGMA_SITE_PARAMETERS);
typedef magma_int_t status_function(void);

static bool load(struct magma_api *api, const char *path, int flags)
{
    *api = (struct magma_api){.library = dlopen(path, RTLD_LAZY | flags)};
    status_function *init = api->library ? (status_function *)find(api, "magma_init") : nullptr;
    if (!init) {
        fprintf(stderr, "tilepipe: cannot load MAGMA: %s\n", dlerror());
        return false;
    }
    api->sync = (queue_function *)find(api, "magma_queue_sync_internal");
    find_transfers(api);
    return init() == MAGMA_SUCCESS;
}

bool magma_api_open(struct magma_api *api)
{
    tp_context_info context;
    if (!load(api, nullptr, 0) || !succeeded(tp_context_describe(nullptr, &context)))
        return false;
    for (; api->devices < context.devices; api->devices++)
        for (int q = 0; q < 2; q++) {
            magma_queue_create(api->devices, &api->queues[api->devices][q]);
            if (!api->queues[api->devices][q])
                return false;
        }
    magma_setdevice(0);
    return true;
}

bool magma_api_open_real(struct magma_api *api, const char *path, const struct magma_api *own)
{
    /* It must call its own functions, not tilepipe's of the same names. */
    if (!load(api, path, RTLD_DEEPBIND))
        return false;
    wrap_function *wrap = (wrap_function *)find(api, "magma_queue_create_from_cuda_internal");
    for (; api->devices < own->devices; api->devices++) {
        tp_device_info device = {};
        tp_device_describe(nullptr, api->devices, &device);
        for (int q = 0; q < 2; q++) {
            wrap(device.gpu, magma_queue_get_cuda_stream(own->queues[api->devices][q]), nullptr,
                 nullptr, &api->queues[api->devices][q], TP_MAGMA_SITE);
            if (!api->queues[api->devices][q])
                return false;
        }
    }
    magma_setdevice(0);
    return true;
}

void magma_api_close(struct magma_api *api)
{
    queue_function *destroy = (queue_function *)find(api, "magma_queue_destroy_internal");
    for (int d = 0; d < api->devices; d++)
        for (int q = 0; q < 2; q++)
            destroy(api->queues[d][q], TP_MAGMA_SITE);
    ((status_function *)find(api, "magma_finalize"))();
}

bool magma_api_covers(const struct shape *shape)
{
    const int64_t size = shape->elem_size;
    return (shape->m | shape->n | shape->nb | shape->lda | shape->ldda | size) <= INT_MAX &&
           (shape_is_plain(shape) || size == 4 || size == 8 || size == 16);
}

/* A call's arguments, source before destination. */
struct arguments {
    magma_int_t ngpu, m, n, nb, elem_size;
    void *src;
    magma_int_t ldsrc;
    void *dst;
    magma_int_t lddst;
};

#define CALL(PARAMETERS, ...)                                 \
    (async ? ((tp_handle(*) PARAMETERS)function)(__VA_ARGS__) \
           : (((void(*) PARAMETERS)function)(__VA_ARGS__), (tp_handle){}))

static tp_handle call_copy(any_function *function, bool async, enum routine routine,
                           struct arguments a, magma_queue_t q)
{
    if (routine == VECTOR)
        return CALL((TP_MAGMA_VECTOR_PARAMETERS), a.n, a.elem_size, a.src, a.ldsrc, a.dst, a.lddst,
                    q, TP_MAGMA_SITE);
    return CALL((TP_MAGMA_MATRIX_PARAMETERS), a.m, a.n, a.elem_size, a.src, a.ldsrc, a.dst, a.lddst,
                q, TP_MAGMA_SITE);
}

static tp_handle call_blocked(any_function *function, bool async, enum routine routine,
                              struct arguments a, struct magma_api *api, void **work)
{
    if (routine == TRANSPOSE)
        return CALL((int, int, int, void *, int, void *, int, void *, int, void *), a.m, a.n, a.nb,
                    a.src, a.ldsrc, a.dst, a.lddst, work[0], a.m, api->queues);
    if (routine == TRANSPOSE_MGPU)
        return CALL((int, int, int, int, void *, int, void *, int, void *, int, void *), a.ngpu,
                    a.m, a.n, a.nb, a.src, a.ldsrc, a.dst, a.lddst, work, a.m, api->queues);
    magma_queue_t queues[TP_MAX_DEVICES];
    for (int d = 0; d < a.ngpu; d++)
        queues[d] = api->queues[d][0];
    return CALL((int, int, int, int, void *, int, void *, int, void *), a.ngpu, a.m, a.n, a.nb,
                a.src, a.ldsrc, a.dst, a.lddst, queues);
}

/* Doubles and single complex numbers have one size, so odd widths take the second. */
static int precision_of(const struct shape *shape)
{
    return shape->elem_size == 4 ? 0 : shape->elem_size == 16 ? 3 : 1 + (int)(shape->n % 2);
}

tp_handle magma_api_call(struct magma_api *api, const struct shape *shape, enum direction direction,
                         struct operands *operands, bool async)
{
    const bool takes_array = !shape_is_plain(shape) && shape->routine != TRANSPOSE;
    void *spread = takes_array ? (void *)operands->parts : operands->parts[0];
    const bool sets = direction == SET;
    const struct arguments arguments = {
        shape->devices,
        (int)shape->m,
        (int)shape->n,
        (int)shape->nb,
        (int)shape->elem_size,
        sets ? operands->A : spread,
        (int)(sets ? shape->lda : shape->ldda),
        sets ? spread : operands->A,
        (int)(sets ? shape->ldda : shape->lda),
    };
    if (!shape_is_plain(shape))
        return call_blocked(api->blocked[shape->routine][direction][precision_of(shape)][async],
                            async, shape->routine, arguments, api, operands->work);
    const int verb = shape->memory == TP_MEMORY_DEVICE ? 2 : (int)direction;
    return call_copy(api->copies[shape->routine][verb][async], async, shape->routine, arguments,
                     api->queues[0][0]);
}

int magma_api_queues_used(const struct shape *shape, int device)
{
    if (!shape_transposes(shape))
        return 1;
    return (shape->n > device * shape->nb) + (shape->n > (shape->devices + device) * shape->nb);
}

void magma_api_run(struct magma_api *api, const struct shape *shape, enum direction direction,
                   struct operands *operands)
{
    magma_api_call(api, shape, direction, operands, false);
    for (int d = 0; shape_transposes(shape) && d < shape->devices; d++)
        for (int q = 0; q < magma_api_queues_used(shape, d); q++)
            api->sync(api->queues[d][q], TP_MAGMA_SITE);
}
