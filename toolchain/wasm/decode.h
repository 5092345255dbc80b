/* The body of wasm_decode, in a header so that the validator's loop can inline it. */
#ifndef WASM_DECODE_H
#define WASM_DECODE_H

#include "wasm/cursor.h"

/* Opcodes by their encoding, plus one so that a gap is zero. A prefix selects a row. */
enum { FIRST_PREFIX = 0xFB, LAST_PREFIX = 0xFE, CODES_IN_ROW = 0x120 };
#define ROW_OF_PREFIX(prefix) ((prefix) ? (prefix) - FIRST_PREFIX + 1 : 0)
extern const uint16_t wasm_encodings[ROW_OF_PREFIX(LAST_PREFIX) + 1][CODES_IN_ROW];

/* The rare cases. Both return whether the cursor is still good. */
bool decode_prefixed_opcode(wasm_cursor *cursor, uint8_t prefix, wasm_opcode *opcode);
bool decode_rare_immediate(wasm_cursor *cursor, wasm_instruction *instruction);

static ALWAYS_INLINE void decode_access(wasm_cursor *cursor, wasm_access *access) {
    enum { NAMES_MEMORY = 0x40 };
    uint32_t flags = cursor_u32(cursor);
    if (flags >= 2 * NAMES_MEMORY)
        cursor_fail(cursor, "malformed memop flags");
    access->align_shift = flags & (NAMES_MEMORY - 1);
    access->memory = flags & NAMES_MEMORY ? cursor_u32(cursor) : 0;
    access->offset = cursor_integer(cursor, 64, false);
}

/* `immediate` is that of the instruction's opcode. Where it is a constant, one case remains. */
static ALWAYS_INLINE bool decode_immediate(wasm_cursor *cursor, wasm_instruction *instruction,
                                           wasm_immediate immediate) {
    switch (immediate) {
    case WASM_IMMEDIATE_NONE: return true;
    case WASM_IMMEDIATE_INDEX:
    case WASM_IMMEDIATE_LABEL: instruction->index = cursor_u32(cursor); break;
    case WASM_IMMEDIATE_I32: instruction->bits = (uint32_t)cursor_integer(cursor, 32, true); break;
    case WASM_IMMEDIATE_I64: instruction->bits = cursor_integer(cursor, 64, true); break;
    case WASM_IMMEDIATE_ACCESS: decode_access(cursor, &instruction->access); break;
    case WASM_IMMEDIATE_BLOCK: instruction->block = cursor_block_type(cursor); break;
    default: return decode_rare_immediate(cursor, instruction);
    }
    return cursor_ok(cursor);
}

static ALWAYS_INLINE bool decode_opcode(wasm_cursor *cursor, wasm_instruction *instruction) {
    if (!cursor_left(cursor))
        return false;
    instruction->offset = wasm_cursor_offset(cursor);
    uint8_t first = cursor_byte(cursor);
    unsigned entry = wasm_encodings[0][first];
    if (!LIKELY(entry))
        return decode_prefixed_opcode(cursor, first, &instruction->opcode);
    instruction->opcode = (wasm_opcode)(entry - 1);
    return true;
}

#endif
