/* Orders a job's queues among themselves, through the first of them. Queues are named by a bit for
 * each, and must be locked. */
#ifndef TP_STREAM_BARRIER_H
#define TP_STREAM_BARRIER_H

#include "src/job.h"

constexpr uint32_t TP_ALL_QUEUES = UINT32_MAX;

void tp_lock_queues(const struct tp_job *job);
void tp_unlock_queues(const struct tp_job *job);

/* Puts the later work of the queues in `later` after the present work of those in `earlier`. The
 * hub counts among both. */
tp_status tp_barrier(const struct tp_job *job, uint32_t earlier, uint32_t later);

/* Waits for `last`, which should finish last, and for the others that are `busy` or likely to be
 * `idle`. They must not be locked. */
tp_status tp_finish_queues(tp_queue *const queues[], int count, tp_queue *last, uint32_t busy,
                           uint32_t idle);

#endif
