/* The bytes that a matrix covers, for telling which transfers touch the same memory. */
#ifndef TP_GRAPHS_FOOTPRINT_H
#define TP_GRAPHS_FOOTPRINT_H

#include "graphs/arithmetic.h"

#include <stddef.h>

/* Runs of `width` bytes, `pitch` apart, from `start` up to `end`. A single run has pitch 0. */
struct tp_footprint {
    uintptr_t start, end;
    uintptr_t width, pitch;
};

static inline struct tp_footprint tp_footprint_of(uintptr_t start, int64_t width, int64_t runs,
                                                  int64_t pitch)
{
    const uintptr_t span = (uintptr_t)((runs - 1) * pitch + width);
    const bool is_one_run = runs == 1 || width == pitch;
    return (struct tp_footprint){start, start + span, is_one_run ? span : (uintptr_t)width,
                                 is_one_run ? 0 : (uintptr_t)pitch};
}

/* Where the bytes of `inner` lie. If the pitches differ, this visits each of its runs. */
enum tp_position tp_footprint_position(const struct tp_footprint *inner,
                                       const struct tp_footprint *outer);

bool tp_footprints_share_bytes(const struct tp_footprint *a, const struct tp_footprint *b);

/* A footprint in a list that can be searched. */
struct tp_listed_footprint {
    struct tp_footprint footprint;
    int32_t owner, store;   /* the caller's numbers for it */
    uintptr_t furthest_end; /* of this one and those before it */
};

/* Makes a list ready to be searched. */
void tp_footprints_sort(struct tp_listed_footprint list[], size_t count);

/* Sorts a list, and joins neighbours of one owner that lie side by side, as tiles do that are views
 * of one array. Each would otherwise be compared with all of its column. Returns the new count. */
size_t tp_footprints_sort_and_join(struct tp_listed_footprint list[], size_t count);

struct tp_footprint_search {
    struct tp_footprint wanted;
    const struct tp_listed_footprint *list;
    size_t left;
};

struct tp_footprint_search tp_footprints_search(const struct tp_listed_footprint list[],
                                                size_t count, struct tp_footprint wanted);

/* The next one that overlaps what is wanted, or NULL. If their pitches differ, it may only be
 * interleaved with it. */
const struct tp_listed_footprint *tp_footprints_next(struct tp_footprint_search *search);

#endif
