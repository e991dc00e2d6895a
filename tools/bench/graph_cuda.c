#include "tools/bench/graph_cuda.h"

#include <stdio.h>

bool graph_capture(cudaStream_t stream, bool (*issue)(void *), void *argument,
                   cudaGraphExec_t *graph)
{
    cudaGraph_t captured = nullptr;
    bool ok = cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed) == cudaSuccess &&
              issue(argument);
    ok &= cudaStreamEndCapture(stream, &captured) == cudaSuccess;
    ok = ok && cudaGraphInstantiate(graph, captured, 0) == cudaSuccess;
    if (!ok)
        fprintf(stderr, "tilepipe: cannot capture the baseline: %s\n",
                cudaGetErrorString(cudaGetLastError()));
    if (captured)
        cudaGraphDestroy(captured);
    return ok;
}

bool graph_run(cudaGraphExec_t graph, cudaStream_t stream)
{
    return cudaGraphLaunch(graph, stream) == cudaSuccess &&
           cudaStreamSynchronize(stream) == cudaSuccess;
}

void graph_destroy(cudaGraphExec_t graph)
{
    if (graph)
        cudaGraphExecDestroy(graph);
}
