/* Transfers between any two layouts. The floor goes between the same kinds of memory. */
#include "tools/bench/measure.h"
#include "tools/bench/reference.h"

#include <string.h>

static bool run_floor(const struct duel *duel)
{
    const struct buffer *src = &duel->floor[duel->direction], *dst = &duel->floor[!duel->direction];
    if (src->memory != TP_MEMORY_PAGEABLE)
        return duel->bench->reference->floor(&duel->bench->tilepipe, dst->start, src->start,
                                             src->bytes);
    memcpy(dst->start, src->start, src->bytes);
    return true;
}

static bool run(void *argument, enum contender contender)
{
    struct duel *duel = argument;
    return contender == FLOOR ? run_floor(duel) : duel->run(duel, contender);
}

static bool open_floor(struct duel *duel)
{
    const struct pairing *pairing = &duel->pair.pairing;
    const bool has_device = pairing->form[SET].memory == TP_MEMORY_DEVICE ||
                            pairing->form[GET].memory == TP_MEMORY_DEVICE;
    for (enum direction d = SET; d < DIRECTIONS; d++) {
        const tp_memory host = has_device ? TP_MEMORY_PINNED : TP_MEMORY_PAGEABLE;
        const bool is_device = pairing->form[d].memory == TP_MEMORY_DEVICE;
        if (!buffer_open(&duel->floor[d], is_device ? TP_MEMORY_DEVICE : host, 0,
                         (size_t)pairing_bytes(pairing)))
            return false;
        if (!is_device)
            memset(duel->floor[d].start, 1, duel->floor[d].bytes);
    }
    return true;
}

static bool time_direction(struct duel *duel, enum direction direction, struct result *result)
{
    duel->direction = direction;
    duel->transfer = pair_transfer(&duel->pair, direction);
    result->bytes = (double)pairing_bytes(&duel->pair.pairing);
    const unsigned entrants =
        1U << TILEPIPE | 1U << FLOOR | (duel->has_baseline ? 1U << BASELINE : 0);
    /* The run that is checked comes after these, so it takes the route that is timed. */
    bool ok = true;
    for (int w = 0; ok && w < WARM_UPS; w++)
        ok = run(duel, TILEPIPE);
    return ok && pair_prepare(&duel->pair, direction) && run(duel, TILEPIPE) &&
           pair_check(&duel->pair, direction) &&
           contest_time(duel->bench, (struct contest){run, duel, entrants, 1, nullptr}, result);
}

bool duel_measure(struct duel *duel, const struct pairing *pairing,
                  struct result results[DIRECTIONS])
{
    const bool ok = pair_open(&duel->pair, pairing) && open_floor(duel) &&
                    time_direction(duel, SET, &results[SET]) &&
                    time_direction(duel, GET, &results[GET]);
    pair_close(&duel->pair);
    buffer_close(&duel->floor[SET]);
    buffer_close(&duel->floor[GET]);
    return ok;
}

static bool run_layouts(struct duel *duel, enum contender contender)
{
    tp_transfer transfer = duel->transfer;
    if (contender == BASELINE)
        transfer.triangle = TP_WHOLE;
    return run_natively(&transfer, *(const int *)duel->own, &duel->bench->tilepipe,
                        duel->bench->interface);
}

bool measure_layouts(struct bench *bench, const struct bench_case *c,
                     struct result results[DIRECTIONS])
{
    int devices = pairing_devices(&c->pairing);
    struct duel duel = {.bench = bench,
                        .has_baseline = c->pairing.triangle != TP_WHOLE,
                        .run = run_layouts,
                        .own = &devices};
    return duel_measure(&duel, &c->pairing, results);
}
