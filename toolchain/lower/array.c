/* Array instructions. Whatever can trap is checked before an array is allocated or written. */
#include "lower/heap.h"

static ingot_type element_type(const emitter *e, uint32_t type_index) {
    return e->module->types[type_index].members[0];
}

static LLVMValueRef pop_array(emitter *e) {
    require_non_null(e, 0, INGOT_TRAP_NULL_ARRAY);
    return pop(e);
}

static LLVMValueRef length_of(emitter *e, LLVMValueRef array) {
    return load_member(e, array, constant_word(e, e->plan->layout.array.length.offset), INGOT_I32);
}

static LLVMValueRef offset_of(emitter *e, uint32_t type_index, LLVMValueRef index) {
    LLVMValueRef distance = LLVMBuildMul(e->ir, resize(e, index, e->unit->word),
                                         constant_word(e, e->plan->types[type_index].size), "");
    return LLVMBuildAdd(e->ir, distance, constant_word(e, e->plan->layout.array.record_size), "");
}

static void access_element(emitter *e, const wasm_instruction *instruction) {
    /* Even the elements that never change are written after the array is made. */
    ingot_type type = element_type(e, instruction->index) | INGOT_MUTABLE;
    LLVMValueRef value = instruction->opcode == OP_ARRAY_SET ? pack(e, pop(e), type) : NULL;
    LLVMValueRef index = pop(e), array = pop_array(e);
    trap_if(e, compare(e, LLVMIntUGE, index, length_of(e, array)), INGOT_TRAP_ARRAY_BOUNDS);
    LLVMValueRef offset = offset_of(e, instruction->index, index);
    if (value)
        store_member(e, array, offset, value, type);
    else
        push_unpacked(e, load_member(e, array, offset, type), instruction);
}

static void make_filled(emitter *e, const wasm_instruction *instruction) {
    ingot_type type = element_type(e, instruction->index);
    LLVMValueRef length = pop(e);
    LLVMValueRef value = instruction->opcode == OP_ARRAY_NEW
                             ? pack(e, pop(e), type)
                             : LLVMConstNull(llvm_type(e->unit, type));
    pay_for_bulk(e, length);
    LLVMValueRef array = new_array(e, instruction->index, length);
    fill_array(e, array, constant_i32(e, 0), length, value, type);
    push(e, array);
}

static void make_fixed(emitter *e, uint32_t type_index, uint32_t length) {
    ingot_type type = element_type(e, type_index);
    LLVMValueRef *elements = pop_many(e, length);
    LLVMValueRef array = new_array(e, type_index, constant_i32(e, length));
    for (uint32_t i = 0; i < length; i++)
        initialize_member(e, array, offset_of(e, type_index, constant_i32(e, i)),
                          pack(e, elements[i], type), type);
    push(e, array);
}

static LLVMValueRef segment_length(emitter *e, uint32_t segment) {
    uint32_t count =
        e->plan->elements[segment].needed ? e->module->elements[segment].item_count : 0;
    return length_unless_dropped(e, e->module->data_count + segment, count);
}

/* Copies from a data or element segment to the array, or if that is NULL to a new one. */
static LLVMValueRef copy_segment(emitter *e, const wasm_instruction *instruction,
                                 LLVMValueRef array, LLVMValueRef first, LLVMValueRef source,
                                 LLVMValueRef count) {
    uint32_t segment = instruction->second;
    LLVMValueRef bytes = NULL;
    pay_for_bulk(e, count);
    if (ingot_type_is_ref(element_type(e, instruction->index)))
        check_range(e, source, count, segment_length(e, segment), INGOT_TRAP_TABLE_BOUNDS);
    else
        bytes =
            data_range(e, segment, source,
                       LLVMBuildMul(e->ir, resize(e, count, e->unit->i64),
                                    constant_i64(e, e->plan->types[instruction->index].size), ""));
    if (!array)
        array = new_array(e, instruction->index, count);
    if (bytes)
        BUILTIN(e, array_copy_data, array, first, count, bytes);
    else
        BUILTIN(e, array_copy_segment, array, first, count, constant_i32(e, segment), source);
    return array;
}

static void make_from_segment(emitter *e, const wasm_instruction *instruction) {
    LLVMValueRef count = pop(e), source = pop(e);
    push(e, copy_segment(e, instruction, NULL, constant_i32(e, 0), source, count));
}

static void overwrite(emitter *e, const wasm_instruction *instruction) {
    LLVMValueRef count = pop(e), source = pop(e), first = pop(e), array = pop_array(e);
    check_range(e, first, count, length_of(e, array), INGOT_TRAP_ARRAY_BOUNDS);
    if (instruction->opcode == OP_ARRAY_FILL) {
        ingot_type type = element_type(e, instruction->index);
        pay_for_bulk(e, count);
        fill_array(e, array, first, count, pack(e, source, type), type);
    } else {
        copy_segment(e, instruction, array, first, source, count);
    }
}

static void copy(emitter *e) {
    LLVMValueRef count = pop(e), source_first = pop(e), source = pop_array(e), first = pop(e),
                 array = pop_array(e);
    LLVMValueRef length = length_of(e, array), source_length = length_of(e, source);
    check_range(e, first, count, length, INGOT_TRAP_ARRAY_BOUNDS);
    check_range(e, source_first, count, source_length, INGOT_TRAP_ARRAY_BOUNDS);
    pay_for_bulk(e, count);
    BUILTIN(e, array_copy, array, first, count, source, source_first);
}

void lower_array(emitter *e, const wasm_instruction *instruction) {
    switch (instruction->opcode) {
    case OP_ARRAY_NEW:
    case OP_ARRAY_NEW_DEFAULT: make_filled(e, instruction); break;
    case OP_ARRAY_NEW_FIXED: make_fixed(e, instruction->index, instruction->second); break;
    case OP_ARRAY_NEW_DATA:
    case OP_ARRAY_NEW_ELEM: make_from_segment(e, instruction); break;
    case OP_ARRAY_LEN: push(e, length_of(e, pop_array(e))); break;
    case OP_ARRAY_FILL:
    case OP_ARRAY_INIT_DATA:
    case OP_ARRAY_INIT_ELEM: overwrite(e, instruction); break;
    case OP_ARRAY_COPY: copy(e); break;
    default: access_element(e, instruction);
    }
}
