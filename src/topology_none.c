#include "src/topology.h"

int tp_topology_cores(const cpu_set_t *cpus)
{
    return CPU_COUNT(cpus);
}

cpu_set_t tp_topology_near(int, const cpu_set_t *cpus)
{
    return *cpus;
}
