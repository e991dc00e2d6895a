/* A child that is forked while a context exists has none of the library's threads, cannot use its
 * parent's CUDA, and may find any lock held. So its calls fail, and those that destroy do
 * nothing. */
#ifndef TP_FORK_H
#define TP_FORK_H

#include "graphs/status.h"

/* Adds to the number of contexts that exist, or are being made or ended. */
void tp_fork_count_uses(int change);

bool tp_is_forked(void);

static inline tp_status tp_check_not_forked(void)
{
    return tp_is_forked()
               ? tp_fail(TP_ERROR_DEVICE, "tilepipe cannot be used in a process that was "
                                          "forked while a context existed")
               : TP_OK;
}

#endif
