/* References, apart from those to heap objects. */
#include "lower/boundary.h"

LLVMValueRef is_own_subtype(emitter *e, LLVMValueRef record, uint32_t type_index) {
    LLVMValueRef first = type_address(e->unit, type_index);
    uint64_t family_size = e->plan->types[type_index].family_size;
    if (family_size == 1)
        return compare(e, LLVMIntEQ, record, first);
    LLVMValueRef distance = LLVMBuildSub(e->ir, LLVMBuildPtrToInt(e->ir, record, e->unit->word, ""),
                                         LLVMBuildPtrToInt(e->ir, first, e->unit->word, ""), "");
    return compare(e, LLVMIntULT, distance,
                   constant_word(e, family_size * e->plan->layout.type_info.record_size));
}

/* Filling the record each time costs less than testing whether it is filled. */
LLVMValueRef function_reference(emitter *e, uint32_t index) {
    const plan *p = e->plan;
    const function_plan *planned = &p->functions[index];
    LLVMValueRef record =
        state_address(e, p->functions_state + planned->slot * p->layout.function.record_size);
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
    case OP_REF_AS_NON_NULL:
        trap_if(e, LLVMBuildIsNull(e->ir, peek(e, 0), ""), INGOT_TRAP_NULL_REFERENCE);
        break;
    default: {
        LLVMValueRef *operands = pop_many(e, 2);
        push(e, compare(e, LLVMIntEQ, operands[0], operands[1]));
    }
    }
}
