/* Native queues for streams that others create, and destroy unannounced. A new stream that gets an
 * old one's handle gets its queue too, which the stream executor allows for. */
#ifndef TP_MAGMA_STREAM_CACHE_H
#define TP_MAGMA_STREAM_CACHE_H

#include <tilepipe/queue.h>

/* Queues that are found between these two calls stay valid until the second. */
void tp_stream_cache_enter(void);
void tp_stream_cache_leave(void);

/* `context` is the same each time. */
tp_status tp_stream_cache_find(tp_context *context, int device, struct CUstream_st *stream,
                               tp_queue **queue);

/* Drops every queue, unless a call is in progress. */
void tp_stream_cache_clear(void);

#endif
