#include "graphs/ring.h"

#include "graphs/tuning.h"

static int64_t staged_slot_bytes(int64_t share, int64_t elem_size)
{
    const int64_t wanted = tp_max(share / TP_STAGED_PIECES, elem_size);
    int64_t bytes = TP_LEAST_SLOT_BYTES;
    while (bytes < wanted && bytes < TP_CHUNK_BYTES)
        bytes *= 2;
    return bytes;
}

static void open_ring(struct tp_ring *ring, const struct tp_plan_request *request, int worker,
                      enum tp_ring_kind kind, bool staged)
{
    const tp_transfer *transfer = request->transfer;
    const int64_t share = tp_ceil_div(tp_transfer_bytes(transfer), request->worker_count);
    int64_t slot_bytes = staged ? staged_slot_bytes(share, transfer->elem_size) : TP_CHUNK_BYTES;

    /* Pieces do not fill their slots, and one piece may need two of them. */
    const int64_t bytes =
        tp_min(tp_ceil_div(share, slot_bytes) + 1, TP_RING_MAX_SLOTS) * slot_bytes;
    const int wanted = (int)tp_min(tp_ceil_div(bytes, TP_CHUNK_BYTES), request->ring_chunks);
    uintptr_t chunks[TP_RING_MAX_CHUNKS];
    const int lent = request->lend(request->lender, worker, kind, wanted, chunks);

    /* With less memory than wanted, smaller slots keep the pipeline full. */
    while (lent > 0 && lent < wanted && lent * (TP_CHUNK_BYTES / slot_bytes) < 3)
        slot_bytes /= 2;

    ring->slot_bytes = slot_bytes;
    ring->next = ring->slots = 0;
    for (int c = 0; c < lent; c++)
        for (int64_t at = 0; at < TP_CHUNK_BYTES && ring->slots < TP_RING_MAX_SLOTS;
             at += slot_bytes) {
            ring->address[ring->slots] = chunks[c] + (uintptr_t)at;
            ring->last_reader[ring->slots++] = TP_NONE;
        }
}

struct tp_ring *tp_rings_get(struct tp_rings *rings, const struct tp_plan_request *request,
                             int worker, enum tp_ring_kind kind, bool staged)
{
    struct tp_ring *ring = &rings->ring[kind][worker];
    if (!(rings->opened[kind] & 1U << worker)) {
        rings->opened[kind] |= 1U << worker;
        open_ring(ring, request, worker, kind, staged);
    }
    return ring->slots > 0 && ring->slot_bytes >= request->transfer->elem_size ? ring : NULL;
}

int tp_ring_take(struct tp_ring *ring)
{
    const int slot = ring->next;
    ring->next = (slot + 1) % ring->slots;
    return slot;
}
