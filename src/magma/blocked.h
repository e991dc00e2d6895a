/* The routines that take a block size: transposed and block-cyclic transfers. */
#ifndef TP_MAGMA_BLOCKED_H
#define TP_MAGMA_BLOCKED_H

#include "src/magma/report.h"

enum tp_form { TP_TRANSPOSED, TP_TRANSPOSED_MGPU, TP_COL_CYCLIC, TP_ROW_CYCLIC };

/* The arguments of any of them, in any precision. */
struct tp_blocked {
    enum tp_form form;
    bool is_get;
    int64_t elem_size;
    int64_t ngpu, m, n, nb;
    const void *hA;
    int64_t lda;
    const void *dA; /* an array of ngpu pointers */
    int64_t ldda, lddw;
    const void *queues; /* an array of ngpu queues, or of pairs for the transposed forms */
};

/* `is_twin` asks for the _async form. */
tp_handle tp_magma_blocked(struct tp_blocked arguments, bool is_twin, const char *routine);

#endif
