/* A store is what one of a layout's pointers points to: a part, or a tile of a table. These calls
 * take transfers that have passed tp_transfer_check(). */
#ifndef TP_GRAPHS_STORE_H
#define TP_GRAPHS_STORE_H

#include "graphs/footprint.h"
#include "graphs/layout.h"

struct tp_store {
    int part;
    void *const *pointer; /* NULL if the transfer uses none of it */
    /* Of what the transfer uses, whatever its triangle. Contiguous tiles count as a whole. */
    struct tp_footprint footprint;
};

/* INT64_MAX if there are more. */
int64_t tp_store_count(const tp_transfer *transfer, enum tp_side side);

struct tp_store tp_store_of(const tp_transfer *transfer, enum tp_side side, int64_t index);

/* Adds a side's used stores to a list that has room for them all, and returns how many. */
size_t tp_stores_list(const tp_transfer *transfer, enum tp_side side, int32_t owner,
                      struct tp_listed_footprint list[]);

struct tp_part {
    const tp_transfer *transfer;
    enum tp_side side;
    int index;
};

/* If two parts are in one array of contiguous tiles, says where the elements of `inner` lie, which
 * their footprints are too coarse to tell. Otherwise returns false and leaves `position` alone. */
bool tp_part_position_in_tiles(struct tp_part inner, struct tp_part outer,
                               enum tp_position *position);

/* The tiles of a table that a transfer spans, which is not empty, along the table's own axes. */
struct tp_table_window {
    struct tp_interval rows, cols;
};

struct tp_table_window tp_table_window_of(const tp_transfer *transfer, enum tp_side side);

/* Gives a transfer copies of its tables, so that it can outlast the caller's. After a failure it
 * has none. */
tp_status tp_tables_copy(tp_transfer *transfer);
void tp_tables_free(const tp_transfer *transfer);

#endif
