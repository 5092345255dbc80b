/* What the readers of a guest's DWARF share: line_table.c for its lines, and scopes.c for its
 * functions. They read versions 2 to 5, in the 32-bit format.
 *
 * DWARF is as untrusted as the rest of a module, and the libraries for it are not safe on such
 * input. So it is read through wasm_cursor, and all the cursors share one sticky fault. */
#ifndef ANALYSIS_DWARF_H
#define ANALYSIS_DWARF_H

#include "analysis/lines.h"
#include "support/map.h"
#include "wasm/cursor.h"

#define DWARF_SECTIONS(X)                \
    X(INFO, ".debug_info")               \
    X(ABBREV, ".debug_abbrev")           \
    X(LINE, ".debug_line")               \
    X(STR, ".debug_str")                 \
    X(LINE_STR, ".debug_line_str")       \
    X(STR_OFFSETS, ".debug_str_offsets") \
    X(ADDR, ".debug_addr")               \
    X(RANGES, ".debug_ranges")           \
    X(RNGLISTS, ".debug_rnglists")

#define DWARF_SECTION_ID(id, name) DEBUG_##id,
typedef enum dwarf_section { DWARF_SECTIONS(DWARF_SECTION_ID) DEBUG_SECTION_COUNT } dwarf_section;

/* What the number in a value means. */
typedef enum value_kind {
    VALUE_ABSENT, /* or of no use here */
    VALUE_NUMBER,
    VALUE_ADDRESS,
    VALUE_ADDRESS_INDEX,
    VALUE_TEXT, /* in place: an offset in the module */
    VALUE_STR,
    VALUE_LINE_STR,
    VALUE_STR_INDEX,
    VALUE_ENTRY, /* an offset in .debug_info */
    VALUE_RANGES_INDEX,
    VALUE_KIND_COUNT
} value_kind;

typedef struct dwarf_value {
    value_kind kind;
    uint64_t number;
} dwarf_value;

/* The second is what the first was called before version 4. */
enum { DW_AT_linkage_name = 0x6E, DW_AT_MIPS_linkage_name = 0x2007 };

/* The attributes that matter here, by their names and codes in the standard. */
#define DWARF_ATTRIBUTES(X)             \
    X(name, 0x03)                       \
    X(stmt_list, 0x10)                  \
    X(low_pc, 0x11)                     \
    X(high_pc, 0x12)                    \
    X(comp_dir, 0x1B)                   \
    X(abstract_origin, 0x31)            \
    X(specification, 0x47)              \
    X(ranges, 0x55)                     \
    X(call_column, 0x57)                \
    X(call_file, 0x58)                  \
    X(call_line, 0x59)                  \
    X(linkage_name, DW_AT_linkage_name) \
    X(str_offsets_base, 0x72)           \
    X(addr_base, 0x73)                  \
    X(rnglists_base, 0x74)

#define DWARF_ATTRIBUTE_FIELD(name, code) dwarf_value name;
typedef struct dwarf_entry {
    uint32_t offset; /* in .debug_info */
    uint32_t tag;    /* 0 ends a list of children */
    bool has_children;
    DWARF_ATTRIBUTES(DWARF_ATTRIBUTE_FIELD)
} dwarf_entry;

typedef struct dwarf_file {
    dwarf_value name;
    uint64_t folder;
    uint32_t known; /* its position among the result's files, plus one; 0 until it is used */
} dwarf_file;

typedef VECTOR(dwarf_file) dwarf_files;

typedef struct dwarf_unit {
    uint32_t offset, abbreviations;
    unsigned version, address_size;
    dwarf_entry root;
    wasm_cursor entries; /* those after the root */
    dwarf_files folders, files;
} dwarf_unit;

typedef struct dwarf_reader {
    const wasm_module *module;
    source_lines *result;
    wasm_range sections[DEBUG_SECTION_COUNT];
    wasm_fault fault;
    uint64_t steps_left;
    wasm_cursor units; /* those after the present one */
    dwarf_unit unit;
    map abbreviations; /* by table and code: its first byte */
    map paths;         /* by hash: a position among the result's files, plus one */
} dwarf_reader;

/* dwarf.c */

void dwarf_open(dwarf_reader *r, const wasm_module *module, source_lines *result);
void dwarf_close(dwarf_reader *r);

/* Returns false. */
bool dwarf_fail(dwarf_reader *r, const char *reason);

/* Any number of entries can name one table, so work is rationed by the size of the DWARF. False
 * after any fault, so each loop asks it. */
bool take_steps(dwarf_reader *r, uint64_t count);

/* From an offset in a section to its end. */
wasm_cursor dwarf_cursor(dwarf_reader *r, dwarf_section section, uint64_t offset);

/* A cursor over the next part, which starts with its 32-bit length. */
wasm_cursor dwarf_enter(wasm_cursor *cursor);

static inline uint64_t dwarf_number(wasm_cursor *cursor) {
    return cursor_integer(cursor, 64, false);
}

/* These are false at the end, and after a fault. */
bool dwarf_next_unit(dwarf_reader *r);
bool dwarf_next_entry(dwarf_reader *r, dwarf_entry *entry);

enum { DW_FORM_string = 0x08 };
dwarf_value dwarf_read_value(dwarf_reader *r, wasm_cursor *cursor, uint64_t form);

/* These follow a value of the present unit to what it stands for. Text is cut at `most` bytes, and
 * its bytes are NULL if the value is not text. */
wasm_name dwarf_text(dwarf_reader *r, dwarf_value value, uint32_t most);
uint64_t dwarf_address(dwarf_reader *r, dwarf_value value);

/* Item `index` of a table of integers. */
uint64_t dwarf_table_item(dwarf_reader *r, dwarf_section section, dwarf_value base, uint64_t index,
                          unsigned size);

/* The linker moves the code of a function that it dropped to 0, or to the highest address. */
static inline bool was_dropped(const dwarf_reader *r, uint64_t address) {
    return address == 0 || address > wasm_range_size(r->module->code);
}

/* line_table.c */

/* Adds the present unit's rows to the result. */
void line_table_read(dwarf_reader *r);

/* The position among the result's files of the one that the unit knows by this number, if any. */
MUST_USE bool unit_file(dwarf_reader *r, uint64_t number, uint32_t *file);

/* scopes.c. Zero-initialise, read each unit after its lines, and finish even after a fault. */
typedef struct scope_reader {
    map entities; /* by the offset of the entry */
    VECTOR(struct found_scope) scopes;
    VECTOR(struct scope_range) ranges;
    arena storage;
} scope_reader;

void scopes_read_unit(dwarf_reader *r, scope_reader *found);
void scopes_finish(dwarf_reader *r, scope_reader *found);

#endif
