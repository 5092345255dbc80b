/* Compiles a validated module to machine code, in memory. */
#ifndef CODEGEN_CODEGEN_H
#define CODEGEN_CODEGEN_H

#include "analysis/options.h"
#include "support/text.h"

struct wasm_module;

/* The units together define NAME_module, which leads to the descriptor, and the typed exports.
 * Their other symbols are hidden. */
typedef struct compiled_module {
    VECTOR(text) units;     /* in link order; exactly one if `one_unit` holds */
    uint32_t instance_size; /* as in the descriptor */
} compiled_module;

/* On failure `result` is empty. */
MUST_USE bool codegen_compile(const struct wasm_module *module, const compile_options *options,
                              compiled_module *result, diagnostic *error);
void compiled_module_free(compiled_module *result);

/* Appends the notes of its units, which are objects: see notes.h. */
void compiled_module_notes(const compiled_module *compiled, text *out);

#endif
