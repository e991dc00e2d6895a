/* The routines that work within a device: transposes, copies of triangles, and conversions. */
#ifndef TP_MAGMA_DEVICE_SIDE_H
#define TP_MAGMA_DEVICE_SIDE_H

#include "src/magma/report.h"

/* Each has its own list of parameters. That of a 1.x transpose starts with the destination. */
enum tp_signature { TP_AS_TRANSPOSE, TP_AS_TRANSPOSE_V1, TP_AS_LACPY, TP_AS_LAG2, TP_AS_LAT2 };

struct tp_device_side {
    enum tp_signature signature;
    tp_op op;
    tp_type src_type, dst_type;
    magma_uplo_t uplo;
    magma_int_t m, n;
    const void *src;
    magma_int_t ldsrc;
    void *dst;
    magma_int_t lddst;
    magma_queue_t queue;
};

/* Only conversions have an `info`. */
void tp_magma_device_side(struct tp_device_side a, magma_int_t *info, const char *routine);

#endif
