/* Streams and events of host devices, with CUDA's rules of order. */
#include "src/device/host_stream.h"

#include "src/shuffle.h"
#include "src/thread.h"

#include <stdlib.h>
#include <string.h>
#include <utlist.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t progress = PTHREAD_COND_INITIALIZER;
static struct tp_host_stream *streams;

void tp_host_lock(void)
{
    pthread_mutex_lock(&lock);
}

tp_status tp_host_unlock(tp_status status)
{
    pthread_mutex_unlock(&lock);
    return status;
}

static bool is_reached(struct tp_host_point point)
{
    return !point.stream || point.stream->finished >= point.calls;
}

static struct tp_host_point end_of(struct tp_host_stream *stream)
{
    return (struct tp_host_point){stream, stream->queued};
}

static struct tp_host_point hold(struct tp_host_point point)
{
    if (point.stream)
        point.stream->references++;
    return point;
}

static void let_go(struct tp_host_stream *stream)
{
    if (stream && --stream->references == 0) {
        DL_DELETE(streams, stream);
        pthread_cond_destroy(&stream->has_work);
        free(stream);
    }
}

/* With `done` NULL this waits. Otherwise it clears `*done` if the point is yet to come. The caller
 * keeps the point's stream alive. */
static void finish(struct tp_host_point point, bool *done)
{
    while (!done && !is_reached(point))
        pthread_cond_wait(&progress, &lock);
    if (done && !is_reached(point))
        *done = false;
}

static void *serve(void *argument)
{
    struct tp_host_stream *stream = argument;
    tp_host_lock();
    while (stream->calls || stream->owners > 0) {
        struct tp_host_call *call = stream->calls;
        if (!call) {
            pthread_cond_wait(&stream->has_work, &lock);
            continue;
        }
        DL_DELETE(stream->calls, call);
        finish(call->after, nullptr);
        let_go(call->after.stream);
        if (call->callback) {
            tp_host_unlock(TP_OK);
            tp_shuffle_stall();
            call->callback(call->argument);
            tp_host_lock();
        }
        free(call);
        stream->finished++;
        pthread_cond_broadcast(&progress);
    }
    tp_host_unlock(TP_OK);
    return nullptr;
}

static struct tp_host_stream *add_stream(int gpu, enum tp_stream_kind kind)
{
    struct tp_host_stream *made = malloc(sizeof *made);
    if (!made)
        return nullptr;
    *made = (struct tp_host_stream){.gpu = gpu,
                                    .kind = kind,
                                    .owners = 1,
                                    .references = 1,
                                    .has_work = PTHREAD_COND_INITIALIZER,
                                    .branches = {made}};
    DL_APPEND(streams, made);
    return made;
}

static tp_status ensure_branch(struct tp_host_stream *stream, int branch)
{
    if (!stream->branches[branch])
        stream->branches[branch] = add_stream(stream->gpu, TP_STREAM_INDEPENDENT);
    struct tp_host_stream *runner = stream->branches[branch];
    if (!runner)
        return tp_fail_memory("a host device's stream");
    if (!runner->has_thread)
        TP_TRY(tp_thread_start(&runner->thread, "tp-device", serve, runner));
    runner->has_thread = true;
    return TP_OK;
}

struct tp_host_call *tp_host_call_create(tp_callback *callback, void *argument, size_t bytes)
{
    struct tp_host_call *call = malloc(sizeof *call + bytes);
    if (call) {
        call->callback = callback;
        call->argument = bytes > 0 ? memcpy(call->copied, argument, bytes) : argument;
    }
    return call;
}

void tp_host_stream_push(struct tp_host_stream *stream, struct tp_host_call *call,
                         struct tp_host_point after)
{
    call->after = hold(after);
    DL_APPEND(stream->calls, call);
    stream->queued++;
    pthread_cond_signal(&stream->has_work);
}

static tp_status push_wait(struct tp_host_stream *stream, struct tp_host_point point)
{
    if (is_reached(point))
        return TP_OK;
    TP_TRY(ensure_branch(stream, 0));
    struct tp_host_call *call = tp_host_call_create(nullptr, nullptr, 0);
    if (!call)
        return tp_fail_memory("a host device's stream");
    tp_host_stream_push(stream, call, point);
    return TP_OK;
}

/* A device's default stream and its blocking streams wait for one another. */
static bool follows_implicitly(const struct tp_host_stream *stream,
                               const struct tp_host_stream *other)
{
    return other->gpu == stream->gpu && other->kind != stream->kind &&
           stream->kind != TP_STREAM_INDEPENDENT && other->kind != TP_STREAM_INDEPENDENT;
}

tp_status tp_host_stream_ready(struct tp_host_stream *stream, int branches)
{
    for (int branch = 0; branch < branches; branch++)
        TP_TRY(ensure_branch(stream, branch));
    for (struct tp_host_stream *other = streams; other; other = other->next)
        if (follows_implicitly(stream, other))
            TP_TRY(push_wait(stream, end_of(other)));
    return TP_OK;
}

static tp_status push_or_capture(struct tp_host_stream *stream, struct tp_host_call *call)
{
    if (stream->capture)
        return tp_host_capture_call(stream, call);
    const tp_status status = tp_host_stream_ready(stream, 1);
    if (status == TP_OK)
        tp_host_stream_push(stream, call, (struct tp_host_point){});
    else
        free(call);
    return status;
}

tp_status tp_host_enqueue(struct tp_stream stream, tp_callback *callback, void *argument,
                          size_t bytes)
{
    struct tp_host_call *call = tp_host_call_create(callback, argument, bytes);
    if (!call)
        return tp_fail_memory("a host device's stream");
    tp_host_lock();
    return tp_host_unlock(push_or_capture(tp_host_stream_of(stream), call));
}

static struct tp_host_stream *find_default(int gpu)
{
    struct tp_host_stream *stream = streams;
    while (stream && !(stream->gpu == gpu && stream->kind == TP_STREAM_DEFAULT && stream->owners))
        stream = stream->next;
    return stream;
}

tp_status tp_host_stream_create(int gpu, enum tp_stream_kind kind, struct tp_stream *stream)
{
    tp_host_lock();
    struct tp_host_stream *made = kind == TP_STREAM_DEFAULT ? find_default(gpu) : nullptr;
    if (made)
        made->owners++;
    else
        made = add_stream(gpu, kind);
    *stream = (struct tp_stream){(struct CUstream_st *)made, gpu};
    return tp_host_unlock(made ? TP_OK : tp_fail_memory("a host device's stream"));
}

/* Lets go of the lock while it waits for the stream's work. */
static void end_stream(struct tp_host_stream *stream)
{
    stream->owners = 0;
    if (stream->has_thread) {
        pthread_cond_signal(&stream->has_work);
        tp_host_unlock(TP_OK);
        pthread_join(stream->thread, nullptr);
        tp_host_lock();
    }
    let_go(stream);
}

void tp_host_stream_destroy(struct tp_stream handle)
{
    struct tp_host_stream *stream = tp_host_stream_of(handle);
    tp_host_lock();
    const bool is_last = --stream->owners == 0;
    for (int branch = TP_HOST_BRANCHES - 1; is_last && branch >= 0; branch--)
        if (stream->branches[branch])
            end_stream(stream->branches[branch]);
    tp_host_unlock(TP_OK);
}

/* As finish(), for `own` and the streams that it follows, or without it for all on `gpu`. It
 * allocates nothing, since a wait that failed would leave work running on its caller's buffers. */
static void finish_streams(const struct tp_host_stream *own, int gpu, bool *done)
{
    tp_host_lock();
    for (struct tp_host_stream *stream = streams, *next; stream; stream = next) {
        const struct tp_host_point end = hold(end_of(stream));
        if (own ? stream == own || follows_implicitly(own, stream)
                : gpu == TP_NONE || gpu == stream->gpu)
            finish(end, done);
        next = stream->next;
        let_go(stream);
    }
    tp_host_unlock(TP_OK);
}

tp_status tp_host_stream_finish(struct tp_stream stream, bool *done)
{
    if (done)
        *done = true;
    finish_streams(tp_host_stream_of(stream), stream.gpu, done);
    return TP_OK;
}

void tp_host_drain(int gpu)
{
    finish_streams(nullptr, gpu, nullptr);
}

tp_status tp_host_event_create(int, bool, tp_event **event)
{
    struct tp_host_event *made = calloc(1, sizeof *made);
    *event = (tp_event *)made;
    return *event ? TP_OK : tp_fail_memory("an event");
}

void tp_host_event_destroy(tp_event *event)
{
    tp_host_lock();
    let_go(tp_host_event_of(event)->point.stream);
    tp_host_unlock(TP_OK);
    free(event);
}

tp_status tp_host_event_finish(tp_event *event, bool *done)
{
    if (done)
        *done = true;
    tp_host_lock();
    const struct tp_host_point point = hold(tp_host_event_of(event)->point);
    finish(point, done);
    let_go(point.stream);
    return tp_host_unlock(TP_OK);
}

void tp_host_event_set(struct tp_host_event *event, struct tp_host_stream *stream)
{
    const struct tp_host_point end = hold(end_of(stream));
    let_go(event->point.stream);
    *event = (struct tp_host_event){.point = end};
}

static tp_status record(struct tp_host_stream *stream, struct tp_host_event *event)
{
    if (stream->capture) {
        tp_host_capture_record(stream, event);
        return TP_OK;
    }
    TP_TRY(tp_host_stream_ready(stream, 0));
    tp_host_event_set(event, stream);
    return TP_OK;
}

tp_status tp_host_record(struct tp_stream handle, tp_event *event)
{
    tp_host_lock();
    return tp_host_unlock(record(tp_host_stream_of(handle), tp_host_event_of(event)));
}

tp_status tp_host_await(struct tp_stream stream, tp_event *event)
{
    const struct tp_host_event *awaited = tp_host_event_of(event);
    tp_host_lock();
    return tp_host_unlock(awaited->capture
                              ? tp_host_capture_await(tp_host_stream_of(stream), awaited)
                              : push_wait(tp_host_stream_of(stream), awaited->point));
}
