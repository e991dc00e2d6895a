#include "src/device/cuda_graph.h"

#include "src/device/cuda_visit.h"

tp_status tp_cuda_launch(struct tp_stream stream, struct tp_graph *graph)
{
    RETURN_VISITING(visit_relaxed(stream.gpu),
                    cudaGraphLaunch((cudaGraphExec_t)graph, stream.handle), "launching a graph");
}

tp_status tp_cuda_capture_begin(struct tp_stream stream)
{
    RETURN_VISITING(visit_gpu(stream.gpu),
                    cudaStreamBeginCapture(stream.handle, cudaStreamCaptureModeRelaxed),
                    "beginning a capture");
}

/* `graph` may be NULL. */
static cudaError_t find_capture(cudaStream_t stream, uint64_t *id, cudaGraph_t *graph)
{
    enum cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
    unsigned long long found = 0;
#if CUDART_VERSION >= 13000
    const cudaError_t error =
        cudaStreamGetCaptureInfo(stream, &status, &found, graph, NULL, NULL, NULL);
#else
    const cudaError_t error = cudaStreamGetCaptureInfo(stream, &status, &found, graph, NULL, NULL);
#endif
    *id = status == cudaStreamCaptureStatusNone ? 0 : found + 1;
    return error;
}

tp_status tp_cuda_capture_id(struct tp_stream stream, uint64_t *id)
{
    RETURN_VISITING(visit_gpu(gpu_to_visit(stream)), find_capture(stream.handle, id, NULL),
                    "using a stream");
}

tp_status tp_cuda_record_at_launch(struct tp_stream stream, tp_event *event)
{
    RETURN_VISITING(visit_gpu(stream.gpu),
                    cudaEventRecordWithFlags(event, stream.handle, cudaEventRecordExternal),
                    "making a graph record an event");
}

tp_status tp_cuda_await_at_launch(struct tp_stream stream, tp_event *event)
{
    RETURN_VISITING(visit_gpu(stream.gpu),
                    cudaStreamWaitEvent(stream.handle, event, cudaEventWaitExternal),
                    "making a graph wait for an event");
}

static cudaError_t give_to_capture(cudaStream_t stream, cudaUserObject_t object)
{
    uint64_t id;
    cudaGraph_t graph = NULL;
    const cudaError_t error = find_capture(stream, &id, &graph);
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

static cudaError_t instantiate_capture(cudaStream_t stream, struct tp_graph **graph)
{
    cudaGraph_t captured = NULL;
    cudaError_t error = cudaStreamEndCapture(stream, &captured);
    if (error == cudaSuccess && graph) {
        cudaGraphExec_t executable = NULL;
        error = cudaGraphInstantiate(&executable, captured, 0);
        *graph = (struct tp_graph *)executable;
    }
    if (captured)
        cudaGraphDestroy(captured);
    return graph ? error : cudaSuccess;
}

tp_status tp_cuda_capture_end(struct tp_stream stream, struct tp_graph **graph)
{
    RETURN_VISITING(visit_relaxed(stream.gpu), instantiate_capture(stream.handle, graph),
                    "making a graph");
}

static cudaError_t graft_capture(cudaStream_t stream, struct tp_graft *graft)
{
    cudaGraph_t captured = NULL;
    cudaError_t error = cudaStreamEndCapture(stream, &captured);
    if (error == cudaSuccess)
        error = cudaGraphAddChildGraphNode(&graft->node, graft->parent, graft->after, graft->count,
                                           captured);
    if (captured)
        cudaGraphDestroy(captured);
    return error;
}

tp_status tp_cuda_capture_graft(struct tp_stream stream, struct tp_graft *graft)
{
    RETURN_VISITING(visit_relaxed(stream.gpu), graft_capture(stream.handle, graft),
                    "adding a child graph");
}

void tp_cuda_graph_destroy(struct tp_graph *graph)
{
    struct visit visit = visit_relaxed(TP_NONE);
    leave(&visit, cudaGraphExecDestroy((cudaGraphExec_t)graph), "destroying a graph");
}
