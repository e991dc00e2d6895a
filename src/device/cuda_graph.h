/* The entries of the CUDA driver table that concern graphs; driver.h has their contracts. */
#ifndef TP_DEVICE_CUDA_GRAPH_H
#define TP_DEVICE_CUDA_GRAPH_H

#include "src/device/driver.h"

tp_status tp_cuda_launch(struct tp_stream stream, struct tp_graph *graph);
tp_status tp_cuda_capture_begin(struct tp_stream stream);
tp_status tp_cuda_capture_id(struct tp_stream stream, uint64_t *id);
tp_status tp_cuda_record_at_launch(struct tp_stream stream, tp_event *event);
tp_status tp_cuda_await_at_launch(struct tp_stream stream, tp_event *event);
tp_status tp_cuda_capture_keep(struct tp_stream stream, tp_callback *let_go, void *argument);
tp_status tp_cuda_capture_end(struct tp_stream stream, struct tp_graph **graph);
tp_status tp_cuda_capture_graft(struct tp_stream stream, struct tp_graft *graft);
void tp_cuda_graph_destroy(struct tp_graph *graph);

#endif
