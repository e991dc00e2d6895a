#include "graphs/binding.h"

#include "graphs/status.h"
#include "graphs/survey.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static bool is_same_cycle(tp_cycle a, tp_cycle b)
{
    return a.parts == b.parts && a.first == b.first && (a.parts == 1 || a.block == b.block);
}

static tp_status check_same_shape(const tp_layout *from, const tp_layout *to)
{
    if (!is_same_cycle(from->rows, to->rows) || !is_same_cycle(from->cols, to->cols) ||
        memcmp(from->owner, to->owner, (size_t)tp_layout_parts(from) * sizeof *from->owner) != 0)
        return tp_fail(TP_ERROR_ARGUMENT,
                       "cannot bind another shape: the blocks or their devices differ");
    if (from->storage != to->storage || from->is_row_major != to->is_row_major ||
        from->mb != to->mb || from->nb != to->nb || from->m != to->m || from->n != to->n ||
        from->i != to->i || from->j != to->j)
        return tp_fail(TP_ERROR_ARGUMENT,
                       "cannot bind another shape: the tiles, the order or the sub-matrix differ");
    for (int p = 0; p < tp_layout_parts(from); p++)
        if (from->ld[p] != to->ld[p])
            return tp_fail(TP_ERROR_ARGUMENT,
                           "cannot bind another shape: the leading dimension %" PRId64
                           " would become %" PRId64,
                           from->ld[p], to->ld[p]);
    return TP_OK;
}

/* Two matrices can be bound if a copy between them would be valid. */
static tp_transfer as_copy(const tp_binding *binding)
{
    return (tp_transfer){.m = binding->m,
                         .n = binding->n,
                         .elem_size = binding->elem_size,
                         .src = binding->from,
                         .dst = binding->to,
                         .triangle = binding->triangle};
}

static tp_status check_binding(const tp_binding *binding, int devices)
{
    const tp_transfer copy = as_copy(binding);
    TP_TRY(tp_transfer_check(&copy));
    TP_TRY(check_same_shape(&binding->from, &binding->to));
    for (enum tp_side side = TP_SRC; side < TP_SIDES; side++) {
        struct tp_survey survey;
        TP_TRY(tp_survey_side(&survey, &copy, side, devices));
        tp_survey_release(&survey);
    }
    return TP_OK;
}

struct binder {
    const tp_binding *bindings;
    int binding_count;
    bool *is_used;
    struct tp_listed_footprint *replaced;
    size_t replaced_count;
};

static enum tp_position position_in(const tp_binding *binding,
                                    const struct tp_listed_footprint *replaced, struct tp_part part,
                                    const struct tp_footprint *footprint)
{
    const tp_transfer copy = as_copy(binding);
    enum tp_position position = tp_footprint_position(footprint, &replaced->footprint);
    if (tp_part_position_in_tiles(part, (struct tp_part){&copy, TP_SRC, replaced->store},
                                  &position))
        return position;
    /* Its footprint then covers more than the sub-matrix does. */
    const bool is_coarse = binding->from.storage == TP_TILED && binding->from.is_sub;
    return is_coarse && position == TP_INSIDE ? TP_ACROSS : position;
}

static tp_status repoint(const struct binder *binder, const tp_transfer *transfer,
                         enum tp_side side, struct tp_store store)
{
    const struct tp_footprint recorded = store.footprint;
    struct tp_footprint_search search =
        tp_footprints_search(binder->replaced, binder->replaced_count, recorded);
    const struct tp_listed_footprint *old = nullptr;
    for (const struct tp_listed_footprint *near; (near = tp_footprints_next(&search));) {
        const enum tp_position position =
            position_in(&binder->bindings[near->owner], near,
                        (struct tp_part){transfer, side, store.part}, &recorded);
        if (position == TP_ACROSS)
            return tp_fail(TP_ERROR_ARGUMENT,
                           "cannot bind another shape: a transfer of %" PRId64 " x %" PRId64
                           " reaches outside the matrix of binding %d",
                           transfer->m, transfer->n, near->owner);
        if (position == TP_INSIDE && old)
            return tp_fail(TP_ERROR_ARGUMENT,
                           "two bindings, or two tiles of one, replace the memory at %p",
                           (void *)recorded.start);
        if (position == TP_INSIDE)
            old = near;
    }
    if (!old)
        return TP_OK;
    const tp_transfer copy = as_copy(&binder->bindings[old->owner]);
    const uintptr_t replacement = tp_store_of(&copy, TP_DST, old->store).footprint.start;
    void **pointer = (void **)(uintptr_t)store.pointer;
    *pointer = (void *)((uintptr_t)*pointer + (replacement - old->footprint.start));
    binder->is_used[old->owner] = true;
    return TP_OK;
}

static tp_status apply(struct binder *binder, tp_transfer transfers[], int count)
{
    for (int32_t b = 0; b < binder->binding_count; b++) {
        const tp_transfer copy = as_copy(&binder->bindings[b]);
        binder->replaced_count +=
            tp_stores_list(&copy, TP_SRC, b, &binder->replaced[binder->replaced_count]);
    }
    tp_footprints_sort(binder->replaced, binder->replaced_count);
    for (int t = 0; t < count; t++)
        for (enum tp_side side = TP_SRC; side < TP_SIDES; side++)
            for (int64_t s = 0; s < tp_store_count(&transfers[t], side); s++)
                TP_TRY(repoint(binder, &transfers[t], side, tp_store_of(&transfers[t], side, s)));
    for (int b = 0; b < binder->binding_count; b++)
        if (!binder->is_used[b])
            return tp_fail(TP_ERROR_ARGUMENT, "the recording does not use the matrix of binding %d",
                           b);
    return TP_OK;
}

tp_status tp_bindings_apply(const tp_binding bindings[], int binding_count, int devices,
                            tp_transfer transfers[], int count)
{
    if (binding_count < 1 || !bindings)
        return tp_fail(TP_ERROR_ARGUMENT, "there is no binding");
    size_t stores = 1, b = 0;
    for (; b < (size_t)binding_count; b++) {
        TP_TRY(check_binding(&bindings[b], devices));
        const tp_transfer copy = as_copy(&bindings[b]);
        stores += (size_t)tp_store_count(&copy, TP_SRC);
    }
    struct binder binder = {.bindings = bindings,
                            .binding_count = binding_count,
                            .is_used = calloc(b, sizeof(bool)),
                            .replaced = malloc(stores * sizeof(struct tp_listed_footprint))};
    const tp_status status = binder.is_used && binder.replaced ? apply(&binder, transfers, count)
                                                               : tp_fail_memory("bindings");
    free(binder.is_used);
    free(binder.replaced);
    return status;
}
