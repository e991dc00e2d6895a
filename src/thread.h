/* The library's own threads. */
#ifndef TP_THREAD_H
#define TP_THREAD_H

#include <tilepipe/status.h>

#include <pthread.h>
#include <stdint.h>

/* The thread blocks signals, so that the application's handlers stay on its own threads. */
tp_status tp_thread_start(pthread_t *thread, const char *name, void *(*run)(void *),
                          void *argument);

/* An errand runs soon on a thread of its own, for a driver's callback that needs the driver. It is
 * dropped if the process is exiting, which is known only if errands were expected before then. */
void tp_thread_expect_errands(void);
void tp_thread_send_errand(void (*run)(void *), void *argument);

/* Waits for the errand that is running, if any is. */
void tp_thread_finish_errand(void);

/* The cores that this thread may run on. */
int tp_usable_cores(void);

int64_t tp_now_ns(void);

#endif
