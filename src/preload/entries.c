/* The exported symbols. Some have fewer arguments than are read, and ignore the others. */
#include "src/preload/routine.h"

/* The C name differs from the symbol's, whose prototype in MAGMA's headers has real types. */
#define DEFINE(symbol, ...)                                                                   \
    TP_API tp_entry preloaded_##symbol __asm__(#symbol);                                      \
    void preloaded_##symbol(tp_word a, tp_word b, tp_word c, tp_word d, tp_word e, tp_word f, \
                            tp_word g, tp_word h, tp_word i, tp_word j, tp_word k)            \
    {                                                                                         \
        static struct tp_routine routine = {.name = #symbol, __VA_ARGS__};                    \
        tp_preload_intercept(&routine, (tp_word[]){a, b, c, d, e, f, g, h, i, j, k},          \
                             __builtin_return_address(0));                                    \
    }

#define DEFINE_COPIES(word, verb_)                                                   \
    DEFINE(magma_##word##matrix_internal, .copy = {.verb = (verb_)})                 \
    DEFINE(magma_##word##matrix_async_internal, .copy = {(verb_), .is_async = true}) \
    DEFINE(magma_##word##vector_internal, .copy = {(verb_), .is_vector = true})      \
    DEFINE(magma_##word##vector_async_internal,                                      \
           .copy = {(verb_), .is_async = true, .is_vector = true})

DEFINE_COPIES(set, TP_SET)
DEFINE_COPIES(get, TP_GET)
DEFINE_COPIES(copy, TP_COPY_ON_DEVICE)

#define BLOCKED(form, is_get, size) \
    .is_blocked = true, .blocked = {form, is_get, .elem_size = (size)}

#define DEFINE_BLOCKED(p, word, ...)                                                             \
    DEFINE(magmablas_##p##word##matrix_transpose, BLOCKED(TP_TRANSPOSED, __VA_ARGS__))           \
    DEFINE(magmablas_##p##word##matrix_transpose_mgpu, BLOCKED(TP_TRANSPOSED_MGPU, __VA_ARGS__)) \
    DEFINE(magma_##p##word##matrix_1D_col_bcyclic, BLOCKED(TP_COL_CYCLIC, __VA_ARGS__))          \
    DEFINE(magma_##p##word##matrix_1D_row_bcyclic, BLOCKED(TP_ROW_CYCLIC, __VA_ARGS__))

#define DEFINE_PRECISION(p, Element)               \
    DEFINE_BLOCKED(p, set, false, sizeof(Element)) \
    DEFINE_BLOCKED(p, get, true, sizeof(Element))

DEFINE_PRECISION(s, float)
DEFINE_PRECISION(d, double)
DEFINE_PRECISION(c, magmaFloatComplex)
DEFINE_PRECISION(z, magmaDoubleComplex)
