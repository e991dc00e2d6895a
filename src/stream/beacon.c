#include "src/stream/beacon.h"

#include "src/context.h"
#include "src/queue.h"
#include "src/thread.h"

#include <string.h>

enum { BEACONS = 64, MOST_BYTES = 2 << 20, TIMELY_NS = 2000, WATCH_NS = 80000 };

/* Each use has a value of its own, so two uses that share a beacon can only miss it. */
struct tp_beacon {
    alignas(64) tp_signal value;
};

void tp_beacons_prepare(struct tp_beacons *beacons, const struct tp_driver *driver, int gpu)
{
    const size_t bytes = BEACONS * sizeof(struct tp_beacon);
    void *memory;
    struct tp_beacon *none = nullptr;
    if (beacons->all || driver->is_host ||
        driver->allocate(gpu, TP_MEMORY_PINNED, bytes, &memory) != TP_OK)
        return;
    if (!atomic_compare_exchange_strong(&beacons->all, &none, memset(memory, 0, bytes)))
        driver->release(TP_MEMORY_PINNED, memory);
}

void tp_beacons_destroy(struct tp_beacons *beacons, const struct tp_driver *driver)
{
    if (beacons->all)
        driver->release(TP_MEMORY_PINNED, beacons->all);
}

bool tp_beacon_suits(const tp_queue *queue, int64_t bytes)
{
    return bytes > 0 && bytes <= MOST_BYTES && queue->context->beacons.all;
}

void tp_beacon_expect(tp_queue *queue, int64_t bytes)
{
    atomic_store_explicit(&queue->short_transfer_ns,
                          tp_beacon_suits(queue, bytes) ? tp_now_ns() : 0, memory_order_relaxed);
}

bool tp_beacon_is_timely(const tp_queue *queue)
{
    const int64_t issued_ns = queue->short_transfer_ns;
    return issued_ns != 0 && tp_now_ns() - issued_ns < TIMELY_NS;
}

struct tp_watch tp_beacon_place(tp_queue *queue)
{
    struct tp_beacons *beacons = &queue->context->beacons;
    const uint32_t value = ++beacons->lit;
    tp_signal *signal = &beacons->all[value % BEACONS].value;
    if (*signal == value || queue->context->driver->signal(queue->stream, signal, value) != TP_OK)
        return (struct tp_watch){};
    return (struct tp_watch){signal, value};
}

bool tp_beacon_watch(struct tp_watch watch)
{
    if (!watch.signal)
        return false;
    const int64_t deadline = tp_now_ns() + WATCH_NS;
    while (*watch.signal != watch.value)
        if (tp_now_ns() > deadline)
            return false;
    return true;
}

tp_status tp_beacon_wait(tp_queue *queue, struct tp_watch watch)
{
    return tp_beacon_watch(watch) ? TP_OK
                                  : queue->context->driver->stream_finish(queue->stream, nullptr);
}
