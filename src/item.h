/* Turns a caller's transfer into an item that can be planned. */
#ifndef TP_ITEM_H
#define TP_ITEM_H

#include "graphs/plan.h"

/* Checks everything that can be wrong with a transfer, and finds out where its memory is. The item
 * shares the transfer's tables. */
tp_status tp_item_bind(struct tp_item *item, const tp_transfer *transfer, tp_context *context);

/* The same for one side alone, where the other's memory is not known yet. */
tp_status tp_item_bind_side(struct tp_item *item, const tp_transfer *transfer, enum tp_side side,
                            const tp_context *context);

#endif
