/* What the preloaded library sets up at the first transfer of a process. */
#ifndef TP_PRELOAD_SESSION_H
#define TP_PRELOAD_SESSION_H

#include "src/preload/host_magma.h"

struct tp_preload {
    struct tp_host_magma magma;
    bool reports;
    tp_config config;
    tp_context *_Atomic context; /* NULL if every call is left to MAGMA */
};

const struct tp_preload *tp_preload_get(void);

/* Fails, and leaves all later calls to MAGMA, if the program has reset the device, which frees our
 * memory and streams. */
tp_status tp_preload_check_device(tp_context *context, int device);

/* Says on stderr why MAGMA gets a call. Only the first reason is given. */
void tp_preload_explain(const char *routine, const char *cause);

#endif
