#include "src/stream/shortcut.h"

#include "graphs/engine.h"
#include "graphs/route.h"
#include "graphs/tuning.h"
#include "src/range.h"

static bool locate(const struct tp_plain *plain, enum tp_side side, const tp_context *context,
                   struct tp_place *place)
{
    return context->driver->locate((const void *)plain->side[side].address,
                                   tp_plain_span(plain, side), place) == TP_OK;
}

static bool lies_in(const struct tp_plain *plain, enum tp_side side, const struct tp_place *place)
{
    const uintptr_t start = plain->side[side].address;
    return start >= place->start && start + tp_plain_span(plain, side) <= place->end;
}

static bool is_local(const struct tp_place *place, int gpu)
{
    return place->memory == TP_MEMORY_DEVICE && place->gpu == gpu;
}

bool tp_plain_is_on_gpu(const struct tp_plain *plain, enum tp_side side, const tp_context *context,
                        int gpu)
{
    struct tp_place place;
    return locate(plain, side, context, &place) && is_local(&place, gpu);
}

static bool is_one_copy(const struct tp_move *move, const tp_context *context)
{
    return tp_move_is_flat(move) &&
           (tp_move_suits_copy_engine(move) ||
            (context->settings.is_preloaded && move->width > TP_BUSY_RUN_BYTES &&
             tp_move_bytes(move) < TP_BUSY_STAGED_BYTES));
}

static bool threads_would_disturb(const struct tp_move *move, const struct tp_settings *settings)
{
    return settings->is_preloaded && tp_move_bytes(move) < TP_BUSY_STAGED_BYTES &&
           tp_move_pitch(move) < TP_BUSY_STAGED_PITCH;
}

/* Of a solver's small copies, only a download that needs no threads is worth staging. */
static bool solver_prefers_driver(const struct tp_move *move, const struct tp_settings *settings)
{
    return threads_would_disturb(move, settings) &&
           (!(move->hints & TP_MOVE_DST_LEADS) || tp_pool_is_worth_sharing(move));
}

static bool is_inlined(const struct tp_move *upload)
{
    return tp_move_runs(upload) == 1 && upload->width < TP_INLINE_UPLOAD_BYTES;
}

/* A program that is preloaded may count on the driver's not waiting for the queue. */
static bool driver_uploads_sooner(const struct tp_move *upload, const struct tp_settings *settings)
{
    const int64_t bytes = tp_move_bytes(upload);
    if (tp_move_runs(upload) == 1)
        return bytes < TP_DRIVER_UPLOAD_BYTES;
    return upload->width % TP_DRIVER_RUN_MULTIPLE == 0 &&
           (bytes >= TP_DRIVER_LEAST_BYTES || settings->is_preloaded) && bytes < TP_LONE_BYTES;
}

static bool driver_is_quicker(const struct tp_move *move, const struct tp_settings *settings)
{
    return solver_prefers_driver(move, settings) ||
           (!(move->hints & TP_MOVE_DST_LEADS) && driver_uploads_sooner(move, settings));
}

/* The driver's own download seems to leave its destination out of the cache too. A device is slow
 * to read what is still in a core's cache. */
static bool gains_from_bypass(const struct tp_shortcut *shortcut)
{
    const struct tp_move *staging = &shortcut->caller_move;
    const bool has_long_runs = staging->width >= TP_BYPASS_RUN_BYTES;
    if (shortcut->far_side == TP_DST)
        return has_long_runs;
    return !is_inlined(&shortcut->device_move) && (has_long_runs || tp_move_cross(staging) > 0);
}

static void stage_by_caller(const struct tp_plain *plain, struct tp_shortcut *shortcut)
{
    const enum tp_side host = shortcut->far_side, device = tp_other_side(host);
    const bool caller_turns = tp_staging_transposes(host, tp_move_bytes(&shortcut->device_move));
    struct tp_plain halves[TP_SIDES];
    tp_plain_split(plain, caller_turns ? host : device, halves);
    shortcut->staging = TP_STAGED_BY_CALLER;
    shortcut->device_move = tp_plain_move(&halves[device]);
    shortcut->caller_move = tp_plain_move(&halves[host]);
    if (gains_from_bypass(shortcut))
        shortcut->caller_move.hints |= TP_MOVE_BYPASS_CACHE;
    shortcut->kind = tp_move_kind(halves[device].transposes, host == TP_SRC, host == TP_DST);
}

static bool choose_staging(const struct tp_plain *plain, const struct tp_place *place,
                           const tp_context *context, struct tp_shortcut *shortcut)
{
    const struct tp_move *move = &shortcut->device_move;
    if (!(move->hints & TP_MOVE_OVER_LINK))
        return false;
    if (!place->straddles && is_one_copy(move, context) &&
        driver_is_quicker(move, &context->settings))
        shortcut->staging = TP_STAGED_BY_DRIVER;
    else if (tp_pool_cost(move) < TP_LONE_BYTES)
        stage_by_caller(plain, shortcut);
    return shortcut->staging != TP_NOT_STAGED;
}

static bool kernel_is_quicker(const struct tp_plain *plain, const struct tp_shortcut *shortcut,
                              const struct tp_place *far, int gpu)
{
    const struct tp_move *move = &shortcut->device_move;
    if (!(move->hints & TP_MOVE_OVER_LINK))
        return is_local(far, gpu);
    const struct tp_array *host = &plain->side[shortcut->far_side];
    const uint64_t column_bits = host->address | (uint64_t)(host->ld * plain->size);
    const bool is_staged = shortcut->staging == TP_STAGED_BY_CALLER;
    return (far->memory == TP_MEMORY_PINNED || is_staged) &&
           tp_move_bytes(move) <= tp_mapped_kernel_bytes(move, column_bits, is_staged);
}

static void presume_one_copy(const struct tp_plain *plain, struct tp_shortcut *shortcut)
{
    const bool uploads = plain->side[TP_SRC].owner == TP_HOST,
               downloads = plain->side[TP_DST].owner == TP_HOST;
    shortcut->far_side = downloads ? TP_DST : TP_SRC;
    shortcut->staging = TP_NOT_STAGED;
    shortcut->device_move = tp_plain_move(plain);
    shortcut->kind = tp_move_kind(plain->transposes, uploads, downloads);
    shortcut->by_kernel = false;
}

bool tp_shortcut_find(const struct tp_plain *plain, const tp_context *context, int gpu,
                      struct tp_place *far, struct tp_shortcut *shortcut)
{
    presume_one_copy(plain, shortcut);
    const enum tp_side side = shortcut->far_side;
    if (!(lies_in(plain, side, far) || locate(plain, side, context, far)) ||
        (far->memory == TP_MEMORY_PAGEABLE && !choose_staging(plain, far, context, shortcut)))
        return false;
    struct tp_place near;
    const enum tp_side near_side = tp_other_side(side);
    shortcut->by_kernel = !is_one_copy(&shortcut->device_move, context);
    if (shortcut->by_kernel)
        return kernel_is_quicker(plain, shortcut, far, gpu) &&
               tp_plain_is_on_gpu(plain, near_side, context, gpu);
    /* CUDA checks the near side of a copy, and copies exactly whatever it really is. */
    return !context->driver->is_host || locate(plain, near_side, context, &near);
}

bool tp_shortcut_find_copy(const struct tp_plain *plain, const tp_context *context,
                           struct tp_place *latest, struct tp_shortcut *shortcut)
{
    presume_one_copy(plain, shortcut);
    const struct tp_move *move = &shortcut->device_move;
    if (!is_one_copy(move, context))
        return false;
    /* The driver copies any memory, so a stale guess loses only the gain of a small copy. */
    if (solver_prefers_driver(move, &context->settings) ||
        (lies_in(plain, shortcut->far_side, latest) &&
         threads_would_disturb(move, &context->settings)))
        return true;
    return locate(plain, shortcut->far_side, context, latest) &&
           latest->memory != TP_MEMORY_PAGEABLE;
}

tp_status tp_shortcut_issue(const struct tp_shortcut *shortcut, const struct tp_driver *driver,
                            struct tp_stream stream)
{
    tp_range_open((struct tp_label){.kind = shortcut->kind});
    const tp_status status =
        (shortcut->by_kernel ? driver->kernel : driver->copy)(stream, &shortcut->device_move);
    tp_range_close();
    return status;
}
