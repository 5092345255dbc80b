#include "loops/instruction.h"

#include "support/memory.h"

#include <string.h>

/* The intrinsics that a versioned loop may call. All are speculatable. */
static const struct intrinsic {
    const char *prefix;
    bool lanewise, commutative;
} intrinsics[] = {
    {"llvm.smin.", true, true},
    {"llvm.smax.", true, true},
    {"llvm.umin.", true, true},
    {"llvm.umax.", true, true},
    {"llvm.sadd.sat.", true, true},
    {"llvm.uadd.sat.", true, true},
    {"llvm.ssub.sat.", true, false},
    {"llvm.usub.sat.", true, false},
    {"llvm.abs.", true, false},
    {"llvm.ctpop.", true, false},
    {"llvm.ctlz.", true, false},
    {"llvm.cttz.", true, false},
    {"llvm.fshl.", true, false},
    {"llvm.fshr.", true, false},
    {"llvm.bswap.", true, false},
    {"llvm.bitreverse.", true, false},
    {"llvm.fabs.", true, false},
    {"llvm.copysign.", true, false},
    {"llvm.sqrt.", true, false},
    {"llvm.fma.", true, false},
    {"llvm.ceil.", true, false},
    {"llvm.floor.", true, false},
    {"llvm.trunc.", true, false},
    {"llvm.nearbyint.", true, false},
    {"llvm.roundeven.", true, false},
    {"llvm.canonicalize.", true, false},
    {"llvm.arithmetic.fence.", true, false},
    {"llvm.minimum.", true, false},
    {"llvm.maximum.", true, false},
    {"llvm.fptosi.sat.", false, false},
    {"llvm.fptoui.sat.", false, false},
    {"llvm.scmp.", false, false},
    {"llvm.ucmp.", false, false},
    {"llvm.vector.reduce.", false, false},
};

static const struct intrinsic *called_intrinsic(LLVMValueRef instruction) {
    if (opcode_of(instruction) != LLVMCall)
        return NULL;
    size_t length = 0;
    const char *name = LLVMGetValueName2(LLVMGetCalledValue(instruction), &length);
    for (size_t i = 0; i < COUNT_OF(intrinsics); i++) {
        size_t prefix = strlen(intrinsics[i].prefix);
        if (length > prefix && memcmp(name, intrinsics[i].prefix, prefix) == 0)
            return &intrinsics[i];
    }
    return NULL;
}

bool is_addition(LLVMValueRef value) {
    return opcode_of(value) == LLVMAdd || (opcode_of(value) == LLVMOr && LLVMGetIsDisjoint(value));
}

bool is_division(LLVMValueRef instruction) {
    LLVMOpcode opcode = opcode_of(instruction);
    return opcode == LLVMUDiv || opcode == LLVMSDiv || opcode == LLVMURem || opcode == LLVMSRem;
}

bool is_speculatable(LLVMValueRef instruction) {
    switch (opcode_of(instruction)) {
    case LLVMFNeg:
    case LLVMICmp:
    case LLVMFCmp:
    case LLVMSelect:
    case LLVMFreeze:
    case LLVMGetElementPtr:
    case LLVMExtractElement:
    case LLVMInsertElement:
    case LLVMShuffleVector: return true;
    case LLVMCall: return called_intrinsic(instruction) != NULL;
    default:
        return LLVMIsACastInst(instruction) ||
               (LLVMIsABinaryOperator(instruction) && !is_division(instruction));
    }
}

bool is_lanewise_call(LLVMValueRef instruction) {
    const struct intrinsic *called = called_intrinsic(instruction);
    return called && called->lanewise;
}

bool is_commutative(LLVMValueRef instruction) {
    const struct intrinsic *called = called_intrinsic(instruction);
    switch (opcode_of(instruction)) {
    case LLVMAdd:
    case LLVMMul:
    case LLVMAnd:
    case LLVMOr:
    case LLVMXor:
    case LLVMFAdd: /* wasm does not say which of two NaNs is the result */
    case LLVMFMul: return true;
    default: return called && called->commutative;
    }
}

bool same_operation(LLVMValueRef a, LLVMValueRef b) {
    if (opcode_of(a) != opcode_of(b) || LLVMTypeOf(a) != LLVMTypeOf(b) ||
        operand_count(a) != operand_count(b))
        return false;
    switch (opcode_of(a)) {
    case LLVMICmp: return LLVMGetICmpPredicate(a) == LLVMGetICmpPredicate(b);
    case LLVMFCmp: return LLVMGetFCmpPredicate(a) == LLVMGetFCmpPredicate(b);
    case LLVMGetElementPtr: return LLVMGetGEPSourceElementType(a) == LLVMGetGEPSourceElementType(b);
    case LLVMShuffleVector:
        for (unsigned i = 0; i < LLVMGetNumMaskElements(a); i++)
            if (LLVMGetMaskValue(a, i) != LLVMGetMaskValue(b, i))
                return false;
        return true;
    default: return true;
    }
}

LLVMValueRef accessed_pointer(LLVMValueRef load_or_store) {
    return LLVMGetOperand(load_or_store, opcode_of(load_or_store) == LLVMStore);
}

LLVMTypeRef accessed_type(LLVMValueRef load_or_store) {
    bool stores = opcode_of(load_or_store) == LLVMStore;
    return LLVMTypeOf(stores ? LLVMGetOperand(load_or_store, 0) : load_or_store);
}

static unsigned alias_tag_kind(LLVMValueRef access) {
    return metadata_kind(LLVMGetValueContext(access), "tbaa");
}

LLVMValueRef alias_tag(LLVMValueRef access) {
    return LLVMGetMetadata(access, alias_tag_kind(access));
}

static void drop_flags(LLVMValueRef instruction) {
    switch (opcode_of(instruction)) {
    case LLVMAdd:
    case LLVMSub:
    case LLVMMul:
    case LLVMShl:
    case LLVMTrunc:
        LLVMSetNUW(instruction, false);
        LLVMSetNSW(instruction, false);
        break;
    case LLVMUDiv:
    case LLVMSDiv:
    case LLVMLShr:
    case LLVMAShr: LLVMSetExact(instruction, false); break;
    case LLVMZExt:
    case LLVMUIToFP: LLVMSetNNeg(instruction, false); break;
    case LLVMOr: LLVMSetIsDisjoint(instruction, false); break;
    case LLVMICmp: LLVMSetICmpSameSign(instruction, false); break;
    case LLVMGetElementPtr: LLVMGEPSetNoWrapFlags(instruction, 0); break;
    default: break;
    }
}

LLVMValueRef insert_copy(LLVMBuilderRef builder, LLVMValueRef instruction, LLVMValueRef *operands) {
    if (opcode_of(instruction) == LLVMCall) /* built anew, to lose the range of its result */
        return LLVMBuildCall2(builder, LLVMGetCalledFunctionType(instruction),
                              LLVMGetCalledValue(instruction), operands,
                              LLVMGetNumArgOperands(instruction), "");
    LLVMValueRef copy = LLVMInstructionClone(instruction);
    for (unsigned i = 0; i < operand_count(instruction); i++)
        LLVMSetOperand(copy, i, operands[i]);
    drop_flags(copy);
    LLVMInsertIntoBuilder(builder, copy);
    return copy;
}

LLVMValueRef insert_access(LLVMBuilderRef builder, LLVMValueRef original, LLVMTypeRef type,
                           LLVMValueRef pointer, LLVMValueRef stored) {
    LLVMValueRef access = stored ? LLVMBuildStore(builder, stored, pointer)
                                 : LLVMBuildLoad2(builder, type, pointer, "");
    LLVMSetAlignment(access, 1);
    LLVMSetMetadata(access, alias_tag_kind(access), alias_tag(original));
    return access;
}
