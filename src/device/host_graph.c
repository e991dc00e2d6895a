#include "src/device/host.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <utlist.h>

struct tp_graph {
    struct tp_host_call *calls, *releases;
    atomic_int references; /* its owner, and each launch in flight */
};

struct tp_host_call *tp_host_call_create(tp_callback *callback, void *argument, size_t bytes)
{
    struct tp_host_call *call = malloc(sizeof *call + bytes);
    if (call) {
        call->callback = callback;
        call->at_launch = NULL;
        call->argument = bytes > 0 ? memcpy(call->copied, argument, bytes) : argument;
    }
    return call;
}

struct tp_graph *tp_host_graph_create(void)
{
    struct tp_graph *graph = calloc(1, sizeof *graph);
    if (graph)
        graph->references = 1;
    return graph;
}

void tp_host_graph_add(struct tp_graph *graph, struct tp_host_call *call)
{
    DL_APPEND(graph->calls, call);
}

tp_status tp_host_graph_keep(struct tp_graph *graph, tp_callback *release, void *argument)
{
    struct tp_host_call *call = tp_host_call_create(release, argument, 0);
    if (!call) {
        release(argument);
        return tp_fail_memory("a graph");
    }
    DL_APPEND(graph->releases, call);
    return TP_OK;
}

/* Stops at a call that is made at launch. */
static void run_calls(void *first)
{
    for (const struct tp_host_call *call = first; call && call->callback; call = call->next)
        call->callback(call->argument);
}

static void free_calls(struct tp_host_call *calls)
{
    while (calls) {
        struct tp_host_call *next = calls->next;
        free(calls);
        calls = next;
    }
}

void tp_host_graph_destroy(struct tp_graph *graph)
{
    if (--graph->references > 0)
        return;
    run_calls(graph->releases);
    free_calls(graph->releases);
    free_calls(graph->calls);
    free(graph);
}

static void end_launch(void *graph)
{
    tp_host_graph_destroy(graph);
}

tp_status tp_host_launch(struct tp_stream stream, struct tp_graph *graph)
{
    tp_status status = TP_OK;
    for (struct tp_host_call *call = graph->calls; call && status == TP_OK; call = call->next) {
        if (call->at_launch)
            status = call->at_launch(stream, call->argument);
        else if (call == graph->calls || call->prev->at_launch)
            status = tp_host_enqueue(stream, run_calls, call, 0);
    }
    graph->references++;
    if (tp_host_enqueue(stream, end_launch, graph, 0) != TP_OK) {
        tp_host_stream_finish(stream, NULL);
        graph->references--;
    }
    return status;
}
