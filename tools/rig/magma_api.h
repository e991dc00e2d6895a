/* MAGMA's calls by name, so that one piece of code drives tilepipe's layer or a real libmagma. */
#ifndef RIG_MAGMA_API_H
#define RIG_MAGMA_API_H

#include "tools/rig/shape.h"

#include <magma_v2.h>

enum { PRECISIONS = 4 }; /* s, d, c, z */

typedef void any_function(void);

struct magma_api {
    void *library;
    void (*sync)(magma_queue_t, TP_MAGMA_SITE_PARAMETERS);
    any_function *copies[2][3][2]; /* matrix or vector; set, get or copy; blocking or not */
    any_function *blocked[ROUTINES][DIRECTIONS][PRECISIONS][2]; /* MAGMA's, or its _async twin */
    int devices;
    magma_queue_t queues[TP_MAX_DEVICES][2];
};

/* The buffers of a call. */
struct operands {
    void *A;
    void *parts[TP_MAX_DEVICES];
    void *work[TP_MAX_DEVICES];
};

/* Opens tilepipe's layer, with two queues on each device. Says why on stderr if it fails. */
bool magma_api_open(struct magma_api *api);

/* The same for the library at `path`, on the streams of `own`: streams differ in speed. */
bool magma_api_open_real(struct magma_api *api, const char *path, const struct magma_api *own);

void magma_api_close(struct magma_api *api);

/* Whether MAGMA has a routine for the shape: its sizes are 32-bit, and only its plain copies take
 * any element size. */
bool magma_api_covers(const struct shape *shape);

/* Makes the call. Only tilepipe's blocked routines have an `async` form. */
tp_handle magma_api_call(struct magma_api *api, const struct shape *shape, enum direction direction,
                         struct operands *operands, bool async);

/* How many of a device's two queues a call uses. */
int magma_api_queues_used(const struct shape *shape, int device);

/* Makes the call, and waits as a MAGMA program must. */
void magma_api_run(struct magma_api *api, const struct shape *shape, enum direction direction,
                   struct operands *operands);

#endif
