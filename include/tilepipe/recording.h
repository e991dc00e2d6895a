/** @file
 * A recording is a set of transfers that is planned once and launched many times.
 *
 * Its transfers run as a batch does: those that share bytes, which one of them writes, keep their
 * order, and the others run side by side. Each launch moves what the buffers hold at that time.
 * They must stay allocated, and pinned if they were, for as long as the recording names them.
 */
#ifndef TILEPIPE_RECORDING_H
#define TILEPIPE_RECORDING_H

#include <tilepipe/transfer.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct tp_recording tp_recording;

/** From now on, this thread's transfers in the context are checked and noted, but not run: blocking
 *  ones, MAGMA's, batches and launches of other recordings too. Their handles are done at once.
 *  Every other call, such as a wait, a fill or an event, acts as usual and is not recorded. */
TP_API tp_status tp_recording_begin(tp_context *context, tp_recording **recording);

/** Stops noting transfers, and makes any graphs. If a transfer was refused meanwhile, this and
 *  every launch fail with its cause. The recording must be destroyed either way. */
TP_API tp_status tp_recording_end(tp_recording *recording);

/** Fails this thread's open recordings, if it has any, and sets its tp_error_message(). It is for a
 *  layer that refuses a transfer before tilepipe sees it, as the MAGMA layer does. */
TP_API void tp_recording_spoil(const char *cause);

/** Submits the recording as tp_transfer_submit() does one transfer. The queues need not be those
 *  that were recorded, but must cover their devices. Except under StarPU, its launches run one
 *  after another even in different queues. `handle` may be NULL. */
TP_API tp_status tp_recording_launch(tp_recording *recording, tp_queue *const queues[], int count,
                                     tp_handle *handle);

/** An m by n matrix, and the one that takes its place. The layouts differ only in their pointers;
 *  host memory may change between pageable and pinned. */
typedef struct tp_binding {
    int64_t m, n, elem_size;
    tp_layout from, to;
    tp_triangle triangle; /**< Lets a table lack the tiles outside it. */
} tp_binding;

/** Points the transfers that lie within each `from` at the same place in its `to`. The bindings
 *  apply all at once, so two buffers can be swapped. Launches in flight keep the old buffers, and
 *  the call may wait for them. It takes about as long as tp_recording_end().
 *
 *  Fails, and changes nothing, if the shapes differ, or if a `from` holds no transfer or only a
 *  part of one. */
TP_API tp_status tp_recording_bind(tp_recording *recording, const tp_binding bindings[], int count);

struct CUgraph_st;     /* cudaGraph_t points to this */
struct CUgraphNode_st; /* and cudaGraphNode_t to this */

/** Adds the recording to the caller's graph as a child node, which follows `count` nodes. The child
 *  is a copy: it outlives the recording, and is not rebound with it. `node` may be NULL. */
TP_API tp_status tp_recording_add_to_graph(tp_recording *recording, struct CUgraph_st *graph,
                                           struct CUgraphNode_st *const after[], size_t count,
                                           struct CUgraphNode_st **node);

/** Launches in flight still finish, and the call may wait for them. NULL is ignored. */
TP_API void tp_recording_destroy(tp_recording *recording);

#ifdef __cplusplus
}
#endif
#endif
