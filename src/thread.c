#include "src/thread.h"

#include "graphs/status.h"

#include <signal.h>
#include <string.h>
#include <time.h>

tp_status tp_thread_start(pthread_t *thread, const char *name, void *(*run)(void *), void *argument)
{
    sigset_t asynchronous, before;
    sigfillset(&asynchronous);
    /* A fault goes to the thread that caused it, and would kill the process if it were blocked. */
    sigdelset(&asynchronous, SIGSEGV);
    sigdelset(&asynchronous, SIGBUS);
    pthread_sigmask(SIG_SETMASK, &asynchronous, &before);
    const int error = pthread_create(thread, nullptr, run, argument);
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
    if (error)
        return tp_fail(TP_ERROR_MEMORY, "cannot start a thread: %s", strerror(error));
    pthread_setname_np(*thread, name);
    return TP_OK;
}

int64_t tp_now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}
