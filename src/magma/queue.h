#ifndef TP_MAGMA_QUEUE_H
#define TP_MAGMA_QUEUE_H

#include "src/magma/report.h"

enum { TP_CURRENT_DEVICE = -1 };

/* The native queue, or for NULL the default one of `device`. NULL, reported, on failure. */
tp_queue *tp_magma_resolve(magma_queue_t queue, int device, struct tp_call call);

/* Frees the queues that answered for NULL when its cuBLAS or cuSPARSE handle was asked for. */
void tp_magma_close_stand_ins(void);

#endif
