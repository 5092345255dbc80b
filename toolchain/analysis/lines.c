/* Shows libdwarf a module's custom sections as if they were an object file's, and reads the line
 * table of each compilation unit. */
#include "analysis/lines.h"

#include "support/map.h"

#include <libdwarf/libdwarf.h>
#include <string.h>

/* libdwarf reserves section 0. */
static const char *const section_names[] = {
    "",           ".debug_info",     ".debug_abbrev",      ".debug_line",
    ".debug_str", ".debug_line_str", ".debug_str_offsets", ".debug_addr"};

typedef struct reader {
    const wasm_module *module;
    source_lines *result;
    Dwarf_Debug dwarf;
    Dwarf_Error problem;
    map files; /* by the hash of a path: its position in `result`, plus one */
} reader;

static wasm_range section_at(const wasm_module *module, Dwarf_Half index) {
    const wasm_custom_section *section =
        index ? wasm_find_custom_section(module, section_names[index]) : NULL;
    return section ? section->contents : (wasm_range){0};
}

/* NOLINTNEXTLINE(readability-non-const-parameter) */
static int describe_section(void *module, Dwarf_Half index, Dwarf_Obj_Access_Section *section,
                            int *error) {
    (void)error;
    *section = (Dwarf_Obj_Access_Section){.size = wasm_range_size(section_at(module, index)),
                                          .name = section_names[index]};
    return DW_DLV_OK;
}

/* NOLINTNEXTLINE(readability-non-const-parameter) */
static int load_section(void *module, Dwarf_Half index, Dwarf_Small **bytes, int *error) {
    (void)error;
    *bytes = (Dwarf_Small *)((const wasm_module *)module)->bytes + section_at(module, index).start;
    return DW_DLV_OK;
}

static Dwarf_Endianness byte_order(void *module) {
    (void)module;
    return DW_OBJECT_LSB;
}

static Dwarf_Small word_size(void *module) {
    (void)module;
    return sizeof(uint32_t);
}

static Dwarf_Unsigned section_count(void *module) {
    (void)module;
    return COUNT_OF(section_names);
}

static uint32_t intern_file(reader *r, const char *path) {
    size_t size = strlen(path) + 1;
    for (uint64_t key = hash_bytes(path, size);; key++) {
        size_t known = (uintptr_t)map_get(&r->files, key);
        if (!known) {
            VECTOR_PUSH(r->result->files, memcpy(allocate(size, 1), path, size));
            known = r->result->files.count;
            map_put(&r->files, key, (void *)known);
        }
        if (strcmp(r->result->files.items[known - 1], path) == 0)
            return (uint32_t)known - 1;
    }
}

static bool read_row(reader *r, Dwarf_Line row, bool *sequence_starts, bool *discarded) {
    Dwarf_Addr address;
    Dwarf_Unsigned line, column;
    Dwarf_Bool ends;
    char *path;
    if (dwarf_lineaddr(row, &address, &r->problem) || dwarf_lineno(row, &line, &r->problem) ||
        dwarf_lineoff_b(row, &column, &r->problem) ||
        dwarf_lineendsequence(row, &ends, &r->problem) || dwarf_linesrc(row, &path, &r->problem))
        return false;
    /* The linker moves the rows of a function that it dropped to 0, or to the highest address. */
    uint32_t size = wasm_range_size(r->module->code);
    if (*sequence_starts)
        *discarded = address == 0 || address > size;
    *sequence_starts = ends;
    if (!*discarded && address <= size) {
        source_line next = {r->module->code.start + (uint32_t)address, intern_file(r, path),
                            ends ? 0 : (uint32_t)line, (uint32_t)column};
        /* Of the rows for one address, the last holds. */
        if (r->result->rows.count && VECTOR_LAST(r->result->rows).offset == next.offset)
            r->result->rows.count--;
        VECTOR_PUSH(r->result->rows, next);
    }
    dwarf_dealloc(r->dwarf, path, DW_DLA_STRING);
    return true;
}

static bool read_unit(reader *r) {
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
        ok = dwarf_srclines_from_linecontext(table, &rows, &count, &r->problem) != DW_DLV_ERROR;
        for (Dwarf_Signed i = 0; ok && i < count; i++)
            ok = read_row(r, rows[i], &sequence_starts, &discarded);
        dwarf_srclines_dealloc_b(table);
    }
    dwarf_dealloc_die(unit);
    return ok;
}

static bool read_units(reader *r) {
    int next;
    while ((next = dwarf_next_cu_header_d(r->dwarf, true, NULL, NULL, NULL, NULL, NULL, NULL, NULL,
                                          NULL, NULL, NULL, &r->problem)) == DW_DLV_OK)
        if (!read_unit(r))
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
    static const Dwarf_Obj_Access_Methods methods = {
        describe_section, byte_order, word_size, word_size, section_count, load_section, NULL};
    *result = (source_lines){0};
    if (!wasm_find_custom_section(module, ".debug_info"))
        return true;
    Dwarf_Obj_Access_Interface object = {(void *)module, &methods};
    reader r = {.module = module, .result = result};
    bool opened = dwarf_object_init_b(&object, NULL, NULL, DW_GROUPNUMBER_ANY, &r.dwarf,
                                      &r.problem) == DW_DLV_OK;
    bool ok = opened && read_units(&r);
    if (!ok) {
        fail(error, "its DWARF cannot be read (%s)",
             r.problem ? dwarf_errmsg(r.problem) : "a part is missing");
        source_lines_free(result);
    } else if (result->rows.count) {
        qsort(result->rows.items, result->rows.count, sizeof(source_line), compare_rows);
    }
    if (r.problem)
        dwarf_dealloc_error(opened ? r.dwarf : NULL, r.problem);
    if (opened)
        dwarf_object_finish(r.dwarf, &r.problem);
    map_free(&r.files);
    return ok;
}

void source_lines_free(source_lines *lines) {
    VECTOR_EACH (path, lines->files)
        free(*path);
    VECTOR_FREE(lines->files);
    VECTOR_FREE(lines->rows);
    *lines = (source_lines){0};
}

const source_line *source_line_at(const source_lines *lines, uint32_t offset) {
    size_t low = 0, high = lines->rows.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (lines->rows.items[middle].offset <= offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low && lines->rows.items[low - 1].line ? &lines->rows.items[low - 1] : NULL;
}
