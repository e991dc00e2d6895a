/* One pass over the memory that a transfer uses, which checks its pointers and lists its stores. */
#ifndef TP_GRAPHS_SURVEY_H
#define TP_GRAPHS_SURVEY_H

#include "graphs/store.h"

/* Of one side. Points into itself, so it cannot be copied. */
struct tp_survey {
    struct tp_listed_footprint *stores; /* those that are used; the owner of each is its part */
    size_t count;
    struct tp_listed_footprint few[TP_MAX_DEVICES];
};

/* Checks that each used store has a fitting pointer, and is on the host or a known device. The
 * transfer has passed tp_transfer_check(). On success, call tp_survey_release() afterwards. */
tp_status tp_survey_side(struct tp_survey *survey, const tp_transfer *transfer, enum tp_side side,
                         int devices);

/* Checks the whole transfer, surveys both sides, and refuses a destination that shares bytes with
 * the source or with itself. On success, release both afterwards. */
tp_status tp_survey_transfer(struct tp_survey surveys[TP_SIDES], const tp_transfer *transfer,
                             int devices);

void tp_survey_release(const struct tp_survey *survey);

#endif
