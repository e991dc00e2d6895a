/* Threads that share out CPU moves. They never call a driver, so a stream may wait for them.
 *
 * They share their cores with the caller's compute threads. So they sleep between transfers, and
 * claim small strips rather than fixed shares: one that is descheduled holds up little. */
#ifndef TP_POOL_H
#define TP_POOL_H

#include "graphs/label.h"
#include "graphs/move.h"

#include <tilepipe/context.h>

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

/* The move and the job must stay where they are until the job is done. */
struct tp_pool_job {
    struct tp_pool_job *prev, *next;
    const struct tp_move *move;
    struct tp_label label;
    struct tp_grid grid;
    int64_t strips, claimed;
    _Atomic int64_t unfinished;
};

struct tp_pool {
    pthread_spinlock_t lock; /* guards the jobs and their claims */
    struct tp_pool_job *jobs;
    atomic_bool has_jobs;
    bool thread_came_last; /* to claim a strip, rather than a caller */

    atomic_uint alarms; /* a futex, which changes when sleepers should wake */
    atomic_int sleepers;
    atomic_bool waking;       /* some have been told to, and will tell the rest */
    _Atomic int64_t alarm_ns; /* when they were told */
    atomic_bool was_late;     /* the first thread to answer, last time */
    atomic_bool stopping;
    _Atomic int64_t offer_ns; /* when they were last offered enough to share */

    pthread_mutex_t start_lock;
    atomic_bool started;
    int wanted, running;
    cpu_set_t cpus;
    pthread_t threads[TP_MAX_THREADS];
};

/* `threads` counts the caller, who always takes part. */
void tp_pool_init(struct tp_pool *pool, int threads, cpu_set_t cpus);
void tp_pool_destroy(struct tp_pool *pool);

/* Starts or wakes the threads, ahead of work. Any that cannot be started are done without. */
void tp_pool_wake(struct tp_pool *pool);

/* Whether the threads have lately had to wait for cores, as when the caller's own fill them all. */
bool tp_pool_lacks_cores(const struct tp_pool *pool);

/* Unless it `wakes` the threads, the job may be left to the caller. */
void tp_pool_post(struct tp_pool *pool, struct tp_pool_job *job, const struct tp_move *move,
                  struct tp_label label, bool wakes);

/* Moves one strip of the oldest job. Returns false if all are claimed. */
bool tp_pool_help(struct tp_pool *pool);

static inline bool tp_pool_job_is_done(const struct tp_pool_job *job)
{
    return job->unfinished == 0;
}

/* Helps until the job is done. */
void tp_pool_finish(struct tp_pool *pool, const struct tp_pool_job *job);

/* Moves now, with help if the move is large enough. */
void tp_pool_run(struct tp_pool *pool, const struct tp_move *move, struct tp_label label);

void tp_move_alone(const struct tp_move *move, struct tp_label label);

/* A core's time for the move, in bytes' worth of copying. */
int64_t tp_pool_cost(const struct tp_move *move);

/* Whether threads that are awake would gain on the caller alone. */
bool tp_pool_is_worth_sharing(const struct tp_move *move);

/* Offers the threads a transfer's moves. They decline too little, and what they would wake too
 * late for, unless the last offer was recent. */
bool tp_pool_offer(struct tp_pool *pool, int64_t cost);

#endif
