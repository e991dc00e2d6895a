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

/* Whether a beacon beats the ordinary wait for a transfer that has just gone into the queue. */
bool tp_beacon_suits(const tp_queue *queue, int64_t bytes);

/* Notes such a transfer, for a wait that may follow. */
void tp_beacon_expect(tp_queue *queue, int64_t bytes);

/* Whether a short transfer went in so lately that a beacon will beat the ordinary wait. */
bool tp_beacon_is_timely(const tp_queue *queue);

/* A beacon that a stream will light when it has done its present work. */
struct tp_watch {
    const tp_signal *signal; /* NULL if there is none */
    uint32_t value;
};

/* A beacon must suit or be timely, and the stream must not be captured. */
struct tp_watch tp_beacon_place(tp_queue *queue);

/* True if the beacon soon lights up. */
bool tp_beacon_watch(struct tp_watch watch);

/* Waits for the queue's stream, by its beacon if that lights up soon. */
tp_status tp_beacon_wait(tp_queue *queue, struct tp_watch watch);

static inline tp_status tp_queue_finish_stream(tp_queue *queue, bool by_beacon)
{
    return tp_beacon_wait(queue, by_beacon ? tp_beacon_place(queue) : (struct tp_watch){});
}

#endif
