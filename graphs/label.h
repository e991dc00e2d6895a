/* What a task is called in printed plans and in traces. */
#ifndef TP_GRAPHS_LABEL_H
#define TP_GRAPHS_LABEL_H

#include <stdint.h>

enum tp_task_kind {
    TP_TASK_PACK,
    TP_TASK_H2D,
    TP_TASK_D2H,
    TP_TASK_COPY,
    TP_TASK_TRANSPOSE,
    TP_TASK_UNPACK,
    TP_TASK_FILL,  /* all the tasks that write one tile of a solver */
    TP_TASK_DRAIN, /* or read it */
    TP_TASK_KINDS
};

/* That of a task which goes from one end to the other in one step. */
static inline enum tp_task_kind tp_move_kind(bool transposes, bool from_host, bool to_host)
{
    if (transposes)
        return TP_TASK_TRANSPOSE;
    if (from_host == to_host)
        return TP_TASK_COPY;
    return from_host ? TP_TASK_H2D : TP_TASK_D2H;
}

struct tp_label {
    enum tp_task_kind kind;
    uint64_t tile;
};

/* Traces have room for one number, and show it in hexadecimal. */
static inline uint64_t tp_tile_number(int64_t i, int64_t j)
{
    return (uint64_t)i << 32 | (uint32_t)j;
}

const char *tp_task_name(enum tp_task_kind kind);

/* As 0xRRGGBB. */
uint32_t tp_task_colour(enum tp_task_kind kind);

#endif
