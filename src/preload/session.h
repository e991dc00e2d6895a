/* What the preloaded library sets up at the first transfer of a process. */
#ifndef TP_PRELOAD_SESSION_H
#define TP_PRELOAD_SESSION_H

#include "src/preload/host_magma.h"

/* NULL if the call must be left to that MAGMA. */
tp_context *tp_preload_context(const struct tp_host_magma *magma, const struct tp_routine *routine);

/* That of the context. */
const tp_config *tp_preload_config(void);

bool tp_preload_reports(void);

/* Fails, and leaves all later calls to MAGMA, if the program has reset the device, which frees our
 * memory and streams. */
tp_status tp_preload_check_device(tp_context *context, int device);

/* Says on stderr why MAGMA gets a call. Only the first reason is given. */
void tp_preload_explain(const char *routine, const char *cause);

#endif
