#include "src/stream/graph_cache.h"

#include "src/stream/issue.h"

#include <stdlib.h>
#include <string.h>

/* Tells most plans apart without reading all their tasks. It also covers what tasks do not say:
 * their GPUs, and whether an address still belongs to the same allocation. */
static uint64_t fingerprint(const struct tp_job *job)
{
    const struct tp_plan_request *request = &job->request;
    const struct tp_item *item = request->items;
    const struct tp_move *first = &job->plan.tasks[0].move;
    const struct tp_move *last = &job->plan.tasks[job->plan.count - 1].move;
    uint64_t hash = tp_hash_mix(tp_hash_mix(tp_hash_mix(1, first->src), last->dst),
                                (uint64_t)tp_move_bytes(last));
    hash = tp_hash_mix(tp_hash_mix(hash, (uint64_t)item->transfer.m), (uint64_t)item->transfer.n);
    for (int w = 0; w < request->worker_count; w++)
        hash = tp_hash_mix(hash, (uint64_t)request->workers[w].gpu);
    for (enum tp_side side = TP_SRC; side < TP_SIDES; side++)
        for (int p = 0; p < tp_layout_parts(tp_side_layout(&item->transfer, side)); p++)
            hash = tp_hash_mix(hash, item->place[side][p].allocation);
    return hash;
}

static void evict(struct tp_cached_plan *entry, const struct tp_driver *driver)
{
    for (int w = 0; w < TP_MAX_DEVICES; w++)
        if (entry->graphs[w])
            driver->graph_destroy(entry->graphs[w]);
    free(entry->tasks);
    *entry = (struct tp_cached_plan){};
}

static size_t task_bytes(const struct tp_plan *plan)
{
    return (size_t)plan->count * sizeof *plan->tasks;
}

static tp_status fill(struct tp_cached_plan *entry, struct tp_job *job)
{
    entry->tasks = malloc(task_bytes(&job->plan));
    if (!entry->tasks)
        return tp_fail_memory("a graph");
    memcpy(entry->tasks, job->plan.tasks, task_bytes(&job->plan));
    entry->count = job->plan.count;
    for (int w = 0; w < job->request.worker_count; w++)
        if (tp_job_has_tasks_for(job, w))
            TP_TRY(tp_issue_as_graph(job, w, &entry->graphs[w]));
    return TP_OK;
}

static bool comes_again(struct tp_graph_cache *cache, uint64_t print)
{
    for (int s = 0; s < TP_CACHED_GRAPHS; s++)
        if (cache->seen_once[s] == print)
            return true;
    cache->seen_once[cache->clock % TP_CACHED_GRAPHS] = print;
    return false;
}

tp_status tp_graph_cache_find(struct tp_graph_cache *cache, struct tp_job *job, bool always,
                              const struct tp_cached_plan **found)
{
    const uint64_t print = fingerprint(job);
    struct tp_cached_plan *oldest = &cache->plans[0];
    cache->clock++;
    *found = nullptr;
    for (int p = 0; p < TP_CACHED_GRAPHS; p++) {
        struct tp_cached_plan *entry = &cache->plans[p];
        if (entry->fingerprint == print && entry->count == job->plan.count &&
            memcmp(entry->tasks, job->plan.tasks, task_bytes(&job->plan)) == 0) {
            entry->last_use = cache->clock;
            *found = entry;
            return TP_OK;
        }
        if (entry->last_use < oldest->last_use)
            oldest = entry;
    }
    if (!always && !comes_again(cache, print))
        return TP_OK;

    evict(oldest, job->context->driver);
    const tp_status status = fill(oldest, job);
    if (status != TP_OK) {
        evict(oldest, job->context->driver);
        return status;
    }
    oldest->fingerprint = print;
    oldest->last_use = cache->clock;
    *found = oldest;
    return TP_OK;
}

void tp_graph_cache_clear(struct tp_graph_cache *cache, const struct tp_driver *driver)
{
    for (int p = 0; p < TP_CACHED_GRAPHS; p++)
        evict(&cache->plans[p], driver);
    *cache = (struct tp_graph_cache){};
}
