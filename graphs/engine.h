/* Weighs a GPU's copy engines against its kernels, for one move. */
#ifndef TP_GRAPHS_ENGINE_H
#define TP_GRAPHS_ENGINE_H

#include "graphs/move.h"

/* Whether a copy engine would move it at the link's rate, or before a kernel had started. */
bool tp_move_suits_copy_engine(const struct tp_move *move);

/* Up to how many bytes for each device one kernel on mapped host memory makes this move sooner
 * than a copy and a kernel would. The host's columns start on multiples of the lowest bit in
 * `column_bits`. */
int64_t tp_mapped_kernel_bytes(const struct tp_move *move, uint64_t column_bits, bool is_staged);

#endif
