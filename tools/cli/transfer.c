/* The commands that take one transfer, described by options. */
#include "tools/bench/contest.h"
#include "tools/cli/commands.h"
#include "tools/trace/trace.h"

#include <errno.h>
#include <getopt.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char transfer_help[] =
    "  --routine NAME    matrix (default), vector, transpose, transpose-mgpu, col-cyclic or\n"
    "                    row-cyclic\n"
    "  --direction NAME  set (default) or get\n"
    "  --memory NAME     where the whole matrix is: pageable (default), pinned or device\n"
    "  -m ROWS, -n COLS  its size (2048 x 2048; a vector has n elements)\n"
    "  --nb N            the block size (256)\n"
    "  --elem-size N     bytes in an element (8)\n"
    "  --devices N       devices that share the matrix (1)\n"
    "  --lda N           leading dimension, or increment, of the whole matrix (the least)\n"
    "  --ldda N          the same for the devices' parts\n";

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
        return false;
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
        {"routine", required_argument, NULL, ROUTINE},
        {"direction", required_argument, NULL, DIRECTION},
        {"memory", required_argument, NULL, MEMORY},
        {"nb", required_argument, NULL, NB},
        {"elem-size", required_argument, NULL, ELEM_SIZE},
        {"devices", required_argument, NULL, DEVICES},
        {"lda", required_argument, NULL, LDA},
        {"ldda", required_argument, NULL, LDDA},
        {"help", no_argument, NULL, 'h'},
        own.options[0],
        own.options[1],
        {0},
    };
    *request = (struct request){.shape = {.m = -1, .n = 2048, .guard = 256},
                                .interface = NATIVE,
                                .repeat = 5,
                                .out = "tilepipe-trace"};
    for (int option; (option = getopt_long(argc, argv, own.takes_program ? "+m:n:h" : "m:n:h",
                                           options, NULL)) != -1;) {
        if (option == 'h') {
            printf("Usage: tilepipe %s [OPTION]...\n\n%s%s", argv[0], transfer_help, own.help);
            return EXIT_SUCCESS;
        }
        if (!parse_option(request, option))
            return EXIT_USAGE;
    }
    return (own.takes_program || has_no_operands(argc, argv)) && settle_shape(&request->shape)
               ? PROCEED
               : EXIT_USAGE;
}

static tp_status print_plan(const struct request *request, FILE *out)
{
    const struct shape *shape = &request->shape;
    const tp_transfer transfer =
        shape_transfer(shape, (enum direction)request->direction, NULL, NULL);
    return tp_transfer_print_plan(
        &transfer, NULL, shape->memory == TP_MEMORY_DEVICE ? TP_MEMORY_PINNED : shape->memory,
        request->graphviz ? TP_PLAN_GRAPHVIZ : TP_PLAN_TEXT, out);
}

int command_plan(int argc, char *argv[])
{
    struct request request;
    const struct extras extras = {{{"dot", no_argument, NULL, DOT}},
                                  .help = "  --dot             print for Graphviz\n"};
    const int status = parse_request(argc, argv, extras, &request);
    if (status != PROCEED)
        return status;
    return print_plan(&request, stdout) == TP_OK ? EXIT_SUCCESS : fail_with_library_error();
}

/* The library's own checks, before any buffer is sized from the shape. */
static bool can_run(const struct request *request)
{
    const struct shape *shape = &request->shape;
    const tp_transfer transfer =
        shape_transfer(shape, (enum direction)request->direction, NULL, NULL);
    tp_context_info context;
    if (tp_transfer_check(&transfer) != TP_OK || tp_context_describe(NULL, &context) != TP_OK)
        fail_with_library_error();
    else if (shape->devices > context.devices)
        fprintf(stderr, "tilepipe: --devices is %d, but TILEPIPE_DEVICES gives only %d\n",
                shape->devices, context.devices);
    else if (request->interface <= MAGMA_ASYNC && !magma_api_covers(shape))
        fputs("tilepipe: MAGMA has no routine for these sizes; use --interface native\n", stderr);
    else
        return true;
    return false;
}

static bool run_and_report(const struct request *request, struct magma_api *api,
                           struct trial *trial)
{
    const enum direction direction = (enum direction)request->direction;
    double first = 0, best = 0;
    if (!trial_prepare(trial, direction))
        return false;
    for (int64_t r = 0; r < request->repeat; r++) {
        const double start = seconds_now();
        if (!trial_run(trial, api, (enum interface)request->interface, direction))
            return false;
        const double seconds = seconds_now() - start;
        first = r == 0 ? seconds : first;
        best = r == 0 || seconds < best ? seconds : best;
        if (!trial_check(trial, direction))
            return false;
    }
    tp_context_info context = {0};
    tp_device_info device = {0};
    tp_context_describe(NULL, &context);
    tp_device_describe(NULL, 0, &device);
    printf("%s %s %s\n  on %s, %s executor: verified; %.2f GB/s, %.3f ms (best of %d; first %.3f "
           "ms)\n",
           direction_names[direction], memory_names[trial->shape.memory],
           shape_describe(&trial->shape).text, device.name, tp_executor_name(context.executor),
           1e-9 * (double)shape_bytes(&trial->shape) / best, 1e3 * best, (int)request->repeat,
           1e3 * first);
    return true;
}

static int run_transfer(void *argument)
{
    const struct request *request = argument;
    struct magma_api api;
    if (!can_run(request) || !magma_api_open(&api, NULL))
        return EXIT_FAILURE;
    struct trial trial;
    const bool ok = trial_open(&trial, &request->shape) && run_and_report(request, &api, &trial);
    trial_close(&trial);
    magma_api_close(&api);
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}

int command_run(int argc, char *argv[])
{
    struct request request;
    const struct extras extras = {
        {{"interface", required_argument, NULL, INTERFACE},
         {"repeat", required_argument, NULL, REPEAT}},
        .help = "  --interface NAME  native (default), native-async, magma or magma-async\n"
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
    const struct extras extras = {{{"out", required_argument, NULL, OUT}},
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
