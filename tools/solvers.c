/* Times the solvers of a real MAGMA with and without libtilepipe_preload, in turns, and checks
 * their results. It links to none of tilepipe, whose MAGMA layer would get in the way. */
#include "tools/bench/seconds.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <float.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <unistd.h>

enum { LOWER = 122, VECTORS = 302, MOST_ROUNDS = 999 };

enum contender { ALONE, PRELOADED, CONTENDERS };

struct magma {
    int (*init)(void);
    int (*malloc_pinned)(void **pointer, size_t bytes);
    int (*dpotrf)(int uplo, int n, double *A, int lda, int *info);
    int (*dgetrf)(int m, int n, double *A, int lda, int *pivots, int *info);
    int (*dgeqrf)(int m, int n, double *A, int lda, double *tau, double *work, int lwork,
                  int *info);
    int (*dsyevd)(int jobz, int uplo, int n, double *A, int lda, double *w, double *work, int lwork,
                  int *iwork, int liwork, int *info);
    void (*dgemv)(const char *trans, const int *m, const int *n, const double *alpha,
                  const double *A, const int *lda, const double *x, const int *incx,
                  const double *beta, double *y, const int *incy);
    void (*dtrmv)(const char *uplo, const char *trans, const char *diag, const int *n,
                  const double *A, const int *lda, double *x, const int *incx);
};

static void require(bool holds, const char *otherwise)
{
    if (!holds) {
        fprintf(stderr, "solvers: %s\n", otherwise);
        exit(EXIT_FAILURE);
    }
}

static void find(void *library, const char *name, void *place)
{
    void *address = library ? dlsym(library, name) : nullptr;
    require(address != nullptr, dlerror());
    memcpy(place, (const void *)&address, sizeof address);
}

static struct magma load(const char *path, int flags)
{
    struct magma magma;
    void *library = dlopen(path, RTLD_LAZY | flags);
    find(library, "magma_init", (void *)&magma.init);
    find(library, "magma_malloc_pinned", (void *)&magma.malloc_pinned);
    find(library, "magma_dpotrf", (void *)&magma.dpotrf);
    find(library, "magma_dgetrf", (void *)&magma.dgetrf);
    find(library, "magma_dgeqrf", (void *)&magma.dgeqrf);
    find(library, "magma_dsyevd", (void *)&magma.dsyevd);
    find(library, "dgemv_", (void *)&magma.dgemv);
    find(library, "dtrmv_", (void *)&magma.dtrmv);
    return magma;
}

/* A second MAGMA, which calls its own transfers whatever is preloaded. No file loads twice, so it
 * comes from a copy. */
static struct magma load_alone(const char *path)
{
    const int original = open(path, O_RDONLY | O_CLOEXEC),
              copy = memfd_create("magma", MFD_CLOEXEC);
    ssize_t sent;
    while ((sent = sendfile(copy, original, nullptr, INT32_MAX)) > 0)
        continue;
    require(sent == 0, "cannot copy MAGMA; give the path of its file");
    close(original);
    char name[32];
    snprintf(name, sizeof name, "/proc/self/fd/%d", copy);
    return load(name, RTLD_DEEPBIND);
}

static void *allocate(size_t count, size_t size)
{
    void *memory = calloc(count, size);
    require(memory != nullptr, "out of memory");
    return memory;
}

struct problem {
    const struct magma *magma;
    int n, lwork, liwork;
    double *original, *A, *work;
    double *scalars;            /* tau, or the eigenvalues */
    double *x, *wanted, *found; /* for the residual */
    int *integers;
};

static void multiply(const struct problem *p, const char *trans, const double *A, const double *x,
                     double *y)
{
    p->magma->dgemv(trans, &p->n, &p->n, &(double){1}, A, &p->n, x, &(int){1}, &(double){}, y,
                    &(int){1});
}

/* found = T found, for a triangle T of the result. */
static void apply(const struct problem *p, const char *uplo, const char *trans, const char *diag)
{
    p->magma->dtrmv(uplo, trans, diag, &p->n, p->A, &p->n, p->found, &(int){1});
}

/* Each routine has a call, and a check that turns x and A x into two vectors that should agree. */

static int potrf(const struct problem *p)
{
    return p->magma->dpotrf(LOWER, p->n, p->A, p->n, &(int){});
}

static void check_potrf(const struct problem *p)
{
    apply(p, "L", "T", "N");
    apply(p, "L", "N", "N");
}

static int getrf(const struct problem *p)
{
    return p->magma->dgetrf(p->n, p->n, p->A, p->n, p->integers, &(int){});
}

static void check_getrf(const struct problem *p)
{
    apply(p, "U", "N", "N");
    apply(p, "L", "N", "U");
    for (int i = 0; i < p->n; i++) {
        const double moved = p->wanted[i];
        p->wanted[i] = p->wanted[p->integers[i] - 1];
        p->wanted[p->integers[i] - 1] = moved;
    }
}

static int geqrf(const struct problem *p)
{
    return p->magma->dgeqrf(p->n, p->n, p->A, p->n, p->scalars, p->work, p->lwork, &(int){});
}

/* A^T A = R^T R. */
static void check_geqrf(const struct problem *p)
{
    apply(p, "U", "N", "N");
    apply(p, "U", "T", "N");
    memcpy(p->work, p->wanted, (size_t)p->n * sizeof *p->work);
    multiply(p, "T", p->original, p->work, p->wanted);
}

static int syevd(const struct problem *p)
{
    return p->magma->dsyevd(VECTORS, LOWER, p->n, p->A, p->n, p->scalars, p->work, p->lwork,
                            p->integers, p->liwork, &(int){});
}

static void check_syevd(const struct problem *p)
{
    multiply(p, "T", p->A, p->x, p->work);
    for (int i = 0; i < p->n; i++)
        p->work[i] *= p->scalars[i];
    multiply(p, "N", p->A, p->work, p->found);
}

static const struct routine {
    const char *name;
    int (*call)(const struct problem *p);
    void (*check)(const struct problem *p);
} routines[] = {{"dpotrf", potrf, check_potrf},
                {"dgetrf", getrf, check_getrf},
                {"dgeqrf", geqrf, check_geqrf},
                {"dsyevd", syevd, check_syevd}};

/* In units of n times the rounding error. */
static double residual(const struct problem *p, const struct routine *routine)
{
    memcpy(p->found, p->x, (size_t)p->n * sizeof *p->x);
    multiply(p, "N", p->original, p->x, p->wanted);
    routine->check(p);
    double error = 0, norm = 0;
    for (int i = 0; i < p->n; i++) {
        error = hypot(error, p->found[i] - p->wanted[i]);
        norm = hypot(norm, p->wanted[i]);
    }
    return error / (norm * p->n * DBL_EPSILON);
}

static double time_call(const struct problem *p, const struct routine *routine)
{
    memcpy(p->A, p->original, (size_t)p->n * (size_t)p->n * sizeof *p->A);
    const double start = seconds_now();
    require(routine->call(p) == 0, "MAGMA reported an error");
    return seconds_now() - start;
}

static double median(double samples[], int count)
{
    seconds_sort(samples, count);
    return (samples[(count - 1) / 2] + samples[count / 2]) / 2;
}

static void measure(struct problem p, const struct magma magmas[CONTENDERS],
                    const struct routine *routine, const char *memory, int rounds)
{
    double seconds[CONTENDERS][MOST_ROUNDS], gains[MOST_ROUNDS], residuals[CONTENDERS] = {};
    for (int r = 0; r < rounds; r++) {
        for (int turn = 0; turn < CONTENDERS; turn++) {
            const int c = (r + turn + 1) % CONTENDERS;
            p.magma = &magmas[c];
            seconds[c][r] = time_call(&p, routine);
            if (r == rounds - 1)
                residuals[c] = residual(&p, routine);
        }
        gains[r] = seconds[ALONE][r] / seconds[PRELOADED][r];
    }
    const double gain = median(gains, rounds);
    /* From six rounds on, the true median lies between these ranks about 19 times in 20. */
    const int low = (int)fmax(0, (rounds - 1.96 * sqrt(rounds)) / 2 - 0.5), high = rounds - 1 - low;
    printf("%s n %d %-8s %9.2f to %9.2f ms, %.3fx (%.3f to %.3f), residuals %.6g, %.6g\n",
           routine->name, p.n, memory, 1e3 * median(seconds[ALONE], rounds),
           1e3 * median(seconds[PRELOADED], rounds), gain, gains[low], gains[high],
           residuals[ALONE], residuals[PRELOADED]);
    fflush(stdout);
    require(residuals[ALONE] < 1 && residuals[PRELOADED] < 1, "a result is wrong");
}

/* Symmetric and random, with enough on the diagonal to be positive definite. */
static struct problem make_problem(int n)
{
    const size_t side = (size_t)n;
    /* dsyevd needs the most, and its blocks are at most 128 wide. */
    struct problem p = {.n = n, .lwork = 2 * n * n + 1024 * (n + 128), .liwork = 5 * n + 3};
    p.original = allocate(side * side, sizeof(double));
    p.work = allocate((size_t)p.lwork, sizeof(double));
    memset(p.work, 1, (size_t)p.lwork * sizeof(double)); /* or the first call would map it */
    p.integers = allocate((size_t)p.liwork, sizeof(int));
    p.x = allocate(4 * side, sizeof(double));
    p.wanted = p.x + side;
    p.found = p.wanted + side;
    p.scalars = p.found + side;
    for (size_t j = 0; j < side; j++) {
        p.x[j] = sin((double)j + 1);
        for (size_t i = 0; i < side; i++) {
            uint64_t bits = (i < j ? i * side + j : j * side + i) * UINT64_C(0x9e3779b97f4a7c15);
            bits = (bits ^ bits >> 31) * UINT64_C(0xbf58476d1ce4e5b9);
            p.original[i + j * side] =
                (double)(int32_t)(bits >> 32) / 0x1p32 + (i == j ? sqrt(n) : 0);
        }
    }
    return p;
}

static bool is_named(const char *word, int argc, char *argv[])
{
    for (int a = 4; a < argc; a++)
        if (strcmp(argv[a], word) == 0)
            return true;
    return false;
}

int main(int argc, char *argv[])
{
    const long n = argc > 3 ? strtol(argv[2], nullptr, 10) : 0,
               rounds = argc > 3 ? strtol(argv[3], nullptr, 10) : 0;
    require(n > 0 && n <= 30000 && rounds > 0 && rounds <= MOST_ROUNDS,
            "usage: solvers LIBMAGMA N ROUNDS [ROUTINE... [pageable|pinned]], with N up to 30000 "
            "and ROUNDS up to 999");
    struct magma magmas[CONTENDERS];
    magmas[PRELOADED] = load(argv[1], 0);
    magmas[ALONE] = load_alone(argv[1]);

    static struct problem p;
    static void *matrices[2];
    p = make_problem((int)n);
    matrices[0] = allocate((size_t)(n * n), sizeof(double));
    require(magmas[ALONE].init() == 0 && magmas[PRELOADED].init() == 0 &&
                magmas[ALONE].malloc_pinned(&matrices[1], (size_t)(n * n) * sizeof(double)) == 0,
            "MAGMA cannot use a GPU");
    static const char *const memories[] = {"pageable", "pinned"};
    int measured = 0;
    for (size_t r = 0; r < sizeof routines / sizeof *routines; r++)
        for (int m = 0; m < 2; m++) {
            const bool is_left_out =
                is_named(memories[!m], argc, argv) && !is_named(memories[m], argc, argv);
            if (is_left_out || (argc > 4 && !is_named(routines[r].name, argc, argv)))
                continue;
            p.A = matrices[m];
            measure(p, magmas, &routines[r], memories[m], (int)rounds);
            measured++;
        }
    require(measured > 0, "name a routine: dpotrf, dgetrf, dgeqrf or dsyevd");
    return EXIT_SUCCESS;
}
