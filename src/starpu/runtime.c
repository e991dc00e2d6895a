#include "src/starpu/runtime.h"

#include "graphs/status.h"
#include "src/cores.h"
#include "src/starpu/cache.h"
#include "src/starpu/features.h"

#include <pthread.h>
#include <starpu.h>
#include <stdatomic.h>
#include <string.h>

/* Held while StarPU starts or stops, which runs no job's callback. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static bool is_host;
static atomic_bool spares_a_core;

static tp_status take_reference(void)
{
    if (starpu_is_initialized())
        return starpu_init(nullptr) == 0 ? TP_OK : tp_fail(TP_ERROR_DEVICE, "StarPU has stopped");
    struct starpu_conf conf;
    starpu_conf_init(&conf); /* reads the environment */
    conf.precedence_over_environment_variables = 1;
    conf.catch_signals = conf.bus_calibrate = conf.nopencl = 0;
    if (conf.ncpus != 0)
        conf.ncuda = 0;
    /* Workers are pinned and spin, so one that shares the caller's core holds both of them up. */
    const int cores = tp_usable_cores();
    if (conf.reserve_ncpus < 0)
        conf.reserve_ncpus = cores / 8;
    /* StarPU knows nothing of quotas, which its spinning would soon spend. */
    if (conf.ncpus < 0 && cores == tp_quota_cores(""))
        conf.ncpus = cores > conf.reserve_ncpus ? cores - conf.reserve_ncpus : 1;
    TP_TRY(tp_starpu_prepare_cache());
    const int error = starpu_init(&conf);
    if (error)
        return tp_fail(TP_ERROR_DEVICE, "StarPU did not start: %s",
                       error == -ENODEV ? "it has no worker" : strerror(-error));
    is_host = starpu_init(nullptr) == 0; /* a second reference, which outlasts this visit */
    spares_a_core = (int)starpu_worker_get_count() < cores;
    return TP_OK;
}

tp_status tp_starpu_enter(void)
{
    pthread_mutex_lock(&lock);
    const tp_status status = take_reference();
    pthread_mutex_unlock(&lock);
    TP_TRY(status);
    if (starpu_cpu_worker_get_count() + starpu_cuda_worker_get_count() > 0)
        return TP_OK;
    tp_starpu_leave();
    return tp_fail(TP_ERROR_DEVICE, "StarPU has neither a CPU worker nor a CUDA worker");
}

void tp_starpu_leave(void)
{
    pthread_mutex_lock(&lock);
    starpu_shutdown();
    pthread_mutex_unlock(&lock);
}

void tp_starpu_stop_if(bool (*is_idle)(void))
{
    pthread_mutex_lock(&lock);
    if (is_idle() && is_host) {
        is_host = false;
        spares_a_core = false;
        starpu_shutdown();
    }
    pthread_mutex_unlock(&lock);
}

bool tp_starpu_spares_a_core(void)
{
    return spares_a_core;
}

bool tp_starpu_is_tracing(void)
{
    return TP_STARPU_HAS_FXT && starpu_get_env_number("STARPU_FXT_TRACE") > 0;
}

bool tp_starpu_can_be_waited_for(void)
{
    if (!starpu_is_initialized())
        return true;
#if TP_STARPU_TELLS_OF_PAUSES
    if (starpu_is_paused())
        return false;
#endif
    return starpu_worker_get_id() < 0;
}
