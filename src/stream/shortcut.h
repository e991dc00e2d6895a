/* Chooses how a plain transfer travels, if it needs no plan. */
#ifndef TP_STREAM_SHORTCUT_H
#define TP_STREAM_SHORTCUT_H

#include "graphs/plain.h"
#include "src/context.h"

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

/* For a stream on `gpu`. False if the transfer is better planned, or if its memory is not what it
 * claims to be. */
bool tp_shortcut_find(const struct tp_plain *plain, const tp_context *context, int gpu,
                      struct tp_shortcut *shortcut);

/* Puts the device's move on the stream. */
tp_status tp_shortcut_issue(const struct tp_shortcut *shortcut, const struct tp_driver *driver,
                            struct tp_stream stream);

#endif
