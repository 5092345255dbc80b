/* Gathers the lines and scopes of each compilation unit, and looks offsets up in them. */
#include "analysis/dwarf.h"

/* Where one function ends and the next begins, the beginning comes last and so holds. */
static int compare_rows(const void *a, const void *b) {
    const source_line *x = a, *y = b;
    uint64_t first = map_pair(x->offset, x->line), second = map_pair(y->offset, y->line);
    return (first > second) - (first < second);
}

bool source_lines_read(const wasm_module *module, source_lines *result, diagnostic *error) {
    *result = (source_lines){0};
    if (!wasm_find_custom_section(module, ".debug_info"))
        return true;
    dwarf_reader r;
    scope_reader scopes = {0};
    dwarf_open(&r, module, result);
    while (dwarf_next_unit(&r)) {
        line_table_read(&r);
        scopes_read_unit(&r, &scopes);
    }
    scopes_finish(&r, &scopes);
    bool ok = !r.fault.happened;
    if (!ok) {
        fail(error, "its DWARF cannot be read (%s)", r.fault.reason);
        source_lines_free(result);
    } else if (result->rows.count) {
        qsort(result->rows.items, result->rows.count, sizeof(source_line), compare_rows);
    }
    dwarf_close(&r);
    return ok;
}

void source_lines_free(source_lines *lines) {
    VECTOR_EACH (path, lines->files)
        free(*path);
    VECTOR_FREE(lines->files);
    VECTOR_FREE(lines->rows);
    VECTOR_FREE(lines->scopes);
    arena_free(&lines->storage);
    *lines = (source_lines){0};
}

/* How many rows start at the offset or before it. */
static size_t rows_up_to(const source_lines *lines, uint32_t offset) {
    size_t low = 0, high = lines->rows.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (lines->rows.items[middle].offset <= offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

const source_line *source_line_at(const source_lines *lines, uint32_t offset) {
    size_t count = rows_up_to(lines, offset);
    return count && lines->rows.items[count - 1].line ? &lines->rows.items[count - 1] : NULL;
}

/* An optimised function may have no row for its entry, and begin with an inlined call. */
const source_line *source_line_of_function(const source_lines *lines,
                                           const wasm_function *function) {
    const source_line *first = source_line_at(lines, function->entry_offset);
    for (size_t i = rows_up_to(lines, function->entry_offset);
         !first && i < lines->rows.count && lines->rows.items[i].offset < function->body.end; i++)
        if (lines->rows.items[i].line)
            first = &lines->rows.items[i];
    for (const source_scope *scope = first ? source_scope_at(lines, first->offset) : NULL; scope;
         scope = scope->parent)
        if (scope->call.line)
            first = &scope->call;
    return first;
}
