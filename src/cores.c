#include "src/cores.h"

#include "graphs/arithmetic.h"
#include "src/topology.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The number at `position` on a file's first line; 0 if there is none. */
static int64_t read_number(const char *folder, const char *name, int position)
{
    char path[2 * PATH_MAX], line[64] = "", *rest = line;
    snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *file = fopen(path, "re");
    if (!file)
        return 0;
    int64_t number = 0;
    for (bool has_line = fgets(line, sizeof line, file); has_line && position-- >= 0;)
        number = strtoll(rest, &rest, 10);
    fclose(file);
    return number;
}

static int64_t quota_of(const char *group, bool is_version_1)
{
    const int64_t quota = read_number(group, is_version_1 ? "cpu.cfs_quota_us" : "cpu.max", 0);
    const int64_t period = is_version_1 ? read_number(group, "cpu.cfs_period_us", 0)
                                        : read_number(group, "cpu.max", 1);
    return quota > 0 && period > 0 ? tp_ceil_div(quota, period) : INT_MAX;
}

/* A line is number:controllers:group. A group is bound by those above it too, and a container may
 * see its own as the topmost. */
static int64_t quota_from(const char *root, char *line)
{
    strsep(&line, ":");
    char *controllers = strsep(&line, ":"), folder[PATH_MAX];
    if (!line)
        return INT_MAX;
    const bool is_version_1 = *controllers != '\0';
    bool has_cpu = !is_version_1;
    while (controllers && !has_cpu)
        has_cpu = strcmp(strsep(&controllers, ","), "cpu") == 0;

    int64_t cores = INT_MAX;
    for (char *end = line + strcspn(line, "\n"); has_cpu && end; end = strrchr(line, '/')) {
        *end = '\0';
        snprintf(folder, sizeof folder, "%s/sys/fs/cgroup%s%s", root, is_version_1 ? "/cpu" : "",
                 line);
        cores = tp_min(cores, quota_of(folder, is_version_1));
    }
    return cores;
}

int tp_quota_cores(const char *root)
{
    char line[PATH_MAX];
    snprintf(line, sizeof line, "%s/proc/self/cgroup", root);
    FILE *groups = fopen(line, "re");
    if (!groups)
        return INT_MAX;
    int64_t cores = INT_MAX;
    while (fgets(line, sizeof line, groups))
        cores = tp_min(cores, quota_from(root, line));
    fclose(groups);
    return (int)cores;
}

cpu_set_t tp_allowed_cpus(void)
{
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) != 0) /* there are more than it holds */
        memset(&allowed, 0xff, sizeof allowed);
    return allowed;
}

int tp_usable_cores(void)
{
    const cpu_set_t allowed = tp_allowed_cpus();
    return (int)tp_min(tp_topology_cores(&allowed), tp_quota_cores(""));
}
