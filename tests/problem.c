#include "tests/problem.h"

static int lend_ring(void *self, struct tp_ring_name name, int wanted,
                     struct tp_lent_chunk chunks[])
{
    struct problem *p = self;
    const int lent = (int)tp_min(wanted, p->chunks);
    p->lent_chunks += lent;
    const int ring = (name.worker * TP_SIDES + (int)name.far_side) * TP_RING_KINDS + (int)name.kind;
    for (int c = 0; c < lent; c++)
        chunks[c] =
            (struct tp_lent_chunk){range_start(RING_RANGE + ring) + (uintptr_t)(c * TP_CHUNK_BYTES),
                                   c == 3 && !p->has_one_slab};
    return lent;
}

static struct tp_move *lend_table(void *self, int64_t entries)
{
    assert_in_range(entries, 0, TP_MOST_ENTRIES);
    return ((const struct problem *)self)->table;
}

tp_status plan_problem(struct problem *p, tp_memory host_memory, int workers, bool fuse)
{
    p->request = (struct tp_plan_request){.items = &p->item,
                                          .item_count = 1,
                                          .bytes = tp_item_bytes(&p->item),
                                          .worker_count = workers,
                                          .fuse = fuse,
                                          .staffing = {.ring_chunks = 4},
                                          .lender = {lend_ring, lend_table, p}};
    for (int d = 0; d < TP_MAX_DEVICES; d++) {
        p->item.transfer.src.data[d] = (void *)range_start(SRC_RANGE + d);
        p->item.transfer.dst.data[d] = (void *)range_start(DST_RANGE + d);
        p->request.workers[d] = (struct tp_worker){d, p->has_one_gpu ? 0 : d};
        for (enum tp_side side = TP_SRC; side < TP_SIDES; side++) {
            const int owner = tp_side_layout(&p->item.transfer, side)->owner[d];
            p->item.place[side][d] =
                (struct tp_place){.memory = owner == TP_HOST ? host_memory : TP_MEMORY_DEVICE,
                                  .gpu = p->has_one_gpu ? 0 : owner};
        }
    }
    assert_ok(tp_transfer_check(&p->item.transfer));
    return tp_plan_build(&p->plan, &p->request);
}

tp_status plan_with_table(struct problem *p, struct pairing pairing, struct tp_move *table)
{
    const struct matrix matrices[] = {pairing_matrix(&pairing, SET), pairing_matrix(&pairing, GET)};
    const tp_transfer transfer = pairing_transfer(&pairing, SET, matrices);
    *p = (struct problem){.chunks = 4, .table = table};
    tp_item_init(&p->item, &transfer);
    const tp_memory host =
        pairing.form[pairing.form[SET].memory == TP_MEMORY_DEVICE ? GET : SET].memory;
    return plan_problem(p, host, pairing_devices(&pairing), true);
}

tp_status plan_pairing(struct problem *p, struct pairing pairing)
{
    return plan_with_table(p, pairing, nullptr);
}
