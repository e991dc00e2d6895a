/* A quicker way to see a short transfer end: the stream writes a word of pinned memory, and the
 * caller watches it. That takes a microsecond less than CUDA's own wait, of some eight in all. */
#ifndef TP_STREAM_BEACON_H
#define TP_STREAM_BEACON_H

#include "src/device/driver.h"

struct tp_beacons {
    struct tp_beacon *_Atomic all;
    _Atomic uint32_t lit;
};

/* Without memory there are no beacons, and waits take the ordinary way. */
void tp_beacons_prepare(struct tp_beacons *beacons, const struct tp_driver *driver, int gpu);
void tp_beacons_destroy(struct tp_beacons *beacons, const struct tp_driver *driver);

/* Notes that a transfer of `bytes` has just gone into the queue's stream. */
void tp_beacon_expect(tp_queue *queue, int64_t bytes);

/* Whether a short transfer went in so lately that a beacon will beat the ordinary wait. */
bool tp_beacon_is_timely(const tp_queue *queue);

/* True if the stream, which must not be captured, soon finished all of its work. */
bool tp_beacon_sees_end(tp_queue *queue);

/* Waits for a stream that is not captured, by beacon if that is timely. */
tp_status tp_queue_finish_stream(tp_queue *queue);

#endif
