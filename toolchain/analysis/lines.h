/* Where in its source each instruction came from, as the guest's own DWARF says. */
#ifndef ANALYSIS_LINES_H
#define ANALYSIS_LINES_H

#include "wasm/module.h"

/* Holds from `offset` in the module to the next one's. Line 0 is code with no source. */
typedef struct source_line {
    uint32_t offset;
    uint32_t file, line, column;
} source_line;

typedef struct source_lines {
    VECTOR(source_line) rows; /* in order of offset */
    VECTOR(char *) files;
} source_lines;

/* The result is empty for a module with no DWARF, and after a failure. */
MUST_USE bool source_lines_read(const wasm_module *module, source_lines *result, diagnostic *error);
void source_lines_free(source_lines *lines);

/* NULL if there is no source for that offset. */
const source_line *source_line_at(const source_lines *lines, uint32_t offset);

#endif
