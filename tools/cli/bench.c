#include "tools/bench/measure.h"
#include "tools/bench/reference.h"
#include "tools/bench/report.h"
#include "tools/bench/retime.h"
#include "tools/cli/commands.h"
#include "tools/cli/pairing.h"

#include <getopt.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char help[] =
    "Usage: tilepipe bench [OPTION]...\n\n"
    "  --quick           a smaller grid, and fewer drawn shapes\n"
    "  --json            print JSON, not a table\n"
    "  --only TEXT       only the classes whose name contains TEXT\n"
    "  --seed N          the seed of the drawn shapes (1)\n"
    "  --draw N          how many shapes to draw (24, or 6 with --quick)\n"
    "  --draw-layouts N  how many pairs of layouts to draw (8, or 2 with --quick)\n"
    "  --most-mib N      the size of the largest that is drawn (256, or 64 with --quick)\n"
    "  --no-grid         only the drawn shapes\n"
    "  --interface NAME  magma (default), magma-async, native, native-async or replay\n"
    "  --magma FILE      also time the real libmagma.so at FILE\n"
    "  --retime N        give a case below 0.97 times the baseline the median of N more runs\n"
    "\nOr time one transfer, there and back:\n"
    "  -m ROWS, -n COLS  its size (2048 x 2048)\n";

enum { GRID_DEVICES = 4 };

struct request {
    bool quick, json, no_grid, help;
    const char *only, *magma;
    int64_t seed, draw, draw_layouts, most_mib, retime;
    int interface;
    struct pairing pairing;
    bool has_pairing;
};

static void fill_defaults(struct request *request)
{
    const int64_t scale = request->quick ? 1 : 4;
    if (request->draw < 0)
        request->draw = 6 * scale;
    if (request->draw_layouts < 0)
        request->draw_layouts = 2 * scale;
    if (request->most_mib == 0)
        request->most_mib = 64 * scale;
}

static bool parse_request(int argc, char *argv[], struct request *request)
{
    static const struct option options[] = {
        {"quick", no_argument, nullptr, 'q'},
        {"json", no_argument, nullptr, 'j'},
        {"only", required_argument, nullptr, 'o'},
        {"seed", required_argument, nullptr, 's'},
        {"draw", required_argument, nullptr, 'd'},
        {"draw-layouts", required_argument, nullptr, 'D'},
        {"most-mib", required_argument, nullptr, 'b'},
        {"no-grid", no_argument, nullptr, 'g'},
        {"interface", required_argument, nullptr, 'i'},
        {"magma", required_argument, nullptr, 'M'},
        {"retime", required_argument, nullptr, 'R'},
        {"help", no_argument, nullptr, 'h'},
        PAIRING_OPTIONS,
        {},
    };
    *request = (struct request){.only = "",
                                .seed = 1,
                                .draw = -1,
                                .draw_layouts = -1,
                                .interface = MAGMA,
                                .pairing = usual_pairing};
    bool ok = true;
    for (int option; ok && (option = getopt_long(argc, argv, "m:n:h", options, nullptr)) != -1;) {
        request->quick |= option == 'q';
        request->json |= option == 'j';
        request->no_grid |= option == 'g';
        request->help |= option == 'h';
        request->has_pairing |= option == 'm' || option == 'n' || is_pairing_option(option);
        if (is_pairing_option(option))
            ok = parse_pairing_option(&request->pairing, option, optarg);
        else if (option == 'm')
            ok = parse_number("-m", optarg, 1, INT64_MAX, &request->pairing.m);
        else if (option == 'n')
            ok = parse_number("-n", optarg, 1, INT64_MAX, &request->pairing.n);
        else if (option == 'o')
            request->only = optarg;
        else if (option == 'M')
            request->magma = optarg;
        else if (option == 's')
            ok = parse_number("--seed", optarg, 0, INT64_MAX, &request->seed);
        else if (option == 'd')
            ok = parse_number("--draw", optarg, 0, 100000, &request->draw);
        else if (option == 'D')
            ok = parse_number("--draw-layouts", optarg, 0, 100000, &request->draw_layouts);
        else if (option == 'b')
            ok = parse_number("--most-mib", optarg, 1, 1 << 20, &request->most_mib);
        else if (option == 'R')
            ok = parse_number("--retime", optarg, 0, MOST_RETIMES, &request->retime);
        else if (option == 'i')
            ok = parse_choice("--interface", optarg, interface_names, INTERFACES,
                              &request->interface);
        else
            ok = option != '?';
    }

    fill_defaults(request);
    return ok && has_no_operands(argc, argv);
}

/* Lets devices share what hardware there is, so that every case can run. */
static bool ensure_enough_devices(tp_context_info *context)
{
    tp_device_info first, last;
    if (tp_context_describe(nullptr, context) != TP_OK ||
        tp_device_describe(nullptr, 0, &first) != TP_OK ||
        tp_device_describe(nullptr, context->devices - 1, &last) != TP_OK)
        return false;
    if (context->devices >= GRID_DEVICES)
        return true;
    char devices[64] = "host:4";
    if (!context->host_devices)
        snprintf(devices, sizeof devices, "cuda:%d,%d,%d,%d", first.gpu, last.gpu, first.gpu,
                 last.gpu);
    tp_finalize();
    setenv("TILEPIPE_DEVICES", devices, 1);
    return tp_context_describe(nullptr, context) == TP_OK;
}

static bool host_floor(struct magma_api *, void *dst, const void *src, size_t bytes)
{
    memcpy(dst, src, bytes);
    return true;
}

static const struct reference *reference_for([[maybe_unused]] const tp_context_info *context)
{
    static const struct reference host_reference = {
        .floor = host_floor,
        .measure = {[TRANSFER] = measure_transfer,
                    [LAYOUT] = measure_layouts,
                    [CPU_TRANSPOSE] = measure_cpu_transpose}};
#ifdef MAGMA_HAVE_CUDA
    if (!context->host_devices)
        return &cuda_reference;
#endif
    return &host_reference;
}

/* The cases of a run: the fixed ones, then drawn shapes, then drawn layouts. */
struct programme {
    struct bench_case fixed[MOST_FIXED_CASES];
    int fixed_end, shapes_end, total;
    int64_t most_bytes;
    uint64_t state;
};

static void arrange(struct programme *programme, const struct request *request)
{
    const int draws = request->has_pairing ? 0 : (int)request->draw;
    programme->fixed[0] = (struct bench_case){LAYOUT, .pairing = request->pairing};
    programme->fixed_end = request->has_pairing || request->no_grid
                               ? request->has_pairing
                               : cases_list_fixed(programme->fixed, request->quick);
    programme->shapes_end = programme->fixed_end + draws;
    programme->total =
        programme->shapes_end + (request->has_pairing ? 0 : (int)request->draw_layouts);
    programme->most_bytes = request->most_mib << 20;
    programme->state = (uint64_t)request->seed;
}

static struct bench_case next_case(struct programme *programme, int i)
{
    if (i < programme->fixed_end)
        return programme->fixed[i];
    if (i < programme->shapes_end)
        return case_draw(&programme->state, GRID_DEVICES, programme->most_bytes);
    return case_draw_layouts(&programme->state, GRID_DEVICES, programme->most_bytes);
}

static volatile sig_atomic_t is_interrupted;

static void note_interruption(int)
{
    is_interrupted = true;
}

/* An interruption ends the run after its present case, so that the report is not lost. */
static void catch_interruptions(void)
{
    signal(SIGINT, note_interruption);
    signal(SIGTERM, note_interruption);
}

static bool run_cases(const struct request *request, struct bench *bench, tp_executor executor)
{
    struct programme programme;
    arrange(&programme, request);
    const int total = programme.total;
    const bool shows_progress = isatty(STDERR_FILENO);
    struct report report;
    report_begin(&report, bench, request->json);

    bool ok = true;
    for (int i = 0; ok && !is_interrupted && i < total; i++) {
        const struct bench_case c = next_case(&programme, i);
        const struct target *target = case_target(&c, executor);
        measure_fn *measure = bench->reference->measure[c.kind];
        const bool keeps_no_recording = c.kind == LAYOUT && bench->interface == RECORDED;
        if (!measure || keeps_no_recording || !strstr(target->name, request->only))
            continue;
        if (shows_progress)
            fprintf(stderr, "case %d of %d\r", i + 1, total);
        struct result results[DIRECTIONS] = {};
        ok = measure(bench, &c, results);
        if (ok && request->retime > 0 && is_in_doubt(results))
            ok = retime(measure, bench, &c, (int)request->retime, results);
        if (shows_progress)
            fputs("\033[K", stderr);
        if (ok)
            report_case(&report, &c, target, results);
        else
            fprintf(stderr, "tilepipe: failed on %s\n",
                    (case_has_pairing(&c) ? pairing_describe(&c.pairing) : shape_describe(&c.shape))
                        .text);
    }
    if (ok && report.cases == 0) {
        fputs("tilepipe: no case was selected\n", stderr);
        ok = false;
    }
    report_end(&report, bench);
    return ok && !is_interrupted;
}

int command_bench(int argc, char *argv[])
{
    struct request request;
    if (!parse_request(argc, argv, &request))
        return EXIT_USAGE;
    if (request.help) {
        printf("%s%s", help, pairing_help);
        return EXIT_SUCCESS;
    }
    tp_context_info context;
    if (!ensure_enough_devices(&context))
        return fail_with_library_error();
    if (!has_devices_for(&request.pairing))
        return EXIT_FAILURE;
    if (request.magma && context.host_devices) {
        fputs("tilepipe: --magma needs a GPU\n", stderr);
        return EXIT_USAGE;
    }

    struct magma_api real_magma;
    struct bench bench = {.real_magma = request.magma ? &real_magma : nullptr,
                          .reference = reference_for(&context),
                          .interface = (enum interface)request.interface,
                          .quick = request.quick};
    if (!magma_api_open(&bench.tilepipe) ||
        (request.magma && !magma_api_open_real(&real_magma, request.magma, &bench.tilepipe)))
        return EXIT_FAILURE;
    catch_interruptions();
    const bool ok = run_cases(&request, &bench, context.executor);
    if (request.magma)
        magma_api_close(&real_magma);
    magma_api_close(&bench.tilepipe);
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
