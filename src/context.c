#include "src/context.h"

#include "src/cores.h"
#include "src/errand.h"
#include "src/queue.h"
#include "src/shuffle.h"
#include "src/starpu/executor.h"
#include "src/topology.h"

#include <stdlib.h>
#include <unistd.h>

static pthread_mutex_t default_lock = PTHREAD_MUTEX_INITIALIZER;
static tp_context *default_context;

/* A child that is forked meanwhile would find the lock held. */
static void lock_default(void)
{
    tp_fork_count_uses(1);
    pthread_mutex_lock(&default_lock);
}

static void unlock_default(void)
{
    pthread_mutex_unlock(&default_lock);
    tp_fork_count_uses(-1);
}

static tp_status find_devices(struct tp_settings *settings)
{
    int gpus;
    TP_TRY(settings->driver->count(&gpus));
    if (settings->devices == 0)
        for (; settings->devices < tp_min(gpus, TP_MAX_DEVICES); settings->devices++)
            settings->gpu_of[settings->devices] = settings->devices;
    for (int d = 0; d < settings->devices; d++)
        if (settings->gpu_of[d] >= gpus)
            return tp_fail(TP_ERROR_ARGUMENT,
                           "TILEPIPE_DEVICES names GPU %d, but the last GPU is %d",
                           settings->gpu_of[d], gpus - 1);
    return TP_OK;
}

static cpu_set_t cpus_near(const struct tp_driver *driver, int gpu)
{
    const cpu_set_t allowed = tp_allowed_cpus();
    return driver->nearest_node ? tp_topology_near(driver->nearest_node(gpu), &allowed) : allowed;
}

/* Those near any of the GPUs, if they have a core for each thread. */
static cpu_set_t cpus_for_staging(const tp_context *context)
{
    cpu_set_t all;
    CPU_ZERO(&all);
    for (int g = 0; g < context->gpu_count; g++)
        CPU_OR(&all, &all, &context->gpus[g].arena[TP_RING_PINNED].near);
    return tp_topology_cores(&all) >= context->settings.threads ? all : tp_allowed_cpus();
}

static struct tp_gpu *find_or_add_gpu(tp_context *context, int ordinal)
{
    for (int g = 0; g < context->gpu_count; g++)
        if (context->gpus[g].ordinal == ordinal)
            return &context->gpus[g];

    struct tp_gpu *gpu = &context->gpus[context->gpu_count++];
    const cpu_set_t near = cpus_near(context->driver, ordinal);
    gpu->ordinal = ordinal;
    for (enum tp_ring_kind kind = TP_RING_PINNED; kind < TP_RING_KINDS; kind++) {
        const size_t limit = context->settings.limit[kind];
        tp_arena_init(&gpu->arena[kind], context->driver, ordinal, tp_ring_memory(kind), limit,
                      &near);
        tp_arena_init(&gpu->graph_arena[kind], context->driver, ordinal, tp_ring_memory(kind),
                      limit, &near);
    }
    return gpu;
}

tp_status tp_context_create(const tp_config *config, tp_context **context)
{
    if (!context)
        return tp_fail_null("the place for the context");
    *context = nullptr;
    struct tp_settings settings;
    TP_TRY(tp_check_not_forked());
    TP_TRY(tp_settings_read(&settings, config));
    TP_TRY(find_devices(&settings));

    tp_context *made = calloc(1, sizeof *made);
    if (!made)
        return tp_fail_memory("a context");
    made->settings = settings;
    made->driver = settings.driver;
    made->references = 1;
    pthread_mutex_init(&made->lock, nullptr);
    for (int d = 0; d < settings.devices; d++)
        made->gpu_of[d] = find_or_add_gpu(made, settings.gpu_of[d]);
    tp_pool_init(&made->pool, settings.threads, cpus_for_staging(made));
    tp_relay_thread_init(&made->relays, &made->pool);
    tp_shuffle_seed(settings.shuffle);
    tp_fork_count_uses(1);
    *context = made;
    return TP_OK;
}

/* CUDA repeats a fatal error at every later call, so one call that needs the GPU tells. */
static void close_if_lost(const tp_context *context, struct tp_gpu *gpu)
{
    tp_device_info info;
    if (gpu->is_prepared && context->driver->describe(gpu->ordinal, &info) == TP_ERROR_DEVICE)
        tp_latch_close(&gpu->staging);
}

tp_status tp_context_conclude(tp_context *context, tp_status status)
{
    if (status != TP_ERROR_DEVICE || tp_is_forked())
        return status;
    const struct tp_message cause = tp_message_keep();
    for (int g = 0; g < context->gpu_count; g++)
        close_if_lost(context, &context->gpus[g]);
    return tp_fail(status, "%s", cause.text);
}

static void free_context(tp_context *context)
{
    for (int d = 0; d < context->settings.devices; d++)
        if (context->default_queues[d])
            tp_queue_close(context->default_queues[d]);
    /* An abandoned queue's transfers may still need the threads. */
    for (int g = 0; g < context->gpu_count; g++)
        tp_context_conclude(context, tp_arena_drain(&context->gpus[g].arena[TP_RING_PINNED]));
    tp_beacons_destroy(&context->beacons, context->driver);
    tp_relay_thread_destroy(&context->relays);
    tp_spares_free(context);
    for (int g = 0; g < context->gpu_count; g++)
        for (int kind = 0; kind < TP_RING_KINDS; kind++) {
            tp_arena_destroy(&context->gpus[g].arena[kind]);
            tp_arena_destroy(&context->gpus[g].graph_arena[kind]);
        }
    tp_pool_destroy(&context->pool);
    pthread_mutex_destroy(&context->lock);
    free(context);
    tp_fork_count_uses(-1);
}

tp_status tp_context_release(tp_context *context, tp_status status)
{
    tp_context_conclude(context, status);
    if (--context->references == 0)
        free_context(context);
    return status;
}

/* CUDA says only a little later that a graph is gone, and by then the caller may have reset the
 * device. It never says so of a graph that the caller keeps, so this gives up. */
static void wait_for_destroyed_graphs(const tp_context *context)
{
    enum { NAPS = 500, NAP_US = 200 };
    for (int nap = 0; context->captured_stocks > 0 && nap < NAPS; nap++) {
        usleep(NAP_US);
        tp_errands_finish();
    }
    tp_errands_finish();
}

void tp_context_destroy(tp_context *context)
{
    if (!context || tp_is_forked())
        return;
    wait_for_destroyed_graphs(context);
    tp_context_release(context, TP_OK);
}

tp_status tp_context_acquire(tp_context **context)
{
    TP_TRY(tp_check_not_forked());
    if (*context) {
        (*context)->references++;
        return TP_OK;
    }
    lock_default();
    const tp_status status = default_context ? TP_OK : tp_context_create(nullptr, &default_context);
    if (status == TP_OK) {
        default_context->references++;
        *context = default_context;
    }
    unlock_default();
    return status;
}

tp_status tp_context_acquire_device(tp_context **context, int device)
{
    TP_TRY(tp_context_acquire(context));
    const int devices = (*context)->settings.devices;
    if (device >= 0 && device < devices)
        return TP_OK;
    tp_context_release(*context, TP_OK);
    return tp_fail(TP_ERROR_ARGUMENT, "there is no device %d; the last device is %d", device,
                   devices - 1);
}

void tp_finalize(void)
{
    if (tp_is_forked())
        return;
    lock_default();
    tp_context *context = default_context;
    default_context = nullptr;
    unlock_default();
    tp_context_destroy(context);
    tp_starpu_retire();
}

tp_status tp_context_prepare(const tp_context *context, struct tp_gpu *gpu)
{
    if (!gpu->is_prepared)
        TP_TRY(context->driver->prepare(gpu->ordinal));
    gpu->is_prepared = true;
    return TP_OK;
}

void tp_context_connect(tp_context *context, uint32_t readers, uint32_t peers)
{
    for (; readers && peers && context->driver->connect; readers &= readers - 1) {
        const int reader = __builtin_ctz(readers);
        uint32_t strangers = peers & ~atomic_fetch_or(&context->peers[reader], peers);
        for (; strangers; strangers &= strangers - 1)
            context->driver->connect(context->gpu_of[reader]->ordinal,
                                     context->gpu_of[__builtin_ctz(strangers)]->ordinal);
    }
}

static tp_status warm_up_gpu(const tp_context *context, struct tp_gpu *gpu)
{
    TP_TRY(tp_context_prepare(context, gpu));
    for (int kind = 0; kind < TP_RING_KINDS; kind++) {
        struct tp_loan loan;
        tp_arena_lend(&gpu->arena[kind], nullptr,
                      tp_staffing_of(&context->settings, context->settings.executor).ring_chunks,
                      false, &loan);
        tp_loan_return(&loan, nullptr);
    }
    return TP_OK;
}

tp_status tp_context_warm_up(tp_context *context)
{
    TP_TRY(tp_context_acquire(&context));
    tp_status status = TP_OK;
    for (int g = 0; g < context->gpu_count && status == TP_OK; g++)
        status = warm_up_gpu(context, &context->gpus[g]);
    tp_pool_wake(&context->pool);
    return tp_context_release(context, status);
}
