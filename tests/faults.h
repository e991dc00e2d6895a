/* Makes the library's allocations, threads and calls to its devices fail, and counts what it holds.
 * It is for programs that link the probed library, with the wrappers that tests/CMakeLists.txt
 * names. */
#ifndef TESTS_FAULTS_H
#define TESTS_FAULTS_H

#include <stdint.h>

enum fault {
    ONCE,
    FOR_GOOD,    /* and so does each one after it */
    DEVICE_LOST, /* streams take work but drop it, and only waits tell */
    FAULTS
};

/* The fault comes at the k-th chance from now, counted from 1. */
void faults_arm(enum fault fault, int64_t k);

/* Ends the fault, and returns whether it came. */
bool faults_disarm(void);

/* Blocks of memory, threads, streams, events and graphs. */
int64_t faults_held(void);

#endif
