/* Chooses how a plain transfer travels, if it needs no plan. */
#ifndef TP_STREAM_SHORTCUT_H
#define TP_STREAM_SHORTCUT_H

#include "graphs/plain.h"
#include "src/stream/executor.h"

enum tp_staging {
    TP_NOT_STAGED,
    TP_STAGED_BY_DRIVER, /* whose copy takes pageable memory */
    TP_STAGED_BY_CALLER, /* through one slot, which is at address 0 in the moves */
};

struct tp_shortcut {
    enum tp_side far_side; /* the host's, or the source if there is none */
    enum tp_staging staging;
    struct tp_move device_move, caller_move;
    enum tp_task_kind kind; /* of the device's move */
    bool by_kernel;
};

static inline bool tp_shortcuts_are_allowed(const struct tp_settings *settings, enum tp_return when)
{
    return settings->fuse &&
           (settings->executor == TP_EXECUTOR_STREAM ||
            (settings->executor == TP_EXECUTOR_STARPU && when == TP_RETURN_HOST_FREE));
}

/* For a stream on `gpu`. False if the transfer is better planned, or if its memory is not what it
 * claims to be. `far`, at first zeros, keeps the far side's memory for the call's next block. */
bool tp_shortcut_find(const struct tp_plain *plain, const tp_context *context, int gpu,
                      struct tp_place *far, struct tp_shortcut *shortcut);

/* The same on a GPU, but true only if the driver's copy does all, with nothing before or after it.
 * `latest`, at first zeros, keeps the memory that was located last, to spare the next lookup. */
bool tp_shortcut_find_copy(const struct tp_plain *plain, const tp_context *context,
                           struct tp_place *latest, struct tp_shortcut *shortcut);

/* Whether all of that side is in the memory of `gpu`. */
bool tp_plain_is_on_gpu(const struct tp_plain *plain, enum tp_side side, const tp_context *context,
                        int gpu);

/* Puts the device's move on the stream. */
tp_status tp_shortcut_issue(const struct tp_shortcut *shortcut, const struct tp_driver *driver,
                            struct tp_stream stream);

#endif
