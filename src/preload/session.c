#include "src/preload/session.h"

#include "src/context.h"
#include "src/preload/tally.h"

#include <stdlib.h>
#include <string.h>

static struct tp_preload preload;

void tp_preload_explain(const char *routine, const char *cause)
{
    static atomic_flag has_explained = ATOMIC_FLAG_INIT;
    if (!atomic_flag_test_and_set(&has_explained))
        fprintf(stderr, "tilepipe: leaving %s to MAGMA: %s\n", routine, cause);
}

/* A child has none of our threads, and cannot use its parent's CUDA. */
static void after_fork_in_child(void)
{
    preload.context = NULL;
    tp_tally_reset();
}

static tp_status read_environment(void)
{
    const char *report = getenv("TILEPIPE_REPORT");
    preload.reports = report && strcmp(report, "1") == 0;
    if (report && *report && !preload.reports && strcmp(report, "0") != 0)
        return tp_fail(TP_ERROR_ARGUMENT, "TILEPIPE_REPORT is \"%s\"; expected 0 or 1", report);
    TP_TRY(tp_config_init(&preload.config));
    /* MAGMA's devices are CUDA's. The string must also outlast changes to the environment. */
    preload.config.devices =
        strncasecmp(preload.config.devices, "host", 4) == 0 ? "host:16" : "cuda";
    return TP_OK;
}

static tp_status open_context(void)
{
    TP_TRY(read_environment());
    if (preload.magma.integer_bits == 0)
        return tp_fail(TP_ERROR_ARGUMENT, "no loaded MAGMA exports the getters of a CUDA queue");
    if (preload.magma.integer_bits != TP_PRELOAD_INTEGER_BITS)
        return tp_fail(TP_ERROR_ARGUMENT,
                       "its integers have %d bits; build tilepipe with -DTILEPIPE_PRELOAD_ILP64=%s",
                       preload.magma.integer_bits, preload.magma.integer_bits == 64 ? "ON" : "OFF");
    tp_context *context;
    TP_TRY(tp_context_create(&preload.config, &context));
    context->settings.has_busy_cores = true;
    preload.context = context;
    return TP_OK;
}

static void start(void)
{
    pthread_atfork(NULL, NULL, after_fork_in_child);
    tp_host_magma_find(&preload.magma);
    if (!preload.magma.is_tilepipe && open_context() != TP_OK && preload.magma.library)
        tp_preload_explain("every transfer", tp_error_message());
}

const struct tp_preload *tp_preload_get(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start);
    return &preload;
}

/* A byte on each device, whose allocation a reset ends. */
static struct canary {
    void *_Atomic byte;
    uint64_t allocation;
} canaries[TP_MAX_DEVICES];

static tp_status place_canary(tp_context *context, int device)
{
    void *byte;
    struct tp_place place;
    TP_TRY(tp_device_alloc(context, device, 1, &byte));
    TP_TRY(context->driver->locate(byte, 1, &place));
    canaries[device].allocation = place.allocation;
    canaries[device].byte = byte;
    return TP_OK;
}

tp_status tp_preload_check_device(tp_context *context, int device)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    if (device < 0 || device >= context->settings.devices)
        return tp_fail(TP_ERROR_LIMIT, "tilepipe has no device %d", device);
    const struct canary *canary = &canaries[device];
    if (!canary->byte) {
        pthread_mutex_lock(&lock);
        const tp_status status = canary->byte ? TP_OK : place_canary(context, device);
        pthread_mutex_unlock(&lock);
        TP_TRY(status);
    }
    struct tp_place place;
    TP_TRY(context->driver->locate(canary->byte, 1, &place));
    if (place.memory == TP_MEMORY_DEVICE && place.allocation == canary->allocation)
        return TP_OK;
    preload.context = NULL;
    return tp_fail(TP_ERROR_DEVICE, "device %d was reset", device);
}
