/* Reads the line table of each compilation unit. */
#include "analysis/dwarf.h"

static bool read_row(dwarf_reader *r, Dwarf_Line row, bool *sequence_starts, bool *discarded) {
    Dwarf_Addr address;
    Dwarf_Unsigned file, line, column;
    Dwarf_Bool ends;
    if (dwarf_lineaddr(row, &address, &r->problem) || dwarf_lineno(row, &line, &r->problem) ||
        dwarf_lineoff_b(row, &column, &r->problem) ||
        dwarf_lineendsequence(row, &ends, &r->problem) ||
        dwarf_line_srcfileno(row, &file, &r->problem))
        return false;
    if (*sequence_starts)
        *discarded = was_dropped(r, address);
    *sequence_starts = ends;
    if (*discarded || address > wasm_range_size(r->module->code))
        return true;
    source_line next = {r->module->code.start + (uint32_t)address, 0, ends ? 0 : (uint32_t)line,
                        (uint32_t)column};
    if (!unit_file(r, file, &next.file))
        return false;
    /* Of the rows for one address, the last holds. */
    if (r->result->rows.count && VECTOR_LAST(r->result->rows).offset == next.offset)
        r->result->rows.count--;
    VECTOR_PUSH(r->result->rows, next);
    return true;
}

static bool read_unit(dwarf_reader *r, scope_reader *scopes) {
    Dwarf_Die unit;
    if (dwarf_siblingof_b(r->dwarf, NULL, true, &unit, &r->problem))
        return false;
    Dwarf_Unsigned version;
    Dwarf_Small table_count;
    Dwarf_Line_Context table;
    int found = dwarf_srclines_b(unit, &version, &table_count, &table, &r->problem);
    bool ok = found != DW_DLV_ERROR;
    if (found == DW_DLV_OK) {
        Dwarf_Line *rows;
        Dwarf_Signed count = 0;
        bool sequence_starts = true, discarded = false;
        ok = dwarf_srclines_from_linecontext(table, &rows, &count, &r->problem) != DW_DLV_ERROR &&
             take_steps(r, (uint64_t)count) && unit_paths_read(r, unit, version);
        for (Dwarf_Signed i = 0; ok && i < count; i++)
            ok = read_row(r, rows[i], &sequence_starts, &discarded);
        dwarf_srclines_dealloc_b(table);
        ok = ok && scopes_read_unit(r, scopes, unit);
    }
    dwarf_dealloc_die(unit);
    return ok;
}

static bool read_units(dwarf_reader *r, scope_reader *scopes) {
    int next;
    while ((next = dwarf_next_cu_header_d(r->dwarf, true, NULL, NULL, NULL, NULL, NULL, NULL, NULL,
                                          NULL, NULL, NULL, &r->problem)) == DW_DLV_OK)
        if (!read_unit(r, scopes))
            return false;
    return next == DW_DLV_NO_ENTRY;
}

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
    dwarf_reader r = {.module = module, .result = result};
    scope_reader scopes = scopes_begin(&r);
    bool ok = debug_sections_open(&r) && read_units(&r, &scopes);
    scopes_finish(&r, &scopes);
    if (!ok) {
        fail(error, "its DWARF cannot be read (%s)", debug_sections_problem(&r));
        source_lines_free(result);
    } else if (result->rows.count) {
        qsort(result->rows.items, result->rows.count, sizeof(source_line), compare_rows);
    }
    debug_sections_close(&r);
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
