#include "graphs/ring.h"

#include "graphs/tuning.h"

static int64_t power_of_two_near(int64_t wanted, int64_t least, int64_t most)
{
    int64_t bytes = least;
    while (bytes < wanted && bytes < most)
        bytes *= 2;
    return bytes;
}

/* A slot that is larger than a chunk spans chunks that lie end to end. */
static void carve(struct tp_ring *ring, const struct tp_lent_chunk chunks[], int count)
{
    ring->slots = 0;
    for (int first = 0, end = 1; first < count; first = end++) {
        while (end < count && !chunks[end].starts_allocation &&
               chunks[end].address == chunks[end - 1].address + TP_CHUNK_BYTES)
            end++;
        const int64_t fit = (end - first) * TP_CHUNK_BYTES / ring->slot_bytes;
        for (int64_t s = 0; s < fit && ring->slots < TP_RING_MAX_SLOTS; s++) {
            ring->address[ring->slots] = chunks[first].address + (uintptr_t)(s * ring->slot_bytes);
            ring->last_reader[ring->slots++] = TP_NONE;
        }
    }
}

/* Of the elements that a slot could hold. */
static int64_t largest_element(const struct tp_plan_request *request)
{
    int64_t largest = 1;
    for (int i = 0; i < request->item_count; i++) {
        const int64_t size = tp_side_size(&request->items[i].transfer, TP_SRC);
        if (size <= TP_MOST_SCRATCH_SLOT_BYTES)
            largest = tp_max(largest, size);
    }
    return largest;
}

static bool shares_its_gpu(const struct tp_plan_request *request, int worker)
{
    for (int w = 0; w < request->worker_count; w++)
        if (w != worker && request->workers[w].gpu == request->workers[worker].gpu)
            return true;
    return false;
}

/* Workers that share a GPU take less of its scratch, or the last of them would get only crumbs. A
 * lone one halves a download, so that the link starts before its kernels have ended. */
static int64_t unstaged_piece(const struct tp_plan_request *request, struct tp_ring_name name,
                              int64_t share)
{
    if (shares_its_gpu(request, name.worker))
        return tp_min(share, TP_MOST_SCRATCH_SLOT_BYTES / 2);
    return name.far_side == TP_DST ? share / 2 : share;
}

static void open_ring(struct tp_ring *ring, const struct tp_plan_request *request,
                      struct tp_ring_name name, const tp_transfer *transfer, bool staged)
{
    const int64_t share = tp_ceil_div(request->bytes, request->worker_count);
    const bool is_large = !staged && request->fuse;
    const int64_t piece =
        tp_max(is_large ? unstaged_piece(request, name, share) : share / TP_STAGED_PIECES,
               largest_element(request));
    ring->slot_bytes =
        is_large ? power_of_two_near(piece, TP_LEAST_SCRATCH_SLOT_BYTES, TP_MOST_SCRATCH_SLOT_BYTES)
                 : power_of_two_near(piece,
                                     TP_LEAST_SLOT_BYTES * (tp_transfer_crosses(transfer) ? 2 : 1),
                                     TP_CHUNK_BYTES);

    /* Pieces do not fill their slots, and one piece may need two of them. */
    const int64_t slots = tp_min(tp_ceil_div(share, ring->slot_bytes) + 1,
                                 is_large ? TP_LARGE_SLOTS : TP_RING_MAX_SLOTS);
    const int wanted = (int)tp_min(tp_ceil_div(slots * ring->slot_bytes, TP_CHUNK_BYTES),
                                   is_large ? TP_RING_MAX_CHUNKS : request->staffing.ring_chunks);
    struct tp_lent_chunk chunks[TP_RING_MAX_CHUNKS];
    const int lent = request->lender.ring(request->lender.self, name, wanted, chunks);

    /* With less memory than wanted, smaller slots keep the pipeline full. */
    const int64_t least_slots = tp_min(slots, staged ? 3 : 2);
    ring->next = 0;
    for (carve(ring, chunks, lent); lent > 0 && ring->slots < least_slots;
         carve(ring, chunks, lent))
        ring->slot_bytes /= 2;
}

struct tp_ring *tp_rings_get(struct tp_rings *rings, const struct tp_plan_request *request,
                             struct tp_ring_name name, const tp_transfer *transfer, bool staged)
{
    struct tp_ring *ring = &rings->ring[name.kind][name.far_side][name.worker];
    uint32_t *opened = &rings->opened[name.kind][name.far_side];
    if (!(*opened & 1U << name.worker) || (name.is_vital && ring->slots == 0)) {
        *opened |= 1U << name.worker;
        open_ring(ring, request, name, transfer, staged);
    }
    return ring->slots > 0 && ring->slot_bytes >= tp_side_size(transfer, TP_SRC) ? ring : nullptr;
}

int tp_ring_take(struct tp_ring *ring)
{
    const int slot = ring->next;
    ring->next = (slot + 1) % ring->slots;
    return slot;
}
