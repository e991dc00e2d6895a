/* One transfer through one interface, in each direction, from one thread or from several. */
#include "tools/bench/measure.h"
#include "tools/bench/reference.h"
#include "tools/rig/raw.h"

#include <pthread.h>

enum { TINY_SHAPES = 48 };

/* One thread's queues and buffers. Its time is the mean over its trials. */
struct caller {
    struct bench bench;
    enum direction direction;
    enum contender contender;
    struct trial trials[TINY_SHAPES];
    int count;
    struct trial floor;
};

struct field {
    enum condition condition;
    struct caller callers[MOST_CALLERS];
    int count;
};

/* A real MAGMA refuses row-cyclic parts that lack a spare block, and would seem very quick. */
static bool suits_real_magma(const struct shape *shape)
{
    return shape->routine != ROW_CYCLIC ||
           shape->ldda >= (1 + shape->m / (shape->nb * shape->devices)) * shape->nb;
}

static unsigned entrants(const struct caller *caller)
{
    bool has_real_magma = caller->bench.real_magma != nullptr;
    for (int t = 0; t < caller->count; t++)
        has_real_magma &= suits_real_magma(&caller->trials[t].shape);
    return 1U << TILEPIPE | 1U << FLOOR | (caller->bench.reference->baseline ? 1U << BASELINE : 0) |
           (has_real_magma ? 1U << REAL_MAGMA : 0);
}

static bool run_trial(struct caller *caller, enum contender contender, struct trial *trial)
{
    struct bench *bench = &caller->bench;
    if (contender == TILEPIPE)
        return trial_run(trial, &bench->tilepipe, bench->interface, caller->direction);
    if (contender == BASELINE)
        return bench->reference->baseline(&bench->tilepipe, trial, caller->direction);
    if (contender == FLOOR)
        return floor_run(bench, &caller->floor, caller->direction, shape_bytes(&trial->shape));
    magma_api_run(bench->real_magma, &trial->shape, caller->direction, &trial->operands);
    raw_forget_error();
    return true;
}

/* Returns NULL if one failed. */
static void *run_trials(void *argument)
{
    struct caller *caller = argument;
    for (int t = 0; t < caller->count; t++)
        if (!run_trial(caller, caller->contender, &caller->trials[t]))
            return nullptr;
    return caller;
}

static bool run(void *argument, enum contender contender)
{
    struct field *field = argument;
    pthread_t threads[MOST_CALLERS];
    for (int c = 0; c < field->count; c++)
        field->callers[c].contender = contender;
    int started = 1;
    while (started < field->count &&
           pthread_create(&threads[started], nullptr, run_trials, &field->callers[started]) == 0)
        started++;
    bool ok = run_trials(field->callers) && started == field->count;
    for (void *outcome; --started > 0; ok = ok && outcome)
        pthread_join(threads[started], &outcome);
    return ok;
}

static void prepare(void *argument)
{
    const struct field *field = argument;
    const struct caller *caller = field->callers;
    if (field->condition == COLD)
        evict_from_caches(trial_whole(caller->trials));
    if (field->condition == UNTOUCHED && caller->direction == GET)
        drop_pages(trial_whole(caller->trials));
}

static bool warm_up(struct caller *caller, enum contender contender, struct trial *trial,
                    double *first_call)
{
    const double start = seconds_now();
    const bool ok = run_trial(caller, contender, trial);
    if (*first_call == 0)
        *first_call = seconds_now() - start;
    return ok;
}

/* Checks tilepipe once it is warm, so on the route that is timed. A full run checks the baseline
 * too. */
static bool warm_up_and_check(struct caller *caller, struct trial *trial, double first_call[])
{
    bool ok = true;
    for (int w = 0; ok && w < WARM_UPS; w++)
        ok = warm_up(caller, TILEPIPE, trial, &first_call[TILEPIPE]);
    ok = ok && trial_prepare(trial, caller->direction);
    for (enum contender c = TILEPIPE; ok && c < CONTENDERS; c++) {
        const bool is_checked = c == TILEPIPE || (c == BASELINE && !caller->bench.quick);
        if (entrants(caller) >> c & 1)
            ok = warm_up(caller, c, trial, &first_call[c]) &&
                 (!is_checked || trial_check(trial, caller->direction));
    }
    return ok;
}

static bool time_direction(struct bench *bench, struct field *field, enum direction direction,
                           struct result *result)
{
    for (int c = 0; c < field->count; c++) {
        struct caller *caller = &field->callers[c];
        caller->direction = c > 0 && field->condition == BOTH_WAYS ? !direction : direction;
        for (int t = 0; t < caller->count; t++) {
            if (!warm_up_and_check(caller, &caller->trials[t], bench->first_call))
                return false;
            result->bytes += (double)shape_bytes(&caller->trials[t].shape) / caller->count;
        }
    }
    const struct contest contest = {run, field, entrants(field->callers), field->callers->count,
                                    prepare};
    keep_cores_busy(field->condition == BUSY);
    const bool ok = contest_time(bench, contest, result);
    keep_cores_busy(false);
    return ok;
}

static bool open_buffers(struct caller *caller, const struct bench_case *c)
{
    uint64_t state = c->variety;
    int64_t most_bytes = 0;
    while (caller->count < (c->variety ? TINY_SHAPES : 1)) {
        const struct shape shape = c->variety ? case_draw_tiny(c, &state) : c->shape;
        struct trial *trial = &caller->trials[caller->count++];
        if (!trial_open(trial, &shape) || !trial_add_work(trial) || !trial_prepare(trial, SET))
            return false;
        most_bytes = shape_bytes(&shape) > most_bytes ? shape_bytes(&shape) : most_bytes;
    }
    return floor_open(&caller->floor, most_bytes);
}

/* Each caller after the first gets queues of its own. */
static bool open_field(struct field *field, const struct bench *bench, const struct bench_case *c)
{
    while (field->count < condition_callers(c->condition)) {
        struct caller *caller = &field->callers[field->count];
        caller->bench = *bench;
        if (c->condition != QUIET)
            caller->bench.real_magma = nullptr;
        if (field->count > 0 && !magma_api_open(&caller->bench.tilepipe))
            return false;
        field->count++;
        if (!open_buffers(caller, c))
            return false;
    }
    return true;
}

static void close_field(struct field *field)
{
    for (int c = 0; c < field->count; c++) {
        struct caller *caller = &field->callers[c];
        for (int t = 0; t < caller->count; t++)
            trial_close(&caller->trials[t]);
        trial_close(&caller->floor);
        if (c > 0)
            magma_api_close(&caller->bench.tilepipe);
    }
}

bool measure_transfer(struct bench *bench, const struct bench_case *c,
                      struct result results[DIRECTIONS])
{
    struct field field = {.condition = c->condition};
    const bool ok = open_field(&field, bench, c) &&
                    time_direction(bench, &field, SET, &results[SET]) &&
                    time_direction(bench, &field, GET, &results[GET]);
    close_field(&field);
    return ok;
}
