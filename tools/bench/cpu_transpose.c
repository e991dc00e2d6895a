/* A transpose within the host on one thread, against OpenBLAS. */
#include "tools/bench/measure.h"

#include <dlfcn.h>
#include <string.h>

enum { CBLAS_COL_MAJOR = 102, CBLAS_TRANS = 112 };

struct field {
    tp_queue *queue;
    any_function *omatcopy;
};

#define OMATCOPY(Alpha, alpha)                                                              \
    ((void (*)(int, int, int, int, Alpha, const void *, int, void *, int))field->omatcopy)( \
        CBLAS_COL_MAJOR, CBLAS_TRANS, (int)t->m, (int)t->n, alpha, t->src.data[0],          \
        (int)t->src.ld[0], t->dst.data[0], (int)t->dst.ld[0])

static bool run(struct duel *duel, enum contender contender)
{
    const struct field *field = duel->own;
    const tp_transfer *t = &duel->transfer;
    if (contender == TILEPIPE)
        return succeeded(tp_transfer_run(t, &field->queue, 1));
    if (t->src_type == TP_FLOAT)
        OMATCOPY(float, 1);
    else if (t->src_type == TP_DOUBLE)
        OMATCOPY(double, 1);
    else if (t->src_type == TP_COMPLEX_FLOAT)
        OMATCOPY(const float *, ((float[]){1, 0}));
    else
        OMATCOPY(const double *, ((double[]){1, 0}));
    return true;
}

/* OpenBLAS is loaded only now, since its threads spin for a while when it is. */
static any_function *find_omatcopy(tp_type type)
{
    char name[32];
    snprintf(name, sizeof name, "cblas_%somatcopy", type_names[type]);
    void *library = dlopen("libopenblas.so.0", RTLD_LAZY);
    void *address = library ? dlsym(library, name) : nullptr;
    if (!address)
        fprintf(stderr, "tilepipe: timing without OpenBLAS: %s\n", dlerror());
    any_function *function;
    memcpy((void *)&function, (const void *)&address, sizeof function);
    return function;
}

bool measure_cpu_transpose(struct bench *bench, const struct bench_case *c,
                           struct result results[DIRECTIONS])
{
    const tp_config config = {
        .devices = "host:1", .executor = TP_EXECUTOR_STREAM, .threads = 1, .fuse = true};
    tp_context *context;
    if (!succeeded(tp_context_create(&config, &context)))
        return false;
    struct field field = {.omatcopy = find_omatcopy(c->pairing.type[SET])};
    struct duel duel = {.bench = bench, .has_baseline = field.omatcopy, .run = run, .own = &field};
    const bool ok = succeeded(tp_queue_default(context, 0, &field.queue)) &&
                    duel_measure(&duel, &c->pairing, results);
    tp_context_destroy(context);
    return ok;
}
