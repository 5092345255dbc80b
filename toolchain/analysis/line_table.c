/* Reads a unit's line table: its files, and the program that makes its rows. */
#include "analysis/dwarf.h"

#include <ctype.h>
#include <string.h>

enum { MAX_PATH_PART = 4096, PATH_BYTES_PER_STEP = 8, STEPS_PER_FILE = 4 };
enum { DW_LNCT_path = 1, DW_LNCT_directory_index };
enum { DW_LNE_end_sequence = 1, DW_LNE_set_address };
enum {
    EXTENDED_OPCODE,
    DW_LNS_copy,
    DW_LNS_advance_pc,
    DW_LNS_advance_line,
    DW_LNS_set_file,
    DW_LNS_set_column,
    DW_LNS_const_add_pc = 8,
    DW_LNS_fixed_advance_pc
};

typedef struct line_header {
    unsigned instruction_size, line_range, opcode_base;
    int line_base;
    uint8_t operand_counts[UINT8_MAX];
} line_header;

typedef struct line_state {
    uint64_t address, file;
    uint32_t line, column;
    bool has_rows, was_dropped; /* of the sequence */
} line_state;

static const line_state sequence_start = {.file = 1, .line = 1};

static bool is_absolute(wasm_name path) {
    const char *bytes = path.bytes;
    return (path.size >= 1 && (bytes[0] == '/' || bytes[0] == '\\')) ||
           (path.size >= 2 && isalpha((unsigned char)bytes[0]) && bytes[1] == ':');
}

static void append_part(dwarf_reader *r, text *path, dwarf_value value) {
    wasm_name part = dwarf_text(r, value, MAX_PATH_PART);
    if (!part.size || !take_steps(r, part.size / PATH_BYTES_PER_STEP))
        return;
    if (is_absolute(part))
        path->count = 0;
    else if (path->count && VECTOR_LAST(*path) != '/')
        text_append(path, "/", 1);
    text_append(path, part.bytes, part.size);
}

/* The path's position among the result's files, plus one. */
static uint32_t intern_path(dwarf_reader *r, const char *path) {
    size_t size = strlen(path) + 1;
    for (uint64_t key = hash_bytes(path, size);; key++) {
        size_t known = (uintptr_t)map_get(&r->paths, key);
        if (!known) {
            VECTOR_PUSH(r->result->files, memcpy(allocate(size, 1), path, size));
            known = r->result->files.count;
            map_put(&r->paths, key, (void *)known);
        }
        if (strcmp(r->result->files.items[known - 1], path) == 0)
            return (uint32_t)known;
    }
}

bool unit_file(dwarf_reader *r, uint64_t number, uint32_t *file) {
    const dwarf_unit *unit = &r->unit;
    if (number >= unit->files.count || unit->files.items[number].folder >= unit->folders.count)
        return false;
    dwarf_file *found = &unit->files.items[number];
    if (!found->known) {
        text path = {0};
        append_part(r, &path, unit->folders.items[0].name);
        if (found->folder)
            append_part(r, &path, unit->folders.items[found->folder].name);
        append_part(r, &path, found->name);
        found->known = intern_path(r, text_string(&path));
        text_free(&path);
    }
    *file = found->known - 1;
    return true;
}

/* Before version 5, folder 0 is implied and there is no file 0. */
static void read_old_lists(dwarf_reader *r, wasm_cursor *header) {
    VECTOR_PUSH(r->unit.folders, (dwarf_file){.name = r->unit.root.comp_dir});
    while (!cursor_accept(header, 0) && take_steps(r, STEPS_PER_FILE)) {
        dwarf_file folder = {.name = dwarf_read_value(r, header, DW_FORM_string)};
        VECTOR_PUSH(r->unit.folders, folder);
    }
    VECTOR_PUSH(r->unit.files, (dwarf_file){.folder = UINT64_MAX});
    while (!cursor_accept(header, 0) && take_steps(r, STEPS_PER_FILE)) {
        dwarf_file file = {.name = dwarf_read_value(r, header, DW_FORM_string)};
        file.folder = dwarf_number(header);
        dwarf_number(header); /* its time */
        dwarf_number(header); /* its size */
        VECTOR_PUSH(r->unit.files, file);
    }
}

/* The meaning and form of each column, and then the rows. */
static void read_list(dwarf_reader *r, wasm_cursor *header, dwarf_files *list) {
    unsigned column_count = cursor_byte(header);
    const wasm_cursor first_column = *header;
    for (unsigned i = 0; i < 2 * column_count; i++)
        dwarf_number(header);
    uint64_t count = dwarf_number(header);
    for (; take_steps(r, STEPS_PER_FILE + column_count) && count; count--) {
        wasm_cursor column = first_column;
        dwarf_file row = {0};
        for (unsigned i = 0; i < column_count; i++) {
            uint64_t meaning = dwarf_number(&column);
            dwarf_value value = dwarf_read_value(r, header, dwarf_number(&column));
            if (meaning == DW_LNCT_path)
                row.name = value;
            else if (meaning == DW_LNCT_directory_index)
                row.folder = value.number;
        }
        VECTOR_PUSH(*list, row);
    }
}

static void read_header(dwarf_reader *r, wasm_cursor *table, line_header *result) {
    uint64_t version = cursor_fixed(table, 2);
    if (version < 2 || version > 5)
        dwarf_fail(r, "a line table has an unknown version");
    if (version == 5)
        cursor_take(table, 2); /* the sizes of an address and a segment */
    wasm_cursor header = dwarf_enter(table);
    result->instruction_size = cursor_byte(&header);
    cursor_take(&header, version >= 4 ? 2 : 1); /* operations in an instruction; is_stmt */
    result->line_base = (cursor_byte(&header) ^ 0x80) - 0x80;
    result->line_range = cursor_byte(&header);
    result->opcode_base = cursor_byte(&header);
    for (unsigned i = 1; i < result->opcode_base && take_steps(r, 1); i++)
        result->operand_counts[i] = cursor_byte(&header);
    if (version == 5) {
        read_list(r, &header, &r->unit.folders);
        read_list(r, &header, &r->unit.files);
    } else {
        read_old_lists(r, &header);
    }
}

static void add_row(dwarf_reader *r, line_state *state) {
    if (!state->has_rows)
        state->was_dropped = was_dropped(r, state->address);
    state->has_rows = true;
    if (state->was_dropped || state->address > wasm_range_size(r->module->code))
        return;
    source_line next = {r->module->code.start + (uint32_t)state->address, 0, state->line,
                        state->column};
    if (!unit_file(r, state->file, &next.file)) {
        dwarf_fail(r, "a line is in an unknown file");
        return;
    }
    /* Of the rows for one address, the last holds. */
    if (r->result->rows.count && VECTOR_LAST(r->result->rows).offset == next.offset)
        r->result->rows.count--;
    VECTOR_PUSH(r->result->rows, next);
}

static void run_extended(dwarf_reader *r, wasm_cursor operation, line_state *state) {
    uint8_t opcode = cursor_byte(&operation);
    if (opcode == DW_LNE_set_address) {
        state->address = cursor_fixed(&operation, r->unit.address_size);
    } else if (opcode == DW_LNE_end_sequence) {
        state->line = 0;
        add_row(r, state);
        *state = sequence_start;
    }
}

static void run_standard(dwarf_reader *r, wasm_cursor *program, const line_header *header,
                         unsigned opcode, line_state *state) {
    switch (opcode) {
    case EXTENDED_OPCODE: run_extended(r, cursor_enter(program), state); break;
    case DW_LNS_copy: add_row(r, state); break;
    case DW_LNS_advance_pc:
        state->address += dwarf_number(program) * header->instruction_size;
        break;
    case DW_LNS_advance_line: state->line += (uint32_t)cursor_integer(program, 64, true); break;
    case DW_LNS_set_file: state->file = dwarf_number(program); break;
    case DW_LNS_set_column: state->column = (uint32_t)dwarf_number(program); break;
    case DW_LNS_const_add_pc:
        state->address +=
            (UINT8_MAX - header->opcode_base) / header->line_range * header->instruction_size;
        break;
    case DW_LNS_fixed_advance_pc: state->address += cursor_fixed(program, 2); break;
    default:
        for (unsigned i = 0; i < header->operand_counts[opcode] && take_steps(r, 1); i++)
            dwarf_number(program);
    }
}

void line_table_read(dwarf_reader *r) {
    if (r->unit.root.stmt_list.kind != VALUE_NUMBER)
        return;
    wasm_cursor section = dwarf_cursor(r, DEBUG_LINE, r->unit.root.stmt_list.number);
    wasm_cursor program = dwarf_enter(&section);
    line_header header = {0};
    read_header(r, &program, &header);
    if (!header.line_range || !header.opcode_base) {
        dwarf_fail(r, "a line table has no range of lines or opcodes");
        return;
    }
    line_state state = sequence_start;
    while (cursor_left(&program) && take_steps(r, 1)) {
        unsigned opcode = cursor_byte(&program);
        if (opcode < header.opcode_base) {
            run_standard(r, &program, &header, opcode, &state);
            continue;
        }
        unsigned advance = opcode - header.opcode_base;
        state.address += advance / header.line_range * header.instruction_size;
        state.line += (uint32_t)header.line_base + advance % header.line_range;
        add_row(r, &state);
    }
}
