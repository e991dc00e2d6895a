#include "src/preload/session.h"

#include "src/context.h"
#include "src/preload/tally.h"

#include <stdlib.h>
#include <string.h>

/* The first versions in which the signatures are known to be those that we take. */
enum { LEAST_VERSION = 200, LEAST_BLOCKED_VERSION = 207 };

static tp_config config;
static tp_context *_Atomic session;
static atomic_bool reports;

void tp_preload_explain(const char *routine, const char *cause)
{
    static atomic_flag has_explained = ATOMIC_FLAG_INIT;
    if (!atomic_flag_test_and_set(&has_explained))
        fprintf(stderr, "tilepipe: leaving %s to MAGMA: %s\n", routine, cause);
}

/* A child has none of our threads, and cannot use its parent's CUDA. */
static void after_fork_in_child(void)
{
    session = nullptr;
    tp_tally_reset();
}

static tp_status read_report_setting(void)
{
    const char *report = getenv("TILEPIPE_REPORT");
    reports = report && strcmp(report, "1") == 0;
    if (report && *report && !reports && strcmp(report, "0") != 0)
        return tp_fail(TP_ERROR_ARGUMENT, "TILEPIPE_REPORT is \"%s\"; expected 0 or 1", report);
    return TP_OK;
}

static tp_status open_session(const struct tp_host_magma *magma)
{
    pthread_atfork(nullptr, nullptr, after_fork_in_child);
    TP_TRY(read_report_setting());
    TP_TRY(tp_config_init(&config));
    config.devices = magma->has_host_devices ? "host:1" : "cuda";
    tp_context *context;
    TP_TRY(tp_context_create(&config, &context));
    context->settings.is_preloaded = true;
    session = context;
    return TP_OK;
}

static tp_status check_magma(const struct tp_host_magma *magma, const struct tp_routine *routine)
{
    if (magma->integer_bits == 0)
        return tp_fail(TP_ERROR_ARGUMENT, "it does not export the getters of a CUDA queue");
    if (magma->integer_bits != TP_PRELOAD_INTEGER_BITS)
        return tp_fail(TP_ERROR_ARGUMENT,
                       "its integers have %d bits; build tilepipe with -DTILEPIPE_PRELOAD_ILP64=%s",
                       magma->integer_bits, magma->integer_bits == 64 ? "ON" : "OFF");
    if (magma->version < (routine->is_blocked ? LEAST_BLOCKED_VERSION : LEAST_VERSION))
        return tp_fail(TP_ERROR_ARGUMENT, "version %d.%d may order the arguments differently",
                       magma->version / 100, magma->version % 100);
    return TP_OK;
}

/* Nobody waits for the thread that opens the session: it needs the loader's lock, which they may
 * hold. */
tp_context *tp_preload_context(const struct tp_host_magma *magma, const struct tp_routine *routine)
{
    static atomic_bool was_opened;
    if (!magma->library || magma->is_tilepipe)
        return nullptr;
    if (!was_opened && !atomic_exchange(&was_opened, true) && open_session(magma) != TP_OK)
        tp_preload_explain("every transfer", tp_error_message());
    if (check_magma(magma, routine) == TP_OK)
        return session;
    tp_preload_explain(routine->name, tp_error_message());
    return nullptr;
}

const tp_config *tp_preload_config(void)
{
    return &config;
}

bool tp_preload_reports(void)
{
    return reports;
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
    session = nullptr;
    return tp_fail(TP_ERROR_DEVICE, "device %d was reset", device);
}
