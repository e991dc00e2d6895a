#include "src/preload/tally.h"

#include <inttypes.h>
#include <pthread.h>
#include <utlist.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct tp_routine *called;

static void add(struct tp_routine *routine, bool was_handled, int64_t bytes, int64_t ns)
{
    pthread_mutex_lock(&lock);
    if (routine->calls + routine->passed_on == 0)
        LL_APPEND(called, routine);
    (*(was_handled ? &routine->calls : &routine->passed_on))++;
    routine->bytes += (uint64_t)bytes;
    routine->ns += (uint64_t)ns;
    pthread_mutex_unlock(&lock);
}

void tp_tally_handled(struct tp_routine *routine, int64_t bytes, int64_t ns)
{
    add(routine, true, bytes, ns);
}

void tp_tally_passed_on(struct tp_routine *routine)
{
    add(routine, false, 0, 0);
}

void tp_tally_reset(void)
{
    pthread_mutex_init(&lock, nullptr);
    for (; called; called = called->next)
        called->calls = called->passed_on = called->bytes = called->ns = 0;
}

[[gnu::destructor]] static void print_report(void)
{
    pthread_mutex_lock(&lock);
    if (called)
        fprintf(stderr, "%-38s %9s %12s %11s %9s %9s\n", "tilepipe handled", "calls", "MiB",
                "ms in call", "GB/s", "to MAGMA");
    for (const struct tp_routine *r = called; r; r = r->next)
        fprintf(stderr, "%-38s %9" PRIu64 " %12.3f %11.3f %9.1f %9" PRIu64 "\n", r->name, r->calls,
                (double)r->bytes / (1 << 20), 1e-6 * (double)r->ns,
                r->ns > 0 ? (double)r->bytes / (double)r->ns : 0, r->passed_on);
    pthread_mutex_unlock(&lock);
}
