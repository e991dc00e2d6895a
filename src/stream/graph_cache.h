/* The graphs of a queue's recent plans. A graph names its staging memory but does not own it: it is
 * found again only by a plan with the same tasks, and so with the same memory on loan. */
#ifndef TP_STREAM_GRAPH_CACHE_H
#define TP_STREAM_GRAPH_CACHE_H

#include "src/device/driver.h"

enum { TP_CACHED_GRAPHS = 8 };

struct tp_job;

struct tp_cached_plan {
    uint64_t last_use; /* 0 if the entry is empty */
    uint64_t fingerprint;
    struct tp_task *tasks;
    int32_t count;
    struct tp_graph *graphs[TP_MAX_DEVICES]; /* by worker */
};

struct tp_graph_cache {
    uint64_t clock;
    uint64_t seen_once[TP_CACHED_GRAPHS]; /* fingerprints of plans that have no graph yet */
    struct tp_cached_plan plans[TP_CACHED_GRAPHS];
};

/* Finds the graphs for a job's plan. They are made if the plan was seen lately, or if `always`;
 * otherwise `*found` is NULL. The caller holds the workers' issue locks. */
tp_status tp_graph_cache_find(struct tp_graph_cache *cache, struct tp_job *job, bool always,
                              const struct tp_cached_plan **found);

void tp_graph_cache_clear(struct tp_graph_cache *cache, const struct tp_driver *driver);

#endif
