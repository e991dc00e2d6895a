#include "tools/trace/trace.h"

#include <tilepipe/context.h>

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

/* StarPU adds the rank. StarVZ looks for names that start so. */
#define RAW_STEM "prof_file_tilepipe"
#define RAW_TRACE RAW_STEM "_0"

static bool fail_with_errno(const char *doing, const char *name)
{
    fprintf(stderr, "tilepipe: cannot %s %s: %s\n", doing, name, strerror(errno));
    return false;
}

/* StarPU ends a trace only as its process exits. */
static bool run_in_child(int (*run)(void *), void *argument, const char *name)
{
    fflush(stdout);
    const pid_t child = fork();
    if (child == 0)
        exit(run(argument));
    int outcome;
    if (child < 0 || waitpid(child, &outcome, 0) < 0)
        return fail_with_errno("run", name);
    if (outcome != 0)
        fprintf(stderr, "tilepipe: %s failed\n", name);
    return outcome == 0;
}

static int convert(void *folder)
{
    if (chdir(folder) != 0) {
        fail_with_errno("enter", folder);
        return EXIT_FAILURE;
    }
    execl(TP_STARPU_TOOLS "/starpu_fxt_tool", "starpu_fxt_tool", "-c", "-use-task-color", "-i",
          RAW_TRACE, (char *)nullptr);
    fail_with_errno("run", TP_STARPU_TOOLS "/starpu_fxt_tool");
    return EXIT_FAILURE;
}

bool trace_record(const char *folder, int (*run)(void *), void *argument)
{
    if (!tp_version().starpu_has_fxt) {
        fputs("tilepipe: this StarPU was built without FxT. To get one that has it, run\n"
              "  tools/build-starpu PREFIX && tools/quickstart -DTILEPIPE_STARPU=PREFIX\n",
              stderr);
        return false;
    }
    char absolute[PATH_MAX], raw[PATH_MAX + sizeof "/" RAW_TRACE];
    if ((mkdir(folder, ACCESSPERMS) != 0 && errno != EEXIST) || !realpath(folder, absolute) ||
        access(absolute, W_OK | X_OK) != 0)
        return fail_with_errno("write to", folder);
    snprintf(raw, sizeof raw, "%s/" RAW_TRACE, absolute);
    if (unlink(raw) != 0 && errno != ENOENT)
        return fail_with_errno("replace", raw);

    setenv("TILEPIPE_EXECUTOR", "starpu", 1);
    setenv("STARPU_FXT_TRACE", "1", 1);
    setenv("STARPU_FXT_PREFIX", absolute, 1);
    setenv("STARPU_FXT_SUFFIX", RAW_STEM, 1);
    if (!run_in_child(run, argument, "the traced run"))
        return false;
    if (access(raw, R_OK) != 0) {
        fputs(
            "tilepipe: the run left no trace: it must give this StarPU a task, and shut it down\n",
            stderr);
        return false;
    }
    return run_in_child(convert, absolute, "starpu_fxt_tool");
}
