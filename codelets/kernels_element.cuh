// How a kernel finds each element, and what it does to it. Part of kernels.cu.
#ifndef TP_CODELETS_KERNELS_ELEMENT_CUH
#define TP_CODELETS_KERNELS_ELEMENT_CUH

#include "graphs/move.h"

#include <cfloat>
#include <cuda/std/bit>

struct Point {
    uintptr_t src, dst;
    int64_t depth;

    __device__ void step(const tp_dim &dim, int64_t steps)
    {
        src += steps * dim.src;
        dst += steps * dim.dst;
        depth += steps * dim.depth;
    }
};

// Point `index` of the dimensions from `First` on.
template <int First> __device__ Point seek(const tp_move &move, uint64_t index)
{
    Point point = {move.src, move.dst, move.depth};
#pragma unroll
    for (int d = First; d < TP_MOVE_DIMS; d++) {
        if (index == 0)
            break;
        const uint64_t count = move.dim[d].count;
        const uint64_t rest = index < count ? 0 : index / count;
        point.step(move.dim[d], index - rest * count);
        index = rest;
    }
    return point;
}

__device__ inline void report(const tp_move &move, bool overflows)
{
    if (overflows && move.overflow)
        *move.overflow = 1;
}

// A complex number that is aligned only as its parts are.
template <typename Word> struct Pair {
    Word first, second;
};

// Each kind of element is read as `From`, made into `To`, and written.
template <typename Word> struct Verbatim {
    using From = Word;
    using To = Word;

    static __device__ To make(From word, uint64_t, bool &)
    {
        return word;
    }
};

template <typename A, typename B> struct Real {
    using From = A;
    using To = B;

    static __device__ To make(From x, uint64_t, bool &overflows)
    {
        if constexpr (sizeof(To) < sizeof(From))
            overflows |= fabs(x) > FLT_MAX;
        return static_cast<To>(x);
    }
};

template <typename Part, bool IsAligned> struct alignas(sizeof(Part) * (IsAligned ? 2 : 1)) Number {
    Part real, imaginary;
};

// By its bit, since arithmetic may not keep a NaN as it is.
__device__ inline float negated(float x)
{
    return __uint_as_float(__float_as_uint(x) ^ 1U << 31);
}

__device__ inline double negated(double x)
{
    return __longlong_as_double(__double_as_longlong(x) ^ INT64_MIN);
}

template <typename A, typename B, bool IsAligned> struct Complex {
    using From = Number<A, IsAligned>;
    using To = Number<B, IsAligned>;

    static __device__ To make(From z, uint64_t effects, bool &overflows)
    {
        const B imaginary = Real<A, B>::make(z.imaginary, effects, overflows);
        return {Real<A, B>::make(z.real, effects, overflows),
                effects & TP_CONJUGATES ? negated(imaginary) : imaginary};
    }
};

template <typename... Elements> struct List {
    static constexpr int COUNT = sizeof...(Elements);
};

// In the order of kind_of().
using Kinds =
    List<Verbatim<uint8_t>, Verbatim<uint16_t>, Verbatim<uint32_t>, Verbatim<uint2>,
         Verbatim<uint4>, Real<double, float>, Real<float, double>, Complex<double, float, true>,
         Complex<float, double, true>, Complex<float, float, true>, Complex<double, double, true>,
         Complex<double, float, false>, Complex<float, double, false>, Complex<float, float, false>,
         Complex<double, double, false>>;

constexpr int WORD_KINDS = 5, REAL_KINDS = 2, COMPLEX_KINDS = 4, KINDS = Kinds::COUNT;
static_assert(KINDS == WORD_KINDS + REAL_KINDS + 2 * COMPLEX_KINDS);

// Without arithmetic, that is the widest word that a move can be made of, as a power of two.
__host__ __device__ inline int kind_of(const tp_move &move)
{
    if (!(move.effects & TP_ARITHMETIC))
        return cuda::std::countr_zero(static_cast<uint64_t>(tp_move_word(&move)));
    const uint64_t src_bits = tp_move_alignment_bits(&move, false);
    const uint64_t dst_bits = tp_move_alignment_bits(&move, true);
    const uint64_t width = move.width, dst_width = tp_move_dst_width(&move);
    const int pair = width > dst_width ? 0 : width < dst_width ? 1 : width == 8 ? 2 : 3;
    if (width + dst_width == sizeof(double) + sizeof(float))
        return WORD_KINDS + pair;
    const bool is_aligned = (src_bits & (width - 1) | dst_bits & (dst_width - 1)) == 0;
    return WORD_KINDS + REAL_KINDS + (is_aligned ? 0 : COMPLEX_KINDS) + pair;
}

// The bytes of the source that one thread takes.
__host__ __device__ inline uint64_t word_of(const tp_move &move, int kind)
{
    return kind < WORD_KINDS ? 1U << kind : move.width;
}

#endif
