/* Shuffling has teeth: if the planner leaves out any one kind of edge, a transfer goes wrong. */
#include "graphs/plan.h"
#include "tests/support.h"
#include "tests/wrap.h"

struct edge_kind {
    enum tp_edge edge;
    bool from_cpu, to_cpu;
};

static const struct edge_kind *dropped;

WRAP(tp_status, tp_plan_build, struct tp_plan *plan, const struct tp_plan_request *request)
{
    const tp_status status = real_tp_plan_build(plan, request);
    for (int32_t t = 0; dropped && t < plan->count; t++) {
        int32_t *before = &plan->tasks[t].after[dropped->edge];
        if (*before != TP_NONE &&
            (plan->tasks[*before].engine == TP_ENGINE_CPU) == dropped->from_cpu &&
            (plan->tasks[t].engine == TP_ENGINE_CPU) == dropped->to_cpu)
            *before = TP_NONE;
    }
    return status;
}

/* Returns how many of up to `rounds` went wrong, which is at most one. */
static int count_wrong(tp_memory memory, int rounds)
{
    struct trial trial;
    open_trial(&trial, (struct shape){TRANSPOSE, memory, .m = 80, .n = 80, .nb = 8}, SET);
    bool is_exact = true;
    capture_stderr();
    for (int round = 0; is_exact && round < rounds; round++) {
        const enum direction direction = (enum direction)(round % 2);
        const bool ran =
            trial_prepare(&trial, direction) && trial_run(&trial, &api, NATIVE, direction);
        is_exact = !ran || trial_check(&trial, direction);
    }
    const char *complaint = captured_stderr();
    trial_close(&trial);
    if (is_exact)
        assert_string_equal(complaint, "");
    return !is_exact;
}

static void assert_edge_is_needed(tp_executor executor, tp_memory memory, struct edge_kind kind)
{
    use_executor(executor, false);
    dropped = nullptr;
    assert_int_equal(count_wrong(memory, 4), 0);
    use_executor(executor, false);
    dropped = &kind;
    const int wrong = count_wrong(memory, 200);
    dropped = nullptr;
    if (!wrong)
        fail_msg("%s needs no edge of kind %d, from CPU %d, to CPU %d", tp_executor_name(executor),
                 kind.edge, kind.from_cpu, kind.to_cpu);
}

/* No edge joins two of the CPU's tasks. */
static void starpu_needs_every_kind(void **)
{
    for (enum tp_edge edge = TP_EDGE_DATA; edge < TP_EDGES; edge++)
        for (int ends = 0; ends < 3; ends++)
            assert_edge_is_needed(TP_EXECUTOR_STARPU, TP_MEMORY_PAGEABLE,
                                  (struct edge_kind){edge, ends == 1, ends == 2});
}

/* Between two tasks of a device, their stream's order may stand in for an edge. */
static void streams_need_the_edges_of_the_cpu(void **)
{
    for (enum tp_edge edge = TP_EDGE_DATA; edge < TP_EDGES; edge++)
        for (int to_cpu = 0; to_cpu < 2; to_cpu++)
            assert_edge_is_needed(TP_EXECUTOR_STREAM, TP_MEMORY_PAGEABLE,
                                  (struct edge_kind){edge, !to_cpu, to_cpu});
}

static void graphs_are_reordered_too(void **)
{
    assert_edge_is_needed(TP_EXECUTOR_GRAPH, TP_MEMORY_PINNED, (struct edge_kind){TP_EDGE_DATA});
}

int main(int argc, char *argv[])
{
    setenv("TILEPIPE_SHUFFLE", "1", 1);
    setenv("TILEPIPE_THREADS", "3", 1);
    setenv("STARPU_NCPU", "2", 1);
    choose_backend(argc, argv);
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(starpu_needs_every_kind),
        DEVICE_TEST(streams_need_the_edges_of_the_cpu),
        DEVICE_TEST(graphs_are_reordered_too),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
