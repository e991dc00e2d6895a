/* StarPU itself. tilepipe is a guest in one that the application started, and holds a reference
 * only while it submits, so that the application's shutdown is the last. Otherwise it is the
 * host. */
#ifndef TP_STARPU_RUNTIME_H
#define TP_STARPU_RUNTIME_H

#include <tilepipe/status.h>

/* Takes a reference, for submitting tasks. On success, call tp_starpu_leave() afterwards. */
tp_status tp_starpu_enter(void);
void tp_starpu_leave(void);

/* Gives up a host's reference, if `is_idle` says so while nobody can enter. */
void tp_starpu_stop_if(bool (*is_idle)(void));

/* Whether tilepipe started it, and left a core without a worker. */
bool tp_starpu_spares_a_core(void);

/* A trace ends with StarPU, and the next one would overwrite it. */
bool tp_starpu_is_tracing(void);

/* False where waiting for a task would hang: in another task, and while StarPU is paused. */
bool tp_starpu_can_be_waited_for(void);

#endif
