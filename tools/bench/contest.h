/* Timing: the contenders take turns on the same buffers, from call to completion. */
#ifndef BENCH_CONTEST_H
#define BENCH_CONTEST_H

#include "tools/bench/cases.h"
#include "tools/bench/seconds.h"
#include "tools/rig/trial.h"

enum contender {
    TILEPIPE,
    BASELINE,
    FLOOR,
    REAL_MAGMA,
    CAPTURED_BASELINE, /* the baseline's calls as a CUDA Graph */
    AS_BATCH,          /* tilepipe, where its own row is a recording */
    AS_RECORDING,      /* tilepipe, where its own row is not */
    DUPLEX,            /* one pinned copy each way at once, which no overlap can beat */
    CONTENDERS
};

struct bench {
    struct magma_api tilepipe;
    struct magma_api *real_magma; /* or NULL */
    const struct reference *reference;
    enum interface interface;
    bool quick;
    double first_call[CONTENDERS]; /* seconds that each one's first call took; 0 until then */
};

/* In seconds a call, and all 0 for a contender that did not take part. */
struct timing {
    double median, lower_quartile, upper_quartile;
};

struct result {
    struct timing timing[CONTENDERS];
    double bytes;     /* a call */
    double recording; /* seconds from tp_recording_begin() to the end of tp_recording_end(), or 0 */
    double doubted_speed; /* against the baseline in the first run, if it was retimed; or 0 */
};

/* How many times as fast tilepipe is; 0 if the other did not take part. */
static inline double speed_against(const struct result *result, enum contender other)
{
    return result->timing[other].median / result->timing[TILEPIPE].median;
}

/* Returns false, having said why, if a transfer failed or gave a wrong byte. */
typedef bool measure_fn(struct bench *bench, const struct bench_case *c,
                        struct result results[DIRECTIONS]);

struct contest {
    bool (*run)(void *field, enum contender contender);
    void *field;
    unsigned entrants;            /* a bit for each contender */
    int calls;                    /* that one run makes */
    void (*prepare)(void *field); /* before each run, and not timed; or NULL */
};

/* The last of this many is timed, since the first also pins memory for the others. */
enum { RECORDINGS = 2 };

bool contest_time(const struct bench *bench, struct contest contest, struct result *result);

/* Buffers for the floor. Call trial_close() afterwards, also on failure. */
bool floor_open(struct trial *floor, int64_t most_bytes);
bool floor_run(struct bench *bench, const struct trial *floor, enum direction direction,
               int64_t bytes);

#endif
