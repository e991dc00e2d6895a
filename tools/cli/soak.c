#include "tools/rig/soak.h"
#include "tools/cli/commands.h"
#include "tools/rig/usage.h"

#include <getopt.h>
#include <inttypes.h>
#include <malloc.h>
#include <stdlib.h>

static const char help[] =
    "Usage: tilepipe soak [OPTION]...\n\n"
    "Makes random transfers through every interface, checks every byte, and fails if memory keeps\n"
    "growing in the second half of the run. It ends at the first of:\n\n"
    "  --count N     so many transfers (100000, unless --seconds is given)\n"
    "  --seconds N   so long\n\n"
    "  --threads N   how many threads, of which half share their queues (4)\n"
    "  --most-kib N  the size of the largest transfer (1024)\n"
    "  --seed N      (1)\n";

enum { PHASES = 10, MIB = 1 << 20 };

struct request {
    int64_t count, seconds, threads, most_kib, seed;
    bool help;
};

static bool parse_request(int argc, char *argv[], struct request *request)
{
    static const struct option options[] = {
        {"count", required_argument, NULL, 'c'},
        {"seconds", required_argument, NULL, 'S'},
        {"threads", required_argument, NULL, 't'},
        {"most-kib", required_argument, NULL, 'b'},
        {"seed", required_argument, NULL, 's'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    const int64_t endless = INT64_C(1) << 50;
    *request = (struct request){.seconds = endless, .threads = 4, .most_kib = 1024, .seed = 1};
    bool ok = true;
    for (int option; ok && (option = getopt_long(argc, argv, "h", options, NULL)) != -1;) {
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
    tp_context_info context = {0};
    tp_device_info device = {0};
    tp_context_describe(NULL, &context);
    if (!context.host_devices)
        tp_device_describe(NULL, 0, &device);
    malloc_trim(0);
    return (struct reading){
        (int64_t)(context.pinned_bytes + context.scratch_bytes + context.graph_bytes),
        usage_of_heap(), usage_of("VmRSS"), (int64_t)(device.total_bytes - device.free_bytes)};
}

/* A leak shows in every phase, while a driver's pools and the caches of graphs grow in rare steps.
 * So this is the growth in the second half, without the phase in which the heap grew the most. */
static struct reading steady_growth(const struct reading readings[PHASES])
{
    int leap = PHASES / 2;
    for (int p = leap + 1; p < PHASES; p++)
        if (readings[p].heap - readings[p - 1].heap > readings[leap].heap - readings[leap - 1].heap)
            leap = p;
    struct reading grown = {0};
    for (int p = PHASES / 2; p < PHASES; p++)
        if (p != leap) {
            grown.staging += readings[p].staging - readings[p - 1].staging;
            grown.heap += readings[p].heap - readings[p - 1].heap;
            grown.resident += readings[p].resident - readings[p - 1].resident;
            grown.gpu += readings[p].gpu - readings[p - 1].gpu;
        }
    return grown;
}

/* Staging memory may grow, up to its limit. Unless it is really pinned, its pages may come into use
 * at any time. */
static bool is_flat(const struct reading readings[PHASES])
{
    const struct reading grown = steady_growth(readings), end = readings[PHASES - 1];
    const int64_t touched = end.gpu > 0 ? grown.staging : end.staging;
    return grown.heap <= grown.staging + 4 * MIB && grown.resident <= touched + 16 * MIB &&
           grown.gpu <= grown.staging + 16 * MIB;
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
    const bool flat = is_flat(readings);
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
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
