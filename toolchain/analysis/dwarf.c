/* Reads the units and entries of .debug_info, and the values in them. */
#include "analysis/dwarf.h"

#include <string.h>

/* For each byte of DWARF. A step reads a value, an opcode, a range, or a few bytes of a path. */
enum { STEPS_ALLOWED = 8 };

enum { DW_FORM_ref_addr = 0x10, DW_FORM_indirect = 0x16, DW_FORM_implicit_const = 0x21 };

enum { DW_UT_compile = 1, DW_UT_partial = 3, DW_UT_skeleton = 4 };

/* How a form's number is written, if not in 1 to 8 bytes. */
enum { UNKNOWN_FORM, UNSIGNED = 9, SIGNED, ADDRESS, TERMINATED, SIXTEEN_BYTES, NOTHING };

/* What the number means, if not a value_kind: the bytes to skip, or an entry of this unit. */
enum { BLOCK = VALUE_KIND_COUNT, IN_UNIT };

static const struct {
    uint8_t width, kind;
} forms[] = {
    [0x01] = {ADDRESS, VALUE_ADDRESS}, /* addr */
    [0x03] = {2, BLOCK},               /* block2 */
    [0x04] = {4, BLOCK},               /* block4 */
    [0x05] = {2, VALUE_NUMBER},        /* data2 */
    [0x06] = {4, VALUE_NUMBER},        /* data4 */
    [0x07] = {8, VALUE_NUMBER},        /* data8 */
    [DW_FORM_string] = {TERMINATED, VALUE_TEXT},
    [0x09] = {UNSIGNED, BLOCK},        /* block */
    [0x0A] = {1, BLOCK},               /* block1 */
    [0x0B] = {1, VALUE_NUMBER},        /* data1 */
    [0x0C] = {1, VALUE_ABSENT},        /* flag */
    [0x0D] = {SIGNED, VALUE_NUMBER},   /* sdata */
    [0x0E] = {4, VALUE_STR},           /* strp */
    [0x0F] = {UNSIGNED, VALUE_NUMBER}, /* udata */
    [DW_FORM_ref_addr] = {4, VALUE_ENTRY},
    [0x11] = {1, IN_UNIT},                    /* ref1 */
    [0x12] = {2, IN_UNIT},                    /* ref2 */
    [0x13] = {4, IN_UNIT},                    /* ref4 */
    [0x14] = {8, IN_UNIT},                    /* ref8 */
    [0x15] = {UNSIGNED, IN_UNIT},             /* ref_udata */
    [0x17] = {4, VALUE_NUMBER},               /* sec_offset */
    [0x18] = {UNSIGNED, BLOCK},               /* exprloc */
    [0x19] = {NOTHING, VALUE_ABSENT},         /* flag_present */
    [0x1A] = {UNSIGNED, VALUE_STR_INDEX},     /* strx */
    [0x1B] = {UNSIGNED, VALUE_ADDRESS_INDEX}, /* addrx */
    [0x1C] = {4, VALUE_ABSENT},               /* ref_sup4 */
    [0x1D] = {4, VALUE_ABSENT},               /* strp_sup */
    [0x1E] = {SIXTEEN_BYTES, VALUE_ABSENT},   /* data16 */
    [0x1F] = {4, VALUE_LINE_STR},             /* line_strp */
    [0x20] = {8, VALUE_ABSENT},               /* ref_sig8 */
    [0x22] = {UNSIGNED, VALUE_ABSENT},        /* loclistx */
    [0x23] = {UNSIGNED, VALUE_RANGES_INDEX},  /* rnglistx */
    [0x24] = {8, VALUE_ABSENT},               /* ref_sup8 */
    [0x25] = {1, VALUE_STR_INDEX},            /* strx1 */
    [0x26] = {2, VALUE_STR_INDEX},            /* strx2 */
    [0x27] = {3, VALUE_STR_INDEX},            /* strx3 */
    [0x28] = {4, VALUE_STR_INDEX},            /* strx4 */
    [0x29] = {1, VALUE_ADDRESS_INDEX},        /* addrx1 */
    [0x2A] = {2, VALUE_ADDRESS_INDEX},        /* addrx2 */
    [0x2B] = {3, VALUE_ADDRESS_INDEX},        /* addrx3 */
    [0x2C] = {4, VALUE_ADDRESS_INDEX},        /* addrx4 */
};

void dwarf_open(dwarf_reader *r, const wasm_module *module, source_lines *result) {
#define SECTION_NAME(id, name) name,
    static const char *const names[] = {DWARF_SECTIONS(SECTION_NAME)};
    *r = (dwarf_reader){.module = module, .result = result};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const wasm_custom_section *section = wasm_find_custom_section(module, names[i]);
        r->sections[i] = section ? section->contents : (wasm_range){0};
        r->steps_left += (uint64_t)wasm_range_size(r->sections[i]) * STEPS_ALLOWED;
    }
    r->units = dwarf_cursor(r, DEBUG_INFO, 0);
}

void dwarf_close(dwarf_reader *r) {
    VECTOR_FREE(r->unit.folders);
    VECTOR_FREE(r->unit.files);
    map_free(&r->abbreviations);
    map_free(&r->paths);
}

bool dwarf_fail(dwarf_reader *r, const char *reason) {
    return cursor_fail(&r->units, "%s", reason);
}

bool take_steps(dwarf_reader *r, uint64_t count) {
    if (count > r->steps_left)
        return dwarf_fail(r, "it repeats its parts too often");
    r->steps_left -= count;
    return !r->fault.happened;
}

static void skip(wasm_cursor *cursor, uint64_t size) {
    cursor_take(cursor, size < UINT32_MAX ? (uint32_t)size : UINT32_MAX);
}

wasm_cursor dwarf_cursor(dwarf_reader *r, dwarf_section section, uint64_t offset) {
    wasm_cursor cursor = wasm_cursor_at(r->module, r->sections[section]);
    cursor.fault = &r->fault;
    skip(&cursor, offset);
    return cursor;
}

wasm_cursor dwarf_enter(wasm_cursor *cursor) {
    uint32_t size = (uint32_t)cursor_fixed(cursor, 4);
    if (size == UINT32_MAX)
        cursor_fail(cursor, "it is in the 64-bit format");
    wasm_cursor inner = wasm_cursor_at(cursor->module, cursor_take(cursor, size));
    inner.fault = cursor->fault;
    return inner;
}

static uint64_t read_width(dwarf_reader *r, wasm_cursor *cursor, unsigned width) {
    uint32_t start = wasm_cursor_offset(cursor);
    switch (width) {
    case UNKNOWN_FORM: return dwarf_fail(r, "a value has an unknown form");
    case UNSIGNED: return dwarf_number(cursor);
    case SIGNED: return cursor_integer(cursor, 64, true);
    case ADDRESS: return cursor_fixed(cursor, r->unit.address_size);
    case SIXTEEN_BYTES: skip(cursor, 16); return 0;
    case NOTHING: return 0;
    case TERMINATED:
        while (cursor_byte(cursor) && take_steps(r, 1)) {
        }
        return start;
    default: return cursor_fixed(cursor, width);
    }
}

dwarf_value dwarf_read_value(dwarf_reader *r, wasm_cursor *cursor, uint64_t form) {
    if (form == DW_FORM_indirect)
        form = dwarf_number(cursor);
    if (form >= COUNT_OF(forms))
        form = 0;
    bool as_address = form == DW_FORM_ref_addr && r->unit.version == 2;
    uint64_t number = read_width(r, cursor, as_address ? ADDRESS : forms[form].width);
    switch (forms[form].kind) {
    case BLOCK: skip(cursor, number); return (dwarf_value){0};
    case IN_UNIT: return (dwarf_value){VALUE_ENTRY, r->unit.offset + number};
    default: return (dwarf_value){forms[form].kind, number};
    }
}

uint64_t dwarf_table_item(dwarf_reader *r, dwarf_section section, dwarf_value base, uint64_t index,
                          unsigned size) {
    wasm_cursor item = dwarf_cursor(r, section, base.number + index * size);
    return cursor_fixed(&item, size);
}

uint64_t dwarf_address(dwarf_reader *r, dwarf_value value) {
    if (value.kind != VALUE_ADDRESS_INDEX)
        return value.number;
    return dwarf_table_item(r, DEBUG_ADDR, r->unit.root.addr_base, value.number,
                            r->unit.address_size);
}

wasm_name dwarf_text(dwarf_reader *r, dwarf_value value, uint32_t most) {
    wasm_cursor text;
    switch (value.kind) {
    case VALUE_TEXT:
        text = wasm_cursor_at(r->module, (wasm_range){(uint32_t)value.number, r->module->size});
        break;
    case VALUE_STR: text = dwarf_cursor(r, DEBUG_STR, value.number); break;
    case VALUE_LINE_STR: text = dwarf_cursor(r, DEBUG_LINE_STR, value.number); break;
    case VALUE_STR_INDEX:
        text = dwarf_cursor(
            r, DEBUG_STR,
            dwarf_table_item(r, DEBUG_STR_OFFSETS, r->unit.root.str_offsets_base, value.number, 4));
        break;
    default: return (wasm_name){0};
    }
    const char *bytes = (const char *)text.at;
    return (wasm_name){
        bytes, (uint32_t)strnlen(bytes, most < cursor_left(&text) ? most : cursor_left(&text))};
}

/* One attribute of an abbreviation. */
typedef struct attribute {
    uint64_t code, form, constant;
} attribute;

static bool next_attribute(dwarf_reader *r, wasm_cursor *abbreviation, attribute *next) {
    next->code = dwarf_number(abbreviation);
    next->form = dwarf_number(abbreviation);
    next->constant =
        next->form == DW_FORM_implicit_const ? cursor_integer(abbreviation, 64, true) : 0;
    return next->code && take_steps(r, 1);
}

/* Units may share a table. No abbreviation has the code 0, so that marks one as indexed. */
static void index_abbreviations(dwarf_reader *r, uint32_t table) {
    if (map_get(&r->abbreviations, map_pair(table, 0)))
        return;
    map_put(&r->abbreviations, map_pair(table, 0), r);
    wasm_cursor cursor = dwarf_cursor(r, DEBUG_ABBREV, table);
    for (uint32_t code; cursor_left(&cursor) && (code = cursor_u32(&cursor)) && take_steps(r, 4);) {
        map_put(&r->abbreviations, map_pair(table, code), (void *)cursor.at);
        cursor_u32(&cursor);  /* the tag */
        cursor_byte(&cursor); /* whether it has children */
        for (attribute each; next_attribute(r, &cursor, &each);) {
        }
    }
}

bool dwarf_next_entry(dwarf_reader *r, dwarf_entry *entry) {
    wasm_cursor *cursor = &r->unit.entries;
    if (!cursor_left(cursor) || !take_steps(r, 1))
        return false;
    *entry = (dwarf_entry){.offset = wasm_cursor_offset(cursor) - r->sections[DEBUG_INFO].start};
    uint32_t code = cursor_u32(cursor);
    if (!code)
        return true;
    wasm_cursor abbreviation = dwarf_cursor(r, DEBUG_ABBREV, 0);
    abbreviation.at = map_get(&r->abbreviations, map_pair(r->unit.abbreviations, code));
    if (!abbreviation.at)
        return dwarf_fail(r, "an entry has an unknown abbreviation");
    entry->tag = cursor_u32(&abbreviation);
    entry->has_children = cursor_byte(&abbreviation);
    for (attribute each; next_attribute(r, &abbreviation, &each);) {
        dwarf_value value = each.form == DW_FORM_implicit_const
                                ? (dwarf_value){VALUE_NUMBER, each.constant}
                                : dwarf_read_value(r, cursor, each.form);
#define KEEP_ATTRIBUTE(name, code) \
    case code: entry->name = value; break;
        switch (each.code == DW_AT_MIPS_linkage_name ? DW_AT_linkage_name : each.code) {
            DWARF_ATTRIBUTES(KEEP_ATTRIBUTE)
        }
    }
    return !r->fault.happened;
}

/* Returns whether the unit can describe code. */
static bool read_unit_header(dwarf_reader *r, dwarf_unit *unit) {
    unit->offset = wasm_cursor_offset(&r->units) - r->sections[DEBUG_INFO].start;
    unit->entries = dwarf_enter(&r->units);
    unit->version = (unsigned)cursor_fixed(&unit->entries, 2);
    unsigned type = DW_UT_compile;
    if (unit->version == 5) {
        type = cursor_byte(&unit->entries);
        unit->address_size = cursor_byte(&unit->entries);
    }
    unit->abbreviations = (uint32_t)cursor_fixed(&unit->entries, 4);
    if (unit->version != 5)
        unit->address_size = cursor_byte(&unit->entries);
    if (type == DW_UT_skeleton)
        skip(&unit->entries, 8);
    if (unit->version < 2 || unit->version > 5 ||
        (unit->address_size != 4 && unit->address_size != 8))
        return dwarf_fail(r, "a unit has an unknown version or address size");
    return type == DW_UT_compile || type == DW_UT_partial || type == DW_UT_skeleton;
}

bool dwarf_next_unit(dwarf_reader *r) {
    while (cursor_left(&r->units) && take_steps(r, 1)) {
        if (!read_unit_header(r, &r->unit))
            continue;
        r->unit.folders.count = r->unit.files.count = 0;
        index_abbreviations(r, r->unit.abbreviations);
        if (dwarf_next_entry(r, &r->unit.root))
            return true;
    }
    return false;
}
