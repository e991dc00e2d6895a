/* Plain copies of matrices and vectors. A vector is a matrix of one row. */
#ifndef TP_MAGMA_COPY_H
#define TP_MAGMA_COPY_H

#include "src/magma/report.h"

enum tp_verb { TP_SET, TP_GET, TP_COPY_ON_DEVICE };

struct tp_copy {
    enum tp_verb verb;
    bool is_async, is_vector;
    int64_t m, n, elem_size;
    const void *src;
    int64_t ldsrc;
    void *dst;
    int64_t lddst;
    magma_queue_t queue;
};

tp_handle tp_magma_copy(struct tp_copy c, struct tp_call call);

#endif
