/* MAGMA's calls return no status, so failures go to stderr. */
#ifndef TP_MAGMA_REPORT_H
#define TP_MAGMA_REPORT_H

#include <magma_v2.h>
#include <tilepipe/tilepipe.h>

/* A routine, and where it was called from if that is known. */
struct tp_call {
    const char *routine;
    const char *func, *file;
    int line;
};

#define TP_THIS_CALL ((struct tp_call){.routine = __func__})
#define TP_CALL_FROM_SITE(name) ((struct tp_call){name, func, file, line})

void tp_magma_complain(struct tp_call call, const char *message);

/* Prints this thread's latest message if `status` is a failure. */
static inline bool tp_magma_succeeded(tp_status status, struct tp_call call)
{
    if (status != TP_OK)
        tp_magma_complain(call, tp_error_message());
    return status == TP_OK;
}

#endif
