#include "graphs/plan.h"

#include <inttypes.h>

static const char *const engine_names[] = {
    [TP_ENGINE_CPU] = "cpu", [TP_ENGINE_COPY] = "copy engine", [TP_ENGINE_KERNEL] = "kernel"};

static const struct {
    enum tp_move_effect effect;
    const char *name;
} effect_names[] = {{TP_MASKS, "masked"},
                    {TP_CONJUGATES, "conjugated"},
                    {TP_NARROWS, "to single"},
                    {TP_WIDENS, "to double"}};

static void print_run(const char *axis, struct tp_run run, FILE *out)
{
    fprintf(out, "%s %" PRId64 ":%" PRId64, axis, run.start, run.start + run.length);
    if (run.count > 1)
        fprintf(out, " x%" PRId64 " every %" PRId64, run.count, run.stride);
}

static void print_task(const struct tp_task *task, const struct tp_plan_request *request,
                       const char *separator, FILE *out)
{
    fprintf(out, "%s (%s, device %d)%s", tp_task_name(task->kind), engine_names[task->engine],
            request->workers[task->worker].device, separator);
    if (task->move.hints & TP_MOVE_TABLE) {
        fprintf(out, "a table of %" PRId64 " entries", tp_move_runs(&task->move));
    } else {
        print_run("rows", task->region.run[TP_ROWS], out);
        print_run(", cols", task->region.run[TP_COLS], out);
    }
    for (size_t e = 0; e < sizeof effect_names / sizeof *effect_names; e++)
        if (task->move.effects & effect_names[e].effect)
            fprintf(out, ", %s", effect_names[e].name);
    if (task->slot != TP_NONE)
        fprintf(out, " into slot %d", task->slot);
}

static void print_text(const struct tp_plan *plan, const struct tp_plan_request *request, FILE *out)
{
    fprintf(out, "tasks: %d, pieces: %d, bytes: %" PRId64 "\n", plan->count, plan->pieces,
            request->bytes);
    for (int32_t t = 0; t < plan->count; t++) {
        const struct tp_task *task = &plan->tasks[t];
        fprintf(out, "%4d  ", t);
        print_task(task, request, " ", out);
        if (task->after[TP_EDGE_DATA] != TP_NONE)
            fprintf(out, "; reads from %d", task->after[TP_EDGE_DATA]);
        if (task->after[TP_EDGE_REUSE] != TP_NONE)
            fprintf(out, "; reuses after %d", task->after[TP_EDGE_REUSE]);
        fputc('\n', out);
    }
}

static void print_graphviz(const struct tp_plan *plan, const struct tp_plan_request *request,
                           FILE *out)
{
    fputs("digraph plan {\n  rankdir=LR;\n  node [shape=box, style=filled];\n", out);
    for (int32_t t = 0; t < plan->count; t++) {
        const struct tp_task *task = &plan->tasks[t];
        fprintf(out, "  t%d [fillcolor=\"#%06x\", label=\"", t, tp_task_colour(task->kind));
        print_task(task, request, "\\n", out);
        fputs("\"];\n", out);
        if (task->after[TP_EDGE_DATA] != TP_NONE)
            fprintf(out, "  t%d -> t%d;\n", task->after[TP_EDGE_DATA], t);
        if (task->after[TP_EDGE_REUSE] != TP_NONE)
            fprintf(out, "  t%d -> t%d [style=dashed];\n", task->after[TP_EDGE_REUSE], t);
    }
    fputs("}\n", out);
}

void tp_plan_print(const struct tp_plan *plan, const struct tp_plan_request *request,
                   tp_plan_format format, FILE *out)
{
    if (format == TP_PLAN_GRAPHVIZ)
        print_graphviz(plan, request, out);
    else
        print_text(plan, request, out);
}
