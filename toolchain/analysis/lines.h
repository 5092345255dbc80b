/* Where in its source each instruction came from, as the guest's own DWARF says. */
#ifndef ANALYSIS_LINES_H
#define ANALYSIS_LINES_H

#include "wasm/module.h"

/* Holds from `offset` in the module to the next one's. Line 0 is code with no source. */
typedef struct source_line {
    uint32_t offset;
    uint32_t file, line, column;
} source_line;

/* A function, or a call that the guest's compiler inlined. */
typedef struct source_scope {
    const char *name; /* printable, with its namespaces; one copy for each function; may be empty */
    wasm_name linkage_name;            /* untrusted; may be cut short, or empty, as in C */
    const struct source_scope *parent; /* what it was inlined into, or NULL */
    source_line call;                  /* and where */
} source_scope;

/* The innermost scope, or NULL, from `offset` to the next one's. */
typedef struct scope_change {
    uint32_t offset;
    const source_scope *scope;
} scope_change;

typedef struct source_lines {
    VECTOR(source_line) rows; /* in order of offset */
    VECTOR(char *) files;
    VECTOR(scope_change) scopes; /* in order of offset */
    arena storage;
} source_lines;

/* The result is empty for a module with no DWARF, and after a failure. */
MUST_USE bool source_lines_read(const wasm_module *module, source_lines *result, diagnostic *error);
void source_lines_free(source_lines *lines);

/* NULL if there is no source for that offset. */
const source_line *source_line_at(const source_lines *lines, uint32_t offset);
const source_scope *source_scope_at(const source_lines *lines, uint32_t offset);

/* The function's own scope, and not that of a call inlined at its start; or NULL. */
const source_scope *source_scope_of_function(const source_lines *lines,
                                             const wasm_function *function);
/* Where the function starts, or NULL if it has no source. */
const source_line *source_line_of_function(const source_lines *lines,
                                           const wasm_function *function);

#endif
