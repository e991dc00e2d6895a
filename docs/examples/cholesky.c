/* Tiled Cholesky on StarPU, A = L L^T. tilepipe fills the solver's tiles from a column-major matrix
 * and drains them back, so the first kernel starts when the first tile is there. */
#include <tilepipe/starpu.h>

#include <cblas.h>
#include <float.h>
#include <getopt.h>
#include <lapacke.h>
#include <math.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#ifdef STARPU_USE_CUDA
#include <starpu_cublas_v2.h>
#endif

/* A tile, as a codelet sees it and as BLAS takes it. */
#define TILE(b) (double *)STARPU_MATRIX_GET_PTR(buffers[b]), (int)STARPU_MATRIX_GET_LD(buffers[b])
#define ROWS(b) (int)STARPU_MATRIX_GET_NX(buffers[b])
#define COLS(b) (int)STARPU_MATRIX_GET_NY(buffers[b])

static atomic_bool has_failed;

static void potrf_cpu(void *buffers[], void *)
{
    if (LAPACKE_dpotrf_work(LAPACK_COL_MAJOR, 'L', ROWS(0), TILE(0)) != 0)
        has_failed = true;
}

static void trsm_cpu(void *buffers[], void *)
{
    cblas_dtrsm(CblasColMajor, CblasRight, CblasLower, CblasTrans, CblasNonUnit, ROWS(1), COLS(1),
                1, TILE(0), TILE(1));
}

static void syrk_cpu(void *buffers[], void *)
{
    cblas_dsyrk(CblasColMajor, CblasLower, CblasNoTrans, ROWS(1), COLS(0), -1, TILE(0), 1, TILE(1));
}

static void gemm_cpu(void *buffers[], void *)
{
    cblas_dgemm(CblasColMajor, CblasNoTrans, CblasTrans, ROWS(2), COLS(2), COLS(0), -1, TILE(0),
                TILE(1), 1, TILE(2));
}

#ifdef STARPU_USE_CUDA
static const double one = 1, minus_one = -1;

static void trsm_cuda(void *buffers[], void *)
{
    if (cublasDtrsm(starpu_cublas_get_local_handle(), CUBLAS_SIDE_RIGHT, CUBLAS_FILL_MODE_LOWER,
                    CUBLAS_OP_T, CUBLAS_DIAG_NON_UNIT, ROWS(1), COLS(1), &one, TILE(0), TILE(1)))
        has_failed = true;
}

static void syrk_cuda(void *buffers[], void *)
{
    if (cublasDsyrk(starpu_cublas_get_local_handle(), CUBLAS_FILL_MODE_LOWER, CUBLAS_OP_N, ROWS(1),
                    COLS(0), &minus_one, TILE(0), &one, TILE(1)))
        has_failed = true;
}

static void gemm_cuda(void *buffers[], void *)
{
    if (cublasDgemm(starpu_cublas_get_local_handle(), CUBLAS_OP_N, CUBLAS_OP_T, ROWS(2), COLS(2),
                    COLS(0), &minus_one, TILE(0), TILE(1), &one, TILE(2)))
        has_failed = true;
}

#define ON_CUDA(kernel) .cuda_funcs = {kernel##_cuda}, .cuda_flags = {STARPU_CUDA_ASYNC},
#else
#define ON_CUDA(kernel)
#endif

#define CODELET(kernel, colour, count, ...)                                          \
    static struct starpu_perfmodel kernel##_model = {.type = STARPU_HISTORY_BASED,   \
                                                     .symbol = "tilepipe_" #kernel}; \
    static struct starpu_codelet kernel = {.name = #kernel,                          \
                                           .color = (colour),                        \
                                           .model = &kernel##_model,                 \
                                           .cpu_funcs = {kernel##_cpu},              \
                                           .nbuffers = (count),                      \
                                           __VA_ARGS__}

CODELET(potrf, 0xffffff, 1, .modes = {STARPU_RW});
CODELET(trsm, 0xedae49, 2, ON_CUDA(trsm).modes = {STARPU_R, STARPU_RW});
CODELET(syrk, 0x9b5de5, 2, ON_CUDA(syrk).modes = {STARPU_R, STARPU_RW});
CODELET(gemm, 0x264653, 3, ON_CUDA(gemm).modes = {STARPU_R, STARPU_R, STARPU_RW});

static void require(bool holds, const char *otherwise)
{
    if (!holds) {
        fprintf(stderr, "cholesky: %s\n", otherwise);
        exit(EXIT_FAILURE);
    }
}

static void check(tp_status status)
{
    require(status == TP_OK, tp_error_message());
}

static void *allocate(size_t count, size_t size)
{
    void *memory = calloc(count, size);
    require(memory != nullptr, "out of memory");
    return memory;
}

/* The lower triangle of tiles. StarPU allocates each where it is first written. */
struct solver {
    int n, nb, count; /* of tiles along a side */
    starpu_data_handle_t *tiles;
    int *nodes, *priorities;
};

static uint32_t extent(const struct solver *solver, int tile)
{
    return (uint32_t)(tile == solver->count - 1 ? solver->n - tile * solver->nb : solver->nb);
}

static struct solver register_tiles(int n, int nb)
{
    const int count = (n - 1) / nb + 1, gpu = starpu_worker_get_by_type(STARPU_CUDA_WORKER, 0);
    const size_t all = (size_t)count * (size_t)count;
    const struct solver solver = {n,
                                  nb,
                                  count,
                                  allocate(all, sizeof(starpu_data_handle_t)),
                                  allocate(all, sizeof(int)),
                                  allocate(all, sizeof(int))};
    for (int j = 0; j < count; j++)
        for (int i = j; i < count; i++) {
            const int t = i + j * count;
            const uint32_t rows = extent(&solver, i);
            starpu_matrix_data_register(&solver.tiles[t], -1, 0, rows, rows, extent(&solver, j),
                                        sizeof(double));
            /* A diagonal tile ends in potrf, on a CPU, and the others on a GPU if there is one. */
            solver.nodes[t] = i == j || gpu < 0 ? STARPU_MAIN_RAM
                                                : (int)starpu_worker_get_memory_node((unsigned)gpu);
            solver.priorities[t] = -3 * j;
        }
    return solver;
}

static void submit(struct starpu_codelet *codelet, int priority, starpu_data_handle_t const tiles[])
{
    struct starpu_task *task = starpu_task_create();
    task->cl = codelet;
    task->name = codelet->name;
    task->priority = priority;
    for (int b = 0; b < codelet->nbuffers; b++)
        task->handles[b] = tiles[b];
    require(starpu_task_submit(task) == 0, "StarPU has no CPU worker for potrf");
}

/* Tasks that write columns further left come first. */
static void factorise(const struct solver *solver)
{
#define AT(i, j) solver->tiles[(i) + (j) * solver->count]
    for (int k = 0; k < solver->count; k++) {
        submit(&potrf, 2 - 3 * k, &AT(k, k));
        for (int i = k + 1; i < solver->count; i++)
            submit(&trsm, 1 - 3 * k, (starpu_data_handle_t[]){AT(k, k), AT(i, k)});
        for (int j = k + 1; j < solver->count; j++) {
            submit(&syrk, 1 - 3 * j, (starpu_data_handle_t[]){AT(j, k), AT(j, j)});
            for (int i = j + 1; i < solver->count; i++)
                submit(&gemm, -3 * j, (starpu_data_handle_t[]){AT(i, k), AT(j, k), AT(i, j)});
        }
    }
#undef AT
}

/* Overwrites the lower triangle of A, and returns the milliseconds that it took. */
static double cholesky(double *A, int n, int nb, bool has_barriers, tp_queue *const queues[2])
{
    const double start = starpu_timing_now();
    const struct solver solver = register_tiles(n, nb);
    const tp_starpu_grid grid = {
        n, n, nb, nb, sizeof(double), solver.tiles, solver.nodes, solver.priorities, TP_DOUBLE};
    const tp_layout matrix = tp_layout_host(A, n);
    tp_handle filled, drained;

    check(tp_starpu_fill(&grid, TP_COPY, &matrix, &queues[0], 1, &filled));
    if (has_barriers)
        check(tp_handle_wait(filled));
    factorise(&solver);
    if (has_barriers)
        starpu_task_wait_for_all();
    check(tp_starpu_drain(&grid, TP_COPY, &matrix, &queues[1], 1, &drained));
    check(tp_handle_wait(filled));
    check(tp_handle_wait(drained));
    const double milliseconds = 1e-3 * (starpu_timing_now() - start);

    for (int t = 0; t < solver.count * solver.count; t++)
        if (solver.tiles[t])
            starpu_data_unregister_no_coherency(solver.tiles[t]);
    free((void *)solver.tiles);
    free(solver.nodes);
    free(solver.priorities);
    return milliseconds;
}

/* Symmetric, and so heavy on the diagonal that it is positive definite. */
static void make_matrix(double *A, size_t n)
{
    for (size_t j = 0; j < n; j++)
        for (size_t i = j; i < n; i++)
            A[i + j * n] = i == j ? (double)n : (double)((31 * i + 17 * j) % 64) / 64 - 0.5;
}

/* |A x - L L^T x| for one x, in units of what rounding should cause. Overwrites L with A. */
static double residual(double *L, int n)
{
    double *x = allocate((size_t)n, sizeof *x), *y = allocate((size_t)n, sizeof *y);
    for (int i = 0; i < n; i++)
        x[i] = y[i] = sin(i + 1);
    cblas_dtrmv(CblasColMajor, CblasLower, CblasTrans, CblasNonUnit, n, L, n, y, 1);
    cblas_dtrmv(CblasColMajor, CblasLower, CblasNoTrans, CblasNonUnit, n, L, n, y, 1);
    make_matrix(L, (size_t)n);
    cblas_dsymv(CblasColMajor, CblasLower, n, 1, L, n, x, 1, -1, y, 1);
    const double scaled = cblas_dnrm2(n, y, 1) / (cblas_dnrm2(n, x, 1) * n * sqrt(n) * DBL_EPSILON);
    free(x);
    free(y);
    return scaled;
}

struct options {
    int n, nb, repeat;
    bool has_barriers;
};

static struct options parse_options(int argc, char *argv[])
{
    static const char usage[] = "usage: cholesky [-n N] [--nb NB] [--repeat TIMES] [--barrier]";
    static const struct option names[] = {{"nb", required_argument, nullptr, 'b'},
                                          {"repeat", required_argument, nullptr, 'r'},
                                          {"barrier", no_argument, nullptr, 'B'},
                                          {}};
    struct options options = {.n = 2000, .nb = 256, .repeat = 1};
    for (int option; (option = getopt_long(argc, argv, "n:", names, nullptr)) != -1;) {
        require(option != '?', usage);
        options.has_barriers |= option == 'B';
        if (option == 'B')
            continue;
        char *end;
        const long number = strtol(optarg, &end, 10);
        require(!*end && number > 0 && number < 1 << 20, "numbers go from 1 to 1048575");
        *(option == 'n' ? &options.n : option == 'b' ? &options.nb : &options.repeat) = (int)number;
    }
    require(optind == argc, usage);
    require(options.n / options.nb < 1000, "there must be fewer than 1000 tiles along a side");
    return options;
}

int main(int argc, char *argv[])
{
    const struct options options = parse_options(argc, argv);
    openblas_set_num_threads(1); /* StarPU has the cores */
    struct starpu_conf conf;
    starpu_conf_init(&conf);
    if (!conf.sched_policy_name)
        conf.sched_policy_name = "dmdas";
    /* Before any use of CUDA, because StarPU's first start resets the GPUs. */
    require(starpu_init(&conf) == 0, "StarPU did not start");
    starpu_cublas_init();
    tp_queue *queues[2];
    check(tp_queue_create(nullptr, 0, &queues[0]));
    check(tp_queue_create(nullptr, 0, &queues[1]));

    const size_t n = (size_t)options.n;
    double *A = allocate(n * n, sizeof *A);
    make_matrix(A, n);
    for (int r = 0; r < options.repeat; r++) {
        const double milliseconds =
            cholesky(A, options.n, options.nb, options.has_barriers, queues);
        const double scaled = residual(A, options.n);
        printf("n %d, nb %d, %u CPU and %u CUDA workers, %s barriers: %.1f ms, residual %.2g\n",
               options.n, options.nb, starpu_cpu_worker_get_count(), starpu_cuda_worker_get_count(),
               options.has_barriers ? "with" : "no", milliseconds, scaled);
        require(!has_failed && scaled < 10, "the factor is wrong");
    }
    free(A);
    tp_queue_destroy(queues[0]);
    tp_queue_destroy(queues[1]);
    starpu_cublas_shutdown();
    starpu_shutdown();
    return EXIT_SUCCESS;
}
