#include "ir/values.h"

#include <string.h>

LLVMOpcode opcode_of(LLVMValueRef value) {
    return LLVMGetInstructionOpcode(value);
}

unsigned operand_count(LLVMValueRef instruction) {
    return (unsigned)LLVMGetNumOperands(instruction);
}

unsigned integer_width(LLVMValueRef value) {
    LLVMTypeRef type = LLVMTypeOf(value);
    bool fits = LLVMGetTypeKind(type) == LLVMIntegerTypeKind && LLVMGetIntTypeWidth(type) <= 64;
    return fits ? LLVMGetIntTypeWidth(type) : 0;
}

bool integer_constant(LLVMValueRef value, int64_t *constant) {
    if (!LLVMIsAConstantInt(value) || !integer_width(value))
        return false;
    *constant = LLVMConstIntGetSExtValue(value);
    return true;
}

LLVMValueRef make_integer(LLVMTypeRef type, uint64_t bits) {
    return LLVMConstInt(type, bits & (UINT64_MAX >> (64 - LLVMGetIntTypeWidth(type))), false);
}

bool is_vector(LLVMValueRef value) {
    LLVMTypeKind kind = LLVMGetTypeKind(LLVMTypeOf(value));
    return kind == LLVMVectorTypeKind || kind == LLVMScalableVectorTypeKind;
}

LLVMTypeRef lane_type(LLVMTypeRef type) {
    return LLVMGetTypeKind(type) == LLVMVectorTypeKind ? LLVMGetElementType(type) : type;
}

bool is_float_arithmetic(LLVMValueRef value) {
    LLVMOpcode opcode = opcode_of(value);
    return opcode == LLVMFAdd || opcode == LLVMFSub || opcode == LLVMFMul || opcode == LLVMFDiv;
}

bool is_real_call(LLVMValueRef value) {
    return LLVMIsACallInst(value) && !LLVMIsAIntrinsicInst(value);
}

bool is_jump(LLVMValueRef value) {
    return LLVMIsACallInst(value) && LLVMGetTailCallKind(value) == LLVMTailCallKindMustTail;
}

bool has_one_predecessor(LLVMBasicBlockRef block) {
    return !LLVMGetNextUse(LLVMGetFirstUse(LLVMBasicBlockAsValue(block)));
}

LLVMValueRef first_after_phis(LLVMBasicBlockRef block) {
    LLVMValueRef first = LLVMGetFirstInstruction(block);
    while (LLVMIsAPHINode(first))
        first = LLVMGetNextInstruction(first);
    return first;
}

bool is_emitted(LLVMValueRef function) {
    return !LLVMIsDeclaration(function) &&
           LLVMGetLinkage(function) != LLVMAvailableExternallyLinkage;
}

unsigned metadata_kind(LLVMContextRef context, const char *name) {
    return LLVMGetMDKindIDInContext(context, name, (unsigned)strlen(name));
}

LLVMValueRef incoming_value(LLVMValueRef phi, LLVMBasicBlockRef from) {
    for (unsigned i = 0; i < LLVMCountIncoming(phi); i++)
        if (LLVMGetIncomingBlock(phi, i) == from)
            return LLVMGetIncomingValue(phi, i);
    return NULL;
}

void add_incoming(LLVMValueRef phi, LLVMValueRef value, LLVMBasicBlockRef from) {
    LLVMAddIncoming(phi, &value, &from, 1);
}

LLVMBasicBlockRef append_block(LLVMBuilderRef builder) {
    LLVMValueRef function = LLVMGetBasicBlockParent(LLVMGetInsertBlock(builder));
    return LLVMAppendBasicBlockInContext(LLVMGetValueContext(function), function, "");
}

LLVMValueRef build_intrinsic(LLVMBuilderRef builder, const char *name, LLVMTypeRef *overloads,
                             size_t overload_count, LLVMValueRef *arguments,
                             unsigned argument_count) {
    LLVMModuleRef module =
        LLVMGetGlobalParent(LLVMGetBasicBlockParent(LLVMGetInsertBlock(builder)));
    LLVMValueRef callee = LLVMGetIntrinsicDeclaration(
        module, LLVMLookupIntrinsicID(name, strlen(name)), overloads, overload_count);
    return LLVMBuildCall2(builder, LLVMGlobalGetValueType(callee), callee, arguments,
                          argument_count, "");
}
