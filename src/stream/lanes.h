/* The streams beside a queue's own, on which its tasks overlap, and the events that join them. */
#ifndef TP_STREAM_LANES_H
#define TP_STREAM_LANES_H

#include "src/device/driver.h"

/* Lane 0 stands in for the queue's own stream while a graph is captured, since that stream may be
 * one that cannot be. */
enum { TP_LANES = 4 };

struct tp_lanes {
    int gpu, open;
    struct tp_stream stream[TP_LANES];
    tp_event *fence; /* for a record that is awaited at once */
    tp_event **spare_events;
    int spare_count, event_count;
};

/* Call tp_lanes_close() afterwards, also on failure. */
tp_status tp_lanes_open(struct tp_lanes *lanes, const struct tp_driver *driver, int gpu);
/* The streams take tens of microseconds to make, and many queues never need them. */
tp_status tp_lanes_ensure_streams(struct tp_lanes *lanes, const struct tp_driver *driver);

void tp_lanes_close(struct tp_lanes *lanes, const struct tp_driver *driver);

tp_status tp_lanes_take_event(struct tp_lanes *lanes, const struct tp_driver *driver,
                              tp_event **event);
void tp_lanes_return_event(struct tp_lanes *lanes, tp_event *event);

/* Puts the later work of `later` after the present work of `earlier`, one of these lanes. */
tp_status tp_lanes_order(const struct tp_lanes *lanes, const struct tp_driver *driver,
                         struct tp_stream earlier, struct tp_stream later);

#endif
