/* Runs an intercepted call through the MAGMA layer. This file answers that layer's needs from the
 * real MAGMA, and whatever the layer fails to do, that MAGMA is given as it would have been
 * anyway. */
#include "graphs/arithmetic.h"
#include "graphs/status.h"
#include "src/magma/queue.h"
#include "src/magma/stream_cache.h"
#include "src/preload/session.h"
#include "src/preload/tally.h"
#include "src/stream/shortcut.h"
#include "src/thread.h"

/* The call that this thread is in, and what its last ones found. */
static thread_local struct {
    const struct tp_host_magma *magma;
    tp_context *context;
    bool has_failed, was_rejected;
    struct tp_place located;
} current;

void tp_magma_complain(struct tp_call call, const char *message)
{
    tp_preload_explain(call.routine, message);
    current.has_failed = true;
}

void magma_xerbla(const char *name, magma_int_t minus_info)
{
    current.was_rejected = true;
    current.magma->xerbla(name, minus_info);
}

static tp_status resolve(magma_queue_t queue, int device, tp_queue **native)
{
    tp_context *context = current.context;
    if (queue)
        device = current.magma->queue_device(queue);
    else if (device == TP_CURRENT_DEVICE)
        TP_TRY(tp_device_current(context, &device));
    TP_TRY(tp_preload_check_device(context, device));
    return tp_stream_cache_find(context, device,
                                queue ? current.magma->queue_stream(queue) : nullptr, native);
}

tp_queue *tp_magma_resolve(magma_queue_t queue, int device, struct tp_call call)
{
    tp_queue *native = nullptr;
    return tp_magma_succeeded(resolve(queue, device, &native), call) ? native : nullptr;
}

static int64_t take_integer(const tp_word **words)
{
    const tp_word word = *(*words)++;
    return TP_PRELOAD_INTEGER_BITS == 64 ? word : (int32_t)word;
}

static void *take_pointer(const tp_word **words)
{
    return (void *)*(*words)++;
}

static int64_t bytes_of(int64_t m, int64_t n, int64_t elem_size)
{
    return m > 0 && n > 0 && elem_size > 0 ? tp_saturating_mul(tp_saturating_mul(m, n), elem_size)
                                           : 0;
}

/* Most of a solver's copies can gain nothing, and between its calls our code is out of the caches.
 * So they go on MAGMA's stream by the shortest way: with no queue of ours, and in one stretch of
 * code. */
[[gnu::flatten]] static bool copy_on_stream(const struct tp_copy *c)
{
    const tp_context *context = current.context;
    const struct tp_driver *driver = context->driver;
    const struct tp_settings *settings = &context->settings;
    if (c->queue && c->is_async && tp_min(c->m, c->n) == 0)
        return true;
    if (!c->queue || driver->is_host || !settings->fuse || settings->executor != TP_EXECUTOR_STREAM)
        return false;
    const int device = current.magma->queue_device(c->queue);
    const struct tp_plain plain = {
        c->m, c->n, c->elem_size,
        .side = {{(uintptr_t)c->src, c->ldsrc, c->verb == TP_SET ? TP_HOST : device},
                 {(uintptr_t)c->dst, c->lddst, c->verb == TP_GET ? TP_HOST : device}}};
    if (!tp_plain_is_sound(&plain, settings->devices))
        return false;
    const struct tp_stream stream = {current.magma->queue_stream(c->queue),
                                     settings->gpu_of[device]};
    struct tp_shortcut shortcut;
    return tp_shortcut_find_copy(&plain, context, &current.located, &shortcut) &&
           tp_shortcut_issue(&shortcut, driver, stream) == TP_OK &&
           (c->is_async || driver->stream_finish(stream, nullptr) == TP_OK);
}

/* Each of these returns the bytes of the matrix. */

static int64_t make_copy(const struct tp_routine *routine, const tp_word *words)
{
    struct tp_copy c = routine->copy;
    c.m = c.is_vector ? 1 : take_integer(&words);
    c.n = take_integer(&words);
    c.elem_size = take_integer(&words);
    c.src = take_pointer(&words);
    c.ldsrc = take_integer(&words);
    c.dst = take_pointer(&words);
    c.lddst = take_integer(&words);
    c.queue = take_pointer(&words);
    if (!copy_on_stream(&c)) {
        tp_stream_cache_enter();
        tp_magma_copy(c, (struct tp_call){.routine = routine->name});
        tp_stream_cache_leave();
    }
    return bytes_of(c.m, c.n, c.elem_size);
}

static int64_t make_blocked(const struct tp_routine *routine, const tp_word *words)
{
    struct tp_blocked a = routine->blocked;
    a.ngpu = a.form == TP_TRANSPOSED ? 1 : take_integer(&words);
    a.m = take_integer(&words);
    a.n = take_integer(&words);
    a.nb = take_integer(&words);
    *(a.is_get ? &a.dA : &a.hA) = take_pointer(&words);
    *(a.is_get ? &a.ldda : &a.lda) = take_integer(&words);
    *(a.is_get ? &a.hA : &a.dA) = take_pointer(&words);
    *(a.is_get ? &a.lda : &a.ldda) = take_integer(&words);
    if (a.form == TP_TRANSPOSED || a.form == TP_TRANSPOSED_MGPU) {
        take_pointer(&words); /* dwork */
        a.lddw = take_integer(&words);
    }
    a.queues = take_pointer(&words);
    const void *only_part = a.dA;
    if (a.form == TP_TRANSPOSED && only_part)
        a.dA = (const void *)&only_part;
    tp_stream_cache_enter();
    tp_magma_blocked(a, false, routine->name);
    tp_stream_cache_leave();
    return bytes_of(a.m, a.n, a.elem_size);
}

static bool handle(struct tp_routine *routine, const tp_word words[])
{
    const int64_t start_ns = tp_preload_reports() ? tp_now_ns() : 0;
    current.has_failed = current.was_rejected = false;
    const int64_t bytes = (routine->is_blocked ? make_blocked : make_copy)(routine, words);
    if (tp_preload_reports() && !current.has_failed && !current.was_rejected)
        tp_tally_handled(routine, bytes, tp_now_ns() - start_ns);
    return !current.has_failed;
}

void tp_preload_intercept(struct tp_routine *routine, const tp_word words[TP_MOST_WORDS],
                          const void *caller)
{
    const struct tp_host_magma *magma = current.magma = tp_host_magma_of(caller);
    current.context = tp_preload_context(magma, routine);
    if (current.context && handle(routine, words))
        return;
    if (tp_preload_reports())
        tp_tally_passed_on(routine);
    tp_entry *original;
    if (magma->library && tp_find_function(magma->library, routine->name, (void *)&original))
        original(words[0], words[1], words[2], words[3], words[4], words[5], words[6], words[7],
                 words[8], words[9], words[10]);
    else
        fprintf(stderr, "tilepipe: %s: no loaded MAGMA has this routine\n", routine->name);
}
