/* Start and end, devices, versions and the clock. */
#include "src/magma/queue.h"

#include <pthread.h>
#include <stdlib.h>
#include <time.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int initialisations;
static int arch_of[TP_MAX_DEVICES]; /* kept, since solvers ask often; 0 until they have */

magma_int_t magma_init(void)
{
    tp_context_info context;
    const tp_status status = tp_context_describe(nullptr, &context);
    if (status != TP_ERROR_NO_DEVICE && !tp_magma_succeeded(status, TP_THIS_CALL))
        return status == TP_ERROR_ARGUMENT ? MAGMA_ERR_ILLEGAL_VALUE : MAGMA_ERR_UNKNOWN;
    pthread_mutex_lock(&lock);
    initialisations++;
    pthread_mutex_unlock(&lock);
    return MAGMA_SUCCESS;
}

magma_int_t magma_finalize(void)
{
    pthread_mutex_lock(&lock);
    const bool surplus = initialisations == 0;
    if (!surplus && --initialisations == 0) {
        tp_magma_close_stand_ins();
        tp_finalize();
        for (int d = 0; d < TP_MAX_DEVICES; d++)
            arch_of[d] = 0;
    }
    pthread_mutex_unlock(&lock);
    return surplus ? MAGMA_ERR_NOT_INITIALIZED : MAGMA_SUCCESS;
}

void magma_version(magma_int_t *major, magma_int_t *minor, magma_int_t *micro)
{
    if (!major || !minor || !micro)
        return;
    *major = MAGMA_VERSION_MAJOR;
    *minor = MAGMA_VERSION_MINOR;
    *micro = MAGMA_VERSION_MICRO;
}

static int device_count(void)
{
    tp_context_info context;
    return tp_context_describe(nullptr, &context) == TP_OK ? context.devices : 0;
}

void magma_print_environment(void)
{
    const tp_versions versions = tp_version();
    printf("%% MAGMA %d.%d.%d transfers by tilepipe %s, StarPU %s, CUDA %s\n", MAGMA_VERSION_MAJOR,
           MAGMA_VERSION_MINOR, MAGMA_VERSION_MICRO, versions.tilepipe, versions.starpu,
           versions.cuda ? versions.cuda : "not built in");
    tp_device_info device;
    for (int d = 0; d < device_count(); d++)
        if (tp_device_describe(nullptr, d, &device) == TP_OK)
            printf("%% device %d: %s, %zu MiB\n", d, device.name, device.total_bytes >> 20);
}

magma_int_t magma_num_gpus(void)
{
    const char *text = getenv("MAGMA_NUM_GPUS");
    if (!text)
        return 1;
    char *end;
    const long asked = strtol(text, &end, 10);
    if (asked < 1 || *end) {
        tp_magma_complain(TP_THIS_CALL, "MAGMA_NUM_GPUS is not a positive number; using 1");
        return 1;
    }
    const int devices = device_count(), most = devices < MagmaMaxGPUs ? devices : MagmaMaxGPUs;
    return asked < most ? (magma_int_t)asked : most;
}

void magma_getdevices(magma_device_t *devices, magma_int_t size, magma_int_t *count)
{
    const int present = devices ? device_count() : 0;
    magma_int_t listed = 0;
    for (; listed < size && listed < present; listed++)
        devices[listed] = listed;
    if (count)
        *count = listed;
}

void magma_getdevice(magma_device_t *device)
{
    if (device)
        *device = 0;
    tp_magma_succeeded(tp_device_current(nullptr, device), TP_THIS_CALL);
}

void magma_setdevice(magma_device_t device)
{
    tp_device_select(nullptr, device);
}

magma_int_t magma_getdevice_arch(void)
{
    int device, arch = 0;
    tp_device_info info;
    pthread_mutex_lock(&lock);
    if (initialisations == 0) {
        tp_magma_complain(TP_THIS_CALL, "magma_init has not been called");
    } else if (tp_magma_succeeded(tp_device_current(nullptr, &device), TP_THIS_CALL)) {
        if (arch_of[device] == 0 && tp_device_describe(nullptr, device, &info) == TP_OK)
            arch_of[device] = info.arch;
        arch = arch_of[device];
    }
    pthread_mutex_unlock(&lock);
    return arch;
}

real_Double_t magma_wtime(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

real_Double_t magma_sync_wtime(magma_queue_t queue)
{
    magma_queue_sync_internal(queue, nullptr, nullptr, 0);
    return magma_wtime();
}
