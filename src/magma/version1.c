/* MAGMA 1.x, where a queue is a bare stream and options are letters. */
#include "src/magma/copy.h"
#include "src/magma/device_side.h"
#include "src/magma/queue.h"
#include "src/magma/stream_cache.h"

#include <tilepipe/magma1/magma1_core.h>

#include <ctype.h>

struct CUstream_st *magma_stream;

static_assert(TP_MAGMA1_GET == (unsigned)TP_GET && TP_MAGMA1_COPY == (unsigned)TP_COPY_ON_DEVICE,
              "the verbs are cast");

static void wait_for(cudaStream_t stream, struct tp_call call)
{
    magma_queue_t queue = tp_magma_borrow_queue(stream, call);
    if (!queue)
        return;
    tp_magma_succeeded(tp_queue_wait(tp_magma_queue(queue)), call);
    tp_magma_return_queue();
}

void tp_magma1_copy(tp_magma1_call call, tp_magma1_verb verb, int elem_size,
                    cudaStream_t const *stream)
{
    const struct tp_call site = {.routine = call.routine};
    if (!stream && magma_stream)
        wait_for(magma_stream, site);
    magma_queue_t queue = tp_magma_borrow_queue(stream ? *stream : nullptr, site);
    if (!queue)
        return;
    tp_magma_copy((struct tp_copy){(enum tp_verb)verb, stream != nullptr, false, call.m, call.n,
                                   elem_size, call.src, call.ldsrc, call.dst, call.lddst, queue},
                  site);
    tp_magma_return_queue();
}

static void run_on_kernel_stream(tp_magma1_call call, struct tp_device_side a, int *info)
{
    a.m = call.m;
    a.n = call.n;
    a.src = call.src;
    a.ldsrc = call.ldsrc;
    a.dst = call.dst;
    a.lddst = call.lddst;
    a.queue = tp_magma_borrow_queue(magma_stream, (struct tp_call){.routine = call.routine});
    if (a.queue) {
        tp_magma_device_side(a, info, call.routine);
        tp_magma_return_queue();
    } else if (info) {
        *info = MAGMA_ERR;
    }
}

static magma_uplo_t uplo_of(char letter)
{
    const int capital = toupper((unsigned char)letter);
    return capital == 'U' ? MagmaUpper : capital == 'L' ? MagmaLower : MagmaFull;
}

void tp_magma1_transpose(tp_magma1_call call, tp_type type, tp_op op)
{
    run_on_kernel_stream(
        call, (struct tp_device_side){TP_AS_TRANSPOSE_V1, op, type, type, .uplo = MagmaFull},
        nullptr);
}

void tp_magma1_lacpy(tp_magma1_call call, tp_type type, char uplo)
{
    run_on_kernel_stream(
        call, (struct tp_device_side){TP_AS_LACPY, TP_COPY, type, type, .uplo = uplo_of(uplo)},
        nullptr);
}

void tp_magma1_lag2(tp_magma1_call call, tp_type from, tp_type to, int *info)
{
    run_on_kernel_stream(
        call, (struct tp_device_side){TP_AS_LAG2, TP_COPY, from, to, .uplo = MagmaFull}, info);
}

void tp_magma1_lat2(tp_magma1_call call, tp_type from, tp_type to, char uplo, int *info)
{
    run_on_kernel_stream(
        call, (struct tp_device_side){TP_AS_LAT2, TP_COPY, from, to, .uplo = uplo_of(uplo)}, info);
}

void tp_magma1_finalize(void)
{
    tp_stream_cache_clear();
    tp_finalize();
}
