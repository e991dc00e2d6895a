/* Pointing a recording at other buffers. */
#include "tests/program.h"

static tp_binding host_binding(const struct trial *from, const struct trial *to)
{
    return (tp_binding){from->shape.m, from->shape.n, from->shape.elem_size,
                        trial_transfer(from, SET).src, trial_transfer(to, SET).src};
}

static tp_binding device_binding(const struct trial *from, const struct trial *to)
{
    const tp_transfer get = trial_transfer(from, GET);
    return (tp_binding){get.m, get.n, get.elem_size, get.src, trial_transfer(to, GET).src};
}

static void rebinding_leaves_the_old_buffers_alone(void **)
{
    FOR_EACH_EXECUTOR
    for (int way = 0; way < 4; way++) {
        const enum direction direction = (enum direction)(way & 1);
        struct shape shape = {TRANSPOSE_MGPU, (tp_memory)(way >> 1), 500, 400, 32, .devices = 2,
                              .lda = 503};
        struct trial old, new;
        open_trial(&old, shape, direction);
        shape.memory = !shape.memory;
        open_trial(&new, shape, direction);
        assert_true(trial_prepare(&new, direction)); /* other values than the old */
        tp_recording *recording = record_trial(&old, direction);
        tp_queue *queues[DEVICES];
        launch_and_wait(recording, queues, all_queues(queues));
        assert_true(trial_check(&old, direction));

        const tp_binding bindings[] = {host_binding(&old, &new), device_binding(&old, &new)};
        assert_ok(tp_recording_bind(recording, bindings, COUNT(bindings)));
        launch_and_wait(recording, queues, DEVICES);
        assert_true(trial_check(&new, direction));
        assert_true(trial_is_untouched(&old, direction));
        tp_recording_destroy(recording);
        trial_close(&old);
        trial_close(&new);
    }
}

static void rebinding_swaps_buffers(void **)
{
    use_executor(TP_EXECUTOR_STREAM, true);
    struct program program;
    program_draw(&program, 0, 50, 80, 30);
    tp_recording *recording = program_record(&program);
    char *first = program.matrices[0], *second = program.matrices[1];
    const tp_layout a = tp_layout_host(first, 80), b = tp_layout_host(second, 80);
    assert_ok(
        tp_recording_bind(recording, (tp_binding[]){{80, 80, 8, a, b}, {80, 80, 8, b, a}}, 2));
    program.matrices[0] = second;
    program.matrices[1] = first;
    program_prepare(&program, 1);
    launch_and_wait(recording, program.queues, PROGRAM_DEVICES);
    program_check(&program);
    program.matrices[0] = first;
    program.matrices[1] = second;
    tp_recording_destroy(recording);
    program_close(&program);
}

static void binding_another_shape_changes_nothing(void **)
{
    use_executor(TP_EXECUTOR_STREAM, true);
    struct trial old, other, small;
    open_trial(&old, (struct shape){MATRIX, .m = 900, .n = 800, .lda = 901}, SET);
    open_trial(&other, old.shape, SET);
    open_trial(&small, (struct shape){MATRIX, .m = 900, .n = 1}, SET);
    tp_recording *recording = record_trial(&old, SET);
    const tp_binding good = device_binding(&old, &other);

    tp_binding bad[2] = {good, host_binding(&old, &small)};
    assert_fails(tp_recording_bind(recording, bad, 2), TP_ERROR_ARGUMENT, "901 would become 900");
    bad[1] = host_binding(&old, &other);
    bad[1].m--;
    assert_fails(tp_recording_bind(recording, bad, 2), TP_ERROR_ARGUMENT, "reaches outside");
    bad[1] = host_binding(&other, &old);
    assert_fails(tp_recording_bind(recording, bad, 2), TP_ERROR_ARGUMENT, "does not use");
    bad[1] = good;
    assert_fails(tp_recording_bind(recording, bad, 2), TP_ERROR_ARGUMENT, "two bindings");
    bad[0].to.owner[0] = 1;
    assert_fails(tp_recording_bind(recording, bad, 1), TP_ERROR_ARGUMENT, "devices differ");
    assert_fails(tp_recording_bind(recording, nullptr, 1), TP_ERROR_ARGUMENT, "no binding");
    if (!on_gpu) { /* there, the next allocation may continue a short one */
        /* Any shorter, and it might also be refused for running into the source. */
        const size_t one_short = (size_t)(old.shape.ldda * old.shape.n * old.shape.elem_size) - 1;
        bad[0] = good;
        assert_ok(tp_device_alloc(nullptr, 0, one_short, &bad[0].to.data[0]));
        assert_fails(tp_recording_bind(recording, bad, 1), TP_ERROR_ARGUMENT, "past the end");
        assert_ok(tp_device_free(nullptr, bad[0].to.data[0]));
    }

    tp_queue *queue = queue_of(0, 0);
    launch_and_wait(recording, &queue, 1);
    assert_true(trial_check(&old, SET) && trial_is_untouched(&other, SET));
    tp_recording_destroy(recording);
    trial_close(&old);
    trial_close(&other);
    trial_close(&small);
}

static void binding_tells_a_diagonal_from_the_rows_above_it(void **)
{
    use_executor(TP_EXECUTOR_STREAM, true);
    enum { LD = 16, HALF = LD / 2 };
    double A[LD][LD] = {}, B[LD][LD] = {}, ones[HALF] = {1, 1, 1, 1, 1, 1, 1, 1};
    tp_queue *queue = queue_of(0, 0);
    tp_transfer vector = {1, HALF, sizeof(double), .src = tp_layout_host(ones, 1)};
    tp_recording *recording;
    assert_ok(tp_recording_begin(nullptr, &recording));
    for (int row = 0; row < LD; row += HALF) {
        vector.dst = tp_layout_host(&A[0][row], LD + 1);
        assert_ok(tp_transfer_run(&vector, &queue, 1));
    }
    assert_ok(tp_recording_end(recording));
    tp_binding top = {HALF + 1, LD, sizeof(double), tp_layout_host(A, LD), tp_layout_host(B, LD)};
    assert_fails(tp_recording_bind(recording, &top, 1), TP_ERROR_ARGUMENT, "reaches outside");
    top.m = HALF;
    assert_ok(tp_recording_bind(recording, &top, 1));
    launch_and_wait(recording, &queue, 1);
    for (int j = 0; j < HALF; j++)
        assert_true(A[j][j] == 0 && B[j][j] == 1 && A[j][HALF + j] == 1 && B[j][HALF + j] == 0);
    tp_recording_destroy(recording);
}

static void binding_tells_two_corners_of_a_tile_apart(void **)
{
    use_executor(TP_EXECUTOR_STREAM, true);
    double old[64], new[64], corners[2];
    for (int e = 0; e < 64; e++)
        new[e] = 1000 + (old[e] = e);
    const tp_layout in_old = tp_layout_tiled(tp_layout_host(old, 8), 8, 8);
    tp_queue *queue = queue_of(0, 0);
    tp_recording *recording;
    assert_ok(tp_recording_begin(nullptr, &recording));
    for (int c = 0; c < 2; c++) {
        const tp_transfer read = {1, 1, sizeof(double),
                                  .src = tp_layout_sub(in_old, 8, 8, 4 * c, 4 * c),
                                  .dst = tp_layout_host(&corners[c], 1)};
        assert_ok(tp_transfer_run(&read, &queue, 1));
    }
    assert_ok(tp_recording_end(recording));
    const tp_binding first = {2, 2, sizeof(double), in_old,
                              tp_layout_tiled(tp_layout_host(new, 8), 8, 8)};
    assert_ok(tp_recording_bind(recording, &first, 1));
    launch_and_wait(recording, &queue, 1);
    assert_memory_equal(corners, ((double[]){1000, 36}), sizeof corners);
    tp_recording_destroy(recording);
}

int main(int argc, char *argv[])
{
    choose_backend(argc, argv);
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(binding_tells_two_corners_of_a_tile_apart),
        DEVICE_TEST(rebinding_leaves_the_old_buffers_alone),
        DEVICE_TEST(rebinding_swaps_buffers),
        DEVICE_TEST(binding_tells_a_diagonal_from_the_rows_above_it),
        DEVICE_TEST(binding_another_shape_changes_nothing),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
