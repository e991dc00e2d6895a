#include "graphs/order.h"

#include "graphs/status.h"
#include "graphs/store.h"

#include <stdlib.h>

/* At worst each transfer is compared with every other. So only this many are compared, and the next
 * ones come after them all. */
enum { WINDOW = 4096 };

struct window {
    const tp_transfer *transfers;
    struct tp_rank *ranks;
    struct tp_listed_footprint *writes;
    size_t write_count;
};

static void list_writes(struct window *window, int count)
{
    for (int32_t t = 0; t < count; t++)
        window->write_count +=
            tp_stores_list(&window->transfers[t], TP_DST, t, &window->writes[window->write_count]);
    window->write_count = tp_footprints_sort_and_join(window->writes, window->write_count);
}

/* Those whose workers may have tasks. What goes from host to host has a bit of its own. */
static uint32_t devices_of(const tp_transfer *transfer)
{
    const uint32_t src = tp_side_owners(transfer, TP_SRC), dst = tp_side_owners(transfer, TP_DST);
    return ((src | dst) & ~TP_HOST_BIT) | (src & dst);
}

static void follow(const struct window *window, int32_t earlier, int32_t later)
{
    struct tp_rank *rank = &window->ranks[later];
    rank->level = (int32_t)tp_max(rank->level, window->ranks[earlier].level + 1);
    if (rank->follows_other_devices)
        return;
    const uint32_t devices = devices_of(&window->transfers[later]);
    rank->follows_other_devices =
        devices != devices_of(&window->transfers[earlier]) || __builtin_popcount(devices) > 1;
}

enum writers { EARLIER, LATER };

/* Orders one side of a transfer against the earlier or the later ones that write there. Returns
 * whether any writes there at all. */
static bool order_against(const struct window *window, int32_t transfer, enum tp_side side,
                          enum writers writers)
{
    const tp_transfer *own = &window->transfers[transfer];
    bool is_written = false;
    const int64_t stores = tp_store_count(own, side);
    for (int64_t s = 0; s < stores; s++) {
        struct tp_footprint_search search = tp_footprints_search(
            window->writes, window->write_count, tp_store_of(own, side, s).footprint);
        for (const struct tp_listed_footprint *write; (write = tp_footprints_next(&search));) {
            is_written = true;
            if (writers == EARLIER && write->owner < transfer)
                follow(window, write->owner, transfer);
            if (writers == LATER && write->owner > transfer)
                follow(window, transfer, write->owner);
        }
    }
    return is_written;
}

/* Returns the first level that is left free. */
static int32_t order_window(struct window *window, int count, int32_t first_level)
{
    list_writes(window, count);
    for (int32_t t = 0; t < count; t++)
        window->ranks[t] = (struct tp_rank){first_level, t == 0 && first_level > 0};
    int32_t last_level = first_level;
    for (int32_t t = 0; t < count; t++) {
        const bool is_overwritten = order_against(window, t, TP_SRC, EARLIER);
        order_against(window, t, TP_DST, EARLIER);
        if (is_overwritten)
            order_against(window, t, TP_SRC, LATER);
        last_level = (int32_t)tp_max(last_level, window->ranks[t].level);
    }
    return last_level + 1;
}

tp_status tp_order_transfers(const tp_transfer transfers[], int count, struct tp_rank ranks[])
{
    size_t stores = 1;
    for (int t = 0; t < count; t++)
        stores += (size_t)tp_store_count(&transfers[t], TP_DST);
    struct tp_listed_footprint *writes = malloc(stores * sizeof *writes);
    if (!writes)
        return tp_fail_memory("ordering transfers");
    int32_t level = 0;
    for (int first = 0; first < count; first += WINDOW) {
        struct window window = {&transfers[first], &ranks[first], writes, 0};
        level = order_window(&window, (int)tp_min(WINDOW, count - first), level);
    }
    free(writes);
    return TP_OK;
}
