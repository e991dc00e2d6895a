#include "src/device/cuda_graph.h"

#include "src/device/cuda_draft.h"
#include "src/device/cuda_visit.h"

tp_status tp_cuda_launch(struct tp_stream stream, struct tp_graph *graph)
{
    RETURN_VISITING(visit_relaxed(stream.gpu),
                    TP_ENTER(launch_graph, (cudaGraphExec_t)graph, stream.handle),
                    "launching a graph");
}

tp_status tp_cuda_capture_begin(struct tp_stream stream)
{
    RETURN_VISITING(visit_gpu(stream.gpu), tp_draft_begin(stream.handle), "beginning a graph");
}

/* `graph` may be NULL. */
static cudaError_t find_capture(cudaStream_t stream, uint64_t *id, cudaGraph_t *graph)
{
    enum cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
    unsigned long long found = 0;
#if CUDART_VERSION >= 13000
    const cudaError_t error =
        cudaStreamGetCaptureInfo(stream, &status, &found, graph, nullptr, nullptr, nullptr);
#else
    const cudaError_t error =
        cudaStreamGetCaptureInfo(stream, &status, &found, graph, nullptr, nullptr);
#endif
    *id = status == cudaStreamCaptureStatusNone ? 0 : found + 1;
    return error;
}

tp_status tp_cuda_capture_id(struct tp_stream stream, uint64_t *id)
{
    RETURN_VISITING(visit_gpu(gpu_to_visit(stream)), find_capture(stream.handle, id, nullptr),
                    "using a stream");
}

tp_status tp_cuda_record_at_launch(struct tp_stream stream, tp_event *event)
{
    struct tp_tip *tip = tp_draft_tip(stream.handle);
    RETURN_VISITING(visit_gpu(stream.gpu),
                    tip ? TP_DRAFT_ADD(tip, cudaGraphAddEventRecordNode, event)
                        : cudaEventRecordWithFlags(event, stream.handle, cudaEventRecordExternal),
                    "making a graph record an event");
}

tp_status tp_cuda_await_at_launch(struct tp_stream stream, tp_event *event)
{
    struct tp_tip *tip = tp_draft_tip(stream.handle);
    RETURN_VISITING(visit_gpu(stream.gpu),
                    tip ? TP_DRAFT_ADD(tip, cudaGraphAddEventWaitNode, event)
                        : cudaStreamWaitEvent(stream.handle, event, cudaEventWaitExternal),
                    "making a graph wait for an event");
}

static cudaError_t give_to_capture(cudaStream_t stream, cudaUserObject_t object)
{
    uint64_t id;
    const struct tp_tip *tip = tp_draft_tip(stream);
    cudaGraph_t graph = tip ? tip->graph : nullptr;
    const cudaError_t error = tip ? cudaSuccess : find_capture(stream, &id, &graph);
    return error == cudaSuccess ? cudaGraphRetainUserObject(graph, object, 1, 0) : error;
}

tp_status tp_cuda_capture_keep(struct tp_stream stream, tp_callback *let_go, void *argument)
{
    cudaUserObject_t object;
    cudaError_t error =
        cudaUserObjectCreate(&object, argument, let_go, 1, cudaUserObjectNoDestructorSync);
    if (error == cudaSuccess) {
        error = give_to_capture(stream.handle, object);
        cudaUserObjectRelease(object, 1);
    } else {
        let_go(argument);
    }
    return checked(error, "tying memory to a graph");
}

static tp_status instantiate(int gpu, cudaGraph_t drafted, struct tp_graph **graph)
{
    RETURN_VISITING(visit_relaxed(gpu), cudaGraphInstantiate((cudaGraphExec_t *)graph, drafted, 0),
                    "making a graph");
}

tp_status tp_cuda_capture_end(struct tp_stream stream, struct tp_graph **graph)
{
    cudaGraph_t drafted = tp_draft_end(stream.handle);
    const tp_status status = graph ? instantiate(stream.gpu, drafted, graph) : TP_OK;
    cudaGraphDestroy(drafted);
    return status;
}

tp_status tp_cuda_capture_graft(struct tp_stream stream, struct tp_graft *graft)
{
    cudaGraph_t drafted = tp_draft_end(stream.handle);
    const cudaError_t error = cudaGraphAddChildGraphNode(&graft->node, graft->parent, graft->after,
                                                         graft->count, drafted);
    cudaGraphDestroy(drafted);
    return checked(error, "adding a child graph");
}

void tp_cuda_graph_destroy(struct tp_graph *graph)
{
    struct visit visit = visit_relaxed(TP_NONE);
    leave(&visit, cudaGraphExecDestroy((cudaGraphExec_t)graph), "destroying a graph");
}
