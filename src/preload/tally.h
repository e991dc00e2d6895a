/* What TILEPIPE_REPORT=1 prints at exit. */
#ifndef TP_PRELOAD_TALLY_H
#define TP_PRELOAD_TALLY_H

#include "src/preload/routine.h"

void tp_tally_handled(struct tp_routine *routine, int64_t bytes, int64_t ns);
void tp_tally_passed_on(struct tp_routine *routine);

/* For a forked child, whose report is its own. */
void tp_tally_reset(void);

#endif
