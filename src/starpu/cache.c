#include "src/starpu/cache.h"

#include "graphs/status.h"
#include "src/starpu/features.h"

#include <errno.h>
#include <limits.h>
#include <spawn.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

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

/* One of StarPU's tools, which starts it with no worker and no trace, and so measures what is due.
 */
static bool measure_in_another_process(void)
{
    static char shell[] = "sh", option[] = "-c",
                command[] =
                    "PATH=\"$0:$PATH\" STARPU_NCUDA=0 STARPU_FXT_TRACE=0 STARPU_GENERATE_TRACE=0 "
                    "exec starpu_machine_display >/dev/null 2>&1",
                tools[] = TP_STARPU_TOOLS;
    pid_t child;
    if (posix_spawnp(&child, shell, NULL, NULL, (char *[]){shell, option, command, tools, NULL},
                     environ) != 0)
        return false;
    int outcome = 0;
    while (waitpid(child, &outcome, 0) < 0 && errno == EINTR)
        continue;
    return outcome == 0; /* also if the application reaps every child */
}

/* When a file was last added to the measurements or removed; 0 if there are none. */
static int64_t last_change_ns(void)
{
    char folder[PATH_MAX], bus[PATH_MAX + sizeof "bus"];
    find_cache_folder(folder);
    snprintf(bus, sizeof bus, "%sbus", folder);
    struct stat found;
    return stat(bus, &found) == 0
               ? found.st_mtim.tv_sec * INT64_C(1000000000) + found.st_mtim.tv_nsec
               : 0;
}

/* A StarPU with CUDA resets each GPU after measuring it, even if it is to use none. */
static tp_status secure_measurements(void)
{
    static int64_t secured_ns;
    if (secured_ns != 0 && secured_ns == last_change_ns())
        return TP_OK;
    secured_ns = measure_in_another_process() ? last_change_ns() : 0;
    if (secured_ns != 0)
        return TP_OK;
    return tp_fail(TP_ERROR_DEVICE,
                   "starting StarPU could reset the GPU, because starpu_machine_display did "
                   "not run; put it on the PATH, or call starpu_init() before using CUDA");
}

tp_status tp_starpu_prepare_cache(void)
{
    TP_TRY(secure_cache_folder());
    return TP_STARPU_HAS_CUDA ? secure_measurements() : TP_OK;
}
