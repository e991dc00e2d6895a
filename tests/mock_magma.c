/* Enough of a MAGMA for libtilepipe_preload to find, with scenarios that call its transfers as its
 * solvers would. It is built with both widths of integer, for CUDA and for host memory. Its own
 * copies say when they run. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#ifdef MOCK_HAS_CUDA
#include <cuda_runtime_api.h>
#define ON_GPU(call, otherwise) ((void)(call))
#else
#define ON_GPU(call, otherwise) ((void)(otherwise))
#endif

#pragma GCC visibility push(default)

typedef MOCK_INTEGER integer;

typedef struct queue {
    struct CUstream_st *stream;
} *queue;

#define SITE const char *func, const char *file, int line
#define ARRAYS const void *src, integer ldsrc, void *dst, integer lddst
#define SIZES integer m, integer n

typedef void matrix_copy(SIZES, integer size, ARRAYS, queue q, SITE);
typedef void vector_copy(integer n, integer size, ARRAYS, queue q, SITE);
typedef void transposed(SIZES, integer nb, ARRAYS, void *work, integer lddw, queue *q);
typedef void transposed_mgpu(integer ngpu, SIZES, integer nb, ARRAYS, void *work, integer lddw,
                             queue *q);
typedef void cyclic(integer ngpu, SIZES, integer nb, ARRAYS, queue *q);

#define COPIES(shape, mode) magma_set##shape##mode, magma_get##shape##mode, magma_copy##shape##mode
#define BOTH_WAYS(prefix, p, suffix) \
    prefix##_##p##setmatrix_##suffix, prefix##_##p##getmatrix_##suffix
#define ALL(prefix, suffix)                                                                   \
    BOTH_WAYS(prefix, s, suffix), BOTH_WAYS(prefix, d, suffix), BOTH_WAYS(prefix, c, suffix), \
        BOTH_WAYS(prefix, z, suffix)

matrix_copy COPIES(matrix, _internal), COPIES(matrix, _async_internal);
vector_copy COPIES(vector, _internal), COPIES(vector, _async_internal);
transposed ALL(magmablas, transpose);
transposed_mgpu ALL(magmablas, transpose_mgpu);
cyclic ALL(magma, 1D_col_bcyclic), ALL(magma, 1D_row_bcyclic);

void magma_version(integer *major, integer *minor, integer *micro);
integer magma_queue_get_device(queue q);
struct CUstream_st *magma_queue_get_cuda_stream(queue q);
void magma_xerbla(const char *routine, integer position);
int mock_run(const char *scenario);

#ifndef MOCK_HAS_CUDA
const bool tp_magma_has_host_devices = true;
#endif

void magma_version(integer *major, integer *minor, integer *micro)
{
    *major = 2;
    *minor = getenv("MOCK_IS_OLD") ? 6 : 9;
    *micro = 0;
}

integer magma_queue_get_device(queue)
{
    return 0;
}

struct CUstream_st *magma_queue_get_cuda_stream(queue q)
{
    return q->stream;
}

void magma_xerbla(const char *routine, integer position)
{
    printf("mock: argument %d of %s\n", (int)position, routine);
}

static void raw_copy(void *dst, const void *src, size_t bytes)
{
    ON_GPU((cudaDeviceSynchronize(), cudaMemcpy(dst, src, bytes, cudaMemcpyDefault),
            cudaDeviceSynchronize()),
           memmove(dst, src, bytes));
}

void magma_getmatrix_internal(SIZES, integer size, ARRAYS, queue, SITE)
{
    printf("mock: own copy of %lld x %lld, from %s at %s:%d\n", (long long)m, (long long)n, func,
           file, line);
    for (integer j = 0; j < n; j++)
        raw_copy((char *)dst + j * lddst * size, (const char *)src + j * ldsrc * size,
                 (size_t)m * (size_t)size);
}

enum { M = 301, N = 203, LD = 310, NB = 32, BYTES = LD * LD * 16 };

static char host[BYTES], back[BYTES], image[BYTES];
static void *parts[2];
static struct queue streams[4];
static queue queues[4] = {&streams[0], &streams[1], &streams[2], &streams[3]};

static void open_device(void)
{
    for (int d = 0; d < 2; d++)
        ON_GPU(cudaMalloc(&parts[d], BYTES), parts[d] = malloc(BYTES));
    for (int q = 0; q < 4; q++)
        ON_GPU(cudaStreamCreate(&streams[q].stream), 0);
}

static void renew_values(void)
{
    static unsigned state;
    for (size_t b = 0; b < BYTES; b++)
        host[b] = (char)((state = state * 1103515245 + 12345) >> 16);
    memset(back, 0, BYTES);
}

enum form { PLAIN, TRANSPOSED, TRANSPOSED_MGPU, BY_COLS, BY_ROWS };

/* Whether the first `m` rows are on the device where MAGMA's manual says, and have come back. */
static bool is_exact(enum form form, size_t m, size_t size)
{
    bool exact = true;
    for (size_t d = 0; d < 2; d++) {
        raw_copy(image, parts[d], BYTES);
        for (size_t e = 0; e < m * N; e++) {
            const size_t i = e % m, j = e / m, dealt = form == BY_ROWS ? i : j;
            const size_t local = form < TRANSPOSED_MGPU ? dealt : dealt / NB / 2 * NB + dealt % NB;
            const size_t places[] = {i + j * LD, j + i * LD, local + i * LD, i + local * LD,
                                     local + j * LD};
            const char *wanted = &host[(i + j * LD) * size];
            if (d == (form < TRANSPOSED_MGPU ? 0 : dealt / NB % 2))
                exact &= memcmp(&image[places[form] * size], wanted, size) == 0 &&
                         memcmp(&back[(i + j * LD) * size], wanted, size) == 0;
        }
    }
    renew_values();
    return exact;
}

#define HERE __func__, "mock", 7

static bool copies_are_exact(void)
{
    static matrix_copy *const matrices[] = {COPIES(matrix, _internal),
                                            COPIES(matrix, _async_internal)};
    static vector_copy *const vectors[] = {COPIES(vector, _internal),
                                           COPIES(vector, _async_internal)};
    bool exact = true;
    for (int c = 0; c < 6; c += 3) {
        matrices[c](M, N, 12, host, LD, parts[1], M, queues[0], HERE);
        matrices[c + 2](M, N, 12, parts[1], M, parts[0], LD, queues[0], HERE);
        matrices[c + 1](M, N, 12, parts[0], LD, back, LD, queues[0], HERE);
        exact &= is_exact(PLAIN, M, 12);
        vectors[c](N, 8, host, LD, parts[1], 1, nullptr, HERE);
        vectors[c + 2](N, 8, parts[1], 1, parts[0], LD, nullptr, HERE);
        vectors[c + 1](N, 8, parts[0], LD, back, LD, nullptr, HERE);
        exact &= is_exact(PLAIN, 1, 8);
    }
    return exact;
}

static bool blocked_routines_are_exact(void)
{
    static transposed *const turn[] = {ALL(magmablas, transpose)};
    static transposed_mgpu *const turn_and_deal[] = {ALL(magmablas, transpose_mgpu)};
    static cyclic *const deal[][8] = {{ALL(magma, 1D_col_bcyclic)}, {ALL(magma, 1D_row_bcyclic)}};
    bool exact = true;
    for (int set = 0, get = 1; set < 8; set += 2, get += 2) {
        const size_t size = (size_t[]){4, 8, 8, 16}[set / 2];
        turn[set](M, N, NB, host, LD, parts[0], LD, nullptr, M, queues);
        turn[get](M, N, NB, parts[0], LD, back, LD, nullptr, M, queues);
        exact &= is_exact(TRANSPOSED, M, size);
        turn_and_deal[set](2, M, N, NB, host, LD, (void *)parts, LD, nullptr, M, queues);
        turn_and_deal[get](2, M, N, NB, (void *)parts, LD, back, LD, nullptr, M, queues);
        exact &= is_exact(TRANSPOSED_MGPU, M, size);
        for (int axis = 0; axis < 2; axis++) {
            deal[axis][set](2, M, N, NB, host, LD, (void *)parts, LD, queues);
            deal[axis][get](2, M, N, NB, (void *)parts, LD, back, LD, queues);
            exact &= is_exact(axis ? BY_ROWS : BY_COLS, M, size);
        }
    }
    return exact;
}

/* Only the routine that the mock has itself. */
static bool download_is_exact_on(queue q)
{
    raw_copy(parts[0], host, BYTES);
    magma_getmatrix_internal(M, N, 8, parts[0], LD, back, LD, q, HERE);
    return is_exact(PLAIN, M, 8);
}

static bool download_is_exact(void)
{
    return download_is_exact_on(queues[0]);
}

static bool child_and_parent_go_on(void)
{
    const bool before = blocked_routines_are_exact() && download_is_exact();
    fflush(stdout);
    const pid_t child = fork();
    if (child == 0) {
        alarm(10);
        exit(!download_is_exact());
    }
    int outcome;
    return waitpid(child, &outcome, 0) == child && outcome == 0 && before && download_is_exact();
}

/* Each column is staged on a stream of its own, which is destroyed with that in flight. At first
 * they are more than the library keeps queues for, and later each takes the handle of the one
 * before. */
static bool streams_may_come_and_go(void)
{
    enum { AT_ONCE = 100 };
    struct queue many[N] = {{nullptr}};
    for (int j = 0; j < N; j++) {
        queue own[2] = {&many[j], &many[j]};
        ON_GPU(cudaStreamCreate(&many[j].stream), 0);
        magmablas_dsetmatrix_transpose(M, 1, NB, &host[j * LD * 8], LD, (double *)parts[0] + j, LD,
                                       nullptr, M, own);
        for (int done = j == AT_ONCE ? 0 : j; j >= AT_ONCE && done <= j; done++)
            ON_GPU(cudaStreamDestroy(many[done].stream), 0);
    }
    memcpy(back, host, BYTES);
    return is_exact(TRANSPOSED, M, 8);
}

/* The first download needs only the driver. Those on no queue need one of the library's. */
static bool reset_is_survived(void)
{
    const bool before = blocked_routines_are_exact();
    ON_GPU(cudaDeviceReset(), 0);
    open_device();
    return before && download_is_exact() && download_is_exact_on(nullptr) &&
           download_is_exact_on(nullptr);
}

static bool bad_input_is_harmless(void)
{
    magma_dsetmatrix_1D_row_bcyclic(2, M, N, NB, host, M - 1, (void *)parts, LD, queues);
    magma_getmatrix_internal(3, 1, 8, back, LD, back + 8, LD, queues[0], HERE);
    return download_is_exact();
}

int mock_run(const char *scenario)
{
    static const struct {
        const char *name;
        bool (*holds)(void);
    } scenarios[] = {{"copies", copies_are_exact},         {"blocked", blocked_routines_are_exact},
                     {"download", download_is_exact},      {"fork", child_and_parent_go_on},
                     {"streams", streams_may_come_and_go}, {"reset", reset_is_survived},
                     {"bad", bad_input_is_harmless}};

    if (!parts[0])
        open_device();
    if (!parts[0])
        return 77;
    renew_values();
    for (size_t s = 0; s < sizeof scenarios / sizeof *scenarios; s++)
        if (strcmp(scenario, scenarios[s].name) == 0)
            return !scenarios[s].holds();
    return 2;
}
