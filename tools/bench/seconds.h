/* The clock of every timing tool. It needs none of tilepipe. */
#ifndef BENCH_SECONDS_H
#define BENCH_SECONDS_H

double seconds_now(void);

/* Shortest first. */
void seconds_sort(double seconds[], int count);

#endif
