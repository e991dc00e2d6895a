/* Graphs of host devices. Each stream of a capture becomes a branch, and branches run side by side,
 * so only its edges order a graph. */
#include "src/device/host_stream.h"

#include <stdlib.h>
#include <utlist.h>

/* One call of each launch. It does one of these four things. */
struct step {
    struct step *prev, *next;
    int branch;
    struct tp_host_call *call;
    struct tp_host_node follows; /* zeroed, it is the start of the launch */
    tp_event *records, *awaits;
};

struct tp_graph {
    struct step *steps;
    struct tp_host_call *releases;
    int branch_count;
    uint64_t lengths[TP_HOST_BRANCHES];
    struct tp_host_stream *captured[TP_HOST_BRANCHES]; /* until the capture ends */
    atomic_int references;                             /* its owner, and each launch in flight */
};

static void join_capture(struct tp_host_stream *stream, struct tp_graph *graph)
{
    stream->capture = graph;
    stream->branch = graph->branch_count++;
    graph->captured[stream->branch] = stream;
}

tp_status tp_host_capture_begin(struct tp_stream stream)
{
    struct tp_graph *graph = calloc(1, sizeof *graph);
    if (!graph)
        return tp_fail_memory("a graph");
    graph->references = 1;
    tp_host_lock();
    join_capture(tp_host_stream_of(stream), graph);
    return tp_host_unlock(TP_OK);
}

static tp_status add_step(const struct tp_host_stream *stream, struct step step)
{
    struct step *added = malloc(sizeof *added);
    if (!added) {
        free(step.call);
        return tp_fail_memory("a graph");
    }
    *added = step;
    added->branch = stream->branch;
    stream->capture->lengths[stream->branch]++;
    DL_APPEND(stream->capture->steps, added);
    return TP_OK;
}

tp_status tp_host_capture_call(struct tp_host_stream *stream, struct tp_host_call *call)
{
    return add_step(stream, (struct step){.call = call});
}

void tp_host_capture_record(const struct tp_host_stream *stream, struct tp_host_event *event)
{
    event->capture = stream->capture;
    event->node = (struct tp_host_node){stream->branch, stream->capture->lengths[stream->branch]};
}

tp_status tp_host_capture_await(struct tp_host_stream *stream, const struct tp_host_event *event)
{
    if (!stream->capture && event->capture->branch_count == TP_HOST_BRANCHES)
        return tp_fail(TP_ERROR_LIMIT, "a capture spans more than %d streams", TP_HOST_BRANCHES);
    if (!stream->capture)
        join_capture(stream, event->capture);
    return add_step(stream, (struct step){.follows = event->node});
}

tp_status tp_host_record_at_launch(struct tp_stream stream, tp_event *event)
{
    return add_step(tp_host_stream_of(stream), (struct step){.records = event});
}

tp_status tp_host_await_at_launch(struct tp_stream stream, tp_event *event)
{
    return add_step(tp_host_stream_of(stream), (struct step){.awaits = event});
}

tp_status tp_host_capture_keep(struct tp_stream stream, tp_callback *release, void *argument)
{
    struct tp_host_call *call = tp_host_call_create(release, argument, 0);
    if (!call) {
        release(argument);
        return tp_fail_memory("a graph");
    }
    DL_APPEND(tp_host_stream_of(stream)->capture->releases, call);
    return TP_OK;
}

tp_status tp_host_capture_end(struct tp_stream origin, struct tp_graph **graph)
{
    tp_host_lock();
    struct tp_graph *captured = tp_host_stream_of(origin)->capture;
    for (int branch = 0; branch < captured->branch_count; branch++)
        captured->captured[branch]->capture = nullptr;
    tp_host_unlock(TP_OK);
    if (graph)
        *graph = captured;
    else
        tp_host_graph_destroy(captured);
    return TP_OK;
}

static void free_calls(struct tp_host_call *calls)
{
    for (struct tp_host_call *call; (call = calls); free(call))
        calls = call->next;
}

void tp_host_graph_destroy(struct tp_graph *graph)
{
    if (--graph->references > 0)
        return;
    for (const struct tp_host_call *call = graph->releases; call; call = call->next)
        call->callback(call->argument);
    free_calls(graph->releases);
    for (struct step *step; (step = graph->steps); free(step)) {
        graph->steps = step->next;
        free(step->call);
    }
    free(graph);
}

static void end_launch(void *graph)
{
    tp_host_graph_destroy(graph);
}

static tp_status append_call(struct tp_host_call **calls, tp_callback *callback, void *argument)
{
    struct tp_host_call *call = tp_host_call_create(callback, argument, 0);
    if (!call)
        return tp_fail_memory("the launch of a graph");
    DL_APPEND(*calls, call);
    return TP_OK;
}

/* One for each step, and one that ends the launch. */
static tp_status make_calls(struct tp_graph *graph, struct tp_host_call **calls)
{
    for (const struct step *step = graph->steps; step; step = step->next)
        TP_TRY(step->call ? append_call(calls, step->call->callback, step->call->argument)
                          : append_call(calls, nullptr, nullptr));
    return append_call(calls, end_launch, graph);
}

static void push_calls(struct tp_host_stream *stream, struct tp_graph *graph,
                       struct tp_host_call *calls)
{
    uint64_t starts[TP_HOST_BRANCHES] = {};
    for (int branch = 0; branch < graph->branch_count; branch++)
        starts[branch] = stream->branches[branch]->queued;
    for (const struct step *step = graph->steps; calls->next; step = step->next) {
        const struct tp_host_node edge = step->follows;
        struct tp_host_call *call = calls;
        calls = call->next;
        tp_host_stream_push(stream->branches[step->branch], call,
                            step->awaits
                                ? tp_host_event_of(step->awaits)->point
                                : (struct tp_host_point){stream->branches[edge.branch],
                                                         starts[edge.branch] + edge.calls});
        if (step->records)
            tp_host_event_set(tp_host_event_of(step->records), stream->branches[step->branch]);
    }
    graph->references++;
    tp_host_stream_push(stream, calls, (struct tp_host_point){});
}

/* All of a graph is launched or none, as in CUDA: a part could wait for the rest for ever. */
tp_status tp_host_launch(struct tp_stream stream, struct tp_graph *graph)
{
    struct tp_host_call *calls = nullptr;
    tp_status status = make_calls(graph, &calls);
    tp_host_lock();
    if (status == TP_OK)
        status = tp_host_stream_ready(tp_host_stream_of(stream), graph->branch_count);
    if (status == TP_OK)
        push_calls(tp_host_stream_of(stream), graph, calls);
    else
        free_calls(calls);
    return tp_host_unlock(status);
}
