/* The sizes of a transfer's elements, and what is done to them on the way. */
#ifndef TP_GRAPHS_ELEMENT_H
#define TP_GRAPHS_ELEMENT_H

#include "graphs/move.h"

#include <tilepipe/transfer.h>

enum tp_side { TP_SRC, TP_DST, TP_SIDES };

static inline enum tp_side tp_other_side(enum tp_side side)
{
    return side == TP_SRC ? TP_DST : TP_SRC;
}

static inline bool tp_type_is_complex(tp_type type)
{
    return type == TP_COMPLEX_FLOAT || type == TP_COMPLEX_DOUBLE;
}

/* Of a real or an imaginary part. */
static inline int64_t tp_type_real_size(tp_type type)
{
    return type == TP_FLOAT || type == TP_COMPLEX_FLOAT ? sizeof(float) : sizeof(double);
}

static inline tp_type tp_side_type(const tp_transfer *transfer, enum tp_side side)
{
    return side == TP_DST && transfer->dst_type != TP_UNTYPED ? transfer->dst_type
                                                              : transfer->src_type;
}

static inline int64_t tp_side_size(const tp_transfer *transfer, enum tp_side side)
{
    const tp_type type = tp_side_type(transfer, side);
    if (type == TP_UNTYPED)
        return transfer->elem_size;
    return tp_type_real_size(type) * (tp_type_is_complex(type) ? 2 : 1);
}

/* The effects, of TP_ARITHMETIC, that one task on each element's way must have. */
static inline uint64_t tp_transfer_arithmetic(const tp_transfer *transfer)
{
    const int64_t src = tp_side_size(transfer, TP_SRC), dst = tp_side_size(transfer, TP_DST);
    const bool conjugates =
        transfer->op == TP_CONJ_TRANSPOSE && tp_type_is_complex(transfer->src_type);
    return (conjugates ? TP_CONJUGATES : 0) | (dst < src ? TP_NARROWS : 0) |
           (dst > src ? TP_WIDENS : 0);
}

static inline bool tp_transfer_reports_overflow(const tp_transfer *transfer)
{
    return transfer->overflow && tp_transfer_arithmetic(transfer) & TP_NARROWS;
}

#endif
