/* MAGMA's 44 transfer routines, as the preloaded library sees them. */
#ifndef TP_PRELOAD_ROUTINE_H
#define TP_PRELOAD_ROUTINE_H

#include "src/magma/blocked.h"
#include "src/magma/copy.h"

#include <stdatomic.h>

/* Each argument has a register or a stack slot of its own, whatever its type. Taken as whole words,
 * they can be passed on unchanged even if MAGMA's integers are not those of this build. */
typedef intptr_t tp_word;
enum { TP_MOST_WORDS = 11 };

typedef void tp_entry(tp_word, tp_word, tp_word, tp_word, tp_word, tp_word, tp_word, tp_word,
                      tp_word, tp_word, tp_word);

struct tp_routine {
    const char *name;
    bool is_blocked;
    struct tp_copy copy;       /* what the name says of the arguments */
    struct tp_blocked blocked; /* the same, if it is blocked */

    struct tp_routine *next; /* among those in the report */
    uint64_t calls, passed_on, bytes, ns;
};

/* Makes the call through tilepipe, or else passes it on to MAGMA. */
void tp_preload_intercept(struct tp_routine *routine, const tp_word words[TP_MOST_WORDS],
                          const void *caller);

#endif
