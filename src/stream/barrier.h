/* Orders the queues of a call among themselves, through the first of them, the hub. A set of them
 * has a bit for each. */
#ifndef TP_STREAM_BARRIER_H
#define TP_STREAM_BARRIER_H

#include "src/queue.h"

constexpr uint32_t TP_ALL_QUEUES = UINT32_MAX;

/* No queue may be listed twice. */
void tp_lock_queues(tp_queue *const queues[], int count);
void tp_unlock_queues(tp_queue *const queues[], int count);

/* Puts the later work of the queues in `later` after the present work of those in `earlier`. The
 * hub counts among both. They must be locked. */
tp_status tp_barrier(tp_queue *const queues[], int count, uint32_t earlier, uint32_t later);

/* False too if that cannot be told. */
bool tp_queues_are_idle(tp_queue *const queues[], int count);

/* Waits for `last`, which should finish last, and for the others that are `busy` or likely to be
 * `idle`. They must not be locked. */
tp_status tp_finish_queues(tp_queue *const queues[], int count, tp_queue *last, uint32_t busy,
                           uint32_t idle);

#endif
