#include "tools/bench/contest.h"

#include "tools/bench/reference.h"

enum { LEAST_ROUNDS = 7, MOST_ROUNDS = 101 };

static struct timing summarise(double samples[], int count, int calls)
{
    seconds_sort(samples, count);
    return (struct timing){samples[count / 2] / calls, samples[count / 4] / calls,
                           samples[count - 1 - count / 4] / calls};
}

bool contest_time(const struct bench *bench, struct contest contest, struct result *result)
{
    double samples[CONTENDERS][MOST_ROUNDS] = {};
    const double deadline = seconds_now() + (bench->quick ? 0.1 : 0.25);
    int rounds = 0;
    for (; rounds < LEAST_ROUNDS || (rounds < MOST_ROUNDS && seconds_now() < deadline); rounds++)
        for (int turn = 0; turn < CONTENDERS; turn++) {
            /* Every other round goes backwards, so nobody always follows the same contender. */
            const enum contender c =
                (enum contender)(rounds % 2 ? (CONTENDERS - turn) % CONTENDERS : turn);
            if (!(contest.entrants >> c & 1))
                continue;
            if (contest.prepare)
                contest.prepare(contest.field);
            const double start = seconds_now();
            if (!contest.run(contest.field, c))
                return false;
            samples[c][rounds] = seconds_now() - start;
        }
    for (enum contender c = TILEPIPE; c < CONTENDERS; c++)
        result->timing[c] = summarise(samples[c], rounds, contest.calls);
    return true;
}

bool floor_open(struct trial *floor, int64_t most_bytes)
{
    const struct shape shape = shape_with_defaults(
        (struct shape){MATRIX, TP_MEMORY_PINNED, .m = most_bytes / 8 + 1, .n = 1});
    return trial_open(floor, &shape) && trial_prepare(floor, SET);
}

bool floor_run(struct bench *bench, const struct trial *floor, enum direction direction,
               int64_t bytes)
{
    void *host = floor->operands.A, *device = floor->operands.parts[0];
    return bench->reference->floor(&bench->tilepipe, direction == SET ? device : host,
                                   direction == SET ? host : device, (size_t)bytes);
}
