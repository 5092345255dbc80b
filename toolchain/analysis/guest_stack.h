/* The stack that C, C++ and Rust keep in linear memory. WebAssembly knows nothing of it, so it is
 * recognised by the conventions of LLVM and wasm-ld. */
#ifndef ANALYSIS_GUEST_STACK_H
#define ANALYSIS_GUEST_STACK_H

#include "wasm/module.h"

typedef struct guest_stack {
    uint32_t pointer; /* the global */
    uint64_t low, high;
    bool exact; /* otherwise zero-filled data may lie between `low` and the stack's real end */
} guest_stack;

/* `size` is the stack's, if the user has stated it; or 0. */
MUST_USE bool guest_stack_find(const wasm_module *module, uint64_t size, guest_stack *found,
                               diagnostic *error);

#endif
