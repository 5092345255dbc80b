#include "wasm/cursor.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

enum { EMPTY_BLOCK = 0x40, NULLABLE_REFERENCE = 0x63, NON_NULL_REFERENCE = 0x64 };

bool cursor_fail(wasm_cursor *cursor, const char *format, ...) {
    wasm_fault *fault = cursor->fault;
    if (fault && !fault->happened) {
        fault->happened = true;
        fault->offset = wasm_cursor_offset(cursor);
        va_list arguments;
        va_start(arguments, format);
        vsnprintf(fault->reason, sizeof fault->reason, format, arguments);
        va_end(arguments);
    }
    cursor->at = cursor->end;
    return false;
}

static bool ends_with_file(const wasm_cursor *cursor) {
    return cursor->end == cursor->module->bytes + cursor->module->size;
}

bool cursor_fail_truncated(wasm_cursor *cursor) {
    return cursor_fail(cursor, "unexpected end of section or function");
}

bool wasm_report(const wasm_module *module, const wasm_fault *fault, uint32_t function,
                 diagnostic *error) {
    text place = {0};
    if (function != WASM_NO_INDEX) {
        text_printf(&place, " in ");
        wasm_describe_function(&place, module, function);
    }
    fail(error, "offset 0x%" PRIx32 "%s: %s", fault->offset, text_string(&place), fault->reason);
    text_free(&place);
    return false;
}

uint64_t cursor_leb(wasm_cursor *cursor, unsigned bits, bool is_signed) {
    uint64_t value = 0;
    for (unsigned shift = 0; shift < bits; shift += 7) {
        unsigned byte = cursor_byte(cursor);
        unsigned payload = byte & 0x7F;
        if (bits - shift < 7) {
            /* The bits beyond the width must be zero, or copies of the sign. */
            unsigned kept = bits - shift - is_signed;
            if (payload >> kept != 0 && !(is_signed && payload >> kept == 0x7FU >> kept))
                return cursor_fail(cursor, "integer too large");
        }
        value |= (uint64_t)payload << shift;
        if (byte < 0x80) {
            bool negative = is_signed && (payload & 0x40) && shift + 7 < 64;
            return negative ? value | UINT64_MAX << (shift + 7) : value;
        }
    }
    return cursor_fail(cursor, "integer representation too long");
}

uint64_t cursor_fixed(wasm_cursor *cursor, unsigned size) {
    uint64_t value = 0;
    for (unsigned i = 0; i < size; i++)
        value |= (uint64_t)cursor_byte(cursor) << (8 * i);
    return value;
}

wasm_range cursor_take(wasm_cursor *cursor, uint32_t size) {
    uint32_t start = wasm_cursor_offset(cursor);
    if (size > cursor_left(cursor)) {
        cursor_fail(cursor, "length out of bounds: %" PRIu32 " bytes are needed, but %s %" PRIu32,
                    size, ends_with_file(cursor) ? "the file is cut short after" : "there are only",
                    cursor_left(cursor));
        return (wasm_range){start, start};
    }
    cursor->at += size;
    return (wasm_range){start, start + size};
}

wasm_range cursor_sized(wasm_cursor *cursor) {
    return cursor_take(cursor, cursor_u32(cursor));
}

wasm_cursor cursor_enter(wasm_cursor *cursor) {
    wasm_cursor inner = wasm_cursor_at(cursor->module, cursor_sized(cursor));
    inner.fault = cursor->fault;
    return inner;
}

void cursor_finish(wasm_cursor *cursor) {
    if (cursor_left(cursor))
        cursor_fail(cursor, "section size mismatch: %" PRIu32 " bytes are left over",
                    cursor_left(cursor));
}

uint32_t cursor_count(wasm_cursor *cursor, uint32_t existing, uint32_t limit, const char *what) {
    uint32_t count = cursor_u32(cursor);
    if (count > cursor_left(cursor))
        return cursor_fail(cursor,
                           "length out of bounds: %" PRIu32 " %s cannot fit in %" PRIu32 " bytes",
                           count, what, cursor_left(cursor));
    if ((uint64_t)existing + count > limit)
        return cursor_fail(cursor, "too many %s: the limit is %" PRIu32, what, limit);
    return count;
}

bool cursor_index(wasm_cursor *cursor, uint32_t count, const char *what, uint32_t *index) {
    *index = cursor_u32(cursor);
    if (*index >= count)
        cursor_fail(cursor, "unknown %s %" PRIu32, what, *index);
    return cursor_ok(cursor);
}

wasm_name cursor_name(wasm_cursor *cursor) {
    wasm_range range = cursor_sized(cursor);
    const uint8_t *bytes = cursor->module->bytes;
    for (size_t at = range.start; at < range.end;) {
        size_t length = bytes[at] < 0x80 ? 1 : utf8_sequence_length(bytes + at, range.end - at);
        if (!length) {
            cursor_fail(cursor, "malformed UTF-8 encoding in a name");
            return (wasm_name){"", 0};
        }
        at += length;
    }
    return (wasm_name){(const char *)bytes + range.start, wasm_range_size(range)};
}

uint32_t cursor_type_index(wasm_cursor *cursor) {
    uint32_t index;
    if (!cursor_index(cursor, cursor->module->type_count, "type", &index))
        return 0;
    return cursor->module->types[index].canonical;
}

/* Where a type's one-byte code could stand instead, an index is signed, and codes are negative. */
static bool signed_type_index(wasm_cursor *cursor, const char *what, uint32_t *index) {
    uint64_t value = cursor_integer(cursor, 33, true);
    if (value > UINT32_MAX)
        cursor_fail(cursor, "malformed %s", what);
    else if (value >= cursor->module->type_count)
        cursor_fail(cursor, "unknown type %" PRIu64, value);
    *index = (uint32_t)value;
    return cursor_ok(cursor);
}

static bool is_heap_code(uint8_t code) {
    return code >= INGOT_EXN && code <= INGOT_NOEXN;
}

ingot_type cursor_heap_type(wasm_cursor *cursor) {
    if (is_heap_code(cursor_peek(cursor)))
        return cursor_byte(cursor);
    uint32_t index;
    return signed_type_index(cursor, "heap type", &index) ? wasm_reference_to(cursor->module, index)
                                                          : INGOT_NONE;
}

ingot_type cursor_reference_type(wasm_cursor *cursor) {
    uint8_t code = cursor_byte(cursor);
    if (is_heap_code(code))
        return code | (ingot_type)INGOT_NULLABLE;
    if (code == NULLABLE_REFERENCE)
        return cursor_heap_type(cursor) | INGOT_NULLABLE;
    if (code == NON_NULL_REFERENCE)
        return cursor_heap_type(cursor);
    cursor_fail(cursor, "malformed reference type or value type 0x%02x", code);
    return INGOT_NONE;
}

ingot_type cursor_value_type(wasm_cursor *cursor) {
    uint8_t code = cursor_peek(cursor);
    if (code >= INGOT_V128 && code <= INGOT_I32)
        return cursor_byte(cursor);
    return cursor_reference_type(cursor);
}

wasm_block_type cursor_block_type(wasm_cursor *cursor) {
    wasm_block_type block = {WASM_NO_INDEX, 0};
    uint32_t index;
    if (cursor_accept(cursor, EMPTY_BLOCK))
        return block;
    if (cursor_peek(cursor) > EMPTY_BLOCK && cursor_peek(cursor) < 0x80)
        block.result = cursor_value_type(cursor);
    else if (signed_type_index(cursor, "block type", &index))
        block.index = cursor->module->types[index].canonical;
    return block;
}

bool cursor_mutability(wasm_cursor *cursor) {
    uint8_t flag = cursor_byte(cursor);
    return flag <= 1 ? flag : cursor_fail(cursor, "malformed mutability");
}
