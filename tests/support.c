#include "tests/support.h"

#include "src/context.h"
#include "src/queue.h"

#include <ftw.h>
#include <unistd.h>

enum { EXIT_SKIP = 77 };

bool on_gpu;
struct magma_api api;

void choose_backend(int argc, char *argv[])
{
    on_gpu = argc > 1 && strcmp(argv[1], "cuda") == 0;
    if (argc > 2)
        cmocka_set_test_filter(argv[2]);
    setenv("TILEPIPE_DEVICES", on_gpu ? "cuda:0,0,0,0,0" : "host:5", 1);
    tp_context_info info;
    if (tp_context_describe(nullptr, &info) == TP_ERROR_NO_DEVICE) {
        printf("skipped: %s\n", tp_error_message());
        exit(EXIT_SKIP);
    }
    tp_finalize();
}

int close_devices(void **)
{
    if (api.library)
        magma_api_close(&api);
    api.library = nullptr;
    tp_finalize();
    return 0;
}

void use_executor(tp_executor executor, bool fuse)
{
    close_devices(nullptr);
    setenv("TILEPIPE_EXECUTOR", tp_executor_name(executor), 1);
    setenv("TILEPIPE_FUSE", fuse ? "1" : "0", 1);
    assert_true(magma_api_open(&api));
}

tp_queue *queue_of(int device, int which)
{
    return tp_magma_queue(api.queues[device][which]);
}

tp_context_info context_info(void)
{
    tp_context_info info;
    assert_ok(tp_context_describe(nullptr, &info));
    return info;
}

bool is_done(tp_handle handle)
{
    bool done;
    assert_ok(tp_handle_test(handle, &done));
    return done;
}

void use_executor_without_memory(tp_executor executor)
{
    setenv("TILEPIPE_PINNED_MIB", "0", 1);
    setenv("TILEPIPE_SCRATCH_MIB", "0", 1);
    use_executor(executor, true);
    unsetenv("TILEPIPE_PINNED_MIB");
    unsetenv("TILEPIPE_SCRATCH_MIB");
}

void assert_contains(const char *text, const char *words)
{
    if (!strstr(text, words))
        fail_msg("\"%s\" lacks \"%s\"", text, words);
}

void open_trial(struct trial *trial, struct shape shape, enum direction direction)
{
    shape.guard = 256;
    shape = shape_with_defaults(shape);
    assert_true(trial_open(trial, &shape));
    assert_true(trial_prepare(trial, direction));
}

tp_transfer trial_transfer(const struct trial *trial, enum direction direction)
{
    return shape_transfer(&trial->shape, direction, trial->operands.A, trial->operands.parts);
}

void assert_exact(struct shape shape, enum interface interface)
{
    shape = shape_with_defaults(shape);
    if (!magma_api_covers(&shape) && interface < NATIVE)
        interface += NATIVE;
    struct trial trial;
    assert_true(trial_open(&trial, &shape));
    for (enum direction direction = SET; direction < DIRECTIONS; direction++)
        if (!trial_prepare(&trial, direction) || !trial_run(&trial, &api, interface, direction) ||
            !trial_check(&trial, direction))
            fail_msg("%s %s %s, through %s", direction_names[direction], memory_names[shape.memory],
                     shape_describe(&shape).text, interface_names[interface]);
    trial_close(&trial);
}

int all_queues(tp_queue *queues[DEVICES])
{
    for (int d = 0; d < DEVICES; d++)
        queues[d] = queue_of(d, 1);
    return DEVICES;
}

tp_recording *record_trial(const struct trial *trial, enum direction direction)
{
    const tp_transfer transfer = trial_transfer(trial, direction);
    tp_queue *queues[DEVICES];
    tp_recording *recording;
    all_queues(queues);
    assert_ok(tp_recording_begin(nullptr, &recording));
    assert_ok(tp_transfer_run(&transfer, queues, trial->shape.devices));
    assert_ok(tp_recording_end(recording));
    return recording;
}

void launch_and_wait(tp_recording *recording, tp_queue *const queues[], int count)
{
    tp_handle handle;
    assert_ok(tp_recording_launch(recording, queues, count, &handle));
    assert_ok(tp_handle_wait(handle));
}

void call_in_queue(tp_queue *queue, void (*callback)(void *), void *argument)
{
    assert_ok(queue->context->driver->call(queue->stream, callback, argument));
}

/* A call that wrongly waits for the held queue would otherwise hang the test. */
static void wait_for_release(void *released)
{
    for (int naps = 0; !*(atomic_bool *)released; naps++) {
        if (naps == 10000) {
            fputs("a call waited for a queue that was held\n", stderr);
            _exit(EXIT_FAILURE);
        }
        usleep(1000);
    }
}

void hold_queue(tp_queue *queue, atomic_bool *released)
{
    *released = false;
    call_in_queue(queue, wait_for_release, released);
}

static void produce(void *argument)
{
    struct producer *producer = argument;
    usleep(5000);
    memcpy(trial_whole(producer->trial)->start, producer->values,
           trial_whole(producer->trial)->bytes);
    free(producer->values);
}

void produce_late(struct producer *producer, struct trial *trial, tp_queue *queue)
{
    *producer = (struct producer){trial, malloc(trial_whole(trial)->bytes)};
    memcpy(producer->values, trial_whole(trial)->start, trial_whole(trial)->bytes);
    memset(trial_whole(trial)->start, 0, trial_whole(trial)->bytes);
    call_in_queue(queue, produce, producer);
}

struct helper {
    pthread_t thread;
    bool (*work)(int number);
    int number;
    bool succeeded;
};

static void *help(void *argument)
{
    struct helper *helper = argument;
    helper->succeeded = helper->work(helper->number);
    return nullptr;
}

void assert_on_threads(int count, bool (*work)(int number))
{
    struct helper helpers[16];
    assert_in_range(count, 1, COUNT(helpers));
    for (int h = 0; h < count; h++) {
        helpers[h] = (struct helper){.work = work, .number = h};
        assert_int_equal(pthread_create(&helpers[h].thread, nullptr, help, &helpers[h]), 0);
    }
    for (int h = 0; h < count; h++)
        pthread_join(helpers[h].thread, nullptr);
    for (int h = 0; h < count; h++)
        assert_true(helpers[h].succeeded);
}

static int remove_entry(const char *path, const struct stat *, int, struct FTW *)
{
    return remove(path);
}

void remove_tree(const char *path)
{
    nftw(path, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

static FILE *stderr_file;
static int real_stderr;

void capture_stderr(void)
{
    stderr_file = tmpfile();
    real_stderr = dup(STDERR_FILENO);
    assert_true(stderr_file && real_stderr >= 0 && dup2(fileno(stderr_file), STDERR_FILENO) >= 0);
}

const char *captured_stderr(void)
{
    static char text[4096];
    dup2(real_stderr, STDERR_FILENO);
    close(real_stderr);
    assert_int_equal(fseek(stderr_file, 0, SEEK_SET), 0);
    text[fread(text, 1, sizeof text - 1, stderr_file)] = '\0';
    fclose(stderr_file);
    return text;
}
