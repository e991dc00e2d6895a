#include "tests/program.h"

static size_t matrix_bytes(const struct program *program)
{
    return (size_t)(program->side * program->side * program->elem_size);
}

static int owner_of(int matrix)
{
    return matrix < HOST_MATRICES ? TP_HOST : matrix - HOST_MATRICES;
}

static bool is_pinned(int matrix)
{
    return matrix < HOST_MATRICES && matrix % 2;
}

static tp_layout draw_window(struct program *program, struct window *window, int64_t m, int64_t n)
{
    const int64_t i = random_between(&program->seed, 0, program->side - m);
    const int64_t j = random_between(&program->seed, 0, program->side - n);
    window->offset = (i + j * program->side) * program->elem_size;
    return tp_layout_device(owner_of(window->matrix),
                            program->matrices[window->matrix] + window->offset, program->side);
}

static void draw_transfer(struct program *program, int index, int64_t largest)
{
    uint64_t *seed = &program->seed;
    struct window *windows = program->windows[index];
    windows[0].matrix = (int)random_between(seed, 0, MATRICES - 1);
    windows[1].matrix = (windows[0].matrix + (int)random_between(seed, 1, MATRICES - 1)) % MATRICES;
    tp_transfer *t = &program->transfers[index];
    t->m = random_between(seed, 1, largest);
    t->n = random_between(seed, 1, largest);
    t->elem_size = program->elem_size;
    t->op = (tp_op)random_between(seed, TP_COPY, TP_TRANSPOSE);
    t->src = draw_window(program, &windows[0], t->m, t->n);
    t->dst = t->op == TP_COPY ? draw_window(program, &windows[1], t->m, t->n)
                              : draw_window(program, &windows[1], t->n, t->m);
}

void program_draw(struct program *program, uint64_t seed, int count, int64_t side, int64_t largest)
{
    static const int64_t sizes[] = {8, 1, 2, 4, 16, 3};
    *program = (struct program){.seed = seed,
                                .side = side,
                                .elem_size = sizes[seed % COUNT(sizes)],
                                .count = count,
                                .transfers = calloc((size_t)count, sizeof(tp_transfer)),
                                .windows = calloc((size_t)count, sizeof *program->windows)};
    const size_t bytes = matrix_bytes(program);
    for (int m = 0; m < MATRICES; m++) {
        void **matrix = (void **)&program->matrices[m];
        program->expected[m] = malloc(bytes);
        if (owner_of(m) != TP_HOST)
            assert_ok(tp_device_alloc(nullptr, owner_of(m), bytes, matrix));
        else if (is_pinned(m))
            assert_ok(tp_pinned_alloc(nullptr, bytes, matrix));
        else
            *matrix = malloc(bytes);
    }
    for (int d = 0; d < PROGRAM_DEVICES; d++)
        program->queues[d] = queue_of(d, 0);
    for (int t = 0; t < count; t++)
        draw_transfer(program, t, largest);
}

void program_close(struct program *program)
{
    for (int m = 0; m < MATRICES; m++) {
        free(program->expected[m]);
        if (owner_of(m) != TP_HOST)
            assert_ok(tp_device_free(nullptr, program->matrices[m]));
        else if (is_pinned(m))
            assert_ok(tp_pinned_free(nullptr, program->matrices[m]));
        else
            free(program->matrices[m]);
    }
    free(program->transfers);
    free(program->windows);
}

static void run_plainly(const struct program *program, int index)
{
    const tp_transfer *t = &program->transfers[index];
    const struct window *windows = program->windows[index];
    const char *src = program->expected[windows[0].matrix] + windows[0].offset;
    char *dst = program->expected[windows[1].matrix] + windows[1].offset;
    const int64_t ld = program->side, size = t->elem_size;
    for (int64_t j = 0; j < t->n; j++)
        for (int64_t i = 0; i < t->m; i++)
            memcpy(dst + (t->op == TP_COPY ? i + j * ld : j + i * ld) * size,
                   src + (i + j * ld) * size, (size_t)size);
}

void program_prepare(struct program *program, int runs)
{
    const size_t bytes = matrix_bytes(program);
    for (int m = 0; m < MATRICES; m++) {
        for (size_t at = 0; at < bytes; at += sizeof(uint64_t)) {
            const uint64_t word = random_next(&program->seed);
            memcpy(program->expected[m] + at, &word,
                   bytes - at < sizeof word ? bytes - at : sizeof word);
        }
        assert_true(raw_copy(program->matrices[m], program->expected[m], bytes));
    }
    for (int t = 0; t < runs * program->count; t++)
        run_plainly(program, t % program->count);
}

void program_check(const struct program *program)
{
    const size_t bytes = matrix_bytes(program);
    char *found = malloc(bytes);
    for (int m = 0; m < MATRICES; m++) {
        assert_true(raw_copy(found, program->matrices[m], bytes));
        if (memcmp(found, program->expected[m], bytes) != 0)
            fail_msg("matrix %d is wrong after %d transfers of %d-byte elements", m, program->count,
                     (int)program->elem_size);
    }
    free(found);
    assert_false(raw_has_pending_error());
}

tp_recording *program_record(const struct program *program)
{
    tp_recording *recording;
    assert_ok(tp_recording_begin(nullptr, &recording));
    for (int t = 0; t < program->count; t++)
        assert_ok(tp_transfer_run(&program->transfers[t], program->queues, PROGRAM_DEVICES));
    assert_ok(tp_recording_end(recording));
    return recording;
}
