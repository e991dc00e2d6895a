#include "src/stream/relay.h"

#include "src/thread.h"

#include <sched.h>
#include <stdlib.h>
#include <unistd.h>
#include <utlist.h>

/* A relay that makes no progress for this long is behind other transfers, or its GPU is lost. */
enum { PATIENCE_NS = 2000000, NAP_US = 100 };

struct leg {
    struct tp_move move;
    struct tp_label label;
    uint32_t awaited, gate, own; /* signals */
    struct leg *_Atomic next;    /* in its slot */
};

struct tp_relay {
    struct tp_relay_thread *thread;
    struct tp_latch *latch;
    struct tp_signals *signals;
    atomic_int references;
    atomic_bool sealed;
    struct leg *_Atomic first[TP_PINNED_SLOTS];
    struct leg *last[TP_PINNED_SLOTS];

    /* The thread's own, while the relay runs. */
    struct tp_relay *next;
    int32_t finished;
    struct cursor {
        struct leg *_Atomic *leg;
        bool posted;
        struct tp_pool_job job;
    } cursors[TP_PINNED_SLOTS];

    _Atomic int32_t count;
    struct leg legs[];
};

void tp_relay_retain(struct tp_relay *relay)
{
    relay->references++;
}

void tp_relay_release(void *argument)
{
    struct tp_relay *relay = argument;
    if (--relay->references == 0)
        free(relay);
}

void tp_relay_add(struct tp_relay *relay, const struct tp_move *move, struct tp_label label,
                  int32_t index, int slot, int32_t after, bool is_gated)
{
    struct leg *leg = &relay->legs[relay->count++];
    leg->move = *move;
    leg->label = label;
    leg->awaited = tp_signal_of(after);
    leg->own = tp_signal_of(index);
    leg->gate = is_gated ? leg->own : 0;
    *(relay->last[slot] ? &relay->last[slot]->next : &relay->first[slot]) = leg;
    relay->last[slot] = leg;
}

void tp_relay_seal(struct tp_relay *relay)
{
    relay->sealed = true;
}

void tp_relay_wait(const struct tp_relay *relay)
{
    while (relay->references > 1 && !relay->latch->is_closed)
        usleep(NAP_US);
}

void tp_relay_start_once(void *argument)
{
    struct tp_relay *relay = argument;
    struct tp_relay_thread *thread = relay->thread;
    if (!tp_latch_enter(relay->latch)) {
        tp_relay_release(relay);
        return;
    }
    for (int s = 0; s < TP_PINNED_SLOTS; s++)
        relay->signals->to_cpu[s] = relay->signals->to_device[s] = 0;
    relay->signals->gates = 0;
    tp_pool_wake(thread->pool);
    pthread_mutex_lock(&thread->lock);
    relay->next = thread->arrivals;
    thread->arrivals = relay;
    pthread_cond_signal(&thread->has_arrivals);
    pthread_mutex_unlock(&thread->lock);
}

void tp_relay_start(void *argument)
{
    tp_relay_retain(argument);
    tp_relay_start_once(argument);
}

enum state { STALLED, MOVING, ENDED };

/* Once the last signal is given, a graph may start the relay again. So it is given last. */
static enum state advance(struct tp_relay *relay, struct tp_relay **link)
{
    const bool is_halted = relay->latch->is_closed || relay->thread->stopping;
    enum state state = STALLED;
    for (int s = 0; s < TP_PINNED_SLOTS; s++) {
        struct cursor *cursor = &relay->cursors[s];
        struct leg *leg = *cursor->leg;
        if (!leg)
            continue;
        if (!cursor->posted && !is_halted && relay->signals->to_cpu[s] >= leg->awaited &&
            relay->signals->gates >= leg->gate) {
            tp_pool_post(relay->thread->pool, &cursor->job, &leg->move, leg->label, true);
            cursor->posted = true;
        }
        if (!cursor->posted)
            continue;
        state = MOVING;
        if (!tp_pool_job_is_done(&cursor->job))
            continue;
        cursor->leg = &leg->next;
        cursor->posted = false;
        relay->finished++;
        const bool ends = relay->sealed && relay->finished == relay->count;
        if (ends)
            *link = relay->next;
        relay->signals->to_device[s] = leg->own;
        if (ends)
            return ENDED;
    }
    if (is_halted ? state == STALLED : relay->sealed && relay->finished == relay->count) {
        *link = relay->next;
        return ENDED;
    }
    return state;
}

/* Sleeps if nothing is running. */
static void admit_arrivals(struct tp_relay_thread *thread, struct tp_relay **running)
{
    pthread_mutex_lock(&thread->lock);
    while (!*running && !thread->arrivals && !thread->stopping)
        pthread_cond_wait(&thread->has_arrivals, &thread->lock);
    for (struct tp_relay *relay; (relay = thread->arrivals);) {
        thread->arrivals = relay->next;
        relay->finished = 0;
        for (int s = 0; s < TP_PINNED_SLOTS; s++)
            relay->cursors[s].leg = &relay->first[s];
        LL_PREPEND(*running, relay);
    }
    pthread_mutex_unlock(&thread->lock);
}

static bool advance_all(struct tp_relay **link)
{
    bool moved = false;
    for (struct tp_relay *relay; (relay = *link);) {
        const enum state state = advance(relay, link);
        moved |= state != STALLED;
        if (state == ENDED) {
            tp_latch_leave(relay->latch);
            tp_relay_release(relay);
        } else {
            link = &relay->next;
        }
    }
    return moved;
}

static void *serve(void *argument)
{
    struct tp_relay_thread *thread = argument;
    struct tp_relay *running = nullptr;
    int64_t last_move_ns = 0;
    while (running || thread->arrivals || !thread->stopping) {
        if (!running || thread->arrivals) {
            admit_arrivals(thread, &running);
            last_move_ns = tp_now_ns();
        }
        if (advance_all(&running))
            last_move_ns = tp_now_ns();
        if (tp_pool_help(thread->pool))
            continue;
        if (tp_now_ns() - last_move_ns < PATIENCE_NS)
            sched_yield();
        else
            usleep(NAP_US);
    }
    return nullptr;
}

tp_status tp_relay_create(struct tp_relay_thread *thread, struct tp_latch *latch,
                          struct tp_signals *signals, int32_t capacity, struct tp_relay **relay)
{
    pthread_mutex_lock(&thread->lock);
    const tp_status status =
        thread->running ? TP_OK : tp_thread_start(&thread->thread, "tp-relay", serve, thread);
    thread->running = status == TP_OK;
    pthread_mutex_unlock(&thread->lock);
    TP_TRY(status);

    *relay = calloc(1, sizeof **relay + (size_t)capacity * sizeof(struct leg));
    if (!*relay)
        return tp_fail_memory("a plan");
    (*relay)->thread = thread;
    (*relay)->latch = latch;
    (*relay)->signals = signals;
    (*relay)->references = 1;
    return TP_OK;
}

void tp_relay_thread_init(struct tp_relay_thread *thread, struct tp_pool *pool)
{
    *thread = (struct tp_relay_thread){
        .pool = pool, .lock = PTHREAD_MUTEX_INITIALIZER, .has_arrivals = PTHREAD_COND_INITIALIZER};
}

void tp_relay_thread_destroy(struct tp_relay_thread *thread)
{
    pthread_mutex_lock(&thread->lock);
    thread->stopping = true;
    pthread_cond_signal(&thread->has_arrivals);
    pthread_mutex_unlock(&thread->lock);
    if (thread->running)
        pthread_join(thread->thread, nullptr);
}
