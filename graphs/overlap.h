#ifndef TP_GRAPHS_OVERLAP_H
#define TP_GRAPHS_OVERLAP_H

#include <tilepipe/transfer.h>

/* Checks all that can be wrong with a transfer's description and its pointers. That includes a
 * destination which shares bytes with the source, or two of whose stores have the same memory. */
tp_status tp_transfer_check_all(const tp_transfer *transfer, int devices);

#endif
