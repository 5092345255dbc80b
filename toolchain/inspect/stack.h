/* The most native stack that a call of each export can take, from the notes on its code. */
#ifndef INSPECT_STACK_H
#define INSPECT_STACK_H

#include "codegen/notes.h"

/* A longer chain is cut short, so that a report grows no faster than its module. */
enum { LONGEST_CHAIN = 24 };

typedef enum stack_verdict { STACK_BOUNDED, STACK_RECURSIVE, STACK_UNKNOWN_CALLEE } stack_verdict;

typedef struct stack_bound {
    bool known; /* the export is a function, and has a note */
    stack_verdict verdict;
    uint64_t bytes;
    uint64_t compiled; /* the part of that which is frames of compiled code */
    bool calls_host;
    /* The deepest calls; or a cycle; or the calls that lead to the unknown one. */
    wasm_name chain[LONGEST_CHAIN];
    size_t chain_length;
    bool chain_is_cut;
} stack_bound;

/* One for each export. Release with free(). */
stack_bound *stack_bounds(const note_list *notes, uint32_t export_count);

/* Appends every function's frame in the format of GCC's -fstack-usage. One with no source is said
 * to be in `path`. */
void stack_usage_write(const text *notes, const char *path, text *out);

#endif
