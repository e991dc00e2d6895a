/** @file
 * Arithmetic that is spelled alike in the four precisions. Part of magma_types.h. */
#ifndef MAGMA_SCALARS_H
#define MAGMA_SCALARS_H

#include "magma_types.h" /* NOLINT(misc-header-include-cycle): so that it compiles alone */

/* Division scales by the divisor's size first, so that its square cannot overflow. */
#define TP_MAGMA_COMPLEX_ARITHMETIC(p, Complex, Real)                                             \
    TP_MAGMA_INLINE Complex tp_magma_##p##make(Real x, Real y)                                    \
    {                                                                                             \
        Complex made = {x, y};                                                                    \
        return made;                                                                              \
    }                                                                                             \
    TP_MAGMA_INLINE Complex tp_magma_##p##add(Complex a, Complex b)                               \
    {                                                                                             \
        return tp_magma_##p##make(a.x + b.x, a.y + b.y);                                          \
    }                                                                                             \
    TP_MAGMA_INLINE Complex tp_magma_##p##sub(Complex a, Complex b)                               \
    {                                                                                             \
        return tp_magma_##p##make(a.x - b.x, a.y - b.y);                                          \
    }                                                                                             \
    TP_MAGMA_INLINE Complex tp_magma_##p##mul(Complex a, Complex b)                               \
    {                                                                                             \
        return tp_magma_##p##make(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);                  \
    }                                                                                             \
    TP_MAGMA_INLINE Real tp_magma_##p##abs(Complex a)                                             \
    {                                                                                             \
        return (Real)hypot((double)a.x, (double)a.y);                                             \
    }                                                                                             \
    TP_MAGMA_INLINE Real tp_magma_##p##abs1(Complex a)                                            \
    {                                                                                             \
        return (Real)(fabs((double)a.x) + fabs((double)a.y));                                     \
    }                                                                                             \
    TP_MAGMA_INLINE Complex tp_magma_##p##div(Complex a, Complex b)                               \
    {                                                                                             \
        const Real size = tp_magma_##p##abs(b);                                                   \
        const Complex turned = tp_magma_##p##mul(a, tp_magma_##p##make(b.x / size, -b.y / size)); \
        return tp_magma_##p##make(turned.x / size, turned.y / size);                              \
    }

TP_MAGMA_COMPLEX_ARITHMETIC(c, magmaFloatComplex, float)
TP_MAGMA_COMPLEX_ARITHMETIC(z, magmaDoubleComplex, double)

#define MAGMA_S_MAKE(r, i) ((float)(r))
#define MAGMA_S_REAL(a) (a)
#define MAGMA_S_IMAG(a) (0.0f)
#define MAGMA_S_ADD(a, b) ((a) + (b))
#define MAGMA_S_SUB(a, b) ((a) - (b))
#define MAGMA_S_MUL(a, b) ((a) * (b))
#define MAGMA_S_DIV(a, b) ((a) / (b))
#define MAGMA_S_ABS(a) fabsf(a)
#define MAGMA_S_ABS1(a) fabsf(a)
#define MAGMA_S_CONJ(a) (a)
#define MAGMA_S_EQUAL(a, b) ((a) == (b))
#define MAGMA_S_NEGATE(a) (-(a))

#define MAGMA_D_MAKE(r, i) ((double)(r))
#define MAGMA_D_REAL(a) (a)
#define MAGMA_D_IMAG(a) (0.0)
#define MAGMA_D_ADD(a, b) ((a) + (b))
#define MAGMA_D_SUB(a, b) ((a) - (b))
#define MAGMA_D_MUL(a, b) ((a) * (b))
#define MAGMA_D_DIV(a, b) ((a) / (b))
#define MAGMA_D_ABS(a) fabs(a)
#define MAGMA_D_ABS1(a) fabs(a)
#define MAGMA_D_CONJ(a) (a)
#define MAGMA_D_EQUAL(a, b) ((a) == (b))
#define MAGMA_D_NEGATE(a) (-(a))

#define MAGMA_C_MAKE(r, i) tp_magma_cmake((float)(r), (float)(i))
#define MAGMA_C_REAL(a) ((a).x)
#define MAGMA_C_IMAG(a) ((a).y)
#define MAGMA_C_ADD(a, b) tp_magma_cadd(a, b)
#define MAGMA_C_SUB(a, b) tp_magma_csub(a, b)
#define MAGMA_C_MUL(a, b) tp_magma_cmul(a, b)
#define MAGMA_C_DIV(a, b) tp_magma_cdiv(a, b)
#define MAGMA_C_ABS(a) tp_magma_cabs(a)
#define MAGMA_C_ABS1(a) tp_magma_cabs1(a)
#define MAGMA_C_CONJ(a) MAGMA_C_MAKE((a).x, -(a).y)
#define MAGMA_C_EQUAL(a, b) ((a).x == (b).x && (a).y == (b).y)
#define MAGMA_C_NEGATE(a) MAGMA_C_MAKE(-(a).x, -(a).y)

#define MAGMA_Z_MAKE(r, i) tp_magma_zmake((double)(r), (double)(i))
#define MAGMA_Z_REAL(a) ((a).x)
#define MAGMA_Z_IMAG(a) ((a).y)
#define MAGMA_Z_ADD(a, b) tp_magma_zadd(a, b)
#define MAGMA_Z_SUB(a, b) tp_magma_zsub(a, b)
#define MAGMA_Z_MUL(a, b) tp_magma_zmul(a, b)
#define MAGMA_Z_DIV(a, b) tp_magma_zdiv(a, b)
#define MAGMA_Z_ABS(a) tp_magma_zabs(a)
#define MAGMA_Z_ABS1(a) tp_magma_zabs1(a)
#define MAGMA_Z_CONJ(a) MAGMA_Z_MAKE((a).x, -(a).y)
#define MAGMA_Z_EQUAL(a, b) ((a).x == (b).x && (a).y == (b).y)
#define MAGMA_Z_NEGATE(a) MAGMA_Z_MAKE(-(a).x, -(a).y)

#define MAGMA_S_ZERO MAGMA_S_MAKE(0, 0)
#define MAGMA_S_ONE MAGMA_S_MAKE(1, 0)
#define MAGMA_S_HALF MAGMA_S_MAKE(0.5, 0)
#define MAGMA_S_NEG_ONE MAGMA_S_MAKE(-1, 0)
#define MAGMA_S_NEG_HALF MAGMA_S_MAKE(-0.5, 0)

#define MAGMA_D_ZERO MAGMA_D_MAKE(0, 0)
#define MAGMA_D_ONE MAGMA_D_MAKE(1, 0)
#define MAGMA_D_HALF MAGMA_D_MAKE(0.5, 0)
#define MAGMA_D_NEG_ONE MAGMA_D_MAKE(-1, 0)
#define MAGMA_D_NEG_HALF MAGMA_D_MAKE(-0.5, 0)

#define MAGMA_C_ZERO MAGMA_C_MAKE(0, 0)
#define MAGMA_C_ONE MAGMA_C_MAKE(1, 0)
#define MAGMA_C_HALF MAGMA_C_MAKE(0.5, 0)
#define MAGMA_C_NEG_ONE MAGMA_C_MAKE(-1, 0)
#define MAGMA_C_NEG_HALF MAGMA_C_MAKE(-0.5, 0)

#define MAGMA_Z_ZERO MAGMA_Z_MAKE(0, 0)
#define MAGMA_Z_ONE MAGMA_Z_MAKE(1, 0)
#define MAGMA_Z_HALF MAGMA_Z_MAKE(0.5, 0)
#define MAGMA_Z_NEG_ONE MAGMA_Z_MAKE(-1, 0)
#define MAGMA_Z_NEG_HALF MAGMA_Z_MAKE(-0.5, 0)

#endif
