/* Cores and quotas, of a make-believe machine and a make-believe container. */
#include "src/cores.h"
#include "src/topology.h"
#include "tests/support.h"

#include <limits.h>
#include <sys/stat.h>

static void write_file(const char *root, const char *name, const char *text)
{
    char path[256];
    snprintf(path, sizeof path, "%s/%s", root, name);
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, S_IRWXU);
        *slash = '/';
    }
    FILE *file = fopen(path, "w");
    assert_true(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

static void tightest_quota_counts(void **)
{
    char root[] = "/tmp/tilepipe-test-XXXXXX";
    assert_non_null(mkdtemp(root));
    assert_int_equal(tp_quota_cores(root), INT_MAX);
    write_file(root, "proc/self/cgroup", "0::/pods/one\n");
    write_file(root, "sys/fs/cgroup/pods/one/cpu.max", "max 100000\n");
    assert_int_equal(tp_quota_cores(root), INT_MAX);
    write_file(root, "sys/fs/cgroup/pods/one/cpu.max", "850000 100000\n");
    assert_int_equal(tp_quota_cores(root), 9);
    write_file(root, "sys/fs/cgroup/cpu.max", "200000 50000\n");
    assert_int_equal(tp_quota_cores(root), 4);

    /* Version 1, in a container that sees its own group as the topmost. */
    write_file(root, "proc/self/cgroup", "4:cpuset:/\n3:cpuacct,cpu:/docker/two\nnonsense\n");
    write_file(root, "sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n");
    write_file(root, "sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n");
    assert_int_equal(tp_quota_cores(root), INT_MAX);
    write_file(root, "sys/fs/cgroup/cpu/cpu.cfs_quota_us", "50000\n");
    assert_int_equal(tp_quota_cores(root), 1);
    remove_tree(root);
}

static cpu_set_t cpus_from(size_t first, size_t end)
{
    cpu_set_t cpus;
    CPU_ZERO(&cpus);
    for (size_t cpu = first; cpu < end; cpu++)
        CPU_SET(cpu, &cpus);
    return cpus;
}

static void cores_are_physical_and_near(void **)
{
    const cpu_set_t allowed = cpus_from(5, 14), on_second_node = cpus_from(8, 14);
    const cpu_set_t near = tp_topology_near(1, &allowed), anywhere = tp_topology_near(-1, &allowed);
    assert_int_equal(tp_topology_cores(&allowed), 5);
    assert_true(CPU_EQUAL(&near, &on_second_node) && CPU_EQUAL(&anywhere, &allowed));
}

int main(void)
{
    setenv("HWLOC_SYNTHETIC", "numa:2 core:4 pu:2", 1);
    const struct CMUnitTest tests[] = {cmocka_unit_test(tightest_quota_counts),
                                       cmocka_unit_test(cores_are_physical_and_near)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
