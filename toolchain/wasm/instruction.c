#include "wasm/decode.h"

#include <inttypes.h>

const uint16_t wasm_encodings[ROW_OF_PREFIX(LAST_PREFIX) + 1][CODES_IN_ROW] = {
#define OP(id, prefix, code, ...) [ROW_OF_PREFIX(prefix)][code] = OP_##id + 1,
#include "wasm/opcodes.def"
#undef OP
};

bool decode_prefixed_opcode(wasm_cursor *cursor, uint8_t prefix, wasm_opcode *opcode) {
    if (prefix < FIRST_PREFIX || prefix > LAST_PREFIX)
        return cursor_fail(cursor, "illegal opcode %02x", prefix);
    uint32_t code = cursor_u32(cursor);
    unsigned entry = code < CODES_IN_ROW ? wasm_encodings[ROW_OF_PREFIX(prefix)][code] : 0;
    if (!entry)
        return cursor_fail(cursor, "illegal opcode %02x %" PRIx32, prefix, code);
    *opcode = (wasm_opcode)(entry - 1);
    return cursor_ok(cursor);
}

bool wasm_next_label(wasm_list *list, uint32_t *label) {
    if (!list->count)
        return false;
    list->count--;
    *label = cursor_u32(&list->cursor);
    return cursor_ok(&list->cursor);
}

bool wasm_next_catch(wasm_list *list, wasm_catch *handler) {
    enum { WITH_REFERENCE = 1, CATCHES_ALL = 2 };
    if (!list->count)
        return false;
    list->count--;
    uint8_t kind = cursor_byte(&list->cursor);
    if (kind > (WITH_REFERENCE | CATCHES_ALL))
        return cursor_fail(&list->cursor, "malformed catch clause");
    handler->with_reference = kind & WITH_REFERENCE;
    handler->tag = WASM_NO_INDEX;
    if (!(kind & CATCHES_ALL))
        cursor_index(&list->cursor, list->cursor.module->tag_count, "tag", &handler->tag);
    handler->label = cursor_u32(&list->cursor);
    return cursor_ok(&list->cursor);
}

static wasm_list begin_list(wasm_cursor *cursor, const char *what) {
    uint32_t count = cursor_count(cursor, 0, UINT32_MAX, what);
    return (wasm_list){*cursor, count};
}

static void decode_labels(wasm_cursor *cursor, wasm_instruction *instruction) {
    wasm_list rest = instruction->list = begin_list(cursor, "labels");
    for (uint32_t label; wasm_next_label(&rest, &label);)
        continue;
    *cursor = rest.cursor;
    instruction->index = cursor_u32(cursor);
}

static void decode_try_table(wasm_cursor *cursor, wasm_instruction *instruction) {
    instruction->block = cursor_block_type(cursor);
    wasm_list rest = instruction->list = begin_list(cursor, "catch clauses");
    for (wasm_catch handler; wasm_next_catch(&rest, &handler);)
        continue;
    *cursor = rest.cursor;
}

static void decode_cast(wasm_cursor *cursor, wasm_instruction *instruction) {
    enum { SOURCE_NULLABLE = 1, TARGET_NULLABLE = 2 };
    uint8_t flags = cursor_byte(cursor);
    if (flags > (SOURCE_NULLABLE | TARGET_NULLABLE))
        cursor_fail(cursor, "malformed br_on_cast flags");
    instruction->index = cursor_u32(cursor);
    instruction->source_type = cursor_heap_type(cursor);
    instruction->type = cursor_heap_type(cursor);
    instruction->source_type |= flags & SOURCE_NULLABLE ? INGOT_NULLABLE : 0;
    instruction->type |= flags & TARGET_NULLABLE ? INGOT_NULLABLE : 0;
}

bool decode_rare_immediate(wasm_cursor *cursor, wasm_instruction *instruction) {
    switch ((wasm_immediate)wasm_opcodes[instruction->opcode].immediate) {
    case WASM_IMMEDIATE_F32: instruction->bits = cursor_fixed(cursor, 4); break;
    case WASM_IMMEDIATE_F64: instruction->bits = cursor_fixed(cursor, 8); break;
    case WASM_IMMEDIATE_V128:
        instruction->bytes = cursor->module->bytes + cursor_take(cursor, sizeof(ingot_v128)).start;
        break;
    case WASM_IMMEDIATE_ACCESS_LANE:
        decode_access(cursor, &instruction->access);
        instruction->lane = cursor_byte(cursor);
        break;
    case WASM_IMMEDIATE_LANE: instruction->lane = cursor_byte(cursor); break;
    case WASM_IMMEDIATE_TRY_TABLE: decode_try_table(cursor, instruction); break;
    case WASM_IMMEDIATE_LABELS: decode_labels(cursor, instruction); break;
    case WASM_IMMEDIATE_INDEX_INDEX:
        instruction->index = cursor_u32(cursor);
        instruction->second = cursor_u32(cursor);
        break;
    case WASM_IMMEDIATE_TYPE: instruction->index = cursor_type_index(cursor); break;
    case WASM_IMMEDIATE_TYPE_INDEX:
        instruction->index = cursor_type_index(cursor);
        instruction->second = cursor_u32(cursor);
        break;
    case WASM_IMMEDIATE_TYPE_TYPE:
        instruction->index = cursor_type_index(cursor);
        instruction->second = cursor_type_index(cursor);
        break;
    case WASM_IMMEDIATE_SELECT:
        if (cursor_u32(cursor) != 1)
            cursor_fail(cursor, "invalid result arity: select has one result");
        instruction->type = cursor_value_type(cursor);
        break;
    case WASM_IMMEDIATE_NON_NULL: instruction->type = cursor_heap_type(cursor); break;
    case WASM_IMMEDIATE_NULLABLE:
        instruction->type = cursor_heap_type(cursor) | INGOT_NULLABLE;
        break;
    case WASM_IMMEDIATE_CAST: decode_cast(cursor, instruction); break;
    case WASM_IMMEDIATE_ZERO:
        if (cursor_byte(cursor) != 0)
            cursor_fail(cursor, "zero byte expected");
        break;
    default: break; /* decode_immediate has the rest */
    }
    return cursor_ok(cursor);
}

bool wasm_decode(wasm_cursor *cursor, wasm_instruction *instruction) {
    return decode_opcode(cursor, instruction) &&
           decode_immediate(cursor, instruction, wasm_opcodes[instruction->opcode].immediate);
}
