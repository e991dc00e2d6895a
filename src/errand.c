#include "src/errand.h"

#include "src/fork.h"
#include "src/thread.h"

#include <stdatomic.h>
#include <stdlib.h>

static struct tp_errand *_Atomic waiting;

/* Held during errands, so that exit does not unload the driver under them. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static bool is_exiting;

static void end_errands(void)
{
    if (tp_is_forked())
        return;
    pthread_mutex_lock(&lock);
    is_exiting = true;
    pthread_mutex_unlock(&lock);
}

static void watch_for_exit(void)
{
    atexit(end_errands);
}

void tp_errands_expect(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_for_exit);
}

void tp_errands_finish(void)
{
    pthread_mutex_lock(&lock);
    struct tp_errand *errand = is_exiting ? nullptr : atomic_exchange(&waiting, nullptr);
    for (struct tp_errand *next; errand; errand = next) {
        next = errand->next;
        errand->run(errand);
    }
    pthread_mutex_unlock(&lock);
}

static void *run_errands(void *unused)
{
    tp_errands_finish();
    return unused;
}

void tp_errand_send(struct tp_errand *errand)
{
    errand->next = waiting;
    while (!atomic_compare_exchange_weak(&waiting, &errand->next, errand))
        continue;
    pthread_t thread;
    if (tp_thread_start(&thread, "tp-errand", run_errands, nullptr) == TP_OK)
        pthread_detach(thread);
}
