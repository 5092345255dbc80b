/* Vector instructions: the table of their rules, and the rules that only move lanes.
 *
 * A v128 on the stack is its image in memory. On a big-endian target each instruction swaps the
 * bytes of its lanes on the way in and out, and the optimiser cancels the swaps between them. */
#include "lower/simd.h"

static LLVMTypeRef shape_type(const emitter *e, wasm_shape shape) {
    const unit *u = e->unit;
    const LLVMTypeRef lanes[] = {[WASM_SHAPE_I8X16] = u->i8,  [WASM_SHAPE_I16X8] = u->i16,
                                 [WASM_SHAPE_I32X4] = u->i32, [WASM_SHAPE_I64X2] = u->i64,
                                 [WASM_SHAPE_F32X4] = u->f32, [WASM_SHAPE_F64X2] = u->f64};
    return shape == WASM_SHAPE_NONE ? u->v128
                                    : LLVMVectorType(lanes[shape], wasm_lane_count(shape));
}

unsigned lane_count(LLVMValueRef vector) {
    return LLVMGetVectorSize(LLVMTypeOf(vector));
}

/* Reinterprets a vector. `count` is the number of lanes whose byte order changes, if any does. */
static LLVMValueRef recast(emitter *e, LLVMValueRef vector, unsigned count, LLVMTypeRef type) {
    if (e->target->big_endian && count < sizeof(ingot_v128)) {
        LLVMTypeRef lanes =
            LLVMVectorType(LLVMIntTypeInContext(e->unit->context, 128 / count), count);
        vector = INTRINSIC(e, "llvm.bswap", LLVMBuildBitCast(e->ir, vector, lanes, ""));
    }
    return LLVMBuildBitCast(e->ir, vector, type, "");
}

static LLVMValueRef to_lanes(emitter *e, LLVMValueRef v128, wasm_shape shape) {
    return shape == WASM_SHAPE_NONE ? v128
                                    : recast(e, v128, wasm_lane_count(shape), shape_type(e, shape));
}

static LLVMValueRef from_lanes(emitter *e, LLVMValueRef vector) {
    return recast(e, vector, lane_count(vector), e->unit->v128);
}

LLVMValueRef pick_lanes(emitter *e, LLVMValueRef a, LLVMValueRef b, unsigned first, unsigned step,
                        unsigned count) {
    LLVMValueRef mask[sizeof(ingot_v128)];
    for (unsigned i = 0; i < count; i++)
        mask[i] = constant_i32(e, first + i * step);
    return LLVMBuildShuffleVector(e->ir, a, b ? b : LLVMConstNull(LLVMTypeOf(a)),
                                  LLVMConstVector(mask, count), "");
}

LLVMValueRef half_of(emitter *e, LLVMValueRef vector, int half) {
    unsigned count = lane_count(vector) / 2;
    return pick_lanes(e, vector, NULL, half == HIGH_HALF ? count : 0, 1, count);
}

LLVMValueRef join_lanes(emitter *e, LLVMValueRef a, LLVMValueRef b) {
    return pick_lanes(e, a, b, 0, 1, 2 * lane_count(a));
}

/* An i32 is cut down to a narrower lane. */
static LLVMValueRef with_lane(emitter *e, LLVMValueRef vector, uint32_t lane, LLVMValueRef scalar) {
    scalar = LLVMBuildTruncOrBitCast(e->ir, scalar, lane_type(LLVMTypeOf(vector)), "");
    return LLVMBuildInsertElement(e->ir, vector, scalar, constant_i32(e, lane), "");
}

static LLVMValueRef lane_of(emitter *e, LLVMValueRef vector, uint32_t lane) {
    return LLVMBuildExtractElement(e->ir, vector, constant_i32(e, lane), "");
}

LLVMValueRef splat_lanes(emitter *e, LLVMValueRef scalar, LLVMTypeRef type) {
    LLVMValueRef first = with_lane(e, LLVMConstNull(type), 0, scalar);
    return pick_lanes(e, first, NULL, 0, 0, lane_count(first));
}

/* Built as words, because LLVM folds a cast between vectors only once it optimises. */
static LLVMValueRef constant(emitter *e, const simd_op *op) {
    uint32_t words[sizeof(ingot_v128) / 4] = {0};
    for (unsigned i = 0; i < sizeof(ingot_v128); i++)
        words[i / 4] |= (uint32_t)op->instruction->bytes[i]
                        << 8 * (e->target->big_endian ? 3 - i % 4 : i % 4);
    LLVMValueRef lanes[COUNT_OF(words)];
    for (size_t i = 0; i < COUNT_OF(words); i++)
        lanes[i] = constant_i32(e, words[i]);
    return LLVMConstVector(lanes, COUNT_OF(lanes));
}

static LLVMValueRef shuffle(emitter *e, const simd_op *op) {
    LLVMValueRef mask[sizeof(ingot_v128)];
    for (size_t i = 0; i < COUNT_OF(mask); i++)
        mask[i] = constant_i32(e, op->instruction->bytes[i]);
    return LLVMBuildShuffleVector(e->ir, op->a, op->b, LLVMConstVector(mask, COUNT_OF(mask)), "");
}

static LLVMValueRef splat(emitter *e, const simd_op *op) {
    return splat_lanes(e, op->a, op->type);
}

static LLVMValueRef extract_lane(emitter *e, const simd_op *op) {
    LLVMValueRef lane = lane_of(e, op->a, op->instruction->lane);
    return lane_count(op->a) > 4 ? LLVMBuildIntCast2(e->ir, lane, e->unit->i32, op->is_signed, "")
                                 : lane;
}

static LLVMValueRef replace_lane(emitter *e, const simd_op *op) {
    return with_lane(e, op->a, op->instruction->lane, op->b);
}

static LLVMValueRef load(emitter *e, const simd_op *op) {
    return guest_load(e, op->instruction->access, op->a, op->type);
}

static LLVMValueRef load_one(emitter *e, const simd_op *op) {
    return guest_load(e, op->instruction->access, op->a, lane_type(op->type));
}

static LLVMValueRef load_splat(emitter *e, const simd_op *op) {
    return splat_lanes(e, load_one(e, op), op->type);
}

static LLVMValueRef load_zero(emitter *e, const simd_op *op) {
    return with_lane(e, LLVMConstNull(op->type), 0, load_one(e, op));
}

static LLVMValueRef load_lane(emitter *e, const simd_op *op) {
    return with_lane(e, op->b, op->instruction->lane, load_one(e, op));
}

/* detail: the shape of the lanes in memory. */
static LLVMValueRef load_extend(emitter *e, const simd_op *op) {
    LLVMTypeRef lane = lane_type(shape_type(e, (wasm_shape)op->detail));
    LLVMValueRef lanes = guest_load(e, op->instruction->access, op->a, with_lanes(op->type, lane));
    if (e->target->big_endian && lane != e->unit->i8)
        lanes = INTRINSIC(e, "llvm.bswap", lanes);
    return LLVMBuildIntCast2(e->ir, lanes, op->type, op->is_signed, "");
}

static LLVMValueRef store(emitter *e, const simd_op *op) {
    guest_store(e, op->instruction->access, op->a, op->b);
    return NULL;
}

static LLVMValueRef store_lane(emitter *e, const simd_op *op) {
    guest_store(e, op->instruction->access, op->a, lane_of(e, op->b, op->instruction->lane));
    return NULL;
}

typedef struct simd_row {
    simd_rule *rule;
    const char *intrinsic;
    int detail;
    wasm_shape source; /* of the operands, if it is not that of the result */
    bool computes_floats;
} simd_row;

static const simd_row rows[WASM_OPCODE_COUNT] = {
#include "lower/simd.def"
};

/* Applies a rule for floats to one lane at a time. */
static LLVMValueRef by_lanes(emitter *e, simd_rule *rule, const simd_op *op) {
    LLVMValueRef result = NULL;
    for (unsigned i = 0; i < lane_count(op->a); i++) {
        simd_op one = *op;
        one.a = lane_of(e, op->a, i);
        one.b = op->b ? lane_of(e, op->b, i) : NULL;
        one.c = op->c ? lane_of(e, op->c, i) : NULL;
        LLVMValueRef lane = rule(e, &one);
        result = with_lane(e, i ? result : LLVMConstNull(with_lanes(op->type, LLVMTypeOf(lane))), i,
                           lane);
    }
    return result;
}

void lower_simd(emitter *e, const wasm_instruction *instruction) {
    const wasm_opcode_info *info = &wasm_opcodes[instruction->opcode];
    const simd_row *row = &rows[instruction->opcode];
    wasm_shape source = row->source ? row->source : info->shape;
    LLVMValueRef operands[3] = {0};
    for (unsigned i = info->operand_count; i--;)
        operands[i] = info->operands[i] == INGOT_V128 ? to_lanes(e, pop(e), source) : pop(e);
    simd_op op = {
        instruction,     operands[0], operands[1],   operands[2], shape_type(e, info->shape),
        info->is_signed, row->detail, row->intrinsic};
    bool exact_vectors = e->target->vector_unit && !e->target->vectors_flush_to_zero;
    LLVMValueRef result =
        row->computes_floats && !exact_vectors ? by_lanes(e, row->rule, &op) : row->rule(e, &op);
    if (info->result_count)
        push(e, info->results[0] == INGOT_V128 && info->shape ? from_lanes(e, result) : result);
}
