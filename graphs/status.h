/* Failing with a message. The function that knows the cause explains it; its callers pass it on. */
#ifndef TP_GRAPHS_STATUS_H
#define TP_GRAPHS_STATUS_H

#include <tilepipe/status.h>

enum { TP_MESSAGE_BYTES = 320 };

struct tp_message {
    char text[TP_MESSAGE_BYTES];
};

/* A copy of this thread's latest message. */
struct tp_message tp_message_keep(void);

[[gnu::format(printf, 1, 2)]] void tp_set_message(const char *format, ...);

/* A macro, so that analysers see which status comes back. */
#define tp_fail(status, ...) (tp_set_message(__VA_ARGS__), (tp_status)(status))

#define tp_fail_memory(what) tp_fail(TP_ERROR_MEMORY, "out of memory for %s", what)
#define tp_fail_null(name) tp_fail(TP_ERROR_ARGUMENT, "%s is NULL", name)

static inline tp_status tp_first_failure(tp_status first, tp_status second)
{
    return first != TP_OK ? first : second;
}

/* Returns from the calling function if `call` fails. */
#define TP_TRY(call)                     \
    do {                                 \
        const tp_status tried_ = (call); \
        if (tried_ != TP_OK)             \
            return tried_;               \
    } while (0)

#endif
