/* Puts a plan's tasks on streams, and its edges on events. */
#ifndef TP_STREAM_ISSUE_H
#define TP_STREAM_ISSUE_H

#include "src/job.h"

/* Where the CPU's tasks run. */
enum tp_cpu_tasks {
    TP_CPU_NOW,       /* on the calling thread and the pool, before the call returns */
    TP_CPU_IN_STREAM, /* in the streams' order, once */
    TP_CPU_IN_GRAPH,  /* in the streams' order, whenever the graph being captured runs */
};

/* One piece, or a few large tasks with no edges, go in order on the workers' own streams. */
static inline bool tp_issue_needs_lanes(const struct tp_plan *plan)
{
    return plan->has_tiles ||
           (plan->pieces > 1 && (plan->count > plan->pieces || plan->is_patchwork));
}

/* Issues after the present work of the workers' streams, and makes their later work wait. Under
 * TP_CPU_NOW, tasks that read the source do not wait for the streams: the caller must have. If
 * the plan needs lanes, the caller holds the workers' issue locks. */
tp_status tp_issue_plan(struct tp_job *job, enum tp_cpu_tasks cpu_tasks);

/* Captures one worker's tasks as a graph, and runs nothing. The caller holds its lock. */
tp_status tp_issue_as_graph(struct tp_job *job, int worker, struct tp_graph **graph);

#endif
