/* One transfer through one interface, in each direction. */
#include "tools/bench/measure.h"
#include "tools/bench/reference.h"
#include "tools/rig/raw.h"

enum { TINY_SHAPES = 48 };

/* A case's buffers. Its time is the mean over its trials. */
struct field {
    struct bench *bench;
    enum direction direction;
    struct trial trials[TINY_SHAPES];
    int count;
    struct trial floor;
};

/* A real MAGMA refuses row-cyclic parts that lack a spare block, and would seem very quick. */
static bool suits_real_magma(const struct shape *shape)
{
    return shape->routine != ROW_CYCLIC ||
           shape->ldda >= (1 + shape->m / (shape->nb * shape->devices)) * shape->nb;
}

static unsigned entrants(const struct field *field)
{
    bool has_real_magma = field->bench->real_magma != NULL;
    for (int t = 0; t < field->count; t++)
        has_real_magma &= suits_real_magma(&field->trials[t].shape);
    return 1U << TILEPIPE | 1U << FLOOR | (field->bench->reference->baseline ? 1U << BASELINE : 0) |
           (has_real_magma ? 1U << REAL_MAGMA : 0);
}

static bool run_trial(struct field *field, enum contender contender, struct trial *trial)
{
    struct bench *bench = field->bench;
    if (contender == TILEPIPE)
        return trial_run(trial, &bench->tilepipe, bench->interface, field->direction);
    if (contender == BASELINE)
        return bench->reference->baseline(&bench->tilepipe, trial, field->direction);
    if (contender == FLOOR)
        return floor_run(bench, &field->floor, field->direction, shape_bytes(&trial->shape));
    magma_api_run(bench->real_magma, &trial->shape, field->direction, &trial->operands);
    raw_forget_error();
    return true;
}

static bool run(void *argument, enum contender contender)
{
    struct field *field = argument;
    bool ok = true;
    for (int t = 0; ok && t < field->count; t++)
        ok = run_trial(field, contender, &field->trials[t]);
    return ok;
}

/* Checks tilepipe once it is warm, so on the route that is timed. A full run checks the baseline
 * too. */
static bool warm_up_and_check(struct field *field, struct trial *trial)
{
    struct bench *bench = field->bench;
    bool ok = true;
    for (int w = 0; ok && w < WARM_UPS; w++) {
        const double start = seconds_now();
        ok = run_trial(field, TILEPIPE, trial);
        if (bench->first_call == 0)
            bench->first_call = seconds_now() - start;
    }
    ok = ok && trial_prepare(trial, field->direction);
    for (enum contender c = TILEPIPE; ok && c < CONTENDERS; c++) {
        const bool is_checked = c == TILEPIPE || (c == BASELINE && !bench->quick);
        if (entrants(field) >> c & 1)
            ok =
                run_trial(field, c, trial) && (!is_checked || trial_check(trial, field->direction));
    }
    return ok;
}

static bool time_direction(struct field *field, enum direction direction, struct result *result)
{
    field->direction = direction;
    for (int t = 0; t < field->count; t++) {
        if (!warm_up_and_check(field, &field->trials[t]))
            return false;
        result->bytes += (double)shape_bytes(&field->trials[t].shape) / field->count;
    }
    return contest_time(field->bench, (struct contest){run, field, entrants(field), field->count},
                        result);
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
    return floor_open(&field->floor, most_bytes);
}

bool measure_transfer(struct bench *bench, const struct bench_case *c,
                      struct result results[DIRECTIONS])
{
    struct field field = {.bench = bench};
    const bool ok = open_field(&field, c) && time_direction(&field, SET, &results[SET]) &&
                    time_direction(&field, GET, &results[GET]);
    for (int t = 0; t < field.count; t++)
        trial_close(&field.trials[t]);
    trial_close(&field.floor);
    return ok;
}
