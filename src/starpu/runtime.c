#include "src/starpu/runtime.h"

#include "graphs/status.h"

#include <errno.h>
#include <limits.h>
#include <starpu.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool attached;

static const char *starpu_home(void)
{
    static const char *const names[] = {"STARPU_PERF_MODEL_DIR", "XDG_CACHE_HOME", "STARPU_HOME",
                                        "HOME"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (getenv(names[i]))
            return getenv(names[i]);
    return "/tmp";
}

/* Whether `folder` can be written to, once StarPU has made it and its parents. */
static bool can_hold_files(const char *folder)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s", folder);
    while (access(path, W_OK | X_OK) != 0) {
        char *slash = strrchr(path, '/');
        if (errno != ENOENT || strcmp(path, "/") == 0)
            return false;
        if (!slash)
            return access(".", W_OK) == 0;
        slash[slash == path] = '\0';
    }
    return true;
}

/* StarPU aborts if it cannot save its bus measurements, and only the environment says where. */
static tp_status secure_cache_folder(void)
{
    if (can_hold_files(starpu_home()))
        return TP_OK;
    char folder[] = "/tmp/tilepipe-starpu-XXXXXX";
    if (!mkdtemp(folder) || setenv("STARPU_PERF_MODEL_DIR", folder, 1) != 0)
        return tp_fail(
            TP_ERROR_DEVICE,
            "StarPU needs a folder that it can write to, and %s is none; set STARPU_HOME",
            starpu_home());
    return TP_OK;
}

tp_status tp_starpu_attach(void)
{
    if (attached)
        return TP_OK;
    if (!starpu_is_initialized())
        TP_TRY(secure_cache_folder());

    /* If StarPU is running, this only counts a reference and the configuration is ignored. */
    struct starpu_conf conf;
    starpu_conf_init(&conf);
    conf.ncuda = conf.nopencl = 0;
    conf.catch_signals = 0;
    const int error = starpu_init(&conf);
    if (error)
        return tp_fail(TP_ERROR_DEVICE, "StarPU did not start: %s", strerror(-error));
    if (starpu_cpu_worker_get_count() == 0) {
        starpu_shutdown();
        return tp_fail(TP_ERROR_DEVICE,
                       "the StarPU executor needs a CPU worker, and there is none");
    }
    attached = true;
    return TP_OK;
}

void tp_starpu_detach(void)
{
    if (attached)
        starpu_shutdown();
    attached = false;
}
