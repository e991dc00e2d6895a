/* What a user gets from capturing the baseline's calls in a CUDA Graph. */
#ifndef BENCH_GRAPH_CUDA_H
#define BENCH_GRAPH_CUDA_H

#include <cuda_runtime_api.h>

/* Captures what `issue` puts on the stream. Says why if it fails. */
bool graph_capture(cudaStream_t stream, bool (*issue)(void *), void *argument,
                   cudaGraphExec_t *graph);

/* Returns when the graph has run. */
bool graph_run(cudaGraphExec_t graph, cudaStream_t stream);

/* NULL is ignored. */
void graph_destroy(cudaGraphExec_t graph);

#endif
