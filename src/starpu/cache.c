#include "src/starpu/cache.h"

#include "graphs/status.h"
#include "src/starpu/features.h"

#include <dirent.h>
#include <limits.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Where StarPU keeps its measurements of the bus. */
static void find_cache_folder(char path[PATH_MAX])
{
    static const char *const homes[] = {"XDG_CACHE_HOME", "STARPU_HOME", "HOME"};
    const char *chosen = getenv("STARPU_PERF_MODEL_DIR"), *home = nullptr;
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

/* StarPU aborts if it cannot write there, and only the environment can name another place.
 * StarPU 1.4 would still find, and try to renew, what is in its home, so that moves too. */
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
        setenv("STARPU_PERF_MODEL_DIR", fallback, 1) == 0 &&
        setenv("STARPU_HOME", fallback, 1) == 0)
        return TP_OK;
    return tp_fail(TP_ERROR_DEVICE, "StarPU cannot write to %s; set STARPU_PERF_MODEL_DIR", path);
}

/* One of StarPU's tools starts it, and so measures whatever is due. Its success is read from a
 * pipe, since the application may reap every child. */
static bool measure_in_another_process(void)
{
    /* NOLINTNEXTLINE(bugprone-command-processor): the command is fixed at build time */
    FILE *child = popen("PATH='" TP_STARPU_TOOLS "':$PATH STARPU_NCUDA=0 STARPU_FXT_TRACE=0 "
                        "STARPU_GENERATE_TRACE=0 starpu_machine_display >/dev/null 2>&1 && echo",
                        "re");
    if (!child)
        return false;
    const bool succeeded = fgetc(child) != EOF;
    pclose(child);
    return succeeded;
}

/* Changes when a file of measurements is written or removed. 0 if there are none. */
static uint64_t measurements_stamp(void)
{
    char folder[PATH_MAX], bus[PATH_MAX + sizeof "bus"];
    find_cache_folder(folder);
    snprintf(bus, sizeof bus, "%sbus", folder);
    DIR *files = opendir(bus);
    if (!files)
        return 0;
    uint64_t stamp = 0;
    struct stat about;
    const int descriptor = dirfd(files);
    for (const struct dirent *file; descriptor >= 0 && (file = readdir(files));)
        if (fstatat(descriptor, file->d_name, &about, 0) == 0 && S_ISREG(about.st_mode))
            stamp += (uint64_t)about.st_mtim.tv_sec * 1000000000 + (uint64_t)about.st_mtim.tv_nsec;
    closedir(files);
    return stamp;
}

/* A StarPU with CUDA resets each GPU after measuring it, even if it is to use none. */
static tp_status secure_measurements(void)
{
    static uint64_t secured;
    if (secured != 0 && secured == measurements_stamp())
        return TP_OK;
    if (!measure_in_another_process())
        return tp_fail(TP_ERROR_DEVICE,
                       "starting StarPU could reset the GPU, because starpu_machine_display did "
                       "not run; put it on the PATH, or call starpu_init() before using CUDA");
    secured = measurements_stamp();
    return TP_OK;
}

tp_status tp_starpu_prepare_cache(void)
{
    TP_TRY(secure_cache_folder());
    return TP_STARPU_HAS_CUDA ? secure_measurements() : TP_OK;
}
