#include "graphs/footprint.h"

#include <stdlib.h>

/* The pitch that describes both, or 0 if there is none. */
static uintptr_t common_pitch(const struct tp_footprint *a, const struct tp_footprint *b)
{
    return a->pitch == 0 ? b->pitch : b->pitch == 0 || b->pitch == a->pitch ? a->pitch : 0;
}

static bool overlap(const struct tp_footprint *a, const struct tp_footprint *b)
{
    const struct tp_footprint *low = a->start <= b->start ? a : b, *high = low == a ? b : a;
    if (high->start >= low->end || high->start == high->end)
        return false;
    const uintptr_t pitch = common_pitch(a, b);
    if (pitch == 0)
        return true;
    const uintptr_t distance = high->start - low->start;
    const uintptr_t row = distance < pitch ? distance : distance % pitch; /* dividing is slow */
    return row < low->width || row + high->width > pitch;
}

static enum tp_position position_at_one_pitch(const struct tp_footprint *inner,
                                              const struct tp_footprint *outer)
{
    if (!overlap(inner, outer))
        return TP_OUTSIDE;
    if (inner->start < outer->start || inner->end > outer->end)
        return TP_ACROSS;
    const bool fits = outer->pitch == 0 ||
                      (inner->start - outer->start) % outer->pitch + inner->width <= outer->width;
    return fits ? TP_INSIDE : TP_ACROSS;
}

enum tp_position tp_footprint_position(const struct tp_footprint *inner,
                                       const struct tp_footprint *outer)
{
    if (inner->pitch == 0 || inner->pitch == outer->pitch)
        return position_at_one_pitch(inner, outer);
    unsigned seen = 0;
    for (uintptr_t at = inner->start; at < inner->end && seen != TP_ACROSS; at += inner->pitch) {
        const struct tp_footprint run = {at, at + inner->width, inner->width, 0};
        seen |= position_at_one_pitch(&run, outer);
    }
    return (enum tp_position)seen;
}

bool tp_footprints_share_bytes(const struct tp_footprint *a, const struct tp_footprint *b)
{
    return overlap(a, b) && (common_pitch(a, b) != 0 || tp_footprint_position(a, b) != TP_OUTSIDE);
}

static int by_start(const void *left, const void *right)
{
    const struct tp_listed_footprint *a = left, *b = right;
    return (a->footprint.start > b->footprint.start) - (a->footprint.start < b->footprint.start);
}

void tp_footprints_sort(struct tp_listed_footprint list[], size_t count)
{
    size_t in_order = 1;
    while (in_order < count && by_start(&list[in_order - 1], &list[in_order]) <= 0)
        in_order++;
    if (in_order < count)
        qsort(list, count, sizeof *list, by_start);
    uintptr_t furthest = 0;
    for (size_t f = 0; f < count; f++) {
        if (list[f].footprint.end > furthest)
            furthest = list[f].footprint.end;
        list[f].furthest_end = furthest;
    }
}

static bool continues(const struct tp_footprint *before, const struct tp_footprint *after)
{
    return before->pitch == after->pitch && before->width + after->width <= before->pitch &&
           after->start == before->start + before->width &&
           after->end == before->end + after->width;
}

size_t tp_footprints_sort_and_join(struct tp_listed_footprint list[], size_t count)
{
    tp_footprints_sort(list, count);
    size_t kept = count > 0;
    for (size_t f = 1; f < count; f++) {
        struct tp_listed_footprint *last = &list[kept - 1];
        if (last->owner != list[f].owner || !continues(&last->footprint, &list[f].footprint)) {
            list[kept++] = list[f];
            continue;
        }
        last->footprint.end = list[f].footprint.end;
        last->footprint.width += list[f].footprint.width;
        last->furthest_end = list[f].furthest_end;
    }
    return kept;
}

struct tp_footprint_search tp_footprints_search(const struct tp_listed_footprint list[],
                                                size_t count, struct tp_footprint wanted)
{
    /* Most often it is in another memory altogether. */
    const bool is_near = count > 0 && wanted.end > list[0].footprint.start &&
                         wanted.start < list[count - 1].furthest_end;
    size_t low = 0, high = is_near ? count : 0;
    while (low < high) {
        const size_t middle = (low + high) / 2;
        if (list[middle].footprint.start < wanted.end)
            low = middle + 1;
        else
            high = middle;
    }
    return (struct tp_footprint_search){wanted, list, low};
}

const struct tp_listed_footprint *tp_footprints_next(struct tp_footprint_search *search)
{
    while (search->left > 0 && search->list[search->left - 1].furthest_end > search->wanted.start) {
        const struct tp_listed_footprint *candidate = &search->list[--search->left];
        if (overlap(&candidate->footprint, &search->wanted))
            return candidate;
    }
    return nullptr;
}
