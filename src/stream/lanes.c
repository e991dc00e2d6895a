#include "src/stream/lanes.h"

#include <stdlib.h>

tp_status tp_lanes_open(struct tp_lanes *lanes, const struct tp_driver *driver, int gpu)
{
    lanes->gpu = gpu;
    return driver->event_create(gpu, false, &lanes->fence);
}

tp_status tp_lanes_ensure_streams(struct tp_lanes *lanes, const struct tp_driver *driver)
{
    for (; lanes->open < TP_LANES; lanes->open++)
        TP_TRY(
            driver->stream_create(lanes->gpu, TP_STREAM_INDEPENDENT, &lanes->stream[lanes->open]));
    return TP_OK;
}

void tp_lanes_close(struct tp_lanes *lanes, const struct tp_driver *driver)
{
    for (int lane = 0; lane < lanes->open; lane++)
        driver->stream_destroy(lanes->stream[lane]);
    if (lanes->fence)
        driver->event_destroy(lanes->fence);
    for (int e = 0; e < lanes->spare_count; e++)
        driver->event_destroy(lanes->spare_events[e]);
    free((void *)lanes->spare_events);
    *lanes = (struct tp_lanes){};
}

tp_status tp_lanes_take_event(struct tp_lanes *lanes, const struct tp_driver *driver,
                              tp_event **event)
{
    if (lanes->spare_count > 0) {
        *event = lanes->spare_events[--lanes->spare_count];
        return TP_OK;
    }
    /* Making room now means that returning the event cannot fail. */
    void *room =
        realloc((void *)lanes->spare_events, (size_t)(lanes->event_count + 1) * sizeof(tp_event *));
    if (!room)
        return tp_fail_memory("an event");
    lanes->spare_events = room;
    TP_TRY(driver->event_create(lanes->gpu, false, event));
    lanes->event_count++;
    return TP_OK;
}

void tp_lanes_return_event(struct tp_lanes *lanes, tp_event *event)
{
    lanes->spare_events[lanes->spare_count++] = event;
}

tp_status tp_lanes_order(const struct tp_lanes *lanes, const struct tp_driver *driver,
                         struct tp_stream earlier, struct tp_stream later)
{
    TP_TRY(driver->record(earlier, lanes->fence));
    return driver->await(later, lanes->fence);
}
