/* Pointing transfers at other buffers of the same shape. */
#ifndef TP_GRAPHS_BINDING_H
#define TP_GRAPHS_BINDING_H

#include <tilepipe/recording.h>

/* Changes the transfers' pointers, and those in their tables, which must be their own. After a
 * failure, some may have been changed. */
tp_status tp_bindings_apply(const tp_binding bindings[], int binding_count, int devices,
                            tp_transfer transfers[], int count);

#endif
