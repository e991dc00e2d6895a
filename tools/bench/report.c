#include "tools/bench/report.h"

static const char *const contender_names[CONTENDERS] = {
    "tilepipe", "baseline", "floor", "magma", "captured_baseline", "batch", "recording", "duplex"};

void report_begin(struct report *report, const struct bench *bench, bool as_json)
{
    tp_context_info context = {};
    tp_device_info device = {};
    tp_context_describe(nullptr, &context);
    tp_device_describe(nullptr, 0, &device);
    const char *executor = tp_executor_name(context.executor);
    const char *interface = interface_names[bench->interface];
    *report = (struct report){.has_link = !context.host_devices};
    if (as_json) {
        report->document =
            json_pack("{s:s, s:s, s:s, s:s, s:i, s:[]}", "tilepipe", tp_version().tilepipe,
                      "device", device.name, "executor", executor, "interface", interface,
                      "threads", context.threads, "results");
        return;
    }
    printf("%s, %s executor, %d threads, %s interface\n", device.name, executor, context.threads,
           interface);
    printf("%-19s %-4s %9s %6s %6s %6s %6s %6s %-5s %s\n", "class", "", "median us", "spread",
           "GB/s", "x base", "xMAGMA", "floor", "", "case");
}

static const char *verdict(const struct target *target, const struct result *result)
{
    if (target->times_baseline == 0 && target->share_of_floor == 0)
        return nullptr;
    const bool met =
        (target->times_baseline > 0 && speed_against(result, BASELINE) >= target->times_baseline) ||
        (target->share_of_floor > 0 && speed_against(result, FLOOR) >= target->share_of_floor);
    return met ? "met" : "short";
}

static void print_ratio(double ratio)
{
    if (ratio > 0)
        printf(" %6.2f", ratio);
    else
        printf(" %6s", "-");
}

/* The other ways to do a replay or an overlap, each against the baseline. */
static void print_alternatives(const struct result *result)
{
    printf("%24s", "");
    for (enum contender c = CAPTURED_BASELINE; c < CONTENDERS; c++)
        if (result->timing[c].median > 0)
            printf(" %s %.1f us (%.2f x base),", contender_names[c], 1e6 * result->timing[c].median,
                   result->timing[BASELINE].median / result->timing[c].median);
    printf(" %.0f us to record\n", 1e6 * result->recording);
}

static void print_row(const struct bench_case *c, const struct target *target,
                      const char *direction, const struct result *result, const char *outcome)
{
    const struct timing ours = result->timing[TILEPIPE];
    printf("%-19s %-4s %9.1f %5.0f%% %6.1f", target->name, direction, 1e6 * ours.median,
           100 * (ours.upper_quartile - ours.lower_quartile) / ours.median,
           1e-9 * result->bytes / ours.median);
    print_ratio(speed_against(result, BASELINE));
    print_ratio(speed_against(result, REAL_MAGMA));
    printf(" %5.0f%% %-5s ", 100 * speed_against(result, FLOOR), outcome ? outcome : "-");
    if (case_has_pairing(c))
        puts(pairing_describe(&c->pairing).text);
    else if (c->variety)
        printf("%s %s, varied\n", memory_names[c->shape.memory], routine_names[c->shape.routine]);
    else if (c->condition != QUIET)
        printf("%s %s, %s\n", memory_names[c->shape.memory], shape_describe(&c->shape).text,
               condition_names[c->condition]);
    else
        printf("%s %s\n", memory_names[c->shape.memory], shape_describe(&c->shape).text);
    if (c->kind == REPLAY || c->kind == OVERLAP)
        print_alternatives(result);
    if (result->doubted_speed > 0)
        printf("%24s retimed; %.2f x base at first\n", "", result->doubted_speed);
    fflush(stdout);
}

static json_t *shape_json(const struct bench_case *c)
{
    const struct shape *s = &c->shape;
    if (case_has_pairing(c))
        return json_pack("{s:s}", "options", pairing_describe(&c->pairing).text);
    if (c->variety)
        return json_null();
    return json_pack("{s:I, s:I, s:I, s:I, s:I, s:I, s:i}", "m", (json_int_t)s->m, "n",
                     (json_int_t)s->n, "nb", (json_int_t)s->nb, "elem_size",
                     (json_int_t)s->elem_size, "lda", (json_int_t)s->lda, "ldda",
                     (json_int_t)s->ldda, "devices", s->devices);
}

static json_t *timings_json(const struct result *result)
{
    json_t *timings = json_object();
    for (enum contender c = TILEPIPE; c < CONTENDERS; c++) {
        const struct timing timing = result->timing[c];
        if (timing.median > 0)
            json_object_set_new(timings, contender_names[c],
                                json_pack("{s:f, s:f, s:f}", "median", timing.median,
                                          "lower_quartile", timing.lower_quartile, "upper_quartile",
                                          timing.upper_quartile));
    }
    return timings;
}

static json_t *real_if_measured(double value)
{
    return value > 0 ? json_real(value) : nullptr;
}

static void report_row(struct report *report, const struct bench_case *c,
                       const struct target *target, const char *direction,
                       const struct result *result)
{
    const char *outcome =
        report->has_link || c->kind == CPU_TRANSPOSE ? verdict(target, result) : nullptr;
    report->rows += outcome != nullptr;
    report->short_rows += outcome && outcome[0] == 's';
    if (!report->document) {
        print_row(c, target, direction, result, outcome);
        return;
    }
    json_array_append_new(
        json_object_get(report->document, "results"),
        json_pack("{s:s, s:s, s:s, s:s, s:s, s:o, s:f, s:o, s:o*, s:o*, s:s?}", "class",
                  target->name, "condition", condition_names[c->condition], "routine",
                  case_has_pairing(c) ? "layouts" : routine_names[c->shape.routine], "direction",
                  direction, "memory",
                  memory_names[case_has_pairing(c) ? c->pairing.form[SET].memory : c->shape.memory],
                  "shape", shape_json(c), "bytes", result->bytes, "seconds", timings_json(result),
                  "seconds_to_record", real_if_measured(result->recording), "speed_before_retiming",
                  real_if_measured(result->doubted_speed), "target", outcome));
}

void report_case(struct report *report, const struct bench_case *c, const struct target *target,
                 const struct result results[DIRECTIONS])
{
    report->cases++;
    if (c->kind == OVERLAP)
        report_row(report, c, target, "both", &results[0]);
    else
        for (enum direction d = SET; d < DIRECTIONS; d++)
            report_row(report, c, target, direction_names[d], &results[d]);
}

void report_end(struct report *report, const struct bench *bench)
{
    if (!report->document) {
        for (enum contender c = TILEPIPE; c <= BASELINE; c++)
            if (bench->first_call[c] > 0)
                printf("first call of the process, %s: %.0f us\n", contender_names[c],
                       1e6 * bench->first_call[c]);
        if (report->rows > 0)
            printf("%d of %d rows meet their target\n", report->rows - report->short_rows,
                   report->rows);
        return;
    }
    json_object_set_new(report->document, "first_call_seconds",
                        json_pack("{s:f, s:f}", contender_names[TILEPIPE],
                                  bench->first_call[TILEPIPE], contender_names[BASELINE],
                                  bench->first_call[BASELINE]));
    json_dumpf(report->document, stdout, JSON_INDENT(1) | JSON_REAL_PRECISION(6));
    putchar('\n');
    json_decref(report->document);
}
