#include "src/stock.h"

#include "src/errand.h"
#include "src/tiles.h"

#include <stdlib.h>
#include <utlist.h>

struct kept_tiles {
    struct kept_tiles *next;
    tp_tiles *tiles;
};

struct tp_stock {
    struct tp_errand errand; /* first, so that it leads to the stock */
    tp_context *context;
    struct tp_loan rings[TP_MAX_DEVICES][TP_RING_KINDS][TP_SIDES];
    struct tp_loan tables;
    struct kept_tiles *kept;
    bool has_rings;
    tp_event *rings_free; /* or NULL */
};

tp_status tp_stock_create(tp_context *context, struct tp_stock **stock)
{
    *stock = calloc(1, sizeof **stock);
    if (!*stock)
        return tp_fail_memory("a graph");
    (*stock)->context = context;
    tp_context_acquire(&context); /* cannot fail, since it is not NULL */
    return TP_OK;
}

static void give_back(struct tp_loan *loan)
{
    if (loan->count > 0)
        tp_loan_return(loan, nullptr);
}

void tp_stock_destroy(struct tp_stock *stock)
{
    if (!stock)
        return;
    for (int device = 0; device < TP_MAX_DEVICES; device++)
        for (int kind = 0; kind < TP_RING_KINDS; kind++)
            for (int side = 0; side < TP_SIDES; side++)
                give_back(&stock->rings[device][kind][side]);
    give_back(&stock->tables);
    if (stock->rings_free)
        stock->context->driver->event_destroy(stock->rings_free);
    while (stock->kept) {
        struct kept_tiles *kept = stock->kept;
        stock->kept = kept->next;
        tp_tiles_destroy(kept->tiles);
        free(kept);
    }
    tp_context_release(stock->context, TP_OK);
    free(stock);
}

static void destroy_captured(struct tp_errand *errand)
{
    struct tp_stock *stock = (struct tp_stock *)errand;
    stock->context->captured_stocks--;
    tp_stock_destroy(stock);
}

/* The stock may be the last to hold its tiles or its context, and freeing calls the driver. */
static void destroy_stock_later(void *argument)
{
    struct tp_stock *stock = argument;
    stock->errand.run = destroy_captured;
    tp_errand_send(&stock->errand);
}

tp_status tp_stock_create_in_capture(tp_context *context, struct tp_stream stream,
                                     struct tp_stock **stock)
{
    struct tp_stock *made;
    tp_errands_expect();
    TP_TRY(tp_stock_create(context, &made));
    context->captured_stocks++;
    TP_TRY(context->driver->capture_keep(stream, destroy_stock_later, made));
    *stock = made;
    return TP_OK;
}

static void top_up(struct tp_loan *loan, struct tp_arena *arena, int wanted, bool is_vital)
{
    struct tp_loan more = {};
    if (loan->count < wanted)
        tp_arena_lend(arena, nullptr, wanted - loan->count, is_vital && loan->count == 0, &more);
    loan->arena = arena;
    for (int c = 0; c < more.count; c++)
        loan->chunks[loan->count++] = more.chunks[c];
}

const struct tp_loan *tp_stock_ring(struct tp_stock *stock, int device, struct tp_ring_name name,
                                    int wanted)
{
    struct tp_loan *loan = &stock->rings[device][name.kind][name.far_side];
    top_up(loan, &stock->context->gpu_of[device]->graph_arena[name.kind], wanted, name.is_vital);
    stock->has_rings |= loan->count > 0;
    return loan;
}

tp_status tp_stock_await_rings(struct tp_stock *stock, struct tp_stream stream)
{
    if (!stock || !stock->has_rings)
        return TP_OK;
    const struct tp_driver *driver = stock->context->driver;
    if (!stock->rings_free)
        TP_TRY(driver->event_create(stream.gpu, false, &stock->rings_free));
    return driver->await_at_launch(stream, stock->rings_free);
}

tp_status tp_stock_pass_rings(const struct tp_stock *stock, struct tp_stream stream)
{
    return stock && stock->rings_free
               ? stock->context->driver->record_at_launch(stream, stock->rings_free)
               : TP_OK;
}

struct tp_chunk *tp_stock_table(struct tp_stock *stock, int device)
{
    struct tp_loan *tables = &stock->tables;
    if (tables->count == 0 || !tp_chunk_has_room(tables->chunks[tables->count - 1]))
        top_up(tables, &stock->context->gpu_of[device]->graph_arena[TP_RING_PINNED],
               (int)tp_min(tables->count + 1, TP_RING_MAX_CHUNKS), false);
    return tables->count > 0 ? tables->chunks[tables->count - 1] : nullptr;
}

tp_status tp_stock_keep_tiles(struct tp_stock *stock, tp_tiles *tiles)
{
    struct kept_tiles *kept = malloc(sizeof *kept);
    if (!kept)
        return tp_fail_memory("a graph");
    kept->tiles = tiles;
    tp_tiles_retain(tiles);
    LL_PREPEND(stock->kept, kept);
    return TP_OK;
}
