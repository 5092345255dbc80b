/* Takes one unit from the plan to its final bytes. */
#ifndef CODEGEN_EMIT_H
#define CODEGEN_EMIT_H

#include "analysis/plan.h"
#include "codegen/store.h"

/* Zero-initialise. */
typedef struct emitted_unit {
    text bytes;
    bool worth_storing; /* the cache was asked for `key`, and lacked it */
    store_key key;
} emitted_unit;

/* `cache` may be NULL. */
MUST_USE bool emit_unit(const plan *p, uint32_t index, const store *cache, emitted_unit *result,
                        diagnostic *error);

#endif
