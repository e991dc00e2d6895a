/* Streams and events of host devices, with CUDA's rules of order. One lock guards them all; it is
 * never held while work runs. */
#include "src/device/host.h"
#include "src/thread.h"

#include <stdlib.h>
#include <utlist.h>

struct stream {
    struct stream *prev, *next;
    int gpu;
    enum tp_stream_kind kind;
    int owners;     /* of whom a default stream has many */
    int references; /* one for all owners, and one for each point in it */
    struct tp_host_call *calls;
    uint64_t queued, finished;
    bool has_thread;
    pthread_t thread;
    pthread_cond_t has_work;
    struct tp_graph *capture;
};

/* The moment at which a stream has finished so many calls. Without a stream, it is long past. */
struct point {
    struct stream *stream;
    uint64_t calls;
};

struct event {
    struct point point;
    struct tp_graph *capture; /* of the stream in which it was last recorded */
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t progress = PTHREAD_COND_INITIALIZER;
static struct stream *streams;

static struct stream *stream_of(struct tp_stream stream)
{
    return (struct stream *)stream.handle;
}

static bool is_reached(struct point point)
{
    return !point.stream || point.stream->finished >= point.calls;
}

static struct point end_of(struct stream *stream)
{
    return (struct point){stream, stream->queued};
}

static struct point hold(struct point point)
{
    if (point.stream)
        point.stream->references++;
    return point;
}

static void let_go(struct stream *stream)
{
    if (stream && --stream->references == 0) {
        DL_DELETE(streams, stream);
        pthread_cond_destroy(&stream->has_work);
        free(stream);
    }
}

/* With `done` NULL this waits. The caller keeps the point's stream alive. */
static void finish(struct point point, bool *done)
{
    while (!done && !is_reached(point))
        pthread_cond_wait(&progress, &lock);
    if (done)
        *done = is_reached(point);
}

static void *serve(void *argument)
{
    struct stream *stream = argument;
    pthread_mutex_lock(&lock);
    while (stream->calls || stream->owners > 0) {
        struct tp_host_call *call = stream->calls;
        if (!call) {
            pthread_cond_wait(&stream->has_work, &lock);
            continue;
        }
        DL_DELETE(stream->calls, call);
        pthread_mutex_unlock(&lock);
        call->callback(call->argument);
        free(call);
        pthread_mutex_lock(&lock);
        stream->finished++;
        pthread_cond_broadcast(&progress);
    }
    pthread_mutex_unlock(&lock);
    return NULL;
}

static tp_status append(struct stream *stream, tp_callback *callback, void *argument, size_t bytes)
{
    if (!stream->has_thread && !stream->capture) {
        TP_TRY(tp_thread_start(&stream->thread, "tp-device", serve, stream));
        stream->has_thread = true;
    }
    struct tp_host_call *call = tp_host_call_create(callback, argument, bytes);
    if (!call)
        return tp_fail_memory("a host device's stream");
    if (stream->capture) {
        tp_host_graph_add(stream->capture, call);
        return TP_OK;
    }
    DL_APPEND(stream->calls, call);
    stream->queued++;
    pthread_cond_signal(&stream->has_work);
    return TP_OK;
}

static void run_wait(void *argument)
{
    const struct point *point = argument;
    pthread_mutex_lock(&lock);
    finish(*point, NULL);
    let_go(point->stream);
    pthread_mutex_unlock(&lock);
}

static tp_status append_wait(struct stream *stream, struct point point)
{
    if (is_reached(point))
        return TP_OK;
    TP_TRY(append(stream, run_wait, &point, sizeof point));
    hold(point);
    return TP_OK;
}

/* A device's default stream and its blocking streams wait for one another. */
static tp_status append_implicit_waits(struct stream *stream)
{
    if (stream->kind == TP_STREAM_INDEPENDENT || stream->capture)
        return TP_OK;
    for (struct stream *other = streams; other; other = other->next)
        if (other->gpu == stream->gpu && other->kind != stream->kind &&
            other->kind != TP_STREAM_INDEPENDENT)
            TP_TRY(append_wait(stream, end_of(other)));
    return TP_OK;
}

static tp_status unlock(tp_status status)
{
    pthread_mutex_unlock(&lock);
    return status;
}

tp_status tp_host_enqueue(struct tp_stream stream, tp_callback *callback, void *argument,
                          size_t bytes)
{
    pthread_mutex_lock(&lock);
    const tp_status status = append_implicit_waits(stream_of(stream));
    return unlock(status == TP_OK ? append(stream_of(stream), callback, argument, bytes) : status);
}

static struct stream *find_default(int gpu)
{
    struct stream *stream = streams;
    while (stream && !(stream->gpu == gpu && stream->kind == TP_STREAM_DEFAULT && stream->owners))
        stream = stream->next;
    return stream;
}

tp_status tp_host_stream_create(int gpu, enum tp_stream_kind kind, struct tp_stream *stream)
{
    pthread_mutex_lock(&lock);
    struct stream *made = kind == TP_STREAM_DEFAULT ? find_default(gpu) : NULL;
    if (!made) {
        made = malloc(sizeof *made);
        if (!made)
            return unlock(tp_fail_memory("a host device's stream"));
        *made = (struct stream){
            .gpu = gpu, .kind = kind, .references = 1, .has_work = PTHREAD_COND_INITIALIZER};
        DL_APPEND(streams, made);
    }
    made->owners++;
    *stream = (struct tp_stream){(struct CUstream_st *)made, gpu};
    return unlock(TP_OK);
}

void tp_host_stream_destroy(struct tp_stream handle)
{
    struct stream *stream = stream_of(handle);
    pthread_mutex_lock(&lock);
    const bool last = --stream->owners == 0;
    if (last && stream->has_thread) {
        pthread_cond_signal(&stream->has_work);
        pthread_mutex_unlock(&lock);
        pthread_join(stream->thread, NULL);
        pthread_mutex_lock(&lock);
    }
    if (last)
        let_go(stream);
    pthread_mutex_unlock(&lock);
}

tp_status tp_host_stream_finish(struct tp_stream stream, bool *done)
{
    pthread_mutex_lock(&lock);
    const tp_status status = append_implicit_waits(stream_of(stream));
    if (status == TP_OK)
        finish(end_of(stream_of(stream)), done);
    return unlock(status);
}

/* Only tilepipe can capture a host device's stream, and it never captures a caller's. */
tp_status tp_host_stream_is_captured(struct tp_stream stream, bool *captured)
{
    (void)stream;
    *captured = false;
    return TP_OK;
}

void tp_host_drain(int gpu)
{
    pthread_mutex_lock(&lock);
    for (struct stream *stream = streams, *next; stream; stream = next) {
        const struct point end = hold(end_of(stream));
        if (gpu == TP_NONE || gpu == stream->gpu)
            finish(end, NULL);
        next = stream->next;
        let_go(stream);
    }
    pthread_mutex_unlock(&lock);
}

tp_status tp_host_event_create(int gpu, bool timed, tp_event **event)
{
    (void)gpu;
    (void)timed;
    struct event *made = calloc(1, sizeof *made);
    *event = (tp_event *)made;
    return *event ? TP_OK : tp_fail_memory("an event");
}

void tp_host_event_destroy(tp_event *event)
{
    pthread_mutex_lock(&lock);
    let_go(((struct event *)event)->point.stream);
    pthread_mutex_unlock(&lock);
    free(event);
}

tp_status tp_host_event_finish(tp_event *event, bool *done)
{
    pthread_mutex_lock(&lock);
    const struct point point = hold(((struct event *)event)->point);
    finish(point, done);
    let_go(point.stream);
    return unlock(TP_OK);
}

tp_status tp_host_record(struct tp_stream handle, tp_event *event)
{
    struct stream *stream = stream_of(handle);
    struct event *recorded = (struct event *)event;
    pthread_mutex_lock(&lock);
    const tp_status status = append_implicit_waits(stream);
    if (status == TP_OK) {
        let_go(recorded->point.stream);
        *recorded = (struct event){hold(end_of(stream)), stream->capture};
    }
    return unlock(status);
}

tp_status tp_host_await(struct tp_stream stream, tp_event *event)
{
    const struct event *awaited = (const struct event *)event;
    pthread_mutex_lock(&lock);
    if (!awaited->capture)
        return unlock(append_wait(stream_of(stream), awaited->point));
    stream_of(stream)->capture = awaited->capture;
    return unlock(TP_OK);
}

tp_status tp_host_capture_begin(struct tp_stream stream)
{
    struct tp_graph *graph = tp_host_graph_create();
    pthread_mutex_lock(&lock);
    stream_of(stream)->capture = graph;
    return unlock(graph ? TP_OK : tp_fail_memory("a graph"));
}

static tp_status add_to_launch(struct tp_stream stream,
                               tp_status (*action)(struct tp_stream, tp_event *), tp_event *event)
{
    struct tp_host_call *call = tp_host_call_create(NULL, event, 0);
    if (!call)
        return tp_fail_memory("a graph");
    call->at_launch = action;
    tp_host_graph_add(stream_of(stream)->capture, call);
    return TP_OK;
}

tp_status tp_host_record_at_launch(struct tp_stream stream, tp_event *event)
{
    return add_to_launch(stream, tp_host_record, event);
}

tp_status tp_host_await_at_launch(struct tp_stream stream, tp_event *event)
{
    return add_to_launch(stream, tp_host_await, event);
}

tp_status tp_host_capture_keep(struct tp_stream stream, tp_callback *release, void *argument)
{
    return tp_host_graph_keep(stream_of(stream)->capture, release, argument);
}

tp_status tp_host_capture_end(struct tp_stream origin, struct tp_graph **graph)
{
    pthread_mutex_lock(&lock);
    struct tp_graph *captured = stream_of(origin)->capture;
    for (struct stream *stream = streams; stream; stream = stream->next)
        if (stream->capture == captured)
            stream->capture = NULL;
    pthread_mutex_unlock(&lock);
    if (graph)
        *graph = captured;
    else
        tp_host_graph_destroy(captured);
    return TP_OK;
}
