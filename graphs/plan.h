/* A plan is some transfers as plain data: tasks, each after the tasks that it names. */
#ifndef TP_GRAPHS_PLAN_H
#define TP_GRAPHS_PLAN_H

#include "graphs/arithmetic.h"
#include "graphs/label.h"
#include "graphs/region.h"

/* Where some bytes really are, whatever their layout claims. */
struct tp_place {
    tp_memory memory;
    int gpu;              /* of device memory */
    bool straddles;       /* pageable as a whole but pinned at its start, so drivers refuse it */
    uint64_t allocation;  /* tells memory apart from what had its address before */
    uintptr_t start, end; /* of that allocation; both 0 if there is none */
};

/* A transfer that has been checked, and located in memory. */
struct tp_item {
    tp_transfer transfer;
    struct tp_interval window[TP_AXES]; /* only this much of it moves; all, if it has a grain */
    int64_t grain[TP_AXES]; /* the size of the tiles that are waited for; 0 if there are none */
    struct tp_place place[TP_SIDES][TP_MAX_DEVICES];
};

/* Leaves the places to the caller. */
static inline void tp_item_init(struct tp_item *item, const tp_transfer *transfer)
{
    item->transfer = *transfer;
    item->window[TP_ROWS] = (struct tp_interval){0, transfer->m};
    item->window[TP_COLS] = (struct tp_interval){0, transfer->n};
    item->grain[TP_ROWS] = item->grain[TP_COLS] = 0;
}

/* In the source, whatever its triangle. */
static inline int64_t tp_item_bytes(const struct tp_item *item)
{
    return tp_interval_length(item->window[TP_ROWS]) * tp_interval_length(item->window[TP_COLS]) *
           tp_side_size(&item->transfer, TP_SRC);
}

/* A queue that runs tasks, as the planner sees it. */
struct tp_worker {
    int device, gpu;
};

enum tp_ring_kind { TP_RING_PINNED, TP_RING_SCRATCH, TP_RING_KINDS };

/* Staging memory is lent in chunks. */
constexpr int64_t TP_CHUNK_BYTES = 4 * TP_MIB;
enum { TP_RING_MAX_CHUNKS = 8, TP_RING_MAX_SLOTS = 16, TP_MOST_ENTRIES = 4096 };

static inline tp_memory tp_ring_memory(enum tp_ring_kind kind)
{
    return kind == TP_RING_PINNED ? TP_MEMORY_PINNED : TP_MEMORY_DEVICE;
}

struct tp_lent_chunk {
    uintptr_t address;
    bool starts_allocation; /* so no slot may reach into it from below */
};

/* Each direction has rings of its own, so that uploads and downloads never wait for each other. */
struct tp_ring_name {
    int worker;
    enum tp_ring_kind kind;
    enum tp_side far_side;
    bool is_vital; /* there is no other route, so one chunk is lent even past the limit */
};

struct tp_lender {
    /* Lends up to `wanted` chunks for as long as the plan runs, and returns how many. */
    int (*ring)(void *self, struct tp_ring_name name, int wanted, struct tp_lent_chunk chunks[]);
    /* Lends pinned memory for a table of up to TP_MOST_ENTRIES, which may be written at once. NULL
     * if there is none. */
    struct tp_move *(*table)(void *self, int64_t entries);
    void *self;
};

/* What an executor gives to a staged transfer. */
struct tp_staffing {
    int ring_chunks; /* the most that a ring may ask for */
    int threads;     /* that share each CPU task */
};

struct tp_plan_request {
    const struct tp_item *items; /* none of which writes what another touches */
    int item_count;
    int64_t bytes; /* of all the items */
    struct tp_worker workers[TP_MAX_DEVICES];
    int worker_count;
    bool fuse;
    struct tp_staffing staffing;
    bool may_stage_pinned; /* through those threads, where that is quicker */
    bool may_block;        /* as the driver's own copy of pageable memory does */
    struct tp_lender lender;
};

enum tp_engine { TP_ENGINE_CPU, TP_ENGINE_COPY, TP_ENGINE_KERNEL };

enum tp_edge {
    TP_EDGE_DATA,  /* from the task that fills the slot that this one reads */
    TP_EDGE_REUSE, /* from the last task that read the slot that this one fills */
    TP_EDGES
};

enum { TP_NONE = -1 };

/* Has no padding, so plans can be compared as bytes. */
struct tp_task {
    struct tp_move move;
    struct tp_region region; /* empty if the move is a bundle of several */
    int32_t item;
    int32_t tile; /* in column-major order, or TP_NONE if the item has no tiles */
    enum tp_task_kind kind;
    enum tp_engine engine;
    int32_t worker;
    int32_t after[TP_EDGES]; /* earlier tasks of the same worker, or TP_NONE */
    int32_t slot;            /* that it fills, or TP_NONE if it writes the destination */
};

/* The longest way: pack, copy, transpose, copy. */
enum { TP_MAX_HOPS = 4 };

/* Points into itself, so it cannot be copied. */
struct tp_plan {
    struct tp_task *tasks;
    int32_t count, capacity;
    int32_t pieces; /* chains of tasks from source to destination */

    uint32_t workers; /* a bit for each one that has tasks */
    bool has_tiles, has_tables;
    bool is_patchwork;  /* of pieces that gain from running side by side, even with no edges */
    bool cpu_reads;     /* some piece starts on the CPU */
    bool cpu_writes;    /* some piece ends on the CPU */
    bool device_writes; /* some piece ends on a device */
    bool lacks_staging; /* some pageable memory is left to the driver's own copy */
    struct tp_task few[TP_MAX_HOPS]; /* a plan of one piece needs no allocation */
};

/* Call tp_plan_release() afterwards, also on failure. */
tp_status tp_plan_build(struct tp_plan *plan, const struct tp_plan_request *request);
void tp_plan_release(struct tp_plan *plan);

/* Makes room for one more piece, of `hops` tasks. */
tp_status tp_plan_reserve(struct tp_plan *plan, int hops);

/* Its tile is the one, of the transfer's nb, in which it starts. */
struct tp_label tp_task_label(const struct tp_task *task, const struct tp_plan_request *request);

void tp_plan_print(const struct tp_plan *plan, const struct tp_plan_request *request,
                   tp_plan_format format, FILE *out);

#endif
