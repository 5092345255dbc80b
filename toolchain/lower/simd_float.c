/* The rules for vectors of floats. float.c has the arithmetic that they share with scalars. */
#include "lower/simd.h"

static LLVMValueRef mask_where(emitter *e, LLVMRealPredicate predicate, LLVMValueRef a,
                               LLVMValueRef b) {
    LLVMTypeRef type = LLVMTypeOf(a);
    LLVMTypeRef lane = lane_type(type) == e->unit->f32 ? e->unit->i32 : e->unit->i64;
    return LLVMBuildSExt(e->ir, LLVMBuildFCmp(e->ir, predicate, a, b, ""), with_lanes(type, lane),
                         "");
}

LLVMValueRef simd_float_binary(emitter *e, const simd_op *op) {
    return float_arithmetic(e, (LLVMOpcode)op->detail, op->a, op->b);
}

LLVMValueRef simd_float_compare(emitter *e, const simd_op *op) {
    return mask_where(e, (LLVMRealPredicate)op->detail, op->a, op->b);
}

LLVMValueRef simd_round(emitter *e, const simd_op *op) {
    return float_round(e, op->a, (rounding)op->detail);
}

LLVMValueRef simd_float_negate(emitter *e, const simd_op *op) {
    return LLVMBuildFNeg(e->ir, op->a, "");
}

LLVMValueRef simd_extremum(emitter *e, const simd_op *op) {
    return (op->detail == LLVMRealOLT ? float_minimum : float_maximum)(e, op->a, op->b);
}

LLVMValueRef simd_pseudo_extremum(emitter *e, const simd_op *op) {
    return float_winner(e, (LLVMRealPredicate)op->detail, op->b, op->a);
}

LLVMValueRef simd_relaxed_extremum(emitter *e, const simd_op *op) {
    return on_neon64(e) ? simd_extremum(e, op)
                        : float_winner(e, (LLVMRealPredicate)op->detail, op->a, op->b);
}

/* llvm.fmuladd would leave the choice to LLVM, which can make it differently in two places. */
LLVMValueRef simd_multiply_add(emitter *e, const simd_op *op) {
    LLVMValueRef a = op->detail ? simd_float_negate(e, op) : op->a;
    if (e->target->fuses_floats)
        return INTRINSIC(e, "llvm.fma", float_hide(e, a), float_hide(e, op->b), op->c);
    return float_arithmetic(e, LLVMFAdd, float_arithmetic(e, LLVMFMul, a, op->b), op->c);
}

/* The lowest integer stands for a NaN and for whatever is out of range. */
static LLVMValueRef x86_truncate(emitter *e, LLVMValueRef singles) {
    return MACHINE_INTRINSIC(e, "llvm.x86.sse2.cvttps2dq", singles);
}

static LLVMValueRef x86_truncate_singles(emitter *e, const simd_op *op) {
    LLVMTypeRef type = LLVMTypeOf(op->a);
    LLVMValueRef top_bit = splat_real(type, 0x1p31);
    if (op->is_signed && op->detail == RELAXED)
        return x86_truncate(e, op->a);
    if (op->is_signed) {
        LLVMValueRef whole = x86_truncate(e, zero_if_nan(e, op->a));
        return LLVMBuildXor(e->ir, whole, mask_where(e, LLVMRealOGE, op->a, top_bit), "");
    }
    /* From 2^31 on, `low` is just the top bit, and `high` has the others. */
    LLVMValueRef value = float_winner(e, LLVMRealOGT, op->a, LLVMConstNull(type));
    LLVMValueRef low = x86_truncate(e, value);
    LLVMValueRef high = x86_truncate(e, LLVMBuildFSub(e->ir, value, top_bit, ""));
    high =
        LLVMBuildAnd(e->ir, high, LLVMBuildAShr(e->ir, low, splat_integer(op->type, 31), ""), "");
    LLVMValueRef whole = LLVMBuildOr(e->ir, low, high, "");
    return LLVMBuildOr(e->ir, whole, mask_where(e, LLVMRealOGE, value, splat_real(type, 0x1p32)),
                       "");
}

/* Both limits are exact as doubles, so these can be clamped first. */
static LLVMValueRef x86_truncate_doubles(emitter *e, const simd_op *op) {
    LLVMTypeRef type = LLVMTypeOf(op->a);
    if (op->is_signed) {
        LLVMValueRef value =
            op->detail == RELAXED
                ? op->a
                : float_winner(e, LLVMRealOLT, zero_if_nan(e, op->a), splat_real(type, INT32_MAX));
        return MACHINE_INTRINSIC(e, "llvm.x86.sse2.cvttpd2dq", value);
    }
    LLVMValueRef value = float_winner(e, LLVMRealOGT, op->a, LLVMConstNull(type));
    value = float_winner(e, LLVMRealOLT, value, splat_real(type, UINT32_MAX));
    return join_lanes(e, LLVMBuildFPToUI(e->ir, value, with_lanes(type, e->unit->i32), ""), NULL);
}

/* LLVM would saturate one lane at a time on x86, and doubles so on AArch64 too. */
LLVMValueRef simd_truncate(emitter *e, const simd_op *op) {
    bool singles = lane_count(op->a) == LLVMGetVectorSize(op->type);
    if (on_x86(e))
        return singles ? x86_truncate_singles(e, op) : x86_truncate_doubles(e, op);
    if (singles)
        return truncate_saturating(e, op->a, op->type, op->is_signed);
    LLVMTypeRef half = with_lanes(LLVMTypeOf(op->a), e->unit->i32);
    if (!on_neon64(e))
        return join_lanes(e, truncate_saturating(e, op->a, half, op->is_signed), NULL);
    LLVMValueRef wide =
        truncate_saturating(e, op->a, with_lanes(half, e->unit->i64), op->is_signed);
    const char *narrow = op->is_signed ? "llvm.aarch64.neon.sqxtn" : "llvm.aarch64.neon.uqxtn";
    return join_lanes(e, build_intrinsic(e->ir, narrow, &half, 1, &wide, 1), NULL);
}

LLVMValueRef simd_convert(emitter *e, const simd_op *op) {
    LLVMValueRef source = pick_lanes(e, op->a, NULL, 0, 1, LLVMGetVectorSize(op->type));
    return LLVMBuildCast(e->ir, op->is_signed ? LLVMSIToFP : LLVMUIToFP, source, op->type, "");
}

LLVMValueRef simd_demote(emitter *e, const simd_op *op) {
    return join_lanes(e, float_resize(e, op->a, with_lanes(LLVMTypeOf(op->a), e->unit->f32)), NULL);
}

LLVMValueRef simd_promote(emitter *e, const simd_op *op) {
    return float_resize(e, half_of(e, op->a, LOW_HALF), op->type);
}
