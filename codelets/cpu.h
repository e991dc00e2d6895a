/* Moves on the calling thread, with the widest vectors that the processor has. */
#ifndef TP_CODELETS_CPU_H
#define TP_CODELETS_CPU_H

#include "graphs/move.h"

void tp_cpu_move(const struct tp_move *move);

const char *tp_cpu_instruction_set(void);

/* cpu_move.c, as compiled for each instruction set. */
void tp_cpu_move_baseline(const struct tp_move *move);
void tp_cpu_move_avx2(const struct tp_move *move);
void tp_cpu_move_cldemote(const struct tp_move *move);

#endif
