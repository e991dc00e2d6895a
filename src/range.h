/* Named ranges on the calling thread, which Nsight shows, and projects onto the GPU's work that was
 * issued in them. They cost a few nanoseconds unless a tool is attached. */
#ifndef TP_RANGE_H
#define TP_RANGE_H

#include "graphs/label.h"

void tp_range_open(struct tp_label label);
void tp_range_close(void);

#endif
