/* Conversions between number types. The opcode table gives the types and the signedness. */
#include "lower/emitter.h"

#include <math.h>

LLVMValueRef zero_if_nan(emitter *e, LLVMValueRef value) {
    return LLVMBuildSelect(e->ir, LLVMBuildFCmp(e->ir, LLVMRealORD, value, value, ""), value,
                           LLVMConstNull(LLVMTypeOf(value)), "");
}

LLVMValueRef truncate_saturating(emitter *e, LLVMValueRef value, LLVMTypeRef type, bool is_signed) {
    /* LLVM clamps with a maximum that should replace a NaN, but PowerPC's keeps a signalling one.
     */
    if (e->target->arch == ARCH_PPC64LE)
        value = zero_if_nan(e, value);
    return build_intrinsic(e->ir, is_signed ? "llvm.fptosi.sat" : "llvm.fptoui.sat",
                           (LLVMTypeRef[]){type, LLVMTypeOf(value)}, 2, &value, 1);
}

/* The greatest float of the source type that truncates to less than the integer type can hold. */
static double greatest_too_low(bool from_single, int width, bool is_signed) {
    if (!is_signed)
        return -1;
    double lowest = -ldexp(1, width - 1);
    double below =
        from_single ? nextafterf((float)lowest, -INFINITY) : nextafter(lowest, -INFINITY);
    return fmin(below, lowest - 1);
}

static LLVMValueRef truncate_or_trap(emitter *e, LLVMValueRef value, LLVMTypeRef type,
                                     bool is_signed) {
    LLVMTypeRef source = LLVMTypeOf(value);
    int width = (int)LLVMGetIntTypeWidth(type);
    LLVMValueRef too_low =
        splat_real(source, greatest_too_low(source == e->unit->f32, width, is_signed));
    LLVMValueRef too_high = splat_real(source, ldexp(1, width - is_signed));
    /* A NaN fails the first test, and is told apart only then. */
    LLVMBasicBlockRef low_or_nan = new_block(e);
    branch_rarely(e, LLVMBuildFCmp(e->ir, LLVMRealULE, value, too_low, ""), low_or_nan);
    LLVMBasicBlockRef invalid = trap_block(e, INGOT_TRAP_INVALID_CONVERSION);
    LLVMBasicBlockRef overflow = trap_block(e, INGOT_TRAP_INTEGER_OVERFLOW);
    LLVMBuilderRef aside = e->unit->aside;
    LLVMPositionBuilderAtEnd(aside, low_or_nan);
    LLVMBuildCondBr(aside, LLVMBuildFCmp(aside, LLVMRealUNO, value, value, ""), invalid, overflow);
    e->epoch++;
    trap_if(e, LLVMBuildFCmp(e->ir, LLVMRealOGE, value, too_high, ""), INGOT_TRAP_INTEGER_OVERFLOW);
    return LLVMBuildCast(e->ir, is_signed ? LLVMFPToSI : LLVMFPToUI, value, type, "");
}

static LLVMValueRef extend_low_bits(emitter *e, LLVMValueRef value, LLVMTypeRef low) {
    return LLVMBuildSExt(e->ir, resize(e, value, low), LLVMTypeOf(value), "");
}

static LLVMValueRef unextended(const emitter *e, LLVMValueRef value) {
    return LLVMIsAZExtInst(value) && LLVMTypeOf(LLVMGetOperand(value, 0)) == e->unit->i32
               ? LLVMGetOperand(value, 0)
               : NULL;
}

/* Go does its address arithmetic in 64 bits. Undoing that here lets bounds.c see the addresses. */
static LLVMValueRef wrap(emitter *e, LLVMValueRef value) {
    if (opcode_of(value) == LLVMAdd && LLVMIsAConstantInt(LLVMGetOperand(value, 1)) &&
        unextended(e, LLVMGetOperand(value, 0)))
        return LLVMBuildAdd(e->ir, unextended(e, LLVMGetOperand(value, 0)),
                            resize(e, LLVMGetOperand(value, 1), e->unit->i32), "");
    return unextended(e, value) ? unextended(e, value) : resize(e, value, e->unit->i32);
}

static bool is_float(ingot_type type) {
    return type == INGOT_F32 || type == INGOT_F64;
}

/* QEMU's POWER rounds an i64 to f32 by way of f64, and so twice. If the bits that f64 would lose
 * are first folded into one that it keeps, only the second step rounds. */
static LLVMValueRef exact_in_f64(emitter *e, LLVMValueRef value, bool is_signed) {
    const uint64_t lost = 0x7FF, exact = UINT64_C(1) << 53;
    LLVMValueRef low = LLVMBuildAnd(e->ir, value, constant_i64(e, lost), "");
    LLVMValueRef carry = LLVMBuildAdd(e->ir, low, constant_i64(e, lost), "");
    LLVMValueRef folded =
        LLVMBuildAnd(e->ir, LLVMBuildOr(e->ir, value, carry, ""), constant_i64(e, ~lost), "");
    LLVMValueRef biased = LLVMBuildAdd(e->ir, value, constant_i64(e, is_signed ? exact : 0), "");
    LLVMValueRef small = compare(e, LLVMIntULT, biased, constant_i64(e, exact << is_signed));
    return LLVMBuildSelect(e->ir, small, value, folded, "");
}

static LLVMValueRef convert(emitter *e, wasm_opcode opcode, LLVMValueRef value) {
    const wasm_opcode_info *info = &wasm_opcodes[opcode];
    LLVMTypeRef type = llvm_type(e->unit, info->results[0]);
    switch (opcode) {
    case OP_I32_WRAP_I64: return wrap(e, value);
    case OP_I32_REINTERPRET_F32:
    case OP_I64_REINTERPRET_F64:
    case OP_F32_REINTERPRET_I32:
    case OP_F64_REINTERPRET_I64: return LLVMBuildBitCast(e->ir, value, type, "");
    case OP_I32_EXTEND8_S:
    case OP_I64_EXTEND8_S: return extend_low_bits(e, value, e->unit->i8);
    case OP_I32_EXTEND16_S:
    case OP_I64_EXTEND16_S: return extend_low_bits(e, value, e->unit->i16);
    case OP_I64_EXTEND32_S: return extend_low_bits(e, value, e->unit->i32);
    case OP_F32_CONVERT_I64_S:
    case OP_F32_CONVERT_I64_U:
        if (e->target->arch == ARCH_PPC64LE)
            value = exact_in_f64(e, value, info->is_signed);
        break;
    default: break;
    }
    if (!is_float(info->operands[0]))
        return is_float(info->results[0])
                   ? LLVMBuildCast(e->ir, info->is_signed ? LLVMSIToFP : LLVMUIToFP, value, type,
                                   "")
                   : LLVMBuildIntCast2(e->ir, value, type, info->is_signed, "");
    if (is_float(info->results[0]))
        return float_resize(e, value, type);
    return info->feature == WASM_FEATURE_SATURATING_CONVERSIONS
               ? truncate_saturating(e, value, type, info->is_signed)
               : truncate_or_trap(e, value, type, info->is_signed);
}

void lower_conversion(emitter *e, const wasm_instruction *instruction) {
    push(e, convert(e, instruction->opcode, pop(e)));
}
