/* Floating-point arithmetic, on scalars or vectors.
 *
 * Wasm requires arithmetic to quiet a signalling NaN. LLVM folds x * 1, x - 0 and the like to x,
 * which does not, and it can find such a constant at any stage. So an operand that could turn out
 * to be one goes through llvm.arithmetic.fence, which hides it and costs no instruction. */
#include "lower/emitter.h"

#include <math.h>

#define EITHER(name) OP_F32_##name : case OP_F64_##name

LLVMValueRef float_hide(emitter *e, LLVMValueRef value) {
    return INTRINSIC(e, "llvm.arithmetic.fence", value);
}

static bool could_be_identity(LLVMValueRef value) {
    if (LLVMIsAConstantFP(value)) {
        LLVMBool inexact;
        double magnitude = fabs(LLVMConstRealGetDouble(value, &inexact));
        return magnitude == 0 || magnitude == 1;
    }
    while (LLVMIsABitCastInst(value))
        value = LLVMGetOperand(value, 0);
    return !LLVMIsALoadInst(value) || !LLVMGetVolatile(value);
}

LLVMValueRef float_arithmetic(emitter *e, LLVMOpcode operation, LLVMValueRef a, LLVMValueRef b) {
    /* A result of arithmetic is quiet, and thanks to the fences never becomes an identity. */
    if (!is_float_arithmetic(a) && !is_float_arithmetic(b)) {
        a = could_be_identity(a) ? float_hide(e, a) : a;
        b = could_be_identity(b) ? float_hide(e, b) : b;
    }
    return LLVMBuildBinOp(e->ir, operation, a, b, "");
}

static LLVMValueRef test(emitter *e, LLVMRealPredicate predicate, LLVMValueRef a, LLVMValueRef b) {
    return LLVMBuildFCmp(e->ir, predicate, a, b, "");
}

static LLVMValueRef choose(emitter *e, LLVMValueRef condition, LLVMValueRef a, LLVMValueRef b) {
    return LLVMBuildSelect(e->ir, condition, a, b, "");
}

static bool is_single(const emitter *e, LLVMTypeRef type) {
    return lane_type(type) == e->unit->f32;
}

LLVMValueRef float_winner(emitter *e, LLVMRealPredicate beats, LLVMValueRef a, LLVMValueRef b) {
    /* LLVM moves the casts around a v128 into the choice, and then misses x86's instruction. */
    if (on_x86(e) && LLVMTypeOf(a) == LLVMVectorType(e->unit->f32, 4))
        return MACHINE_INTRINSIC(
            e, beats == LLVMRealOLT ? "llvm.x86.sse.min.ps" : "llvm.x86.sse.max.ps", a, b);
    return choose(e, test(e, beats, a, b), a, b);
}

/* Choosing in both orders gives one answer, except for zeros of both signs: `combine` settles
 * those. */
static LLVMValueRef extremum(emitter *e, LLVMRealPredicate beats, LLVMOpcode combine,
                             LLVMValueRef a, LLVMValueRef b) {
    if (on_neon64(e)) {
        LLVMValueRef hidden = float_hide(e, a);
        return INTRINSIC(e,
                         beats == LLVMRealOLT ? "llvm.aarch64.neon.fmin" : "llvm.aarch64.neon.fmax",
                         hidden, float_hide(e, b));
    }
    LLVMTypeRef type = LLVMTypeOf(a);
    LLVMTypeRef bits = with_lanes(type, is_single(e, type) ? e->unit->i32 : e->unit->i64);
    LLVMValueRef first = LLVMBuildBitCast(e->ir, float_winner(e, beats, a, b), bits, "");
    LLVMValueRef second = LLVMBuildBitCast(e->ir, float_winner(e, beats, b, a), bits, "");
    LLVMValueRef ordered =
        LLVMBuildBitCast(e->ir, LLVMBuildBinOp(e->ir, combine, first, second, ""), type, "");
    LLVMValueRef unordered = test(e, LLVMRealUNO, a, b);
    return choose(e, unordered, splat_real(type, NAN), ordered);
}

LLVMValueRef float_minimum(emitter *e, LLVMValueRef a, LLVMValueRef b) {
    return extremum(e, LLVMRealOLT, LLVMOr, a, b);
}

LLVMValueRef float_maximum(emitter *e, LLVMValueRef a, LLVMValueRef b) {
    return extremum(e, LLVMRealOGT, LLVMAnd, a, b);
}

/* Adding 2^52, or 2^23, leaves no bits for a fraction. This is faster than calling libm, whose
 * functions do not all quiet NaNs. */
static LLVMValueRef round_by_adding(emitter *e, LLVMValueRef value, rounding direction) {
    LLVMTypeRef type = LLVMTypeOf(value);
    LLVMValueRef limit = splat_real(type, is_single(e, type) ? 0x1p23 : 0x1p52),
                 one = splat_real(type, 1);
    LLVMValueRef magnitude = INTRINSIC(e, "llvm.fabs", value);
    LLVMValueRef rounded =
        float_arithmetic(e, LLVMFSub, float_arithmetic(e, LLVMFAdd, magnitude, limit), limit);
    LLVMValueRef exact = magnitude;
    if (direction == ROUND_UP || direction == ROUND_DOWN) {
        rounded = INTRINSIC(e, "llvm.copysign", rounded, value);
        exact = value;
    }
    if (direction == ROUND_UP)
        rounded = choose(e, test(e, LLVMRealOLT, rounded, exact),
                         LLVMBuildFAdd(e->ir, rounded, one, ""), rounded);
    else if (direction != ROUND_TO_EVEN)
        rounded = choose(e, test(e, LLVMRealOGT, rounded, exact),
                         LLVMBuildFSub(e->ir, rounded, one, ""), rounded);
    LLVMValueRef whole = test(e, LLVMRealOGE, magnitude, limit);
    return choose(e, whole, value, INTRINSIC(e, "llvm.copysign", rounded, value));
}

LLVMValueRef float_round(emitter *e, LLVMValueRef value, rounding direction) {
    static const char *const intrinsics[] = {[ROUND_UP] = "llvm.ceil",
                                             [ROUND_DOWN] = "llvm.floor",
                                             [ROUND_TO_ZERO] = "llvm.trunc",
                                             [ROUND_TO_EVEN] = "llvm.roundeven"};
    return e->target->rounds_floats ? INTRINSIC(e, intrinsics[direction], value)
                                    : round_by_adding(e, value, direction);
}

LLVMValueRef float_resize(emitter *e, LLVMValueRef value, LLVMTypeRef type) {
    if (is_single(e, type))
        return LLVMBuildFPTrunc(e->ir, float_hide(e, value), type, "");
    LLVMValueRef wide = LLVMBuildFPExt(e->ir, value, type, "");
    /* PowerPC holds both sizes alike, so promoting there is no operation and quiets nothing. */
    return e->target->arch == ARCH_PPC64LE
               ? float_arithmetic(e, LLVMFMul, wide, splat_real(type, 1))
               : wide;
}

static LLVMValueRef unary(emitter *e, wasm_opcode opcode, LLVMValueRef value) {
    switch (opcode) {
    case EITHER(ABS): return INTRINSIC(e, "llvm.fabs", value);
    case EITHER(NEG): return LLVMBuildFNeg(e->ir, value, "");
    case EITHER(CEIL): return float_round(e, value, ROUND_UP);
    case EITHER(FLOOR): return float_round(e, value, ROUND_DOWN);
    case EITHER(TRUNC): return float_round(e, value, ROUND_TO_ZERO);
    case EITHER(NEAREST): return float_round(e, value, ROUND_TO_EVEN);
    default: return INTRINSIC(e, "llvm.sqrt", value);
    }
}

static LLVMValueRef binary(emitter *e, wasm_opcode opcode, LLVMValueRef a, LLVMValueRef b) {
    switch (opcode) {
    case EITHER(EQ): return test(e, LLVMRealOEQ, a, b);
    case EITHER(NE): return test(e, LLVMRealUNE, a, b);
    case EITHER(LT): return test(e, LLVMRealOLT, a, b);
    case EITHER(GT): return test(e, LLVMRealOGT, a, b);
    case EITHER(LE): return test(e, LLVMRealOLE, a, b);
    case EITHER(GE): return test(e, LLVMRealOGE, a, b);
    case EITHER(ADD): return float_arithmetic(e, LLVMFAdd, a, b);
    case EITHER(SUB): return float_arithmetic(e, LLVMFSub, a, b);
    case EITHER(MUL): return float_arithmetic(e, LLVMFMul, a, b);
    case EITHER(DIV): return float_arithmetic(e, LLVMFDiv, a, b);
    case EITHER(MIN): return float_minimum(e, a, b);
    case EITHER(MAX): return float_maximum(e, a, b);
    default: return INTRINSIC(e, "llvm.copysign", a, b);
    }
}

void lower_float(emitter *e, const wasm_instruction *instruction) {
    const wasm_opcode_info *info = &wasm_opcodes[instruction->opcode];
    if (info->operand_count == 0) {
        LLVMTypeRef bits = info->results[0] == INGOT_F32 ? e->unit->i32 : e->unit->i64;
        push(e, LLVMConstBitCast(LLVMConstInt(bits, instruction->bits, false),
                                 llvm_type(e->unit, info->results[0])));
    } else if (info->operand_count == 1) {
        push(e, unary(e, instruction->opcode, pop(e)));
    } else {
        LLVMValueRef *operands = pop_many(e, 2);
        push(e, binary(e, instruction->opcode, operands[0], operands[1]));
    }
}
