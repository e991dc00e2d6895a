#ifndef TP_MAGMA_QUEUE_H
#define TP_MAGMA_QUEUE_H

#include "src/magma/report.h"

enum { TP_CURRENT_DEVICE = -1 };

/* The native queue, or for NULL the default one of `device`. NULL, reported, on failure. */
tp_queue *tp_magma_resolve(magma_queue_t queue, int device, struct tp_call call);

/* Frees the queues that stood in for NULL or for a bare stream. */
void tp_magma_close_stand_ins(void);

/* A queue that stands for a bare stream of the current device, until tp_magma_return_queue(). NULL,
 * reported, on failure. */
magma_queue_t tp_magma_borrow_queue(cudaStream_t stream, struct tp_call call);
void tp_magma_return_queue(void);

#endif
