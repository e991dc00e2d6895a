/* Sorts a list of transfers into levels. Those in one level touch none of each other's writes, so
 * they can be one plan; those that do keep their order, in different levels. */
#ifndef TP_GRAPHS_ORDER_H
#define TP_GRAPHS_ORDER_H

#include <tilepipe/transfer.h>

struct tp_rank {
    int32_t level;
    bool follows_other_devices; /* so the order of its own device's stream is not enough */
};

/* The transfers must be valid. Levels start at 0, and none is left out. */
tp_status tp_order_transfers(const tp_transfer transfers[], int count, struct tp_rank ranks[]);

#endif
