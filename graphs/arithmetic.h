#ifndef TP_GRAPHS_ARITHMETIC_H
#define TP_GRAPHS_ARITHMETIC_H

#include <stdint.h>

constexpr int64_t TP_KIB = 1024;
constexpr int64_t TP_MIB = 1024 * TP_KIB;

/* Of one set with respect to another. */
enum tp_position { TP_OUTSIDE = 1, TP_INSIDE = 2, TP_ACROSS = TP_OUTSIDE | TP_INSIDE };

static inline int64_t tp_min(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static inline int64_t tp_max(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

static inline int64_t tp_clamp(int64_t value, int64_t low, int64_t high)
{
    return tp_min(tp_max(value, low), high);
}

/* For a > 0 and b > 0. Cannot overflow. */
static inline int64_t tp_ceil_div(int64_t a, int64_t b)
{
    return a <= b ? 1 : (a - 1) / b + 1;
}

/* For a, b >= 0: their product, or INT64_MAX if that overflows. */
static inline int64_t tp_saturating_mul(int64_t a, int64_t b)
{
    int64_t product;
    return __builtin_mul_overflow(a, b, &product) ? INT64_MAX : product;
}

static inline uint64_t tp_hash_mix(uint64_t hash, uint64_t value)
{
    hash = (hash ^ value) * UINT64_C(0x9e3779b97f4a7c15);
    return hash ^ hash >> 32;
}

#endif
