#include "tests/faults.h"

#include "src/config.h"
#include "tests/wrap.h"

#include <errno.h>
#include <pthread.h>

static _Atomic enum fault armed = FAULTS;
static _Atomic int64_t chances_left = 1, held;

void faults_arm(enum fault fault, int64_t k)
{
    chances_left = k;
    armed = fault;
}

bool faults_disarm(void)
{
    armed = FAULTS;
    return chances_left <= 0;
}

int64_t faults_held(void)
{
    return held;
}

static bool fails(void)
{
    const enum fault fault = armed;
    return fault == ONCE ? --chances_left == 0 : fault == FOR_GOOD && --chances_left <= 0;
}

static bool drops(void)
{
    return armed == DEVICE_LOST && --chances_left <= 0;
}

static void *counted(void *memory)
{
    held += memory != nullptr;
    return memory;
}

WRAP(void *, malloc, size_t bytes)
{
    return fails() ? nullptr : counted(real_malloc(bytes));
}

WRAP(void *, calloc, size_t count, size_t size)
{
    return fails() ? nullptr : counted(real_calloc(count, size));
}

WRAP(void *, realloc, void *old, size_t bytes)
{
    if (fails())
        return nullptr;
    held += old == nullptr;
    return real_realloc(old, bytes);
}

WRAP(int, posix_memalign, void **memory, size_t alignment, size_t bytes)
{
    const int error = fails() ? ENOMEM : real_posix_memalign(memory, alignment, bytes);
    held += error == 0;
    return error;
}

WRAP(void, free, void *memory)
{
    held -= memory != nullptr;
    real_free(memory);
}

WRAP(int, pthread_create, pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *),
     void *argument)
{
    const int error = fails() ? EAGAIN : real_pthread_create(thread, attributes, run, argument);
    held += error == 0;
    return error;
}

WRAP(int, pthread_join, pthread_t thread, void **result)
{
    held--;
    return real_pthread_join(thread, result);
}

WRAP(int, pthread_detach, pthread_t thread)
{
    held--;
    return real_pthread_detach(thread);
}

static const struct tp_driver *real;

static tp_status injected(tp_status status)
{
    return tp_fail(status, "injected fault");
}

static tp_status made(tp_status status)
{
    held += status == TP_OK;
    return status;
}

static tp_status unless_lost(tp_status status)
{
    return armed == DEVICE_LOST && chances_left <= 0 ? injected(TP_ERROR_DEVICE) : status;
}

#define MAKE(call) (fails() ? injected(TP_ERROR_MEMORY) : made(real->call))
#define QUEUE(call) (fails() ? injected(TP_ERROR_DEVICE) : real->call)
#define QUEUE_OR_DROP(call) (drops() ? TP_OK : QUEUE(call))

static tp_status describe(int gpu, tp_device_info *info)
{
    return unless_lost(real->describe(gpu, info));
}

static tp_status allocate(int gpu, tp_memory memory, size_t bytes, void **pointer)
{
    return MAKE(allocate(gpu, memory, bytes, pointer));
}

static tp_status release(tp_memory memory, void *pointer)
{
    held--;
    return real->release(memory, pointer);
}

static tp_status stream_create(int gpu, enum tp_stream_kind kind, struct tp_stream *stream)
{
    return MAKE(stream_create(gpu, kind, stream));
}

static void stream_destroy(struct tp_stream stream)
{
    held--;
    real->stream_destroy(stream);
}

static tp_status stream_finish(struct tp_stream stream, bool *done)
{
    return unless_lost(real->stream_finish(stream, done));
}

static tp_status event_create(int gpu, bool timed, tp_event **event)
{
    return MAKE(event_create(gpu, timed, event));
}

static void event_destroy(tp_event *event)
{
    held--;
    real->event_destroy(event);
}

static tp_status event_finish(tp_event *event, bool *done)
{
    return unless_lost(real->event_finish(event, done));
}

static tp_status record(struct tp_stream stream, tp_event *event)
{
    return QUEUE(record(stream, event));
}

static tp_status await(struct tp_stream stream, tp_event *event)
{
    return QUEUE(await(stream, event));
}

static tp_status record_at_launch(struct tp_stream stream, tp_event *event)
{
    return QUEUE(record_at_launch(stream, event));
}

static tp_status await_at_launch(struct tp_stream stream, tp_event *event)
{
    return QUEUE(await_at_launch(stream, event));
}

static tp_status signal_from(struct tp_stream stream, tp_signal *signal, uint32_t value)
{
    return QUEUE_OR_DROP(signal(stream, signal, value));
}

static tp_status await_signal(struct tp_stream stream, tp_signal *signal, uint32_t value)
{
    return QUEUE_OR_DROP(await_signal(stream, signal, value));
}

static tp_status copy(struct tp_stream stream, const struct tp_move *move)
{
    return QUEUE_OR_DROP(copy(stream, move));
}

static tp_status kernel(struct tp_stream stream, const struct tp_move *move)
{
    return QUEUE_OR_DROP(kernel(stream, move));
}

static tp_status call(struct tp_stream stream, tp_callback *callback, void *argument)
{
    return QUEUE(call(stream, callback, argument));
}

static tp_status launch(struct tp_stream stream, struct tp_graph *graph)
{
    return QUEUE_OR_DROP(launch(stream, graph));
}

static tp_status capture_begin(struct tp_stream stream)
{
    return QUEUE(capture_begin(stream));
}

static tp_status capture_keep(struct tp_stream stream, tp_callback *let_go, void *argument)
{
    if (!fails())
        return real->capture_keep(stream, let_go, argument);
    let_go(argument);
    return injected(TP_ERROR_MEMORY);
}

static tp_status capture_end(struct tp_stream stream, struct tp_graph **graph)
{
    if (graph && !fails())
        return made(real->capture_end(stream, graph));
    const tp_status status = real->capture_end(stream, nullptr);
    return graph ? injected(TP_ERROR_MEMORY) : status;
}

static void graph_destroy(struct tp_graph *graph)
{
    held--;
    real->graph_destroy(graph);
}

static struct tp_driver faulty_copy_of(struct tp_driver driver)
{
    driver.describe = describe;
    driver.allocate = allocate;
    driver.release = release;
    driver.stream_create = stream_create;
    driver.stream_destroy = stream_destroy;
    driver.stream_finish = stream_finish;
    driver.event_create = event_create;
    driver.event_destroy = event_destroy;
    driver.event_finish = event_finish;
    driver.record = record;
    driver.await = await;
    driver.record_at_launch = record_at_launch;
    driver.await_at_launch = await_at_launch;
    driver.signal = signal_from;
    driver.await_signal = await_signal;
    driver.copy = copy;
    driver.kernel = kernel;
    driver.call = call;
    driver.launch = launch;
    driver.capture_begin = capture_begin;
    driver.capture_keep = capture_keep;
    driver.capture_end = capture_end;
    driver.graph_destroy = graph_destroy;
    return driver;
}

/* A program uses one kind of device. */
WRAP(tp_status, tp_settings_read, struct tp_settings *settings, const tp_config *config)
{
    static struct tp_driver faulty;
    TP_TRY(real_tp_settings_read(settings, config));
    if (!real) {
        real = settings->driver;
        faulty = faulty_copy_of(*real);
    }
    settings->driver = &faulty;
    return TP_OK;
}
