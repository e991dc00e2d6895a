#include "graphs/engine.h"

#include "graphs/tuning.h"

static bool writes_crowded_runs(const struct tp_move *move, int64_t run, int64_t pitch)
{
    return move->hints & TP_MOVE_DST_LEADS && pitch > run && pitch <= TP_CROWDED_PITCH_BYTES;
}

static bool is_sparse(const struct tp_move *move)
{
    return tp_move_pitch(move) >= TP_SPARSE_PITCH_BYTES;
}

static int64_t engine_ns_per_sparse_run(const struct tp_move *move)
{
    return tp_min(TP_LEAST_SPARSE_RUN_NS + tp_move_pitch(move) / TP_PITCH_BYTES_PER_NS,
                  TP_MOST_SPARSE_RUN_NS);
}

/* Past three lines, the engine takes as much longer for each further one. */
static int64_t kernel_ns_per_sparse_run(const struct tp_move *move)
{
    return TP_KERNEL_LINE_NS * tp_min(TP_LINK_LINE + move->width, 3 * TP_LINK_LINE) / TP_LINK_LINE;
}

/* Its time on the link, counted in a copy engine's runs. A warp asks for at most a line at once,
 * which takes as long as two runs. */
static int64_t kernel_cost_of_dense_runs(const struct tp_move *move)
{
    enum { WARP = 32 };
    const int64_t requests =
        tp_move_runs(move) * tp_move_pitch(move) / tp_min(WARP * tp_move_word(move), TP_LINK_LINE);
    return 2 * requests;
}

static bool writes_around_gaps(const struct tp_move *move)
{
    return move->hints & TP_MOVE_DST_LEADS && tp_move_pitch(move) > move->width;
}

static bool suits_one_call(const struct tp_move *move)
{
    const int64_t runs = tp_move_runs(move);
    if (!(move->hints & TP_MOVE_OVER_LINK))
        return move->width >= TP_DENSE_RUN_BYTES || runs < TP_DENSE_RUNS;
    if (is_sparse(move))
        return move->width >= TP_SPARSE_RUN_BYTES ||
               runs * (engine_ns_per_sparse_run(move) - kernel_ns_per_sparse_run(move)) <
                   TP_KERNEL_LEAST_GAIN_NS;
    /* A kernel can read across gaps, but not write across them. */
    return writes_around_gaps(move) || runs - kernel_cost_of_dense_runs(move) < TP_DENSE_RUNS;
}

/* Whether a kernel would lose more on so many runs than a call for them costs. */
static bool kernel_writes_slowly(const struct tp_move *move, int64_t runs)
{
    if (writes_crowded_runs(move, move->width, tp_move_pitch(move)))
        return runs >= TP_CROWDED_CALL_RUNS;
    return writes_around_gaps(move) && tp_move_alignment_bits(move, true) % TP_LINK_LINE != 0 &&
           runs >= TP_UNALIGNED_CALL_RUNS;
}

static bool suits_several_calls(const struct tp_move *move, const struct tp_grid *calls)
{
    const int64_t count = tp_grid_cells(calls);
    if (move->width >= TP_BYTES_PER_COPY_RUN &&
        tp_move_bytes(move) / count >= TP_BYTES_PER_COPY_CALL)
        return true;
    if (!(move->hints & TP_MOVE_OVER_LINK) || count > TP_MOST_COPY_CALLS)
        return false;
    if (count <= TP_FEW_COPY_CALLS &&
        (tp_move_runs(move) < TP_FEW_COPY_RUNS || move->width >= TP_SPARSE_RUN_BYTES))
        return true;
    /* Calls would leave gaps where a kernel leaves none, or go over distant pages again. */
    const struct tp_move call = tp_move_part(move, calls, 0);
    if (tp_move_pitch(move) == move->width || is_sparse(&call))
        return false;
    return (count <= TP_FEW_COPY_CALLS && suits_one_call(&call)) ||
           kernel_writes_slowly(move, tp_move_runs(&call));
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

/* A tile's edge cuts fewer of the link's lines if its elements are larger. */
static int64_t unaligned_transpose_bytes(const struct tp_move *move)
{
    enum { LARGEST_ELEMENT = 16 };
    const int64_t elements = move->hints & TP_MOVE_DST_LEADS ? TP_UNALIGNED_DOWNLOAD_ELEMENTS
                                                             : TP_UNALIGNED_UPLOAD_ELEMENTS;
    return tp_max(elements * tp_min(move->width, LARGEST_ELEMENT), TP_MAPPED_KERNEL_BYTES);
}

int64_t tp_mapped_kernel_bytes(const struct tp_move *move, uint64_t column_bits, bool is_staged)
{
    const bool transposes = tp_move_cross(move) > 0;
    const int64_t column = move->width * move->dim[0].count;
    if (transposes && writes_crowded_runs(move, column, move->dim[1].dst))
        return column * TP_CROWDED_KERNEL_RUNS;
    if (is_staged)
        return TP_MAPPED_KERNEL_BYTES;
    if (column_bits % TP_LINK_LINE != 0 && !tp_move_goes_by_columns(move))
        return transposes ? unaligned_transpose_bytes(move) : TP_MAPPED_KERNEL_BYTES;
    return move->hints & TP_MOVE_DST_LEADS ? TP_ALIGNED_DOWNLOAD_BYTES : TP_ALIGNED_UPLOAD_BYTES;
}
