/* The arithmetic of layouts, and the checks on a transfer's description. */
#ifndef TP_GRAPHS_LAYOUT_H
#define TP_GRAPHS_LAYOUT_H

#include "graphs/tuning.h"

#include <tilepipe/transfer.h>

enum tp_side { TP_SRC, TP_DST, TP_SIDES };

static inline const tp_layout *tp_side_layout(const tp_transfer *transfer, enum tp_side side)
{
    return side == TP_SRC ? &transfer->src : &transfer->dst;
}

/* Whether this side's rows are the source's columns. */
static inline bool tp_side_is_turned(const tp_transfer *transfer, enum tp_side side)
{
    return side == TP_DST && transfer->op == TP_TRANSPOSE;
}

static inline int64_t tp_transfer_nb(const tp_transfer *transfer)
{
    return transfer->nb > 0 ? transfer->nb : TP_DEFAULT_NB;
}

static inline int tp_layout_parts(const tp_layout *layout)
{
    return layout->rows.parts * layout->cols.parts;
}

static inline int tp_cycle_part(tp_cycle cycle, int64_t index)
{
    return cycle.parts == 1 ? 0 : (int)(index / cycle.block % cycle.parts);
}

/* Where an index lies within its part. */
static inline int64_t tp_cycle_local(tp_cycle cycle, int64_t index)
{
    if (cycle.parts == 1)
        return index;
    return index / cycle.block / cycle.parts * cycle.block + index % cycle.block;
}

/* Bytes from a part's first element to the end of its last; 0 if it holds none. */
int64_t tp_part_span(const tp_transfer *transfer, enum tp_side side, int part);

/* Checks that each part that holds elements has a pointer, and is on the host or a known device. */
tp_status tp_transfer_check_parts(const tp_transfer *transfer, int devices);

#endif
