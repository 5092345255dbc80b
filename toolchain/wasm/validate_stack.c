/* The validator's two stacks, of operands and of blocks, and its complaints about them. */
#include "wasm/validator.h"

#include <inttypes.h>

wasm_cursor *validator_rewind(validator *v) {
    v->cursor.at = v->module->bytes + v->instruction.offset;
    return &v->cursor;
}

static const char *instruction_text(const validator *v) {
    return wasm_opcodes[v->instruction.opcode].text;
}

bool unknown(validator *v, const char *what, uint32_t index) {
    return INVALID(v, "unknown %s %" PRIu32, what, index);
}

bool mismatch(validator *v, const char *needed, ingot_type found) {
    text description = {0};
    if (found == ANY_TYPE)
        text_printf(&description, "nothing");
    else
        wasm_describe_type(&description, found);
    INVALID(v, "type mismatch: %s needs %s but found %s", instruction_text(v), needed,
            text_string(&description));
    text_free(&description);
    return false;
}

static COLD bool mismatch_of_types(validator *v, ingot_type needed, ingot_type found) {
    if (!cursor_ok(&v->cursor))
        return false;
    text description = {0};
    wasm_describe_type(&description, needed);
    mismatch(v, text_string(&description), found);
    text_free(&description);
    return false;
}

bool check_subtype(validator *v, ingot_type found, ingot_type needed) {
    if (found == needed || found == ANY_TYPE)
        return true;
    if (found == ANY_REFERENCE ? ingot_type_is_ref(needed)
                               : wasm_is_subtype(v->module, found, needed))
        return true;
    return mismatch_of_types(v, needed, found);
}

const wasm_type *check_form(validator *v, uint32_t index, uint32_t form) {
    if (v->module->types[index].form == form)
        return &v->module->types[index];
    mismatch_of_types(v, form, wasm_reference_to(v->module, index));
    return NULL;
}

void grow_stack(validator *v, size_t count) {
    size_t floor = (size_t)(v->floor - v->bottom);
    size_t height = (size_t)(v->top - v->bottom);
    size_t capacity = 2 * (height + count);
    if (height + count > WASM_MAX_OPERAND_STACK)
        INVALID(v, "too many values on the stack: the limit is %d", WASM_MAX_OPERAND_STACK);
    else if (capacity > WASM_MAX_OPERAND_STACK)
        capacity = WASM_MAX_OPERAND_STACK;
    v->bottom = reallocate(v->bottom, capacity, sizeof *v->bottom);
    v->floor = v->bottom + floor;
    v->top = v->bottom + height;
    v->limit = v->bottom + capacity;
}

ingot_type pop_any(validator *v) {
    if (v->top > v->floor)
        return *--v->top;
    if (!VECTOR_LAST(v->frames).unreachable)
        mismatch(v, "a value", ANY_TYPE);
    return ANY_TYPE;
}

ingot_type pop_subtype(validator *v, ingot_type needed) {
    peek_list(v, (type_list){&needed, 1});
    return v->top > v->floor ? *--v->top : ANY_TYPE;
}

ingot_type pop_reference(validator *v) {
    ingot_type found = pop_any(v);
    if (!ingot_type_is_ref(found))
        mismatch(v, "a reference", found);
    return found == ANY_TYPE ? ANY_REFERENCE : found;
}

void peek_list(validator *v, type_list list) {
    const ingot_type *slot = v->top;
    for (; list.count && slot > v->floor; list.count--)
        if (*--slot != list.types[list.count - 1])
            check_subtype(v, *slot, list.types[list.count - 1]);
    if (list.count && !VECTOR_LAST(v->frames).unreachable)
        mismatch_of_types(v, list.types[list.count - 1], ANY_TYPE);
}

void pop_list(validator *v, type_list list) {
    peek_list(v, list);
    v->top = (size_t)(v->top - v->floor) > list.count ? v->top - list.count : v->floor;
}

void push_list(validator *v, type_list list) {
    for (uint32_t i = 0; i < list.count; i++)
        push(v, list.types[i]);
}

void push_frame(validator *v, wasm_opcode opcode, wasm_block_type block) {
    if (v->frames.count > WASM_MAX_NESTING)
        INVALID(v, "blocks are nested too deeply: the limit is %d", WASM_MAX_NESTING);
    v->floor = v->top;
    VECTOR_PUSH(v->frames, (control_frame){.opcode = opcode,
                                           .block = block,
                                           .height = (uint32_t)(v->top - v->bottom),
                                           .initialized = (uint32_t)v->initialized_locals.count});
}

void begin_block(validator *v) {
    wasm_block_type block = v->instruction.block;
    type_list params = {0};
    if (block.index != WASM_NO_INDEX && check_form(v, block.index, INGOT_FUNC)) {
        v->features |= WASM_FEATURE_BIT(MULTI_VALUE);
        params = params_of(wasm_type_signature(v->module, block.index));
        pop_list(v, params);
    }
    push_frame(v, v->instruction.opcode, block);
    push_list(v, params);
}

void end_arm(validator *v) {
    control_frame *frame = &VECTOR_LAST(v->frames);
    pop_list(v, results_of(wasm_block_signature(v->module, &frame->block)));
    if (v->top != v->floor)
        INVALID(v, "type mismatch: %s finds %td more on the stack than the block's results",
                instruction_text(v), v->top - v->floor);
    frame->unreachable = false;
    while (v->initialized_locals.count > frame->initialized)
        v->is_initialized.items[VECTOR_POP(v->initialized_locals)] = false;
}

void end_block(validator *v) {
    end_arm(v);
    wasm_block_type block = VECTOR_POP(v->frames).block;
    if (!v->frames.count)
        return;
    v->floor = v->bottom + VECTOR_LAST(v->frames).height;
    push_list(v, results_of(wasm_block_signature(v->module, &block)));
}

void mark_unreachable(validator *v) {
    v->top = v->floor;
    VECTOR_LAST(v->frames).unreachable = true;
}

control_frame *find_label(validator *v, uint32_t depth) {
    if (!check_index(v, depth, v->frames.count, "label"))
        return NULL;
    return &v->frames.items[v->frames.count - 1 - depth];
}

type_list label_types(const validator *v, const control_frame *frame) {
    wasm_signature signature = wasm_block_signature(v->module, &frame->block);
    return frame->opcode == OP_LOOP ? params_of(signature) : results_of(signature);
}
