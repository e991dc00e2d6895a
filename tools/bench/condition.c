#include "tools/bench/condition.h"

#include <pthread.h>
#include <sched.h>
#include <simde/x86/sse2.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <unistd.h>

const char *const condition_names[CONDITIONS] = {"quiet", "cold",      "untouched",
                                                 "busy",  "both-ways", "crowded"};

void evict_from_caches(const struct buffer *buffer)
{
    enum { LINE = 64 };
    for (size_t at = 0; at < buffer->bytes; at += LINE)
        simde_mm_clflush(buffer->start + at);
    simde_mm_mfence();
}

void drop_pages(const struct buffer *buffer)
{
    const uintptr_t page = (uintptr_t)sysconf(_SC_PAGESIZE), start = (uintptr_t)buffer->start;
    const uintptr_t first = (start + page - 1) / page * page,
                    end = (start + buffer->bytes) / page * page;
    if (first < end)
        madvise((void *)first, end - first, MADV_DONTNEED);
}

static atomic_bool is_spinning;

static void *spin(void *unused)
{
    while (is_spinning)
        continue;
    return unused;
}

void keep_cores_busy(bool busy)
{
    static pthread_t spinners[CPU_SETSIZE];
    static int count;
    cpu_set_t cores;
    is_spinning = busy && sched_getaffinity(0, sizeof cores, &cores) == 0;
    while (is_spinning && count < CPU_COUNT(&cores) &&
           pthread_create(&spinners[count], nullptr, spin, nullptr) == 0)
        count++;
    while (!busy && count > 0)
        pthread_join(spinners[--count], nullptr);
}
