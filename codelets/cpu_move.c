/* Compiled once for each instruction set, with TP_CPU_MOVE naming the entry point. */
#include "codelets/cpu.h"
#include "codelets/cpu_copy.h"
#include "codelets/cpu_transpose.h"

/* Moves the first two dimensions of a move. */
static void move_plane(char *dst, const char *src, const struct tp_move *move, bool transposes)
{
    const struct tp_dim first = move->dim[0], second = move->dim[1];
    if (!transposes) {
        for (int64_t j = 0; j < second.count; j++)
            copy_runs(dst + j * second.dst, src + j * second.src, move->width, first, move->hints);
        return;
    }
    const bool src_leads = !(move->hints & TP_MOVE_DST_LEADS);
    const struct tp_dim rows = src_leads ? first : second, cols = src_leads ? second : first;
    transpose_matrix((struct transpose){dst, src, rows.count, cols.count, rows.dst, cols.src},
                     move->width);
}

void TP_CPU_MOVE(const struct tp_move *move)
{
    struct tp_move planes = *move;
    const int cross = tp_move_cross(move);
    if (cross > 0) {
        planes.dim[1] = move->dim[cross];
        planes.dim[cross] = move->dim[1];
    }
    const struct tp_dim third = planes.dim[2], fourth = planes.dim[3];
    for (int64_t l = 0; l < fourth.count; l++)
        for (int64_t k = 0; k < third.count; k++)
            move_plane((char *)move->dst + k * third.dst + l * fourth.dst,
                       (const char *)move->src + k * third.src + l * fourth.src, &planes,
                       cross > 0);

    /* Stores that bypass the cache are not ordered by the atomics that announce them. */
    if (move->hints & TP_MOVE_BYPASS_CACHE)
        simde_mm_sfence();
}
