/* A small matrix that is dealt out gives each device one block, and then planning takes a tenth of
 * the call. If nothing is staged and no queue waits for another, each block goes as a plain
 * transfer. */
#ifndef TP_STREAM_PLAIN_BLOCKS_H
#define TP_STREAM_PLAIN_BLOCKS_H

#include "src/queue.h"

/* Blocks until it is done. The queues must be valid. Returns false, with nothing in flight, for any
 * other transfer and for a bad one. */
bool tp_stream_run_blocks(const tp_transfer *transfer, tp_queue *const queues[], int count,
                          tp_status *status);

#endif
