/* Lets threads at some memory until it is closed, for good. */
#ifndef TP_LATCH_H
#define TP_LATCH_H

#include <sched.h>
#include <stdatomic.h>

struct tp_latch {
    atomic_int inside;
    atomic_bool is_closed;
};

static inline void tp_latch_leave(struct tp_latch *latch)
{
    latch->inside--;
}

/* If this returns true, call tp_latch_leave() afterwards. */
static inline bool tp_latch_enter(struct tp_latch *latch)
{
    latch->inside++;
    if (!latch->is_closed)
        return true;
    tp_latch_leave(latch);
    return false;
}

/* Returns when nobody is inside. */
static inline void tp_latch_close(struct tp_latch *latch)
{
    latch->is_closed = true;
    while (latch->inside > 0)
        sched_yield();
}

#endif
