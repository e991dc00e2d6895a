/* The commands that take one transfer, described by options. */
#include "tools/bench/contest.h"
#include "tools/cli/commands.h"
#include "tools/cli/pairing.h"
#include "tools/trace/trace.h"

#include <errno.h>
#include <getopt.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char transfer_help[] =
    "  -m ROWS, -n COLS  the matrix's size (2048 x 2048; a vector has n elements)\n"
    "  --direction NAME  set (default), or get for the way back\n"
    "  --nb N            the block size (256)\n"
    "  --elem-size N     bytes in an element (8)\n"
    "\nFor one of MAGMA's routines:\n"
    "  --routine NAME    matrix (default), vector, transpose, transpose-mgpu, col-cyclic or\n"
    "                    row-cyclic\n"
    "  --memory NAME     where the whole matrix is: pageable (default), pinned or device\n"
    "  --devices N       devices that share the matrix (1)\n"
    "  --lda N           leading dimension, or increment, of the whole matrix (the least)\n"
    "  --ldda N          the same for the devices' parts\n"
    "\nOr for any two layouts:\n";

enum {
    ROUTINE = 256,
    DIRECTION,
    MEMORY,
    NB,
    ELEM_SIZE,
    DEVICES,
    LDA,
    LDDA,
    DOT,
    INTERFACE,
    REPEAT,
    OUT
};

struct request {
    struct shape shape;
    struct pairing pairing; /* that of the shape, unless it is given by layouts */
    bool has_routine, has_layouts;
    int direction;
    int interface;
    bool graphviz;
    int64_t repeat;
    const char *out;
};

static bool parse_option(struct request *request, int option)
{
    struct shape *shape = &request->shape;
    int64_t number = 0;
    int choice = 0;
    bool ok;
    request->has_routine |= option == ROUTINE || option == MEMORY || option == DEVICES ||
                            option == LDA || option == LDDA;
    request->has_layouts |= is_pairing_option(option);
    switch (option) {
    case ROUTINE:
        ok = parse_choice("--routine", optarg, routine_names, ROUTINES, &choice);
        shape->routine = (enum routine)choice;
        return ok;
    case MEMORY:
        ok = parse_choice("--memory", optarg, memory_names, TP_MEMORY_DEVICE + 1, &choice);
        shape->memory = (tp_memory)choice;
        return ok;
    case DEVICES:
        ok = parse_number("--devices", optarg, 1, TP_MAX_DEVICES, &number);
        shape->devices = (int)number;
        return ok;
    case DIRECTION:
        return parse_choice("--direction", optarg, direction_names, DIRECTIONS,
                            &request->direction);
    case 'm':
        return parse_number("-m", optarg, 0, INT64_MAX, &shape->m);
    case 'n':
        return parse_number("-n", optarg, 0, INT64_MAX, &shape->n);
    case NB:
        return parse_number("--nb", optarg, 1, INT32_MAX, &shape->nb);
    case ELEM_SIZE:
        return parse_number("--elem-size", optarg, 1, INT64_MAX, &shape->elem_size);
    case LDA:
        return parse_number("--lda", optarg, 1, INT64_MAX, &shape->lda);
    case LDDA:
        return parse_number("--ldda", optarg, 1, INT64_MAX, &shape->ldda);
    case INTERFACE:
        return parse_choice("--interface", optarg, interface_names, INTERFACES,
                            &request->interface);
    case REPEAT:
        return parse_number("--repeat", optarg, 1, INT32_MAX, &request->repeat);
    case DOT:
        request->graphviz = true;
        return true;
    case OUT:
        request->out = optarg;
        return true;
    default:
        return is_pairing_option(option) && parse_pairing_option(&request->pairing, option, optarg);
    }
}

static bool settle_shape(struct shape *shape)
{
    if (shape->m < 0)
        shape->m = shape->routine == VECTOR ? 1 : 2048;
    if (shape->routine == TRANSPOSE && shape->devices > 1)
        shape->routine = TRANSPOSE_MGPU;
    *shape = shape_with_defaults(*shape);
    if (shape->routine == VECTOR && shape->m != 1)
        fputs("tilepipe: a vector has one row; give its length with -n\n", stderr);
    else if (shape_is_plain(shape) && shape->devices > 1)
        fputs("tilepipe: --devices needs a cyclic or transposed --routine\n", stderr);
    else
        return true;
    return false;
}

static bool settle(struct request *request)
{
    struct pairing *pairing = &request->pairing;
    const int64_t elem_size = request->shape.elem_size;
    if (!settle_shape(&request->shape))
        return false;
    if (!request->has_layouts) {
        *pairing = shape_pairing(&request->shape);
        return true;
    }
    pairing->m = request->shape.m;
    pairing->n = request->shape.n;
    pairing->nb = request->shape.nb;
    pairing->elem_size = elem_size;
    if (request->has_routine || request->interface <= MAGMA_ASYNC)
        fputs("tilepipe: the options for MAGMA's routines and those for layouts do not mix\n",
              stderr);
    else if (elem_size != 0 && elem_size != pairing_elem_size(pairing, SET))
        fputs("tilepipe: --elem-size disagrees with --type\n", stderr);
    else
        return true;
    return false;
}

enum { PROCEED = -1 };

/* What a command takes besides a transfer. */
struct extras {
    struct option options[2];
    const char *help;
    bool takes_program;
};

/* Returns PROCEED or an exit status. */
static int parse_request(int argc, char *argv[], struct extras own, struct request *request)
{
    const struct option options[] = {
        {"routine", required_argument, nullptr, ROUTINE},
        {"direction", required_argument, nullptr, DIRECTION},
        {"memory", required_argument, nullptr, MEMORY},
        {"nb", required_argument, nullptr, NB},
        {"elem-size", required_argument, nullptr, ELEM_SIZE},
        {"devices", required_argument, nullptr, DEVICES},
        {"lda", required_argument, nullptr, LDA},
        {"ldda", required_argument, nullptr, LDDA},
        {"help", no_argument, nullptr, 'h'},
        PAIRING_OPTIONS,
        own.options[0],
        own.options[1],
        {},
    };
    *request = (struct request){.shape = {.m = -1, .n = 2048, .guard = 256},
                                .pairing = usual_pairing,
                                .interface = NATIVE,
                                .repeat = 5,
                                .out = "tilepipe-trace"};
    for (int option; (option = getopt_long(argc, argv, own.takes_program ? "+m:n:h" : "m:n:h",
                                           options, nullptr)) != -1;) {
        if (option == 'h') {
            printf("Usage: tilepipe %s [OPTION]...\n\n%s%s%s", argv[0], own.help, transfer_help,
                   pairing_help);
            return EXIT_SUCCESS;
        }
        if (!parse_option(request, option))
            return EXIT_USAGE;
    }
    return (own.takes_program || has_no_operands(argc, argv)) && settle(request) ? PROCEED
                                                                                 : EXIT_USAGE;
}

static tp_transfer bare_transfer(const struct request *request)
{
    const struct pairing *pairing = &request->pairing;
    const struct matrix matrices[DIRECTIONS] = {pairing_matrix(pairing, SET),
                                                pairing_matrix(pairing, GET)};
    return pairing_transfer(pairing, (enum direction)request->direction, matrices);
}

static tp_status print_plan(const struct request *request, FILE *out)
{
    const tp_transfer transfer = bare_transfer(request);
    const struct form *forms = request->pairing.form;
    const bool is_pageable =
        forms[SET].memory == TP_MEMORY_PAGEABLE || forms[GET].memory == TP_MEMORY_PAGEABLE;
    return tp_transfer_print_plan(&transfer, nullptr,
                                  is_pageable ? TP_MEMORY_PAGEABLE : TP_MEMORY_PINNED,
                                  request->graphviz ? TP_PLAN_GRAPHVIZ : TP_PLAN_TEXT, out);
}

int command_plan(int argc, char *argv[])
{
    struct request request;
    const struct extras extras = {{{"dot", no_argument, nullptr, DOT}},
                                  .help = "  --dot             print for Graphviz\n"};
    const int status = parse_request(argc, argv, extras, &request);
    if (status != PROCEED)
        return status;
    return print_plan(&request, stdout) == TP_OK ? EXIT_SUCCESS : fail_with_library_error();
}

static bool can_run(const struct request *request)
{
    const tp_transfer transfer = bare_transfer(request);
    if (!succeeded(tp_transfer_check(&transfer)) || !has_devices_for(&request->pairing))
        return false;
    if (request->interface > MAGMA_ASYNC || magma_api_covers(&request->shape))
        return true;
    fputs("tilepipe: MAGMA has no routine for these sizes; use --interface native\n", stderr);
    return false;
}

static bool run_once(const struct request *request, struct magma_api *api, struct trial *trial,
                     double *seconds)
{
    const enum direction direction = (enum direction)request->direction;
    const enum interface interface = (enum interface)request->interface;
    const tp_transfer transfer = pair_transfer(&trial->pair, direction);
    const int devices = pairing_devices(&request->pairing);
    const double start = seconds_now();
    const bool ok = request->has_layouts ? run_natively(&transfer, devices, api, interface)
                                         : trial_run(trial, api, interface, direction);
    *seconds = seconds_now() - start;
    return ok && trial_check(trial, direction);
}

static bool run_and_report(const struct request *request, struct magma_api *api,
                           struct trial *trial)
{
    double first, best;
    if (!trial_prepare(trial, (enum direction)request->direction) ||
        !run_once(request, api, trial, &first))
        return false;
    best = first;
    for (int64_t r = 1; r < request->repeat; r++) {
        double seconds;
        if (!run_once(request, api, trial, &seconds))
            return false;
        best = seconds < best ? seconds : best;
    }
    tp_context_info context = {};
    tp_device_info device = {};
    tp_context_describe(nullptr, &context);
    tp_device_describe(nullptr, 0, &device);
    printf("%s ", direction_names[request->direction]);
    if (request->has_layouts)
        puts(pairing_describe(&request->pairing).text);
    else
        printf("%s %s\n", memory_names[trial->shape.memory], shape_describe(&trial->shape).text);
    printf("  on %s, %s executor: verified; %.2f GB/s, %.3f ms (best of %d; first %.3f ms)\n",
           device.name, tp_executor_name(context.executor),
           1e-9 * (double)pairing_bytes(&request->pairing) / best, 1e3 * best, (int)request->repeat,
           1e3 * first);
    return true;
}

static int run_transfer(void *argument)
{
    const struct request *request = argument;
    struct magma_api api;
    if (!can_run(request) || !magma_api_open(&api))
        return EXIT_FAILURE;
    struct trial trial = {};
    const bool ok = (request->has_layouts ? pair_open(&trial.pair, &request->pairing)
                                          : trial_open(&trial, &request->shape)) &&
                    run_and_report(request, &api, &trial);
    trial_close(&trial);
    magma_api_close(&api);
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}

int command_run(int argc, char *argv[])
{
    struct request request;
    const struct extras extras = {
        {{"interface", required_argument, nullptr, INTERFACE},
         {"repeat", required_argument, nullptr, REPEAT}},
        .help = "  --interface NAME  native (default), native-async, magma, magma-async or replay\n"
                "  --repeat N        how many times (5)\n"};
    const int status = parse_request(argc, argv, extras, &request);
    return status == PROCEED ? run_transfer(&request) : status;
}

static int run_program(void *argument)
{
    char **program = argument;
    execvp(program[0], program);
    fprintf(stderr, "tilepipe: cannot run %s: %s\n", program[0], strerror(errno));
    return EXIT_FAILURE;
}

int command_trace(int argc, char *argv[])
{
    struct request request;
    const struct extras extras = {{{"out", required_argument, nullptr, OUT}},
                                  "  --out FOLDER      where the trace goes (tilepipe-trace)\n"
                                  "  -- PROGRAM ...    trace this program, not a transfer\n",
                                  true};
    const int status = parse_request(argc, argv, extras, &request);
    if (status != PROCEED)
        return status;
    request.repeat = 1;
    const bool ok = optind < argc ? trace_record(request.out, run_program, (void *)&argv[optind])
                                  : trace_record(request.out, run_transfer, &request);
    return ok && trace_summarise(request.out) ? EXIT_SUCCESS : EXIT_FAILURE;
}
