/* StarPU knows nothing of streams. So a job is held back here until the jobs before it in its
 * queues have ended and their streams have got to it, and only then planned and submitted. Tasks
 * that must be submitted at once wait for a gate instead, an empty task that is submitted then.
 *
 * One service thread starts the jobs that were held. It also shuts StarPU down when none has come
 * for a while, because idle workers spin, and pausing them would stop the application's tasks. */
#include "src/starpu/executor.h"

#include "graphs/store.h"
#include "src/starpu/plan_tasks.h"
#include "src/starpu/runtime.h"
#include "src/starpu/tile_tasks.h"
#include "src/thread.h"

#include <stdlib.h>
#include <time.h>
#include <unistd.h>
#include <utlist.h>

constexpr int64_t POLL_NS = 50'000;
constexpr int64_t MOST_POLL_NS = 1'000'000;
constexpr int64_t IDLE_NS = 200'000'000;
constexpr int64_t EXIT_NS = 2'000'000'000;

/* A job's place in one of its queues. */
struct seat {
    uint64_t ticket;
    tp_event *arrival; /* NULL once the stream is known to have got here */
    struct tp_starpu_job *successor;
};

struct tp_starpu_job {
    struct tp_starpu_run run; /* first, so that a run leads to its job */
    struct seat seats[TP_MAX_QUEUES];
    int predecessors; /* jobs, and one until the caller lets go of it */
    bool has_tile_tasks;
    struct tp_starpu_cut cut;
    struct starpu_task *gate;          /* or NULL */
    struct tp_starpu_job *prev, *next; /* among the held jobs */
    struct tp_item items[];
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static struct tp_starpu_job *held; /* with no predecessor left */
static int64_t unfinished_jobs, last_end_ns;
static bool is_serving;

static void free_job(struct tp_starpu_job *job)
{
    for (int i = 0; i < job->run.job.request.item_count; i++)
        tp_tables_free(&job->items[i].transfer);
    free(job);
}

static void finish(struct tp_starpu_run *run)
{
    struct tp_starpu_job *job = (struct tp_starpu_job *)run;
    tp_job_release(&run->job, false);

    pthread_mutex_lock(&lock);
    for (int q = 0; q < run->job.queue_count; q++) {
        tp_queue *queue = run->job.queues[q];
        struct tp_starpu_job *successor = job->seats[q].successor;
        if (!successor)
            queue->last_job = nullptr;
        else if (--successor->predecessors == 0)
            DL_APPEND(held, successor);
    }
    unfinished_jobs--;
    last_end_ns = tp_now_ns();
    /* From here on, the caller may destroy the queues and the context. */
    for (int q = run->job.queue_count - 1; q >= 0; q--)
        tp_progress_finish_deferred(&run->job.queues[q]->progress, job->seats[q].ticket,
                                    run->status, &run->message);
    if (held)
        pthread_cond_signal(&changed);
    pthread_mutex_unlock(&lock);
    free_job(job);
}

static void start(struct tp_starpu_job *job)
{
    struct tp_starpu_run *run = &job->run;
    if (!job->has_tile_tasks && run->status == TP_OK)
        tp_starpu_run_note(run, tp_starpu_submit_plan(run));
    else if (job->gate && starpu_task_submit(job->gate) != 0)
        tp_starpu_run_note(run, tp_fail(TP_ERROR_DEVICE, "StarPU refused an empty task"));
    tp_starpu_run_count_down(run);
}

static bool streams_have_arrived(struct tp_starpu_job *job)
{
    const struct tp_driver *driver = job->run.job.context->driver;
    for (int q = 0; q < job->run.job.queue_count; q++) {
        struct seat *seat = &job->seats[q];
        if (!seat->arrival)
            continue;
        bool done = true;
        const tp_status status = driver->event_finish(seat->arrival, &done);
        tp_starpu_run_note(&job->run, status);
        if (status == TP_OK && !done)
            return false;
        driver->event_destroy(seat->arrival);
        seat->arrival = nullptr;
    }
    return true;
}

static struct tp_starpu_job *take_ready_job(void)
{
    struct tp_starpu_job *job = held;
    while (job && !streams_have_arrived(job))
        job = job->next;
    if (job)
        DL_DELETE(held, job);
    return job;
}

static void wait_until(int64_t deadline_ns)
{
    const struct timespec deadline = {deadline_ns / 1000000000, deadline_ns % 1000000000};
    pthread_cond_clockwait(&changed, &lock, CLOCK_MONOTONIC, &deadline);
}

static bool is_idle(void)
{
    pthread_mutex_lock(&lock);
    const bool idle = unfinished_jobs == 0;
    pthread_mutex_unlock(&lock);
    return idle;
}

/* A forked child has none of StarPU's threads, and would wait for them. */
static _Atomic pid_t serving_process;

static void stop_if_idle(void)
{
    if (getpid() == serving_process)
        tp_starpu_stop_if(is_idle);
}

void tp_starpu_retire(void)
{
    if (!tp_starpu_is_tracing())
        stop_if_idle();
}

/* Called and left with `lock` held. Returns false if a job came in the meantime. */
static bool stop_serving(void)
{
    const int64_t idle_since_ns = last_end_ns;
    pthread_mutex_unlock(&lock);
    tp_starpu_retire();
    pthread_mutex_lock(&lock);
    is_serving = unfinished_jobs > 0 || last_end_ns != idle_since_ns;
    return !is_serving;
}

static void *serve(void *unused)
{
    int64_t poll_ns = POLL_NS;
    pthread_mutex_lock(&lock);
    for (bool retired = false; !retired;) {
        struct tp_starpu_job *job = take_ready_job();
        if (job) {
            pthread_mutex_unlock(&lock);
            start(job);
            pthread_mutex_lock(&lock);
            poll_ns = POLL_NS;
        } else if (held) {
            wait_until(tp_now_ns() + poll_ns);
            poll_ns = tp_min(poll_ns + poll_ns / 8, MOST_POLL_NS);
        } else if (unfinished_jobs > 0 || tp_now_ns() < last_end_ns + IDLE_NS) {
            wait_until(tp_now_ns() + IDLE_NS / 4);
        } else {
            retired = stop_serving();
        }
    }
    pthread_mutex_unlock(&lock);
    return unused;
}

/* StarPU must not be half way through stopping while the libraries are unloaded, nor a task be
 * using pinned memory while CUDA frees it. A job may be held for ever, so it gets only so long. */
static void end_at_exit(void)
{
    if (getpid() != serving_process)
        return;
    const int64_t deadline_ns = tp_now_ns() + EXIT_NS;
    while (!is_idle() && tp_now_ns() < deadline_ns)
        usleep(MOST_POLL_NS / 1000);
    if (!is_idle())
        tp_starpu_stop_performing();
    stop_if_idle();
}

static tp_status ensure_service(void)
{
    if (is_serving)
        return TP_OK;
    if (serving_process == 0)
        atexit(end_at_exit);
    serving_process = getpid();
    pthread_t thread;
    TP_TRY(tp_thread_start(&thread, "tp-starpu", serve, nullptr));
    pthread_detach(thread);
    is_serving = true;
    return TP_OK;
}

static tp_status mark_arrival(const tp_queue *queue, struct seat *seat)
{
    const struct tp_driver *driver = queue->context->driver;
    bool idle;
    TP_TRY(driver->stream_finish(queue->stream, &idle));
    if (idle)
        return TP_OK;
    TP_TRY(driver->event_create(queue->stream.gpu, false, &seat->arrival));
    return driver->record(queue->stream, seat->arrival);
}

static void take_seat(struct tp_starpu_job *job, int q)
{
    tp_queue *queue = job->run.job.queues[q];
    struct tp_starpu_job *last = queue->last_job;
    for (int s = 0; last && s < last->run.job.queue_count; s++)
        if (last->run.job.queues[s] == queue) {
            last->seats[s].successor = job;
            job->predecessors++;
        }
    queue->last_job = job;
    job->seats[q].ticket = tp_progress_defer(&queue->progress);
}

static tp_status take_seats(struct tp_starpu_job *job, uint64_t tickets[], bool *is_due)
{
    const struct tp_job *bound = &job->run.job;
    for (int q = 0; q < bound->queue_count; q++)
        TP_TRY(mark_arrival(bound->queues[q], &job->seats[q]));

    pthread_mutex_lock(&lock);
    const tp_status status = ensure_service();
    if (status == TP_OK) {
        unfinished_jobs++;
        for (int q = 0; q < bound->queue_count; q++) {
            take_seat(job, q);
            tickets[q] = job->seats[q].ticket;
        }
        *is_due = job->predecessors == 1 && streams_have_arrived(job);
    }
    pthread_mutex_unlock(&lock);
    return status;
}

struct admission {
    struct tp_starpu_job *job;
    uint64_t reported[TP_MAX_QUEUES], tickets[TP_MAX_QUEUES];
    bool is_due; /* nothing is before it in its queues */
};

static tp_status copy_items(struct tp_starpu_job *job, const struct tp_plan_request *from)
{
    struct tp_plan_request *request = &job->run.job.request;
    request->items = job->items;
    for (request->item_count = 0; request->item_count < from->item_count; request->item_count++) {
        job->items[request->item_count] = from->items[request->item_count];
        TP_TRY(tp_tables_copy(&job->items[request->item_count].transfer));
    }
    return TP_OK;
}

/* Puts a copy of the job in its queues. On success, call let_go() afterwards. */
static tp_status admit(const struct tp_job *bound, struct admission *admission)
{
    /* Before any lock, which the parent's threads may have held. */
    if (serving_process != 0 && serving_process != getpid())
        return tp_fail(TP_ERROR_DEVICE,
                       "StarPU cannot be used in a process that was forked after its start");
    const size_t item_bytes = (size_t)bound->request.item_count * sizeof(struct tp_item);
    struct tp_starpu_job *job = calloc(1, sizeof *job + item_bytes);
    if (!job)
        return tp_fail_memory("a transfer");
    job->run.job = *bound;
    job->run.job.is_off_streams = true;
    job->run.job.loan_count = 0; /* it may end without ever being planned */
    job->run.job.plan.tasks = nullptr;
    job->run.finished = finish;
    job->run.unfinished = 1;
    job->predecessors = 1;

    *admission = (struct admission){.job = job};
    for (int q = 0; q < bound->queue_count; q++)
        admission->reported[q] = tp_progress_reported(&bound->queues[q]->progress);
    tp_status status = copy_items(job, &bound->request);
    if (status == TP_OK)
        status = take_seats(job, admission->tickets, &admission->is_due);
    if (status == TP_OK)
        return TP_OK;
    for (int q = 0; q < bound->queue_count; q++)
        if (job->seats[q].arrival)
            bound->context->driver->event_destroy(job->seats[q].arrival);
    free_job(job);
    return status;
}

/* From here on the job may start, and it frees itself when it ends. */
static void let_go(const struct admission *admission, tp_handle *handle)
{
    struct tp_starpu_job *job = admission->job;
    if (handle)
        *handle = (tp_handle){
            .queue = job->run.job.queues[0], .ticket = admission->tickets[0], .deferred = true};
    if (admission->is_due) {
        start(job);
        return;
    }
    pthread_mutex_lock(&lock);
    if (--job->predecessors == 0) {
        DL_APPEND(held, job);
        pthread_cond_signal(&changed);
    }
    pthread_mutex_unlock(&lock);
}

/* A thread that sleeps takes some 100 us to wake, so one that has a core to itself does not. */
static void wait_for(struct tp_progress *progress, uint64_t ticket)
{
    bool done = false;
    for (const bool spins = tp_starpu_spares_a_core(); spins && !done; sched_yield())
        tp_progress_settle(progress, ticket, &done);
    tp_progress_settle(progress, ticket, nullptr);
}

static tp_status wait_in_every_queue(const struct tp_job *job, const struct admission *admission)
{
    tp_status status = TP_OK;
    for (int q = job->queue_count - 1; q >= 0; q--) {
        struct tp_progress *progress = &job->queues[q]->progress;
        wait_for(progress, admission->tickets[q]);
        status = tp_first_failure(
            tp_progress_report(progress, admission->reported[q], admission->tickets[q]), status);
    }
    return status;
}

tp_status tp_starpu_execute(const struct tp_job *bound, bool wait, tp_handle *handle)
{
    struct admission admission;
    TP_TRY(admit(bound, &admission));
    let_go(&admission, handle);
    return wait ? wait_in_every_queue(bound, &admission) : TP_OK;
}

tp_status tp_starpu_execute_tiles(const struct tp_job *bound, const struct tp_starpu_cut *cut,
                                  const struct tp_starpu_lists *lists, tp_handle *handle)
{
    struct admission admission;
    TP_TRY(admit(bound, &admission));
    struct tp_starpu_job *job = admission.job;
    job->has_tile_tasks = true;
    job->cut = *cut;
    if (!admission.is_due) {
        job->gate = starpu_task_create();
        job->gate->name = "queue";
    }
    tp_starpu_run_note(&job->run, tp_starpu_submit_tiles(&job->run, &job->cut, lists, job->gate));
    let_go(&admission, handle);
    return TP_OK;
}
