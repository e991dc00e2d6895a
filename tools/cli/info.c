#include "tools/cli/commands.h"

#include <tilepipe/tilepipe.h>

#include <stdlib.h>
#include <string.h>

int command_info(int argc, char *argv[])
{
    if (argc == 2 && (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0)) {
        puts("Usage: tilepipe info\n\nExits with 1 if the devices cannot be used.");
        return EXIT_SUCCESS;
    }
    if (!has_no_operands(argc, argv))
        return EXIT_USAGE;

    const tp_versions versions = tp_version();
    printf("tilepipe   %s\nStarPU     %s, %s CUDA, %s FxT\nCUDA       %s\nCPU code   %s\n",
           versions.tilepipe, versions.starpu, versions.starpu_has_cuda ? "with" : "without",
           versions.starpu_has_fxt ? "with" : "without",
           versions.cuda ? versions.cuda : "not built in", versions.cpu);
    fflush(stdout);
    tp_context_info context;
    if (tp_context_describe(nullptr, &context) != TP_OK)
        return fail_with_library_error();

    printf("executors ");
    for (tp_executor e = TP_EXECUTOR_STREAM; e <= TP_EXECUTOR_STARPU; e++)
        printf(" %s%s", tp_executor_name(e), e == context.executor ? " (in use)" : "");
    printf("\nthreads    %d\nfusing     %s\n", context.threads, context.fuse ? "on" : "off");
    for (int d = 0; d < context.devices; d++) {
        tp_device_info device;
        if (tp_device_describe(nullptr, d, &device) != TP_OK)
            return fail_with_library_error();
        printf("device %-3d %s", d, device.name);
        if (!context.host_devices)
            printf(" (GPU %d)", device.gpu);
        printf(", %zu of %zu MiB free\n", device.free_bytes >> 20, device.total_bytes >> 20);
    }
    return EXIT_SUCCESS;
}
