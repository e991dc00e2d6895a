#include "graphs/engine.h"

#include "graphs/tuning.h"

static bool writes_crowded_runs(const struct tp_move *move, int64_t run, int64_t pitch)
{
    return move->hints & TP_MOVE_DST_LEADS && pitch > run && pitch <= TP_CROWDED_PITCH_BYTES;
}

static bool calls_have_many_dense_runs(const struct tp_move *move, const struct tp_grid *calls)
{
    for (int d = 0; d < TP_MOVE_DIMS; d++)
        if (calls->span[d + 1] >= TP_SPARSE_RUNS && move->dim[d].dst < TP_SPARSE_PITCH_BYTES)
            return true;
    return false;
}

static bool suits_several_calls(const struct tp_move *move, const struct tp_grid *calls)
{
    const int64_t count = tp_grid_cells(calls);
    if (move->width >= TP_BYTES_PER_COPY_RUN &&
        tp_move_bytes(move) / count >= TP_BYTES_PER_COPY_CALL)
        return true;
    if (!(move->hints & TP_MOVE_OVER_LINK) || count > TP_MOST_COPY_CALLS)
        return false;
    return (count <= TP_FEW_COPY_CALLS && tp_move_runs(move) < TP_SPARSE_RUNS) ||
           (writes_crowded_runs(move, move->width, tp_move_pitch(move)) &&
            calls_have_many_dense_runs(move, calls));
}

/* Its time on the link, counted in a copy engine's runs. A warp asks for at most a line at once,
 * which takes as long as two runs. */
static int64_t kernel_cost(const struct tp_move *move)
{
    enum { WARP = 32 };
    const int64_t requests =
        tp_move_runs(move) * tp_move_pitch(move) / tp_min(WARP * tp_move_word(move), TP_LINK_LINE);
    return 2 * requests;
}

static bool suits_one_call(const struct tp_move *move)
{
    const int64_t pitch = tp_move_pitch(move), runs = tp_move_runs(move);
    if (!(move->hints & TP_MOVE_OVER_LINK))
        return move->width >= TP_DENSE_RUN_BYTES || runs < TP_DENSE_RUNS;
    if (pitch >= TP_SPARSE_PITCH_BYTES)
        return move->width >= TP_SPARSE_RUN_BYTES || runs < TP_SPARSE_RUNS;
    /* A kernel can read across gaps, but must write around them. */
    return (pitch > move->width && move->hints & TP_MOVE_DST_LEADS) ||
           runs - kernel_cost(move) < TP_DENSE_RUNS;
}

bool tp_move_suits_copy_engine(const struct tp_move *move)
{
    if (move->effects)
        return false;
    if (tp_move_is_flat(move))
        return suits_one_call(move);
    const struct tp_grid calls = tp_move_copy_calls(move);
    return tp_grid_cells(&calls) > 1 ? suits_several_calls(move, &calls) : suits_one_call(move);
}

int64_t tp_mapped_kernel_bytes(const struct tp_move *move, uint64_t column_bits, bool is_staged)
{
    const int64_t column = move->width * move->dim[0].count;
    if (tp_move_cross(move) > 0 && writes_crowded_runs(move, column, move->dim[1].dst))
        return column * TP_CROWDED_KERNEL_RUNS;
    if (is_staged || (column_bits % TP_LINK_LINE != 0 && !tp_move_goes_by_columns(move)))
        return TP_MAPPED_KERNEL_BYTES;
    return move->hints & TP_MOVE_DST_LEADS ? TP_ALIGNED_DOWNLOAD_BYTES : TP_ALIGNED_UPLOAD_BYTES;
}
