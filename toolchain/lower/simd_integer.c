/* The rules for vectors of integers and of bits. */
#include "lower/simd.h"

static unsigned lane_width(LLVMTypeRef type) {
    return LLVMGetIntTypeWidth(lane_type(type));
}

static LLVMValueRef like(LLVMValueRef vector, uint64_t value) {
    return splat_integer(LLVMTypeOf(vector), value);
}

static LLVMValueRef zeros(LLVMValueRef vector) {
    return LLVMConstNull(LLVMTypeOf(vector));
}

static LLVMValueRef widen(emitter *e, LLVMValueRef vector, bool is_signed) {
    LLVMTypeRef type = LLVMTypeOf(vector);
    LLVMTypeRef lane = LLVMIntTypeInContext(e->unit->context, 2 * lane_width(type));
    return LLVMBuildIntCast2(e->ir, vector, with_lanes(type, lane), is_signed, "");
}

LLVMValueRef simd_binary(emitter *e, const simd_op *op) {
    return LLVMBuildBinOp(e->ir, (LLVMOpcode)op->detail, op->a, op->b, "");
}

LLVMValueRef simd_intrinsic(emitter *e, const simd_op *op) {
    return call_simple_intrinsic(e, op->intrinsic, (LLVMValueRef[]){op->a, op->b}, op->b ? 2 : 1);
}

LLVMValueRef simd_shift(emitter *e, const simd_op *op) {
    LLVMValueRef count = LLVMBuildAnd(e->ir, op->b, constant_i32(e, lane_width(op->type) - 1), "");
    return LLVMBuildBinOp(e->ir, (LLVMOpcode)op->detail, op->a,
                          splat_lanes(e, resize(e, count, lane_type(op->type)), op->type), "");
}

LLVMValueRef simd_compare(emitter *e, const simd_op *op) {
    return LLVMBuildSExt(e->ir, compare(e, (LLVMIntPredicate)op->detail, op->a, op->b), op->type,
                         "");
}

LLVMValueRef simd_not(emitter *e, const simd_op *op) {
    return LLVMBuildNot(e->ir, op->a, "");
}

LLVMValueRef simd_and_not(emitter *e, const simd_op *op) {
    return LLVMBuildAnd(e->ir, op->a, LLVMBuildNot(e->ir, op->b, ""), "");
}

LLVMValueRef simd_select(emitter *e, const simd_op *op) {
    LLVMValueRef chosen = LLVMBuildAnd(e->ir, op->a, op->c, "");
    LLVMValueRef others = LLVMBuildAnd(e->ir, op->b, LLVMBuildNot(e->ir, op->c, ""), "");
    return LLVMBuildOr(e->ir, chosen, others, "");
}

LLVMValueRef simd_negate(emitter *e, const simd_op *op) {
    return LLVMBuildNeg(e->ir, op->a, "");
}

LLVMValueRef simd_absolute(emitter *e, const simd_op *op) {
    LLVMValueRef lowest_is_poison = LLVMConstNull(e->unit->i1);
    return INTRINSIC(e, "llvm.abs", op->a, lowest_is_poison);
}

LLVMValueRef simd_average(emitter *e, const simd_op *op) {
    LLVMValueRef a = widen(e, op->a, false);
    LLVMValueRef sum = LLVMBuildAdd(e->ir, a, widen(e, op->b, false), "");
    sum = LLVMBuildAdd(e->ir, sum, like(sum, 1), "");
    return resize(e, LLVMBuildLShr(e->ir, sum, like(sum, 1), ""), op->type);
}

LLVMValueRef simd_any_true(emitter *e, const simd_op *op) {
    return INTRINSIC(e, "llvm.vector.reduce.or", compare(e, LLVMIntNE, op->a, zeros(op->a)));
}

LLVMValueRef simd_all_true(emitter *e, const simd_op *op) {
    return INTRINSIC(e, "llvm.vector.reduce.and", compare(e, LLVMIntNE, op->a, zeros(op->a)));
}

LLVMValueRef simd_bitmask(emitter *e, const simd_op *op) {
    unsigned count = lane_count(op->a);
    /* On a big-endian target, the cast puts the first lane in the highest bit. */
    LLVMValueRef lanes =
        e->target->big_endian ? pick_lanes(e, op->a, NULL, count - 1, -1U, count) : op->a;
    LLVMValueRef bits = LLVMBuildBitCast(e->ir, compare(e, LLVMIntSLT, lanes, zeros(lanes)),
                                         LLVMIntTypeInContext(e->unit->context, count), "");
    return resize(e, bits, e->unit->i32);
}

LLVMValueRef simd_extend(emitter *e, const simd_op *op) {
    return widen(e, half_of(e, op->a, op->detail), op->is_signed);
}

LLVMValueRef simd_extend_multiply(emitter *e, const simd_op *op) {
    LLVMValueRef a = simd_extend(e, op);
    return LLVMBuildMul(e->ir, a, widen(e, half_of(e, op->b, op->detail), op->is_signed), "");
}

/* The source is signed in either case. */
LLVMValueRef simd_narrow(emitter *e, const simd_op *op) {
    LLVMValueRef both = join_lanes(e, op->a, op->b);
    uint64_t most = (UINT64_C(1) << (lane_width(op->type) - op->is_signed)) - 1;
    both = INTRINSIC(e, "llvm.smax", both, like(both, op->is_signed ? ~most : 0));
    return resize(e, INTRINSIC(e, "llvm.smin", both, like(both, most)), op->type);
}

static LLVMValueRef every_other(emitter *e, LLVMValueRef vector, unsigned first) {
    return pick_lanes(e, vector, NULL, first, 2, lane_count(vector) / 2);
}

static LLVMValueRef sum_of_pairs(emitter *e, LLVMValueRef vector) {
    LLVMValueRef even = every_other(e, vector, 0);
    return LLVMBuildAdd(e->ir, even, every_other(e, vector, 1), "");
}

/* Adds neighbours into lanes of twice the width. */
static LLVMValueRef add_pairs(emitter *e, LLVMValueRef vector, bool is_signed, LLVMTypeRef wide) {
    if (on_neon64(e))
        return build_intrinsic(e->ir,
                               is_signed ? "llvm.aarch64.neon.saddlp" : "llvm.aarch64.neon.uaddlp",
                               (LLVMTypeRef[]){wide, LLVMTypeOf(vector)}, 2, &vector, 1);
    LLVMValueRef ones = like(vector, 1);
    if (on_x86(e) && is_signed && lane_width(wide) == 32)
        return MACHINE_INTRINSIC(e, "llvm.x86.sse2.pmadd.wd", vector, ones);
    if (e->target->ssse3 && lane_width(wide) == 16)
        return MACHINE_INTRINSIC(e, "llvm.x86.ssse3.pmadd.ub.sw.128", is_signed ? ones : vector,
                                 is_signed ? vector : ones);
    /* A pair is the two halves of a wide lane, in an order that the sum does not depend on. */
    LLVMValueRef pairs = LLVMBuildBitCast(e->ir, vector, wide, "");
    LLVMValueRef half = like(pairs, lane_width(wide) / 2);
    LLVMOpcode shift = is_signed ? LLVMAShr : LLVMLShr;
    LLVMValueRef low = LLVMBuildBinOp(e->ir, shift, LLVMBuildShl(e->ir, pairs, half, ""), half, "");
    return LLVMBuildAdd(e->ir, low, LLVMBuildBinOp(e->ir, shift, pairs, half, ""), "");
}

LLVMValueRef simd_add_pairs(emitter *e, const simd_op *op) {
    return add_pairs(e, op->a, op->is_signed, op->type);
}

static LLVMValueRef signed_products(emitter *e, const simd_op *op) {
    LLVMValueRef a = widen(e, op->a, true);
    return LLVMBuildMul(e->ir, a, widen(e, op->b, true), "");
}

LLVMValueRef simd_dot(emitter *e, const simd_op *op) {
    if (on_x86(e))
        return MACHINE_INTRINSIC(e, "llvm.x86.sse2.pmadd.wd", op->a, op->b);
    return sum_of_pairs(e, signed_products(e, op));
}

/* A second operand with its top bit set may count as signed or not. */
LLVMValueRef simd_dot_bytes(emitter *e, const simd_op *op) {
    if (e->target->ssse3)
        return MACHINE_INTRINSIC(e, "llvm.x86.ssse3.pmadd.ub.sw.128", op->b, op->a);
    LLVMValueRef products = signed_products(e, op);
    LLVMValueRef even = every_other(e, products, 0);
    return INTRINSIC(e, "llvm.sadd.sat", even, every_other(e, products, 1));
}

LLVMValueRef simd_dot_bytes_add(emitter *e, const simd_op *op) {
    /* The third operand was taken as bytes like the others, but it has the result's lanes. */
    LLVMValueRef sum = LLVMBuildBitCast(e->ir, op->c, op->type, "");
    if (e->target->big_endian)
        sum = INTRINSIC(e, "llvm.bswap", sum);
    return LLVMBuildAdd(e->ir, add_pairs(e, simd_dot_bytes(e, op), true, op->type), sum, "");
}

/* Only the square of the lowest value overflows. Relaxed, it may wrap to itself. */
LLVMValueRef simd_multiply_q15(emitter *e, const simd_op *op) {
    if (on_neon64(e))
        return INTRINSIC(e, "llvm.aarch64.neon.sqrdmulh", op->a, op->b);
    LLVMValueRef wrapped;
    if (e->target->ssse3) {
        wrapped = MACHINE_INTRINSIC(e, "llvm.x86.ssse3.pmul.hr.sw.128", op->a, op->b);
    } else {
        LLVMValueRef products = signed_products(e, op);
        products = LLVMBuildAdd(e->ir, products, like(products, 1 << 14), "");
        wrapped = resize(e, LLVMBuildAShr(e->ir, products, like(products, 15), ""), op->type);
    }
    if (op->detail == RELAXED)
        return wrapped;
    LLVMValueRef overflowed = compare(e, LLVMIntEQ, wrapped, like(wrapped, 1 << 15));
    return LLVMBuildXor(e->ir, wrapped, LLVMBuildSExt(e->ir, overflowed, op->type, ""), "");
}

LLVMValueRef simd_swizzle(emitter *e, const simd_op *op) {
    enum { LANES = sizeof(ingot_v128) };
    LLVMValueRef indices = op->b;
    if (on_neon64(e))
        return INTRINSIC(e, "llvm.aarch64.neon.tbl1", op->a, indices);
    if (e->target->ssse3) {
        /* pshufb gives zero for an index with its top bit set. */
        if (op->detail == EXACT)
            indices = INTRINSIC(e, "llvm.uadd.sat", indices, like(indices, 0x80 - LANES));
        return MACHINE_INTRINSIC(e, "llvm.x86.ssse3.pshuf.b.128", op->a, indices);
    }
    LLVMValueRef wrapped = LLVMBuildAnd(e->ir, indices, like(indices, LANES - 1), "");
    LLVMValueRef picked = zeros(indices);
    for (unsigned i = 0; i < LANES; i++) {
        LLVMValueRef index = LLVMBuildExtractElement(e->ir, wrapped, constant_i32(e, i), "");
        LLVMValueRef lane = LLVMBuildExtractElement(e->ir, op->a, index, "");
        picked = LLVMBuildInsertElement(e->ir, picked, lane, constant_i32(e, i), "");
    }
    return LLVMBuildSelect(e->ir, compare(e, LLVMIntEQ, indices, wrapped), picked, zeros(picked),
                           "");
}
