/* Solvers make thousands of small copies, each of a new shape and some 8 us long, so every 100 ns
 * before the driver is called shows. A plain transfer that takes one task of the device, and at
 * most one of the calling thread, is issued without a plan. So is one that deals about one such
 * block to each device. */
#ifndef TP_STREAM_PLAIN_COPY_H
#define TP_STREAM_PLAIN_COPY_H

#include "src/stream/executor.h"

/* The queues must be valid. Returns false, with nothing in flight, for any other transfer and for a
 * bad one. A sound one may have been tried by then, and must be made again. */
bool tp_stream_copy_plainly(const tp_transfer *transfer, tp_queue *const queues[], int count,
                            enum tp_return when, tp_handle *handle, tp_status *status);

#endif
