/* Compiled once for each instruction set, with TP_CPU_MOVE naming the entry point. */
#include "codelets/cpu.h"
#include "codelets/cpu_copy.h"
#include "codelets/cpu_effects.h"
#include "codelets/cpu_transpose.h"

/* What is left of a move from step `first` along a dimension on, up to `count` steps. */
static struct tp_move slice(struct tp_move move, int d, int64_t first, int64_t count)
{
    move.src += (uintptr_t)(first * move.dim[d].src);
    move.dst += (uintptr_t)(first * move.dim[d].dst);
    move.depth += first * move.dim[d].depth;
    move.dim[d].count = tp_min(count, move.dim[d].count - first);
    return move;
}

/* Each of these makes the first two dimensions of a move. */

static void copy_plane(const struct tp_move *plane)
{
    const struct tp_dim second = plane->dim[1];
    for (int64_t j = 0; j < second.count; j++)
        if (plane->effects)
            move_line(slice(*plane, 1, j, 1));
        else
            copy_runs((char *)plane->dst + j * second.dst,
                      (const char *)plane->src + j * second.src, plane->width, plane->dim[0],
                      plane->hints);
}

static void transpose_plane(const struct tp_move *plane)
{
    const bool src_leads = !(plane->hints & TP_MOVE_DST_LEADS);
    const struct tp_dim rows = plane->dim[!src_leads], cols = plane->dim[src_leads];
    transpose_matrix((struct transpose){(char *)plane->dst, (const char *)plane->src, rows.count,
                                        cols.count, rows.dst, cols.src},
                     plane->width, plane->hints & TP_MOVE_BYPASS_CACHE);
}

/* Block by block, since most blocks of a triangle need no mask. */
static void transpose_plane_with_effects(const struct tp_move *plane)
{
    enum { SIDE = 64 };
    for (int64_t j = 0; j < plane->dim[1].count; j += SIDE)
        for (int64_t i = 0; i < plane->dim[0].count; i += SIDE) {
            struct tp_move block = slice(slice(*plane, 0, i, SIDE), 1, j, SIDE);
            int64_t least = block.depth, most = block.depth;
            for (int d = 0; d < 2; d++)
                *(block.dim[d].depth < 0 ? &least : &most) +=
                    block.dim[d].depth * (block.dim[d].count - 1);
            if (least >= 0 && !(block.effects & TP_ARITHMETIC))
                transpose_plane(&block);
            else if (most >= 0)
                copy_plane(&block);
        }
}

void TP_CPU_MOVE(const struct tp_move *move)
{
    struct tp_move planes = *move;
    const int cross = tp_move_cross(move);
    if (cross > 0) {
        planes.dim[1] = move->dim[cross];
        planes.dim[cross] = move->dim[1];
    }
    for (int64_t l = 0; l < planes.dim[3].count; l++)
        for (int64_t k = 0; k < planes.dim[2].count; k++) {
            const struct tp_move plane = slice(slice(planes, 3, l, 1), 2, k, 1);
            if (cross == 0)
                copy_plane(&plane);
            else if (plane.effects)
                transpose_plane_with_effects(&plane);
            else
                transpose_plane(&plane);
        }

    /* Stores that bypass the cache are not ordered by the atomics that announce them. */
    if (move->hints & TP_MOVE_BYPASS_CACHE)
        simde_mm_sfence();
}
