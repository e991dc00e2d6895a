/** @file
 * A layout says where element (i, j) of a matrix lives. Indices start at 0, and leading dimensions
 * count elements. The constructors check nothing; the transfer that uses a layout does.
 */
#ifndef TILEPIPE_LAYOUT_H
#define TILEPIPE_LAYOUT_H

#include <tilepipe/context.h>

#ifdef __cplusplus
extern "C" {
#endif

/** The owner of host memory. Any other owner is a device's number. */
#define TP_HOST (-1)

/** Deals the indices of one axis out to `parts` in turn, `block` at a time. */
typedef struct tp_cycle {
    int64_t block;
    int parts;
} tp_cycle;

/** A matrix in `rows.parts * cols.parts` column-major parts. Make one with the calls below. */
typedef struct tp_layout {
    tp_cycle rows, cols;
    int64_t ld;
    void *data[TP_MAX_DEVICES];
    int owner[TP_MAX_DEVICES];
} tp_layout;

/** Element (i, j) is hA[i + j * lda], in pageable or pinned host memory. */
TP_API tp_layout tp_layout_host(const void *hA, int64_t lda);

/** Element (i, j) is dA[i + j * ldda] on `device`. */
TP_API tp_layout tp_layout_device(int device, const void *dA, int64_t ldda);

/** Blocks of `nb` columns are dealt out to `count` parts, and packed there in order. Part p is
 *  dA[p], on devices[p], or on device p if `devices` is NULL. A part that gets no block may be
 *  NULL. The two arrays are copied. */
TP_API tp_layout tp_layout_col_cyclic(int count, const int devices[], void *const dA[],
                                      int64_t ldda, int64_t nb);

/** As tp_layout_col_cyclic(), with blocks of `nb` rows. `ldda` must cover the rows of part 0. */
TP_API tp_layout tp_layout_row_cyclic(int count, const int devices[], void *const dA[],
                                      int64_t ldda, int64_t nb);

/** How many of the indices below `size` belong to `part`; 0 if the cycle is invalid. */
TP_API int64_t tp_cycle_count(tp_cycle cycle, int part, int64_t size);

#ifdef __cplusplus
}
#endif
#endif
