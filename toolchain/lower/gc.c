/* Structs and i31s, and the way to the other instructions of the GC proposal. */
#include "lower/heap.h"

LLVMValueRef pack(emitter *e, LLVMValueRef value, ingot_type type) {
    return LLVMBuildTruncOrBitCast(e->ir, value, llvm_type(e->unit, type), "");
}

void push_unpacked(emitter *e, LLVMValueRef value, const wasm_instruction *instruction) {
    if (LLVMTypeOf(value) == e->unit->i8 || LLVMTypeOf(value) == e->unit->i16)
        value = LLVMBuildIntCast2(e->ir, value, e->unit->i32,
                                  wasm_opcodes[instruction->opcode].is_signed, "");
    push(e, value);
}

static void make_struct(emitter *e, uint32_t type_index) {
    const wasm_type *type = &e->module->types[type_index];
    LLVMValueRef *fields = pop_many(e, type->member_count);
    for (uint32_t i = 0; i < type->member_count; i++)
        fields[i] = pack(e, fields[i], type->members[i]);
    push(e, new_struct(e, type_index, fields));
}

static void access_field(emitter *e, const wasm_instruction *instruction) {
    ingot_type type = e->module->types[instruction->index].members[instruction->second];
    LLVMValueRef offset =
        constant_word(e, e->plan->types[instruction->index].field_offsets[instruction->second]);
    LLVMValueRef value = instruction->opcode == OP_STRUCT_SET ? pack(e, pop(e), type) : NULL;
    require_non_null(e, 0, INGOT_TRAP_NULL_STRUCT);
    LLVMValueRef object = pop(e);
    if (value)
        store_member(e, object, offset, value, type);
    else
        push_unpacked(e, load_member(e, object, offset, type), instruction);
}

static void make_i31(emitter *e) {
    LLVMValueRef bits = LLVMBuildOr(e->ir, LLVMBuildShl(e->ir, pop(e), constant_i32(e, 1), ""),
                                    constant_i32(e, INGOT_REF_I31), "");
    push(e, LLVMBuildIntToPtr(e->ir, resize(e, bits, e->unit->word), e->unit->reference, ""));
}

static void read_i31(emitter *e, bool is_signed) {
    require_non_null(e, 0, INGOT_TRAP_NULL_I31);
    LLVMValueRef bits = LLVMBuildPtrToInt(e->ir, pop(e), e->unit->i32, "");
    push(e, LLVMBuildBinOp(e->ir, is_signed ? LLVMAShr : LLVMLShr, bits, constant_i32(e, 1), ""));
}

void lower_gc(emitter *e, const wasm_instruction *instruction) {
    switch (instruction->opcode) {
    case OP_STRUCT_NEW: make_struct(e, instruction->index); break;
    case OP_STRUCT_NEW_DEFAULT: push(e, new_struct(e, instruction->index, NULL)); break;
    case OP_STRUCT_GET:
    case OP_STRUCT_GET_S:
    case OP_STRUCT_GET_U:
    case OP_STRUCT_SET: access_field(e, instruction); break;
    case OP_REF_I31: make_i31(e); break;
    case OP_I31_GET_S:
    case OP_I31_GET_U: read_i31(e, wasm_opcodes[instruction->opcode].is_signed); break;
    case OP_REF_TEST:
    case OP_REF_TEST_NULL:
    case OP_REF_CAST:
    case OP_REF_CAST_NULL: lower_cast(e, instruction); break;
    case OP_ANY_CONVERT_EXTERN:
    case OP_EXTERN_CONVERT_ANY: break; /* both have one representation */
    default: lower_array(e, instruction);
    }
}
