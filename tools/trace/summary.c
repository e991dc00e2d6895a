#include "tools/trace/trace.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define utarray_oom() (fputs("tilepipe: out of memory for the trace\n", stderr), exit(EXIT_FAILURE))
#include <utarray.h>

enum { NAME_BYTES = 64 };

/* Times are in milliseconds. */
struct kind {
    char name[NAME_BYTES];
    long tasks;
    double busy;       /* summed over its tasks */
    double elapsed;    /* with at least one of them running */
    double overlapped; /* and one of another kind too */
    int running;
};

/* A task's start or end. */
struct moment {
    double time;
    unsigned kind;
    int change;
};

struct trace {
    UT_array kinds, moments;
};

static struct kind *kind_at(struct trace *trace, unsigned index)
{
    return utarray_eltptr(&trace->kinds, index);
}

struct record {
    char name[NAME_BYTES];
    double start, end;
};

static void add_task(struct trace *trace, const struct record *record)
{
    unsigned index = 0;
    while (index < utarray_len(&trace->kinds) &&
           strcmp(kind_at(trace, index)->name, record->name) != 0)
        index++;
    if (index == utarray_len(&trace->kinds))
        utarray_extend_back(&trace->kinds);
    struct kind *kind = kind_at(trace, index);
    memcpy(kind->name, record->name, NAME_BYTES);
    kind->tasks++;
    kind->busy += record->end - record->start;
    const struct moment moments[] = {{record->start, index, 1}, {record->end, index, -1}};
    for (int m = 0; m < 2; m++)
        utarray_push_back(&trace->moments, &moments[m]);
}

static const char *value_of(const char *line, const char *field)
{
    return strncmp(line, field, strlen(field)) == 0 ? line + strlen(field) : nullptr;
}

/* A blank line ends each record. One with no times is a task that no worker ran. */
static void read_tasks(struct trace *trace, FILE *file)
{
    static const struct record blank = {.name = "unnamed"};
    struct record record = blank;
    char *line = nullptr;
    size_t room = 0;
    while (getline(&line, &room, file) > 0) {
        const char *name = value_of(line, "Name: "), *start = value_of(line, "StartTime: "),
                   *end = value_of(line, "EndTime: ");
        if (name)
            snprintf(record.name, NAME_BYTES, "%.*s", (int)strcspn(name, "\n"), name);
        if (start)
            record.start = strtod(start, nullptr);
        if (end)
            record.end = strtod(end, nullptr);
        if (line[0] != '\n')
            continue;
        if (record.end > 0)
            add_task(trace, &record);
        record = blank;
    }
    free(line);
}

static int by_time(const void *left, const void *right)
{
    const struct moment *a = left, *b = right;
    return (a->time > b->time) - (a->time < b->time);
}

/* Returns the time from the first start to the last end. */
static double sweep(struct trace *trace)
{
    const struct moment *moments = utarray_front(&trace->moments);
    const unsigned count = utarray_len(&trace->moments);
    if (!moments)
        return 0;
    utarray_sort(&trace->moments, by_time);
    int running = 0;
    for (unsigned m = 0; m + 1 < count; m++) {
        running += moments[m].change;
        kind_at(trace, moments[m].kind)->running += moments[m].change;
        const double time = moments[m + 1].time - moments[m].time;
        for (unsigned k = 0; k < utarray_len(&trace->kinds); k++) {
            struct kind *kind = kind_at(trace, k);
            kind->elapsed += kind->running > 0 ? time : 0;
            kind->overlapped += kind->running > 0 && running > kind->running ? time : 0;
        }
    }
    return moments[count - 1].time - moments[0].time;
}

static void print_summary(struct trace *trace, const char *folder)
{
    const double span = sweep(trace);
    printf("%-16s %7s %10s %10s %10s\n", "task", "count", "busy ms", "elapsed ms", "overlapped");
    for (unsigned k = 0; k < utarray_len(&trace->kinds); k++) {
        const struct kind *kind = kind_at(trace, k);
        printf("%-16s %7ld %10.3f %10.3f %9.0f%%\n", kind->name, kind->tasks, kind->busy,
               kind->elapsed, kind->elapsed > 0 ? 100 * kind->overlapped / kind->elapsed : 0);
    }
    printf("%.3f ms from the first task to the last. paje.trace, dag.dot and tasks.rec are in %s\n",
           span, folder);
}

bool trace_summarise(const char *folder)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/tasks.rec", folder);
    FILE *file = fopen(path, "r");
    if (!file) {
        fprintf(stderr, "tilepipe: cannot read %s: %s\n", path, strerror(errno));
        return false;
    }
    struct trace trace;
    utarray_init(&trace.kinds, &(UT_icd){.sz = sizeof(struct kind)});
    utarray_init(&trace.moments, &(UT_icd){.sz = sizeof(struct moment)});
    read_tasks(&trace, file);
    fclose(file);
    print_summary(&trace, folder);
    utarray_done(&trace.kinds);
    utarray_done(&trace.moments);
    return true;
}
