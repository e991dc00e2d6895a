#include "tools/rig/soak.h"

#include <pthread.h>

/* Freeing memory waits for a whole GPU, which hides races, so buffers serve several transfers. */
enum { TRANSFERS_PER_DRAW = 8 };

struct soaker {
    struct soak *soak;
    pthread_t thread;
    uint64_t seed;
    struct magma_api *api;
    int64_t most_transfers;
    double deadline;
    atomic_bool *has_failed;
};

/* One of MAGMA's shapes, or if `is_shape` is false only its pair, of any layouts. */
static bool draw(struct soaker *soaker, struct trial *trial, bool is_shape)
{
    const int devices = soaker->api->devices;
    uint64_t *seed = &soaker->seed;
    const int64_t bytes = random_scale(seed, 16, soaker->soak->most_bytes);
    if (!is_shape) {
        struct pairing pairing = pairing_draw(seed, bytes, bytes > 1 << 16 ? 16 : 2, devices);
        pairing.form[SET].guard = pairing.form[GET].guard = 64;
        *trial = (struct trial){};
        return pair_open(&trial->pair, &pairing);
    }
    const enum routine routine = (enum routine)random_between(seed, MATRIX, ROUTINES - 1);
    const tp_memory memory = (tp_memory)random_between(seed, TP_MEMORY_PAGEABLE, TP_MEMORY_PINNED);
    struct shape shape = shape_draw(seed, routine, memory, bytes, devices);
    shape.guard = 4 * random_between(seed, 16, 19);
    return trial_open(trial, &shape);
}

static bool transfer_once(struct soaker *soaker, struct trial *trial, bool is_shape)
{
    struct magma_api *api = soaker->api;
    const enum direction direction = (enum direction)random_between(&soaker->seed, SET, GET);
    const enum interface interface =
        (enum interface)random_between(&soaker->seed, 0, INTERFACES - 1);
    const struct pairing *pairing = &trial->pair.pairing;
    const tp_transfer transfer = pair_transfer(&trial->pair, direction);
    const bool ok =
        trial_prepare(trial, direction) &&
        (is_shape ? trial_run(trial, api, interface, direction)
                  : run_natively(&transfer, pairing_devices(pairing), api, interface)) &&
        trial_check(trial, direction);
    if (!ok)
        fprintf(stderr, "tilepipe: failed on %s %s %s, through %s\n", direction_names[direction],
                memory_names[pairing->form[SET].memory],
                (is_shape ? shape_describe(&trial->shape) : pairing_describe(pairing)).text,
                interface_names[interface]);
    soaker->soak->transfers++;
    soaker->soak->bytes += pairing_bytes(pairing);
    return ok;
}

static void *work(void *argument)
{
    struct soaker *soaker = argument;
    while (!*soaker->has_failed && soaker->soak->transfers < soaker->most_transfers &&
           magma_wtime() < soaker->deadline) {
        struct trial trial;
        const bool is_shape = random_one_in(&soaker->seed, 2);
        bool ok = draw(soaker, &trial, is_shape);
        for (int t = 0; ok && t < TRANSFERS_PER_DRAW; t++)
            ok = transfer_once(soaker, &trial, is_shape);
        trial_close(&trial);
        if (!ok)
            *soaker->has_failed = true;
    }
    return nullptr;
}

bool soak_open(struct soak *soak)
{
    for (; soak->api_count <= soak->threads / 2; soak->api_count++)
        if (!magma_api_open(&soak->apis[soak->api_count]))
            return false;
    return true;
}

void soak_close(struct soak *soak)
{
    while (soak->api_count > 0)
        magma_api_close(&soak->apis[--soak->api_count]);
}

bool soak_run(struct soak *soak, int64_t transfers, double seconds)
{
    struct soaker soakers[MOST_SOAK_THREADS];
    atomic_bool has_failed = false;
    int started = 0;
    for (; started < soak->threads; started++) {
        soakers[started] = (struct soaker){.soak = soak,
                                           .seed = random_next(&soak->seed),
                                           .api = &soak->apis[started % 2 ? 1 + started / 2 : 0],
                                           .most_transfers = transfers,
                                           .deadline = magma_wtime() + seconds,
                                           .has_failed = &has_failed};
        if (pthread_create(&soakers[started].thread, nullptr, work, &soakers[started]) != 0) {
            fputs("tilepipe: cannot start a thread\n", stderr);
            has_failed = true;
            break;
        }
    }
    while (started > 0)
        pthread_join(soakers[--started].thread, nullptr);
    return !has_failed;
}
