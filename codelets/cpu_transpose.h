/* Transposes one matrix, in blocks that stay in the first-level cache. Part of cpu_move.c. */
#ifndef TP_CODELETS_CPU_TRANSPOSE_H
#define TP_CODELETS_CPU_TRANSPOSE_H

#include "codelets/cpu_copy.h"

enum { BLOCK = 32 };

/* A column-major m-by-n source and its n-by-m destination, with strides in bytes. */
struct transpose {
    char *dst;
    const char *src;
    int64_t m, n, dst_stride, src_stride;
};

/* Transposes a square of vectors in registers, in as many rounds as its side has factors of two. */
ALWAYS_INLINE void transpose_square(char *dst, int64_t dst_stride, const char *src,
                                    int64_t src_stride, int64_t width)
{
    const int64_t side = VECTOR / width, half = side / 2;
    simde__m256i v[VECTOR / 4];
    for (int64_t j = 0; j < side; j++)
        v[j] = simde_mm256_loadu_si256(src + j * src_stride);

    if (width == 4) {
        for (int j = 0; j < 8; j += 4) {
            const simde__m256i low01 = simde_mm256_unpacklo_epi32(v[j], v[j + 1]);
            const simde__m256i high01 = simde_mm256_unpackhi_epi32(v[j], v[j + 1]);
            v[j + 1] = simde_mm256_unpacklo_epi32(v[j + 2], v[j + 3]);
            v[j + 3] = simde_mm256_unpackhi_epi32(v[j + 2], v[j + 3]);
            v[j] = low01;
            v[j + 2] = high01;
        }
    }
    if (width <= 8) {
        for (int64_t j = 0; j < side; j += 2) {
            const simde__m256i low = simde_mm256_unpacklo_epi64(v[j], v[j + 1]);
            v[j + 1] = simde_mm256_unpackhi_epi64(v[j], v[j + 1]);
            v[j] = low;
        }
    }
    for (int64_t i = 0; i < half; i++) {
        simde_mm256_storeu_si256(dst + i * dst_stride,
                                 simde_mm256_permute2x128_si256(v[i], v[i + half], 0x20));
        simde_mm256_storeu_si256(dst + (i + half) * dst_stride,
                                 simde_mm256_permute2x128_si256(v[i], v[i + half], 0x31));
    }
}

/* Whole squares of `side` elements go through registers, and the edges one element at a time. */
ALWAYS_INLINE void transpose_block(struct transpose t, int64_t width, int64_t side)
{
    const int64_t m = side > 0 ? t.m / side * side : 0, n = side > 0 ? t.n / side * side : 0;
    for (int64_t i = 0; i < m; i += side)
        for (int64_t j = 0; j < n; j += side)
            transpose_square(t.dst + j * width + i * t.dst_stride, t.dst_stride,
                             t.src + i * width + j * t.src_stride, t.src_stride, width);
    for (int64_t i = 0; i < t.m; i++)
        for (int64_t j = i < m ? n : 0; j < t.n; j++)
            memcpy(t.dst + j * width + i * t.dst_stride, t.src + i * width + j * t.src_stride,
                   (size_t)width);
}

static inline struct transpose block_of(struct transpose t, int64_t width, int64_t i, int64_t j,
                                        int64_t m, int64_t n)
{
    t.dst += j * width + i * t.dst_stride;
    t.src += i * width + j * t.src_stride;
    t.m = tp_min(m, t.m - i);
    t.n = tp_min(n, t.n - j);
    return t;
}

ALWAYS_INLINE void transpose_blocks(struct transpose t, int64_t width, int64_t side)
{
    for (int64_t j = 0; j < t.n; j += BLOCK)
        for (int64_t i = 0; i < t.m; i += BLOCK)
            transpose_block(block_of(t, width, i, j, BLOCK, BLOCK), width, side);
}

static void transpose_in_cache(struct transpose t, int64_t width)
{
    if (width == 4)
        transpose_blocks(t, 4, VECTOR / 4);
    else if (width == 8)
        transpose_blocks(t, 8, VECTOR / 8);
    else if (width == 16)
        transpose_blocks(t, 16, VECTOR / 16);
    else
        transpose_blocks(t, width, 0);
}

static inline bool fills_its_destination(struct transpose t, int64_t width)
{
    return t.dst_stride == t.n * width;
}

/* Memory is quick only in runs, so a block is fetched by columns, and its transpose is gathered and
 * then written by columns, around the cache. Short ones that lie end to end go as one run. */
static inline void transpose_around_cache(struct transpose t, int64_t width)
{
    enum { RUN_BYTES = 512, GATHERED_BYTES = 40 * 1024 };
    alignas(LINE) char gathered[GATHERED_BYTES];
    const bool is_one_run = fills_its_destination(t, width) && t.dst_stride <= RUN_BYTES;
    const int64_t stride = is_one_run ? t.dst_stride : RUN_BYTES + LINE;
    const int64_t n = RUN_BYTES / width, m = GATHERED_BYTES / stride / LINE * LINE;
    for (int64_t j = 0; j < t.n; j += n)
        for (int64_t i = 0; i < t.m; i += m) {
            const struct transpose block = block_of(t, width, i, j, m, n);
            for (int64_t k = 0; k < block.n; k++)
                for (int64_t at = 0; at < block.m * width; at += LINE)
                    __builtin_prefetch(block.src + k * block.src_stride + at, 0, 2);
            transpose_in_cache(
                (struct transpose){gathered, block.src, block.m, block.n, stride, block.src_stride},
                width);
            const int64_t runs = is_one_run ? 1 : block.m;
            copy_runs(block.dst, gathered, block.m / runs * block.n * width,
                      (struct tp_dim){runs, stride, block.dst_stride, 0}, TP_MOVE_BYPASS_CACHE);
        }
}

static inline void transpose_matrix(struct transpose t, int64_t width, bool bypasses_cache)
{
    if (bypasses_cache && width <= LINE &&
        (t.n * width >= TP_BYPASS_RUN_BYTES / 2 || fills_its_destination(t, width)))
        transpose_around_cache(t, width);
    else
        transpose_in_cache(t, width);
}

#endif
