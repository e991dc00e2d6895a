/* Measures how time and memory grow with each thing that has a limit: at a usual size, and at ten
 * and a hundred times that. Each figure comes from a process of its own. */
#include "tools/bench/seconds.h"
#include "tools/rig/trial.h"
#include "tools/rig/usage.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

/* The matrix is a row of tiles of this side. */
enum { SIDE = 8 };

struct job {
    tp_transfer whole;
    int64_t tiles;
    tp_queue *queue;
};

static tp_transfer tile_of(const struct job *job, int64_t tile)
{
    tp_transfer one = job->whole;
    one.n = SIDE;
    one.src = tp_layout_sub(one.src, SIDE, job->whole.n, 0, tile * SIDE);
    one.dst = tp_layout_sub(one.dst, SIDE, job->whole.n, 0, tile * SIDE);
    return one;
}

static tp_status run_whole(struct job *job)
{
    return tp_transfer_run(&job->whole, &job->queue, 1);
}

static tp_status wait_for_tiles(struct job *job)
{
    const tp_tiling tiling = {.m = SIDE, .n = job->whole.n, .nb = SIDE};
    tp_status status = tp_tiles_create(nullptr, &tiling, &job->whole.tiles);
    status = status ? status : tp_transfer_submit(&job->whole, &job->queue, 1, nullptr);
    for (int64_t t = 0; t < job->tiles && status == TP_OK; t++)
        status = tp_tiles_wait(job->whole.tiles, 0, t);
    return status;
}

static tp_status submit_tiles(struct job *job)
{
    tp_status status = TP_OK;
    tp_handle handle;
    for (int64_t t = 0; t < job->tiles && status == TP_OK; t++) {
        const tp_transfer one = tile_of(job, t);
        status = tp_transfer_submit(&one, &job->queue, 1, &handle);
    }
    return status;
}

static tp_status replay_tiles(struct job *job)
{
    tp_recording *recording;
    tp_status status = tp_recording_begin(nullptr, &recording);
    status = status ? status : submit_tiles(job);
    status = status ? status : tp_recording_end(recording);
    return status ? status : tp_recording_launch(recording, &job->queue, 1, nullptr);
}

static const struct measure {
    const char *name;
    int64_t usual;
    tp_status (*run)(struct job *job);
    struct form device;
    tp_memory host;
    const char *fuse;
} measures[] = {
    {"MiB of pageable memory",
     10,
     run_whole,
     {.memory = TP_MEMORY_DEVICE},
     TP_MEMORY_PAGEABLE,
     "1"},
    {"tasks", 1000, run_whole, {.memory = TP_MEMORY_DEVICE}, TP_MEMORY_PINNED, "0"},
    {"tiles of a table",
     1000,
     run_whole,
     {TP_MEMORY_DEVICE, .storage = TP_TILE_TABLE, .tile = {SIDE, SIDE}},
     TP_MEMORY_PINNED,
     "1"},
    {"tiles waited for", 500, wait_for_tiles, {.memory = TP_MEMORY_DEVICE}, TP_MEMORY_PINNED, "1"},
    {"transfers recorded", 500, replay_tiles, {.memory = TP_MEMORY_DEVICE}, TP_MEMORY_PINNED, "1"},
    {"transfers submitted",
     1000,
     submit_tiles,
     {.memory = TP_MEMORY_DEVICE},
     TP_MEMORY_PINNED,
     "1"},
};

/* The process ends after it, so nothing is freed. */
static bool measure_once(const struct measure *measure, int64_t size)
{
    enum { TILES_IN_MIB = (1 << 20) / sizeof(double[SIDE][SIDE]) };
    setenv("TILEPIPE_FUSE", measure->fuse, 1);
    struct job job = {.tiles = measure->host == TP_MEMORY_PAGEABLE ? size * TILES_IN_MIB : size};
    const struct pairing pairing = {
        SIDE, job.tiles * SIDE, {{.memory = measure->host}, measure->device}, .nb = SIDE};
    static struct pair pair;
    if (!succeeded(tp_queue_create(nullptr, 0, &job.queue)) || !pair_open(&pair, &pairing) ||
        !pair_prepare(&pair, SET))
        return false;
    job.whole = pair_transfer(&pair, SET);

    const int64_t peak = usage_of("VmHWM");
    const double start = seconds_now();
    if (!succeeded(measure->run(&job)) || !succeeded(tp_queue_wait(job.queue)))
        return false;
    printf("%7" PRId64 " %-22s %9.1f ms %7.1f MiB\n", size, measure->name,
           1e3 * (seconds_now() - start), (double)(usage_of("VmHWM") - peak) / (1 << 20));
    return pair_check(&pair, SET);
}

int main(void)
{
    for (size_t m = 0; m < sizeof measures / sizeof *measures; m++)
        for (int64_t times = 1; times <= 100; times *= 10) {
            const pid_t child = fork();
            if (child == 0)
                exit(measure_once(&measures[m], measures[m].usual * times) ? EXIT_SUCCESS
                                                                           : EXIT_FAILURE);
            int outcome;
            if (child < 0 || waitpid(child, &outcome, 0) != child || outcome != 0)
                return EXIT_FAILURE;
        }
    return EXIT_SUCCESS;
}
