/* Links a WASI command's object into a program. That takes the target's C library, so unlike every
 * other output it needs a C compiler for the target. */
#ifndef OUTPUT_EXECUTABLE_H
#define OUTPUT_EXECUTABLE_H

#include "analysis/options.h"
#include "support/text.h"

struct wasm_module;

typedef struct executable_options {
    const char *runtimes; /* the folder that holds TARGET/libingot.a */
    const char *compiler; /* or NULL to look for one */
    const char *sysroot;  /* or NULL */
    bool link_statically;
} executable_options;

/* Appends the program to `program`. All that can be found missing is found before compiling. */
MUST_USE bool executable_build(const struct wasm_module *module, const compile_options *options,
                               const executable_options *linking, text *program, diagnostic *error);

#endif
