/* A random list of transfers between windows of a few matrices, which overlap freely, and what
 * making them one after another in a plain loop would leave there. */
#ifndef TESTS_PROGRAM_H
#define TESTS_PROGRAM_H

#include "tests/support.h"

enum { PROGRAM_DEVICES = 3, HOST_MATRICES = 4, MATRICES = HOST_MATRICES + PROGRAM_DEVICES };

struct window {
    int matrix;
    int64_t offset; /* in bytes */
};

struct program {
    uint64_t seed;
    int64_t side, elem_size; /* of each square matrix */
    char *matrices[MATRICES];
    char *expected[MATRICES];
    tp_queue *queues[PROGRAM_DEVICES];
    int count;
    tp_transfer *transfers;
    struct window (*windows)[2];
};

/* The transfers are up to `largest` on a side. */
void program_draw(struct program *program, uint64_t seed, int count, int64_t side, int64_t largest);
void program_close(struct program *program);

/* Fills the matrices with new values, and works out what `runs` runs should make of them. */
void program_prepare(struct program *program, int runs);
void program_check(const struct program *program);

tp_recording *program_record(const struct program *program);

#endif
