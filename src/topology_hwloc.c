#include "src/topology.h"

#include <hwloc.h>
#include <hwloc/glibc-sched.h>
#include <pthread.h>

static hwloc_topology_t machine; /* NULL if it cannot be read */

static void load_machine(void)
{
    hwloc_topology_t made;
    if (hwloc_topology_init(&made) != 0)
        return;
    hwloc_topology_set_flags(made, HWLOC_TOPOLOGY_FLAG_DONT_CHANGE_BINDING);
    hwloc_topology_set_cache_types_filter(made, HWLOC_TYPE_FILTER_KEEP_NONE);
    if (hwloc_topology_load(made) == 0)
        machine = made;
    else
        hwloc_topology_destroy(made);
}

static hwloc_topology_t the_machine(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_machine);
    return machine;
}

static cpu_set_t those_within(hwloc_obj_t part, const cpu_set_t *cpus)
{
    cpu_set_t within;
    hwloc_cpuset_to_glibc_sched_affinity(machine, part->cpuset, &within, sizeof within);
    CPU_AND(&within, &within, cpus);
    return within;
}

int tp_topology_cores(const cpu_set_t *cpus)
{
    int cores = 0;
    for (hwloc_obj_t core = nullptr;
         the_machine() && (core = hwloc_get_next_obj_by_type(machine, HWLOC_OBJ_CORE, core));) {
        const cpu_set_t within = those_within(core, cpus);
        cores += CPU_COUNT(&within) > 0;
    }
    return cores > 0 ? cores : CPU_COUNT(cpus);
}

cpu_set_t tp_topology_near(int node, const cpu_set_t *cpus)
{
    hwloc_obj_t found = node >= 0 && the_machine()
                            ? hwloc_get_numanode_obj_by_os_index(machine, (unsigned)node)
                            : nullptr;
    return found ? those_within(found, cpus) : *cpus;
}
