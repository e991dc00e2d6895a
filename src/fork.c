#include "src/fork.h"

#include <pthread.h>
#include <stdatomic.h>

static atomic_int uses;
static bool is_forked;

static void after_fork_in_child(void)
{
    is_forked = uses > 0;
}

static void watch_for_forks(void)
{
    pthread_atfork(nullptr, nullptr, after_fork_in_child);
}

void tp_fork_count_uses(int change)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_for_forks);
    uses += change;
}

bool tp_is_forked(void)
{
    return is_forked;
}
