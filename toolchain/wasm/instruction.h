/* The one decoder of instructions. It checks their form; the validator checks their meaning.
 *
 *     wasm_cursor cursor = wasm_cursor_at(module, function->body);
 *     for (wasm_instruction instruction; wasm_decode(&cursor, &instruction);)
 *         ...
 */
#ifndef WASM_INSTRUCTION_H
#define WASM_INSTRUCTION_H

#include "wasm/module.h"
#include "wasm/opcodes.h"

/* A position in a module, and a bound that reading never passes. Copy one to look ahead. */
typedef struct wasm_cursor {
    const uint8_t *at, *end;
    const wasm_module *module;
    struct wasm_fault *fault; /* where the reader keeps its reason; NULL after validation */
} wasm_cursor;

typedef struct wasm_block_type {
    uint32_t index;    /* a canonical function type, or WASM_NO_INDEX */
    ingot_type result; /* without an index: the one result, or 0 */
} wasm_block_type;

typedef struct wasm_access {
    uint64_t offset;
    uint32_t memory;
    uint32_t align_shift; /* a hint, which the address need not honour */
} wasm_access;

/* The labels of a br_table or the catches of a try_table, still encoded. */
typedef struct wasm_list {
    wasm_cursor cursor;
    uint32_t count; /* of those left */
} wasm_list;

typedef struct wasm_catch {
    uint32_t tag;   /* WASM_NO_INDEX catches all */
    uint32_t label; /* counted from outside the try_table */
    bool with_reference;
} wasm_catch;

/* Only the fields that the opcode's wasm_immediate names are set. */
typedef struct wasm_instruction {
    wasm_opcode opcode;
    uint32_t offset; /* in the module's bytes */
    uint32_t index, second;
    uint32_t lane;
    ingot_type type, source_type;
    wasm_block_type block;
    uint64_t bits;
    const uint8_t *bytes; /* sixteen */
    wasm_access access;
    wasm_list list;
} wasm_instruction;

/* `range` is a function's body or a constant expression. */
static inline wasm_cursor wasm_cursor_at(const wasm_module *module, wasm_range range) {
    return (wasm_cursor){module->bytes + range.start, module->bytes + range.end, module, NULL};
}

static inline uint32_t wasm_cursor_offset(const wasm_cursor *cursor) {
    return (uint32_t)(cursor->at - cursor->module->bytes);
}

/* In a validated module, false means only that the range has ended. */
bool wasm_decode(wasm_cursor *cursor, wasm_instruction *instruction);

/* Each takes the next item from a copy of an instruction's `list`, or returns false at its end. */
bool wasm_next_label(wasm_list *list, uint32_t *label);
bool wasm_next_catch(wasm_list *list, wasm_catch *handler);

/* The result may point into `*block`: keep the block type, and ask again. */
static inline wasm_signature wasm_block_signature(const wasm_module *module,
                                                  const wasm_block_type *block) {
    if (block->index != WASM_NO_INDEX)
        return wasm_type_signature(module, block->index);
    return (wasm_signature){&block->result, &block->result, 0, block->result ? 1 : 0};
}

#endif
