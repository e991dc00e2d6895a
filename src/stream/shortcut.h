/* Chooses how a plain transfer travels, if it needs no plan. */
#ifndef TP_STREAM_SHORTCUT_H
#define TP_STREAM_SHORTCUT_H

#include "graphs/plain.h"
#include "src/queue.h"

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

/* False if the transfer is better planned, or if its memory is not what it claims to be. */
bool tp_shortcut_find(const struct tp_plain *plain, const tp_queue *queue,
                      struct tp_shortcut *shortcut);

#endif
