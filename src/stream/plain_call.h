/* A call that needs no plan, as blocks that each take a shortcut on one of its queues. */
#ifndef TP_STREAM_PLAIN_CALL_H
#define TP_STREAM_PLAIN_CALL_H

#include "src/stream/barrier.h"
#include "src/stream/shortcut.h"

struct tp_block {
    tp_queue *queue;
    struct tp_shortcut shortcut;
};

struct tp_plain_call {
    tp_context *context;
    enum tp_return when;
    struct tp_ordering ordering;
    struct tp_place far; /* of the latest block */
    int block_count;
    struct tp_block blocks[TP_MAX_DEVICES];

    /* These belong to its run. */
    struct tp_loan chunk; /* of the first block's device, for all that the caller stages */
    char *snapshot;       /* NULL unless it takes one; has room for what the driver stages */
    int issued;
};

/* False if the transfer is better planned. What the caller stages is less than TP_LONE_BYTES. */
bool tp_plain_call_find(struct tp_plain_call *call, const tp_transfer *transfer,
                        tp_queue *const queues[], int count, enum tp_return when);

#endif
