/* References, apart from those to heap objects. */
#include "lower/boundary.h"

static ingot_type last_result(const emitter *e, uint32_t type_index) {
    wasm_signature signature = wasm_type_signature(e->module, type_index);
    return signature.result_count ? signature.results[signature.result_count - 1] : 0;
}

/* 0 for an instruction that pushes nothing, or whose result is seldom tested next. */
static ingot_type result_type_of(const emitter *e, const wasm_instruction *instruction) {
    const wasm_module *module = e->module;
    uint32_t index = instruction->index;
    switch (instruction->opcode) {
    case OP_LOCAL_GET:
    case OP_LOCAL_TEE: return wasm_local_type(module, &module->functions[e->index], index);
    case OP_GLOBAL_GET: return module->globals[index].type;
    case OP_CALL: return last_result(e, module->functions[index].type);
    case OP_CALL_REF:
    case OP_CALL_INDIRECT: return last_result(e, index);
    case OP_STRUCT_GET: return module->types[index].members[instruction->second];
    case OP_ARRAY_GET: return module->types[index].members[0];
    case OP_REF_CAST:
    case OP_REF_CAST_NULL: return instruction->type;
    default: return 0;
    }
}

void note_result_type(emitter *e, const wasm_instruction *instruction) {
    if (!wasm_features_have(e->module->features, WASM_FEATURE_TYPED_REFERENCES) &&
        !wasm_features_have(e->module->features, WASM_FEATURE_GC))
        return;
    ingot_type type = result_type_of(e, instruction);
    if (type && ingot_type_is_ref(type) && e->reachable)
        e->operand_types.items[e->operands.count - 1] = type;
}

void require_non_null(emitter *e, size_t depth, ingot_status trap) {
    if (!known_type(e, depth) || (known_type(e, depth) & INGOT_NULLABLE))
        trap_if(e, LLVMBuildIsNull(e->ir, peek(e, depth), ""), trap);
}

LLVMValueRef is_among_types(emitter *e, LLVMValueRef record, uint32_t first, size_t count) {
    LLVMTypeRef word = e->unit->word;
    LLVMValueRef distance =
        LLVMBuildSub(e->ir, LLVMBuildPtrToInt(e->ir, record, word, ""),
                     LLVMBuildPtrToInt(e->ir, type_address(e->unit, first), word, ""), "");
    return compare(e, LLVMIntULT, distance,
                   constant_word(e, count * e->plan->layout.type_info.record_size));
}

LLVMValueRef is_own_subtype(emitter *e, LLVMValueRef record, uint32_t type_index) {
    uint32_t family_size = e->plan->types[type_index].family_size;
    return family_size == 1 ? compare(e, LLVMIntEQ, record, type_address(e->unit, type_index))
                            : is_among_types(e, record, type_index, family_size);
}

LLVMValueRef function_record(emitter *e, uint32_t index) {
    const plan *p = e->plan;
    return state_address(e, p->functions_state +
                                p->functions[index].slot * p->layout.function.record_size);
}

/* Filling the record each time costs less than testing whether it is filled. */
LLVMValueRef function_reference(emitter *e, uint32_t index) {
    const plan *p = e->plan;
    const function_plan *planned = &p->functions[index];
    LLVMValueRef record = function_record(e, index);
    fill_function_record(e, record, guest_function(e->unit, index),
                         e->module->functions[index].type);
    if (!planned->binding_state)
        return record;
    LLVMValueRef guest = load_field(e, state_address(e, planned->binding_state),
                                    p->layout.binding.guest, e->unit->pointer);
    return LLVMBuildSelect(e->ir, LLVMBuildIsNull(e->ir, guest, ""), record, guest, "");
}

void lower_reference(emitter *e, const wasm_instruction *instruction) {
    switch (instruction->opcode) {
    case OP_REF_NULL: push(e, LLVMConstNull(llvm_type(e->unit, instruction->type))); break;
    case OP_REF_IS_NULL: push(e, LLVMBuildIsNull(e->ir, pop(e), "")); break;
    case OP_REF_FUNC: push(e, function_reference(e, instruction->index)); break;
    case OP_REF_AS_NON_NULL: require_non_null(e, 0, INGOT_TRAP_NULL_REFERENCE); break;
    default: {
        LLVMValueRef *operands = pop_many(e, 2);
        push(e, compare(e, LLVMIntEQ, operands[0], operands[1]));
    }
    }
}
