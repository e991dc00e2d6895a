#include "tools/rig/usage.h"

#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int64_t usage_of(const char *name)
{
    FILE *status = fopen("/proc/self/status", "re");
    if (!status)
        return 0;
    int64_t kib = 0;
    for (char line[256]; fgets(line, sizeof line, status);)
        if (strncmp(line, name, strlen(name)) == 0)
            kib = strtoll(line + strlen(name) + 1, nullptr, 10);
    fclose(status);
    return kib << 10;
}

int64_t usage_of_heap(void)
{
    const struct mallinfo2 heap = mallinfo2();
    return (int64_t)(heap.uordblks + heap.hblkhd);
}
