#include "src/starpu/runtime.h"

#include "graphs/status.h"

#include <limits.h>
#include <starpu.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool attached;

/* Where StarPU keeps its measurements of the bus. */
static void find_cache_folder(char path[PATH_MAX])
{
    static const char *const homes[] = {"XDG_CACHE_HOME", "STARPU_HOME", "HOME"};
    const char *chosen = getenv("STARPU_PERF_MODEL_DIR"), *home = NULL;
    for (size_t h = 0; !home && h < sizeof homes / sizeof *homes; h++)
        home = getenv(homes[h]);
    if (chosen)
        snprintf(path, PATH_MAX, "%s/", chosen);
    else
        snprintf(path, PATH_MAX, "%s/.starpu/sampling/", home ? home : "/tmp");
}

/* Makes the folders along a path that ends in a slash, as StarPU is about to. */
static bool make_writable_folder(char *path)
{
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, S_IRWXU);
        *slash = '/';
    }
    return access(path, W_OK | X_OK) == 0;
}

/* StarPU aborts if it cannot write there, and only the environment can name another place. */
static tp_status secure_cache_folder(void)
{
    char path[PATH_MAX], fallback[64];
    find_cache_folder(path);
    if (make_writable_folder(path))
        return TP_OK;
    snprintf(fallback, sizeof fallback, "/tmp/tilepipe-starpu-%u", getuid());
    mkdir(fallback, S_IRWXU);
    struct stat found;
    if (lstat(fallback, &found) == 0 && S_ISDIR(found.st_mode) && found.st_uid == getuid() &&
        setenv("STARPU_PERF_MODEL_DIR", fallback, 1) == 0)
        return TP_OK;
    return tp_fail(TP_ERROR_DEVICE, "StarPU cannot write to %s; set STARPU_PERF_MODEL_DIR", path);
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
