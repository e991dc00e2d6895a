#include "src/magma/device_side.h"

#include "graphs/layout.h"
#include "src/magma/queue.h"

/* The position of the first bad argument, or 0. */
static int find_bad_argument(const struct tp_device_side *a)
{
    const bool is_empty = a->m == 0 || a->n == 0, transposes = a->signature <= TP_AS_TRANSPOSE_V1;
    const magma_int_t least_ld = transposes || a->m > 1 ? a->m : 1;
    const bool is_triangle = a->uplo == MagmaUpper || a->uplo == MagmaLower;
    const struct {
        bool is_taken, is_bad;
    } arguments[] = {
        {a->signature == TP_AS_LACPY, !is_triangle && a->uplo != MagmaFull},
        {a->signature == TP_AS_LAT2, !is_triangle},
        {a->signature != TP_AS_LAT2, a->m < 0},
        {true, a->n < 0},
        {true, !a->src && !is_empty},
        {true, a->ldsrc < least_ld},
        {true, !a->dst && !is_empty},
        {true, a->lddst < (transposes ? a->n : least_ld)},
    };
    int position = 0;
    for (size_t i = 0; i < sizeof arguments / sizeof *arguments; i++) {
        position += arguments[i].is_taken;
        if (arguments[i].is_taken && arguments[i].is_bad)
            return a->signature == TP_AS_TRANSPOSE_V1 ? (int[]){5, 6, 3, 4, 1, 2}[position - 1]
                                                      : position;
    }
    return 0;
}

/* With `overflow` it blocks. Returns 0, or MAGMA's negative code for what it has reported. */
static magma_int_t run(struct tp_device_side a, int *overflow, const char *routine)
{
    const struct tp_call call = {.routine = routine};
    const int bad_argument = find_bad_argument(&a);
    if (bad_argument > 0) {
        magma_xerbla(routine, bad_argument);
        tp_recording_spoil(routine);
        return -bad_argument;
    }
    if (a.m == 0 || a.n == 0)
        return 0;
    tp_queue *queue = tp_magma_resolve(a.queue, TP_CURRENT_DEVICE, call);
    if (!queue) {
        tp_recording_spoil(routine);
        return MAGMA_ERR_UNKNOWN;
    }
    const int device = tp_queue_device(queue);
    const tp_transfer transfer = {
        .m = a.m,
        .n = a.n,
        .src = TP_LAYOUT_OF_ARRAY(device, a.src, a.ldsrc),
        .dst = TP_LAYOUT_OF_ARRAY(device, a.dst, a.lddst),
        .op = a.op,
        .triangle = a.uplo == MagmaUpper   ? TP_UPPER
                    : a.uplo == MagmaLower ? TP_LOWER
                                           : TP_WHOLE,
        .src_type = a.src_type,
        .dst_type = a.dst_type,
        .overflow = overflow,
    };
    const tp_status status = overflow ? tp_transfer_run(&transfer, &queue, 1)
                                      : tp_transfer_enqueue(&transfer, &queue, 1, nullptr);
    if (tp_magma_succeeded(status, call))
        return 0;
    return status == TP_ERROR_ARGUMENT ? MAGMA_ERR_ILLEGAL_VALUE : MAGMA_ERR_UNKNOWN;
}

void tp_magma_device_side(struct tp_device_side a, magma_int_t *info, const char *routine)
{
    if (a.src_type == a.dst_type) {
        run(a, nullptr, routine);
        return;
    }
    if (!info) {
        magma_xerbla(routine, 8);
        tp_recording_spoil(routine);
        return;
    }
    /* A recorded narrowing sets `*info` later, so the flag is `*info` itself. */
    const bool narrows = a.dst_type == TP_FLOAT || a.dst_type == TP_COMPLEX_FLOAT;
    *info = 0;
    const magma_int_t error = run(a, narrows ? info : nullptr, routine);
    if (error)
        *info = error;
}

#define MATRICES(In, Out) In src, magma_int_t ldsrc, Out dst, magma_int_t lddst, magma_queue_t queue
#define ARGUMENTS(...) ((struct tp_device_side){__VA_ARGS__, n, src, ldsrc, dst, lddst, queue})

#define DEFINE_TRANSPOSE(name, op, type, In, Out)                                               \
    void magmablas_##name(magma_int_t m, magma_int_t n, MATRICES(In, Out))                      \
    {                                                                                           \
        tp_magma_device_side(ARGUMENTS(TP_AS_TRANSPOSE, op, type, type, MagmaFull, m), nullptr, \
                             __func__);                                                         \
    }

#define DEFINE_PRECISION(p, type, In, Out)                                                        \
    DEFINE_TRANSPOSE(p##transpose, TP_TRANSPOSE, type, In, Out)                                   \
    void magmablas_##p##lacpy(magma_uplo_t uplo, magma_int_t m, magma_int_t n, MATRICES(In, Out)) \
    {                                                                                             \
        tp_magma_device_side(ARGUMENTS(TP_AS_LACPY, TP_COPY, type, type, uplo, m), nullptr,       \
                             __func__);                                                           \
    }

#define DEFINE_CONVERSION(p, q, from, to, In, Out)                                               \
    void magmablas_##p##lag2##q(magma_int_t m, magma_int_t n, MATRICES(In, Out),                 \
                                magma_int_t *info)                                               \
    {                                                                                            \
        tp_magma_device_side(ARGUMENTS(TP_AS_LAG2, TP_COPY, from, to, MagmaFull, m), info,       \
                             __func__);                                                          \
    }                                                                                            \
    void magmablas_##p##lat2##q(magma_uplo_t uplo, magma_int_t n, MATRICES(In, Out),             \
                                magma_int_t *info)                                               \
    {                                                                                            \
        tp_magma_device_side(ARGUMENTS(TP_AS_LAT2, TP_COPY, from, to, uplo, n), info, __func__); \
    }

DEFINE_PRECISION(s, TP_FLOAT, magmaFloat_const_ptr, magmaFloat_ptr)
DEFINE_PRECISION(d, TP_DOUBLE, magmaDouble_const_ptr, magmaDouble_ptr)
DEFINE_PRECISION(c, TP_COMPLEX_FLOAT, magmaFloatComplex_const_ptr, magmaFloatComplex_ptr)
DEFINE_PRECISION(z, TP_COMPLEX_DOUBLE, magmaDoubleComplex_const_ptr, magmaDoubleComplex_ptr)

DEFINE_TRANSPOSE(ctranspose_conj, TP_CONJ_TRANSPOSE, TP_COMPLEX_FLOAT, magmaFloatComplex_const_ptr,
                 magmaFloatComplex_ptr)
DEFINE_TRANSPOSE(ztranspose_conj, TP_CONJ_TRANSPOSE, TP_COMPLEX_DOUBLE,
                 magmaDoubleComplex_const_ptr, magmaDoubleComplex_ptr)

DEFINE_CONVERSION(d, s, TP_DOUBLE, TP_FLOAT, magmaDouble_const_ptr, magmaFloat_ptr)
DEFINE_CONVERSION(s, d, TP_FLOAT, TP_DOUBLE, magmaFloat_const_ptr, magmaDouble_ptr)
DEFINE_CONVERSION(z, c, TP_COMPLEX_DOUBLE, TP_COMPLEX_FLOAT, magmaDoubleComplex_const_ptr,
                  magmaFloatComplex_ptr)
DEFINE_CONVERSION(c, z, TP_COMPLEX_FLOAT, TP_COMPLEX_DOUBLE, magmaFloatComplex_const_ptr,
                  magmaDoubleComplex_ptr)
