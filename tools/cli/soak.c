#include "tools/rig/soak.h"
#include "tools/cli/commands.h"
#include "tools/rig/usage.h"

#include <getopt.h>
#include <inttypes.h>
#include <malloc.h>
#include <stdlib.h>

static const char help[] =
    "Usage: tilepipe soak [OPTION]...\n\n"
    "Makes random transfers through every interface, checks every byte, and fails if memory grows\n"
    "in the second half of the run. It ends at the first of:\n\n"
    "  --count N     so many transfers (100000, unless --seconds is given)\n"
    "  --seconds N   so long\n\n"
    "  --threads N   how many threads, of which half share their queues (4)\n"
    "  --most-kib N  the size of the largest transfer (1024)\n"
    "  --seed N      (1)\n";

constexpr int PHASES = 10;
constexpr int MIB = 1 << 20;

struct request {
    int64_t count, seconds, threads, most_kib, seed;
    bool help;
};

static bool parse_request(int argc, char *argv[], struct request *request)
{
    static const struct option options[] = {
        {"count", required_argument, nullptr, 'c'},
        {"seconds", required_argument, nullptr, 'S'},
        {"threads", required_argument, nullptr, 't'},
        {"most-kib", required_argument, nullptr, 'b'},
        {"seed", required_argument, nullptr, 's'},
        {"help", no_argument, nullptr, 'h'},
        {},
    };
    const int64_t endless = INT64_C(1) << 50;
    *request = (struct request){.seconds = endless, .threads = 4, .most_kib = 1024, .seed = 1};
    bool ok = true;
    for (int option; ok && (option = getopt_long(argc, argv, "h", options, nullptr)) != -1;) {
        request->help |= option == 'h';
        if (option == 'c')
            ok = parse_number("--count", optarg, 1, endless, &request->count);
        else if (option == 'S')
            ok = parse_number("--seconds", optarg, 1, INT32_MAX, &request->seconds);
        else if (option == 't')
            ok = parse_number("--threads", optarg, 1, MOST_SOAK_THREADS, &request->threads);
        else if (option == 'b')
            ok = parse_number("--most-kib", optarg, 1, 1 << 24, &request->most_kib);
        else if (option == 's')
            ok = parse_number("--seed", optarg, 0, INT64_MAX, &request->seed);
        else
            ok = option != '?';
    }
    if (request->count == 0)
        request->count = request->seconds == endless ? 100000 : endless;
    return ok && has_no_operands(argc, argv);
}

/* In bytes, while no transfer has buffers. */
struct reading {
    int64_t staging, heap, resident, gpu;
};

static struct reading read_memory(void)
{
    tp_context_info context = {};
    tp_device_info device = {};
    tp_context_describe(nullptr, &context);
    if (!context.host_devices)
        tp_device_describe(nullptr, 0, &device);
    malloc_trim(0);
    return (struct reading){
        (int64_t)(context.pinned_bytes + context.scratch_bytes + context.graph_bytes),
        usage_of_heap(), usage_of("VmRSS"), (int64_t)(device.total_bytes - device.free_bytes)};
}

/* Staging memory may grow, up to its limit. The rest of the slack is for the caches of graphs, and
 * the drivers' own pools. */
static bool is_flat(struct reading middle, struct reading end)
{
    const int64_t grown = end.staging - middle.staging;
    /* Unless it is really pinned, its pages may come into use at any time. */
    const int64_t touched = end.gpu > 0 ? grown : end.staging;
    return end.heap - middle.heap <= grown + 4 * MIB &&
           end.resident - middle.resident <= touched + 16 * MIB &&
           end.gpu - middle.gpu <= grown + 16 * MIB;
}

static bool run_phases(struct soak *soak, const struct request *request)
{
    struct reading readings[PHASES];
    printf("%12s %10s %12s %9s %13s %8s\n", "transfers", "GiB moved", "staging MiB", "heap MiB",
           "resident MiB", "GPU MiB");
    for (int phase = 0; phase < PHASES; phase++) {
        if (!soak_run(soak, request->count * (phase + 1) / PHASES,
                      (double)request->seconds / PHASES))
            return false;
        const struct reading now = readings[phase] = read_memory();
        printf("%12" PRId64 " %10.1f %12" PRId64 " %9.1f %13" PRId64 " %8" PRId64 "\n",
               (int64_t)soak->transfers, (double)soak->bytes / MIB / 1024, now.staging / MIB,
               (double)now.heap / MIB, now.resident / MIB, now.gpu / MIB);
        fflush(stdout);
    }
    const bool flat = is_flat(readings[PHASES / 2 - 1], readings[PHASES - 1]);
    printf("every transfer was exact, and memory %s\n", flat ? "stayed flat" : "GREW");
    return flat;
}

int command_soak(int argc, char *argv[])
{
    struct request request;
    if (!parse_request(argc, argv, &request))
        return EXIT_USAGE;
    if (request.help) {
        fputs(help, stdout);
        return EXIT_SUCCESS;
    }
    /* Left to adapt, the allocator would keep ever larger buffers that were freed. */
    mallopt(M_MMAP_THRESHOLD, MIB / 2);
    struct soak soak = {.threads = (int)request.threads,
                        .most_bytes = request.most_kib << 10,
                        .seed = (uint64_t)request.seed};
    const bool ok = soak_open(&soak) && run_phases(&soak, &request);
    soak_close(&soak);
    /* Tells what the queues and the context held from what was lost, or is CUDA's own. */
    printf("without the queues and the context, the heap is %.1f MiB\n",
           (double)usage_of_heap() / MIB);
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
