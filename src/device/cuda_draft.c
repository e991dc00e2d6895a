#include "src/device/cuda_draft.h"

#include <stdlib.h>

static thread_local struct tp_tip *tips;

struct tp_tip *tp_draft_tip(const void *handle)
{
    struct tp_tip *tip = tips;
    while (tip && tip->handle != handle)
        tip = tip->next;
    return tip;
}

/* NULL if memory ran out. */
static struct tp_tip *find_or_add_tip(const void *handle, cudaGraph_t graph)
{
    struct tp_tip *tip = tp_draft_tip(handle);
    if (tip)
        return tip;
    tip = malloc(sizeof *tip);
    if (tip) {
        *tip = (struct tp_tip){.next = tips, .handle = handle, .graph = graph};
        tips = tip;
    }
    return tip;
}

cudaError_t tp_draft_begin(cudaStream_t stream)
{
    cudaGraph_t graph;
    const cudaError_t error = cudaGraphCreate(&graph, 0);
    if (error != cudaSuccess || find_or_add_tip(stream, graph))
        return error;
    cudaGraphDestroy(graph);
    return cudaErrorMemoryAllocation;
}

cudaGraph_t tp_draft_end(cudaStream_t stream)
{
    cudaGraph_t graph = tp_draft_tip(stream)->graph;
    for (struct tp_tip **link = &tips, *tip; (tip = *link);) {
        if (tip->graph == graph) {
            *link = tip->next;
            free(tip);
        } else {
            link = &tip->next;
        }
    }
    return graph;
}

cudaError_t tp_draft_advance(struct tp_tip *tip, cudaError_t error)
{
    if (error == cudaSuccess) {
        tip->nodes[0] = tip->added;
        tip->count = 1;
    }
    return error;
}

static cudaError_t add_to_tip(struct tp_tip *tip, cudaGraphNode_t node)
{
    for (size_t n = 0; n < tip->count; n++)
        if (tip->nodes[n] == node)
            return cudaSuccess;
    const cudaError_t error =
        tip->count < TP_TIP_NODES
            ? cudaSuccess
            : tp_draft_advance(
                  tip, cudaGraphAddEmptyNode(&tip->added, tip->graph, tip->nodes, tip->count));
    if (error == cudaSuccess)
        tip->nodes[tip->count++] = node;
    return error;
}

static cudaError_t follow(const void *handle, const struct tp_tip *earlier, bool keeps_own)
{
    struct tp_tip *tip = find_or_add_tip(handle, earlier->graph);
    if (!tip)
        return cudaErrorMemoryAllocation;
    tip->count = keeps_own ? tip->count : 0;
    cudaError_t error = cudaSuccess;
    for (size_t n = 0; n < earlier->count && error == cudaSuccess; n++)
        error = add_to_tip(tip, earlier->nodes[n]);
    return error;
}

cudaError_t tp_draft_record(const struct tp_tip *stream, cudaEvent_t event)
{
    return follow(event, stream, false);
}

cudaError_t tp_draft_await(cudaStream_t stream, const struct tp_tip *event)
{
    return follow(stream, event, true);
}
