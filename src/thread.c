#include "src/thread.h"

#include "graphs/status.h"

#include <sched.h>
#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

tp_status tp_thread_start(pthread_t *thread, const char *name, void *(*run)(void *), void *argument)
{
    sigset_t asynchronous, before;
    sigfillset(&asynchronous);
    /* A fault goes to the thread that caused it, and would kill the process if it were blocked. */
    sigdelset(&asynchronous, SIGSEGV);
    sigdelset(&asynchronous, SIGBUS);
    pthread_sigmask(SIG_SETMASK, &asynchronous, &before);
    const int error = pthread_create(thread, NULL, run, argument);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (error)
        return tp_fail(TP_ERROR_MEMORY, "cannot start a thread: %s", strerror(error));
    pthread_setname_np(*thread, name);
    return TP_OK;
}

struct errand {
    void (*run)(void *);
    void *argument;
};

/* Held during an errand, so that exit does not unload the driver under it. */
static pthread_mutex_t errand_lock = PTHREAD_MUTEX_INITIALIZER;
static bool is_exiting;

static void end_errands(void)
{
    pthread_mutex_lock(&errand_lock);
    is_exiting = true;
    pthread_mutex_unlock(&errand_lock);
}

static void watch_for_exit(void)
{
    atexit(end_errands);
}

void tp_thread_expect_errands(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_for_exit);
}

static void *run_errand(void *argument)
{
    struct errand *errand = argument;
    pthread_mutex_lock(&errand_lock);
    if (!is_exiting)
        errand->run(errand->argument);
    pthread_mutex_unlock(&errand_lock);
    free(errand);
    return NULL;
}

void tp_thread_send_errand(void (*run)(void *), void *argument)
{
    struct errand *errand = malloc(sizeof *errand);
    if (!errand)
        return;
    *errand = (struct errand){run, argument};
    pthread_t thread;
    if (tp_thread_start(&thread, "tp-errand", run_errand, errand) == TP_OK)
        pthread_detach(thread);
    else
        free(errand);
}

void tp_thread_finish_errand(void)
{
    pthread_mutex_lock(&errand_lock);
    pthread_mutex_unlock(&errand_lock);
}

int tp_usable_cores(void)
{
    cpu_set_t cores;
    if (sched_getaffinity(0, sizeof cores, &cores) != 0)
        return (int)sysconf(_SC_NPROCESSORS_ONLN); /* more than a cpu_set_t holds */
    return CPU_COUNT(&cores);
}

int64_t tp_now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}
