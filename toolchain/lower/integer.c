/* Integer arithmetic. */
#include "lower/emitter.h"

#define EITHER(name) OP_I32_##name : case OP_I64_##name

static bool may_equal(LLVMValueRef value, LLVMValueRef constant) {
    return !LLVMIsAConstantInt(value) || value == constant;
}

static LLVMValueRef divide(emitter *e, LLVMOpcode operation, LLVMValueRef a, LLVMValueRef b) {
    LLVMTypeRef type = LLVMTypeOf(a);
    LLVMValueRef minus_one = LLVMConstAllOnes(type);
    trap_if(e, LLVMBuildIsNull(e->ir, b, ""), INGOT_TRAP_DIVIDE_BY_ZERO);
    if (operation == LLVMSDiv && may_equal(b, minus_one)) {
        LLVMValueRef lowest = splat_integer(type, UINT64_C(1) << (LLVMGetIntTypeWidth(type) - 1));
        trap_if(e,
                LLVMBuildAnd(e->ir, compare(e, LLVMIntEQ, a, lowest),
                             compare(e, LLVMIntEQ, b, minus_one), ""),
                INGOT_TRAP_INTEGER_OVERFLOW);
    }
    /* The remainder by -1 is 0, as by 1, but LLVM leaves it undefined for the lowest value. */
    if (operation == LLVMSRem && may_equal(b, minus_one))
        b = LLVMBuildSelect(e->ir, compare(e, LLVMIntEQ, b, minus_one), splat_integer(type, 1), b,
                            "");
    return LLVMBuildBinOp(e->ir, operation, a, b, "");
}

static LLVMValueRef shift(emitter *e, LLVMOpcode operation, LLVMValueRef value,
                          LLVMValueRef count) {
    LLVMTypeRef type = LLVMTypeOf(value);
    count = LLVMBuildAnd(e->ir, count, splat_integer(type, LLVMGetIntTypeWidth(type) - 1), "");
    return LLVMBuildBinOp(e->ir, operation, value, count, "");
}

static LLVMValueRef unary(emitter *e, wasm_opcode opcode, LLVMValueRef value) {
    LLVMValueRef defined_for_zero = LLVMConstNull(e->unit->i1);
    switch (opcode) {
    case EITHER(CLZ): return INTRINSIC(e, "llvm.ctlz", value, defined_for_zero);
    case EITHER(CTZ): return INTRINSIC(e, "llvm.cttz", value, defined_for_zero);
    default: return INTRINSIC(e, "llvm.ctpop", value);
    }
}

static LLVMValueRef binary(emitter *e, wasm_opcode opcode, LLVMValueRef a, LLVMValueRef b) {
    switch (opcode) {
    case EITHER(EQ): return compare(e, LLVMIntEQ, a, b);
    case EITHER(NE): return compare(e, LLVMIntNE, a, b);
    case EITHER(LT_S): return compare(e, LLVMIntSLT, a, b);
    case EITHER(LT_U): return compare(e, LLVMIntULT, a, b);
    case EITHER(GT_S): return compare(e, LLVMIntSGT, a, b);
    case EITHER(GT_U): return compare(e, LLVMIntUGT, a, b);
    case EITHER(LE_S): return compare(e, LLVMIntSLE, a, b);
    case EITHER(LE_U): return compare(e, LLVMIntULE, a, b);
    case EITHER(GE_S): return compare(e, LLVMIntSGE, a, b);
    case EITHER(GE_U): return compare(e, LLVMIntUGE, a, b);
    case EITHER(ADD): return LLVMBuildAdd(e->ir, a, b, "");
    case EITHER(SUB): return LLVMBuildSub(e->ir, a, b, "");
    case EITHER(MUL): return LLVMBuildMul(e->ir, a, b, "");
    case EITHER(DIV_S): return divide(e, LLVMSDiv, a, b);
    case EITHER(DIV_U): return divide(e, LLVMUDiv, a, b);
    case EITHER(REM_S): return divide(e, LLVMSRem, a, b);
    case EITHER(REM_U): return divide(e, LLVMURem, a, b);
    case EITHER(AND): return LLVMBuildAnd(e->ir, a, b, "");
    case EITHER(OR): return LLVMBuildOr(e->ir, a, b, "");
    case EITHER(XOR): return LLVMBuildXor(e->ir, a, b, "");
    case EITHER(SHL): return shift(e, LLVMShl, a, b);
    case EITHER(SHR_S): return shift(e, LLVMAShr, a, b);
    case EITHER(SHR_U): return shift(e, LLVMLShr, a, b);
    case EITHER(ROTL): return INTRINSIC(e, "llvm.fshl", a, a, b);
    default: return INTRINSIC(e, "llvm.fshr", a, a, b);
    }
}

/* Pops an i64 to be extended, or the low and high halves of an i128. */
static LLVMValueRef pop_wide(emitter *e, const wasm_opcode_info *info) {
    LLVMTypeRef wide = LLVMInt128TypeInContext(e->unit->context);
    LLVMValueRef last = LLVMBuildIntCast2(e->ir, pop(e), wide, info->is_signed, "");
    if (info->operand_count == 2)
        return last;
    LLVMValueRef high = LLVMBuildShl(e->ir, last, splat_integer(wide, 64), "");
    return LLVMBuildOr(e->ir, high, resize(e, pop(e), wide), "");
}

static void wide_arithmetic(emitter *e, wasm_opcode opcode) {
    LLVMValueRef b = pop_wide(e, &wasm_opcodes[opcode]);
    LLVMValueRef a = pop_wide(e, &wasm_opcodes[opcode]);
    LLVMOpcode operation = opcode == OP_I64_ADD128   ? LLVMAdd
                           : opcode == OP_I64_SUB128 ? LLVMSub
                                                     : LLVMMul;
    LLVMValueRef result = LLVMBuildBinOp(e->ir, operation, a, b, "");
    push(e, resize(e, result, e->unit->i64));
    push(e, resize(e, LLVMBuildLShr(e->ir, result, splat_integer(LLVMTypeOf(result), 64), ""),
                   e->unit->i64));
}

static LLVMValueRef is_zero(emitter *e) {
    LLVMValueRef value = VECTOR_POP(e->operands);
    return LLVMTypeOf(value) == e->unit->i1 ? LLVMBuildNot(e->ir, value, "")
                                            : LLVMBuildIsNull(e->ir, value, "");
}

void lower_integer(emitter *e, const wasm_instruction *instruction) {
    wasm_opcode opcode = instruction->opcode;
    const wasm_opcode_info *info = &wasm_opcodes[opcode];
    if (info->result_count == 2) {
        wide_arithmetic(e, opcode);
    } else if (info->operand_count == 0) {
        push(e, LLVMConstInt(llvm_type(e->unit, info->results[0]), instruction->bits, false));
    } else if (opcode == OP_I32_EQZ || opcode == OP_I64_EQZ) {
        push(e, is_zero(e));
    } else if (info->operand_count == 1) {
        push(e, unary(e, opcode, pop(e)));
    } else {
        LLVMValueRef *operands = pop_many(e, 2);
        push(e, binary(e, opcode, operands[0], operands[1]));
    }
}
