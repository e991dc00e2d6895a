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

static void run_calls(const struct tp_host_call *calls)
{
    for (const struct tp_host_call *call = calls; call; call = call->next)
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

static void run_graph(void *argument)
{
    struct tp_graph *graph = argument;
    run_calls(graph->calls);
    tp_host_graph_destroy(graph);
}

tp_status tp_host_launch(struct tp_stream stream, struct tp_graph *graph)
{
    graph->references++;
    const tp_status status = tp_host_enqueue(stream, run_graph, graph, 0);
    if (status != TP_OK)
        graph->references--;
    return status;
}
