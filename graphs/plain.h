/* The simplest transfers: between two column-major arrays, of elements that stay as they are. One
 * move does all of such a transfer, and is found without a plan. */
#ifndef TP_GRAPHS_PLAIN_H
#define TP_GRAPHS_PLAIN_H

#include "graphs/layout.h"
#include "graphs/move.h"

struct tp_array {
    uintptr_t address;
    int64_t ld;
    int owner;
};

struct tp_plain {
    int64_t m, n, size; /* of the source, and of an element */
    bool transposes;
    struct tp_array side[TP_SIDES];
};

/* True if the transfer is plain and sound. */
bool tp_plain_of(const tp_transfer *transfer, int devices, struct tp_plain *plain);

/* If one side is an array of the host's and the other deals its rows or its columns out, in about a
 * block for each part, lists a sound transfer for each block. Returns how many, or else 0. */
int tp_plain_blocks_of(const tp_transfer *transfer, int devices,
                       struct tp_plain blocks[TP_MAX_DEVICES]);

/* Clearly valid, and within a device or between one and the host. Whatever is in doubt is left to
 * tp_transfer_check(), which finds the cause. */
bool tp_plain_is_sound(const struct tp_plain *plain, int devices);

/* The bytes from the first element of a side to the end of its last. */
size_t tp_plain_span(const struct tp_plain *plain, enum tp_side side);

struct tp_move tp_plain_move(const struct tp_plain *plain);

/* Cuts it in two at a packed array of the host's, at address 0. Each half has its side's name, and
 * that of `turning` does the transpose. */
void tp_plain_split(const struct tp_plain *plain, enum tp_side turning,
                    struct tp_plain halves[TP_SIDES]);

#endif
