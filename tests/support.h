/* What the tests share. Each program takes "host" or "cuda", and then maybe a pattern of tests. */
#ifndef TESTS_SUPPORT_H
#define TESTS_SUPPORT_H

#include "tools/rig/raw.h"
#include "tools/rig/trial.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define MIB (INT64_C(1) << 20)

#define assert_ok(call)                                    \
    do {                                                   \
        if ((call) != TP_OK)                               \
            fail_msg("%s: %s", #call, tp_error_message()); \
    } while (0)

#define assert_fails(call, status, words)           \
    do {                                            \
        assert_int_equal(call, status);             \
        assert_contains(tp_error_message(), words); \
    } while (0)

/* A test that starts with use_executor(). */
#define DEVICE_TEST(test) cmocka_unit_test_teardown(test, close_devices)

#define FOR_EACH_EXECUTOR                           \
    for (tp_executor executor = TP_EXECUTOR_STREAM; \
         executor <= TP_EXECUTOR_STARPU && (use_executor(executor, true), true); executor++)

enum { DEVICES = 5 };

extern bool on_gpu;
extern struct magma_api api;

/* Exits with CTest's code for a skip if a GPU is asked for and there is none. */
void choose_backend(int argc, char *argv[]);

/* Starts afresh with DEVICES devices, which on a GPU all share it, and opens `api`. */
void use_executor(tp_executor executor, bool fuse);
int close_devices(void **state);

tp_queue *queue_of(int device, int which);
tp_context_info context_info(void);

bool is_done(tp_handle handle);

/* As use_executor(), with no staging or scratch memory to be had. */
void use_executor_without_memory(tp_executor executor);

void assert_contains(const char *text, const char *words);

/* Opens a trial with the shape's defaults and guard zones, ready for `direction`. */
void open_trial(struct trial *trial, struct shape shape, enum direction direction);
tp_transfer trial_transfer(const struct trial *trial, enum direction direction);

/* Each trial has values of its own. This is for one whose destination gets those of `origin`. */
static inline void expect_values_of(struct trial *trial, const struct trial *origin)
{
    trial->pair.seed = origin->pair.seed;
}

/* What lies from (i, j) on in an m by n matrix, which may itself be a sub-matrix. */
static inline tp_layout corner_of(tp_layout layout, int64_t m, int64_t n, int64_t i, int64_t j)
{
    return tp_layout_sub(layout, layout.is_sub ? layout.m : m, layout.is_sub ? layout.n : n, i, j);
}

/* Moves the shape there and back, and fails unless both ways are exact. */
void assert_exact(struct shape shape, enum interface interface);

/* Lists the second queue of each device, and returns how many there are. */
int all_queues(tp_queue *queues[DEVICES]);

tp_recording *record_trial(const struct trial *trial, enum direction direction);
void launch_and_wait(tp_recording *recording, tp_queue *const queues[], int count);

/* Calls `callback` in the queue's stream, as a caller could through CUDA. */
void call_in_queue(tp_queue *queue, void (*callback)(void *), void *argument);

/* Holds up a queue until `*released` is set. */
void hold_queue(tp_queue *queue, atomic_bool *released);

/* Earlier work in a stream, which fills in a source late. */
struct producer {
    struct trial *trial;
    char *values;
};

/* Takes a host source's values away, until the queue has got past a slow producer. */
void produce_late(struct producer *producer, struct trial *trial, tp_queue *queue);

/* Runs `work` on so many threads at once, each with its number, and fails unless all return true.
 * Assertions do not work on them. */
void assert_on_threads(int count, bool (*work)(int number));

void remove_tree(const char *path);

/* What was written to stderr between the two calls. */
void capture_stderr(void);
const char *captured_stderr(void);

#endif
