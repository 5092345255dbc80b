/* Counters, and the profiles that hold their values. Users keep profiles, so what is counted and
 * how a function is recognised are part of the format in docs/profiles.md, and change only with its
 * version. */
#ifndef ANALYSIS_PROFILE_H
#define ANALYSIS_PROFILE_H

#include "wasm/instruction.h"

/* Any number of profiles, merged. Zero-initialise, and release `records` with text_free. */
typedef struct profile {
    text records;
} profile;

typedef struct counted_function {
    uint64_t identity, shape;
    uint32_t counter_count;
    uint64_t *counts; /* NULL if the profile does not have this function as it is now */
} counted_function;

/* Adds the contents of a profile file. After a failure nothing has been added. */
MUST_USE bool profile_add(profile *merged, const void *bytes, size_t size, diagnostic *error);

/* One for each function of the module; those of imports are zero. `merged` may be NULL. */
counted_function *profile_match(const profile *merged, const wasm_module *module, arena *owner);

/* A function's first counter counts its calls. The rest follow its instructions, each of which has
 * this many: for a br_table, how often each label is taken, and for any other, how often control
 * goes on to the next instruction. */
uint32_t counters_of(const wasm_instruction *instruction);

#endif
