#include "tools/bench/measure.h"

#include "tools/rig/raw.h"

#include <stdlib.h>
#include <time.h>

enum { TINY_SHAPES = 48, WARM_UPS = 2, LEAST_ROUNDS = 7, MOST_ROUNDS = 101 };

/* A case's buffers. Its time is the mean over its trials, which take turns as well. */
struct field {
    struct bench *bench;
    struct trial trials[TINY_SHAPES];
    int count;
    struct trial floor;
};

double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static bool takes_part(const struct bench *bench, enum contender contender)
{
    return (contender != BASELINE || bench->reference->baseline) &&
           (contender != REAL_MAGMA || bench->real_magma);
}

static bool run_floor(struct field *field, const struct trial *trial, enum direction direction)
{
    void *host = field->floor.operands.A, *device = field->floor.operands.parts[0];
    return field->bench->reference->floor(&field->bench->tilepipe, direction == SET ? device : host,
                                          direction == SET ? host : device,
                                          (size_t)shape_bytes(&trial->shape));
}

/* Adds the call's time to `*seconds`. */
static bool run(struct field *field, enum contender contender, struct trial *trial,
                enum direction direction, double *seconds)
{
    struct bench *bench = field->bench;
    bool ok = true;
    const double start = seconds_now();
    if (contender == TILEPIPE)
        ok = trial_run(trial, &bench->tilepipe, bench->interface, direction);
    else if (contender == BASELINE)
        ok = bench->reference->baseline(&bench->tilepipe, trial, direction);
    else if (contender == FLOOR)
        ok = run_floor(field, trial, direction);
    else
        magma_api_run(bench->real_magma, &trial->shape, direction, &trial->operands);
    const double elapsed = seconds_now() - start;
    *seconds += elapsed;
    if (contender == REAL_MAGMA)
        raw_forget_error();
    if (contender == TILEPIPE && bench->first_call == 0)
        bench->first_call = elapsed;
    return ok;
}

/* Checks tilepipe once it is warm, so on the route that is timed; a full run checks the baseline.
 */
static bool warm_up_and_check(struct field *field, struct trial *trial, enum direction direction)
{
    double seconds = 0;
    bool ok = true;
    for (int w = 0; w < WARM_UPS; w++)
        ok = ok && run(field, TILEPIPE, trial, direction, &seconds);
    ok = ok && trial_prepare(trial, direction);
    for (enum contender c = TILEPIPE; ok && c < CONTENDERS; c++) {
        const bool is_checked = c == TILEPIPE || (c == BASELINE && !field->bench->quick);
        if (takes_part(field->bench, c))
            ok = run(field, c, trial, direction, &seconds) &&
                 (!is_checked || trial_check(trial, direction));
    }
    return ok;
}

static int by_value(const void *left, const void *right)
{
    const double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

static struct timing summarise(double samples[], int count, int calls)
{
    qsort(samples, (size_t)count, sizeof *samples, by_value);
    return (struct timing){samples[count / 2] / calls, samples[count / 4] / calls,
                           samples[count - 1 - count / 4] / calls};
}

static bool time_direction(struct field *field, enum direction direction, struct result *result)
{
    *result = (struct result){0};
    for (int t = 0; t < field->count; t++) {
        if (!warm_up_and_check(field, &field->trials[t], direction))
            return false;
        result->bytes += (double)shape_bytes(&field->trials[t].shape) / field->count;
    }

    double samples[CONTENDERS][MOST_ROUNDS] = {{0}};
    const double deadline = seconds_now() + (field->bench->quick ? 0.1 : 0.25);
    int rounds = 0;
    for (; rounds < LEAST_ROUNDS || (rounds < MOST_ROUNDS && seconds_now() < deadline); rounds++)
        for (int turn = 0; turn < CONTENDERS; turn++) {
            /* Every other round goes backwards, so nobody always follows the same contender. */
            const enum contender c =
                (enum contender)(rounds % 2 ? (CONTENDERS - turn) % CONTENDERS : turn);
            for (int t = 0; t < field->count && takes_part(field->bench, c); t++)
                if (!run(field, c, &field->trials[t], direction, &samples[c][rounds]))
                    return false;
        }
    for (enum contender c = TILEPIPE; c < CONTENDERS; c++)
        result->timing[c] = summarise(samples[c], rounds, field->count);
    return true;
}

static bool open_field(struct field *field, const struct bench_case *c)
{
    uint64_t state = c->variety;
    int64_t most_bytes = 0;
    while (field->count < (c->variety ? TINY_SHAPES : 1)) {
        const struct shape shape = c->variety ? case_draw_tiny(c, &state) : c->shape;
        struct trial *trial = &field->trials[field->count++];
        if (!trial_open(trial, &shape) || !trial_add_work(trial) || !trial_prepare(trial, SET))
            return false;
        most_bytes = shape_bytes(&shape) > most_bytes ? shape_bytes(&shape) : most_bytes;
    }
    const struct shape floor = shape_with_defaults(
        (struct shape){MATRIX, TP_MEMORY_PINNED, .m = most_bytes / 8 + 1, .n = 1});
    return trial_open(&field->floor, &floor) && trial_prepare(&field->floor, SET);
}

bool measure(struct bench *bench, const struct bench_case *c, struct result results[DIRECTIONS])
{
    struct field field = {.bench = bench};
    const bool ok = open_field(&field, c) && time_direction(&field, SET, &results[SET]) &&
                    time_direction(&field, GET, &results[GET]);
    for (int t = 0; t < field.count; t++)
        trial_close(&field.trials[t]);
    trial_close(&field.floor);
    return ok;
}
