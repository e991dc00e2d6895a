#include "src/device/host.h"

#include "codelets/cpu.h"

#include <sched.h>
#include <string.h>
#include <unistd.h>

static thread_local int current_device;

static tp_status count(int *gpus)
{
    *gpus = TP_MAX_DEVICES;
    return TP_OK;
}

static tp_status describe(int gpu, tp_device_info *info)
{
    const size_t page = (size_t)sysconf(_SC_PAGESIZE);
    *info = (tp_device_info){.name = "host device",
                             .gpu = gpu,
                             .free_bytes = page * (size_t)sysconf(_SC_AVPHYS_PAGES),
                             .total_bytes = page * (size_t)sysconf(_SC_PHYS_PAGES)};
    return TP_OK;
}

static tp_status prepare(int)
{
    return TP_OK;
}

static tp_status select_device(int gpu)
{
    current_device = gpu;
    return TP_OK;
}

static tp_status current(int *gpu)
{
    *gpu = current_device;
    return TP_OK;
}

static void run_move(void *move)
{
    tp_cpu_move(move);
}

static tp_status enqueue_move(struct tp_stream stream, const struct tp_move *move)
{
    struct tp_move argument = *move;
    return tp_host_enqueue(stream, run_move, &argument, sizeof argument);
}

struct filling {
    void *pointer;
    unsigned char value;
    size_t bytes;
};

static void run_fill(void *argument)
{
    const struct filling *filling = argument;
    memset(filling->pointer, filling->value, filling->bytes);
}

static tp_status fill(struct tp_stream stream, void *pointer, unsigned char value, size_t bytes)
{
    struct filling filling = {pointer, value, bytes};
    return tp_host_enqueue(stream, run_fill, &filling, sizeof filling);
}

struct signalling {
    tp_signal *signal;
    uint32_t value;
};

static void run_signal(void *argument)
{
    const struct signalling *signalling = argument;
    *signalling->signal = signalling->value;
}

static void run_await_signal(void *argument)
{
    const struct signalling *signalling = argument;
    while (*signalling->signal < signalling->value)
        sched_yield();
}

static tp_status signal_from(struct tp_stream stream, tp_signal *signal, uint32_t value)
{
    struct signalling signalling = {signal, value};
    return tp_host_enqueue(stream, run_signal, &signalling, sizeof signalling);
}

static tp_status await_signal(struct tp_stream stream, tp_signal *signal, uint32_t value)
{
    struct signalling signalling = {signal, value};
    return tp_host_enqueue(stream, run_await_signal, &signalling, sizeof signalling);
}

static tp_status call(struct tp_stream stream, tp_callback *callback, void *argument)
{
    return tp_host_enqueue(stream, callback, argument, 0);
}

/* Only tilepipe can capture a host device's stream, and it never captures a caller's. */
static tp_status stream_is_captured(struct tp_stream, bool *captured)
{
    *captured = false;
    return TP_OK;
}

static tp_status capture_id(struct tp_stream, uint64_t *id)
{
    *id = 0;
    return TP_OK;
}

const struct tp_driver tp_host_driver = {
    .is_host = true,
    .count = count,
    .describe = describe,
    .prepare = prepare,
    .select = select_device,
    .current = current,
    .allocate = tp_host_allocate,
    .release = tp_host_release,
    .locate = tp_host_locate,
    .stream_create = tp_host_stream_create,
    .stream_destroy = tp_host_stream_destroy,
    .stream_finish = tp_host_stream_finish,
    .stream_is_captured = stream_is_captured,
    .event_create = tp_host_event_create,
    .event_destroy = tp_host_event_destroy,
    .event_finish = tp_host_event_finish,
    .record = tp_host_record,
    .await = tp_host_await,
    .signal = signal_from,
    .await_signal = await_signal,
    .copy = enqueue_move,
    .kernel = enqueue_move,
    .fill = fill,
    .call = call,
    .launch = tp_host_launch,
    .capture_begin = tp_host_capture_begin,
    .capture_id = capture_id,
    .record_at_launch = tp_host_record_at_launch,
    .await_at_launch = tp_host_await_at_launch,
    .capture_keep = tp_host_capture_keep,
    .capture_end = tp_host_capture_end,
    .graph_destroy = tp_host_graph_destroy,
};
