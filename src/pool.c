#include "src/pool.h"

#include "codelets/cpu.h"
#include "graphs/tuning.h"
#include "src/range.h"
#include "src/shuffle.h"
#include "src/thread.h"

#include <limits.h>
#include <linux/futex.h>
#include <sched.h>
#include <simde/x86/sse2.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <utlist.h>

/* A run costs a cache miss however short it is; this is the miss, in bytes' worth of copying. */
enum { RUN_COST_BYTES = 64, TRANSPOSE_BREADTH = 64 };

/* Waking a thread takes microseconds, so the caller wakes only so many, and they wake the rest. */
constexpr int TP_FIRST_WAKES = 4;

static int64_t cost_of_run(const struct tp_move *move)
{
    const bool has_neighbours =
        tp_move_cross(move) > 0 || (move->effects && move->dim[0].src == move->width);
    return move->width + (has_neighbours ? 0 : RUN_COST_BYTES);
}

int64_t tp_pool_cost(const struct tp_move *move)
{
    return cost_of_run(move) * tp_move_runs(move);
}

bool tp_pool_is_worth_sharing(const struct tp_move *move)
{
    return tp_pool_cost(move) >= TP_WAKE_BYTES;
}

bool tp_pool_offer(struct tp_pool *pool, int64_t cost)
{
    if (cost < TP_WAKE_BYTES)
        return false;
    const int64_t now = tp_now_ns(), last = atomic_exchange(&pool->offer_ns, now);
    return cost >= TP_LONE_BYTES || (pool->wanted > 0 && now - last < TP_STREAK_NS);
}

static void wake_sleepers(struct tp_pool *pool, int count)
{
    syscall(SYS_futex, &pool->alarms, FUTEX_WAKE_PRIVATE, count, nullptr, nullptr, 0);
}

void tp_move_alone(const struct tp_move *move, struct tp_label label)
{
    tp_shuffle_stall();
    tp_range_open(label);
    tp_cpu_move(move);
    tp_range_close();
}

static bool move_strip(struct tp_pool *pool, bool is_pool_thread)
{
    if (!pool->has_jobs)
        return false;
    pthread_spin_lock(&pool->lock);
    struct tp_pool_job *job = pool->jobs;
    const int64_t strip = job ? job->claimed++ : 0;
    if (job && job->claimed == job->strips) {
        DL_DELETE(pool->jobs, job);
        pool->has_jobs = pool->jobs != nullptr;
    }
    const bool is_alone = !is_pool_thread && !pool->thread_came_last;
    pool->thread_came_last = is_pool_thread;
    pthread_spin_unlock(&pool->lock);
    if (!job)
        return false;

    struct tp_move part = tp_move_part(job->move, &job->grid, strip);
    /* Sharing halves a core's speed, and the threads that would make up for it have no cores. */
    if (is_alone)
        part.hints &= ~(uint64_t)(TP_MOVE_SHARES_SRC | TP_MOVE_SHARES_DST);
    tp_move_alone(&part, job->label);
    job->unfinished--;
    return true;
}

bool tp_pool_help(struct tp_pool *pool)
{
    return move_strip(pool, false);
}

/* Returns false if no job came. */
static bool linger(const struct tp_pool *pool)
{
    const int64_t deadline = tp_now_ns() + TP_LINGER_NS;
    while (!pool->has_jobs && tp_now_ns() < deadline)
        simde_mm_pause();
    return pool->has_jobs;
}

static bool is_late(const struct tp_pool *pool)
{
    return tp_now_ns() - pool->alarm_ns > TP_LATE_WAKE_NS;
}

bool tp_pool_lacks_cores(const struct tp_pool *pool)
{
    return pool->was_late || (pool->waking && is_late(pool));
}

static void sleep_until_woken(struct tp_pool *pool)
{
    const unsigned alarms = pool->alarms;
    pool->sleepers++;
    pool->waking = false;
    if (!pool->has_jobs && !pool->stopping)
        syscall(SYS_futex, &pool->alarms, FUTEX_WAIT_PRIVATE, alarms, nullptr, nullptr, 0);
    if (pool->waking)
        pool->was_late = is_late(pool);
    if (--pool->sleepers > 0 && pool->alarms != alarms)
        wake_sleepers(pool, TP_FIRST_WAKES);
    pool->waking = false;
}

static void *work(void *argument)
{
    struct tp_pool *pool = argument;
    sched_setaffinity(0, sizeof pool->cpus, &pool->cpus);
    /* Such a thread wakes without taking a core from one of the caller's. */
    pthread_setschedparam(pthread_self(), SCHED_BATCH, &(struct sched_param){});
    while (!pool->stopping)
        if (!move_strip(pool, true) && !linger(pool))
            sleep_until_woken(pool);
    return nullptr;
}

static void start_threads(struct tp_pool *pool)
{
    pthread_mutex_lock(&pool->start_lock);
    while (!pool->started && pool->running < pool->wanted &&
           tp_thread_start(&pool->threads[pool->running], "tp-staging", work, pool) == TP_OK)
        pool->running++;
    pool->started = true;
    pthread_mutex_unlock(&pool->start_lock);
}

void tp_pool_wake(struct tp_pool *pool)
{
    if (!pool->started)
        start_threads(pool);
    if (pool->sleepers == 0 || pool->waking)
        return;
    pool->alarm_ns = tp_now_ns();
    if (!atomic_exchange(&pool->waking, true)) {
        pool->alarms++;
        wake_sleepers(pool, TP_FIRST_WAKES);
    }
}

void tp_pool_post(struct tp_pool *pool, struct tp_pool_job *job, const struct tp_move *move,
                  struct tp_label label, bool wakes)
{
    const int cross = tp_move_cross(move);
    /* An entry of a table cannot be cut. */
    const int64_t runs =
        tp_max(TP_STRIP_BYTES / cost_of_run(move), (move->hints & TP_MOVE_TABLE) != 0);
    job->move = move;
    job->label = label;
    job->grid = tp_move_grid(move);
    tp_grid_fit(&job->grid, runs > 0 ? runs * move->width : TP_STRIP_BYTES,
                cross > 0 ? cross + 1 : 0, TRANSPOSE_BREADTH);
    job->unfinished = job->strips = tp_grid_cells(&job->grid);
    job->claimed = 0;

    pthread_spin_lock(&pool->lock);
    DL_APPEND(pool->jobs, job);
    const bool was_idle = !atomic_exchange(&pool->has_jobs, true);
    pthread_spin_unlock(&pool->lock);
    if (was_idle && wakes)
        tp_pool_wake(pool);
}

void tp_pool_finish(struct tp_pool *pool, const struct tp_pool_job *job)
{
    while (!tp_pool_job_is_done(job))
        if (!tp_pool_help(pool))
            sched_yield();
}

void tp_pool_run(struct tp_pool *pool, const struct tp_move *move, struct tp_label label)
{
    if (!tp_pool_is_worth_sharing(move)) {
        tp_move_alone(move, label);
        return;
    }
    struct tp_pool_job job;
    tp_pool_post(pool, &job, move, label, true);
    /* NOLINTNEXTLINE(clang-analyzer-core.StackAddressEscape): a finished job has left the list */
    tp_pool_finish(pool, &job);
}

void tp_pool_init(struct tp_pool *pool, int threads, cpu_set_t cpus)
{
    *pool = (struct tp_pool){
        .start_lock = PTHREAD_MUTEX_INITIALIZER, .wanted = threads - 1, .cpus = cpus};
    pthread_spin_init(&pool->lock, PTHREAD_PROCESS_PRIVATE);
}

void tp_pool_destroy(struct tp_pool *pool)
{
    pool->stopping = true;
    pool->alarms++;
    wake_sleepers(pool, INT_MAX);
    for (int t = 0; t < pool->running; t++)
        pthread_join(pool->threads[t], nullptr);
    pthread_spin_destroy(&pool->lock);
}
