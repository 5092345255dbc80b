/* The operand stack, constants, blocks and traps. */
#include "lower/emitter.h"

#include "lower/ssa.h"

void emitter_resume(emitter *e, unit *u, LLVMValueRef function) {
    *e = (emitter){
        .unit = u,
        .plan = u->plan,
        .module = u->plan->module,
        .target = u->plan->target,
        .ir = u->ir,
        .function = function,
        .context = LLVMGetParam(function, 0),
        .index = WASM_NO_INDEX,
        .reachable = true,
    };
    /* A builder keeps the source line of wherever it was last, perhaps in another function. */
    LLVMSetCurrentDebugLocation2(u->ir, NULL);
    LLVMSetCurrentDebugLocation2(u->aside, NULL);
}

void emitter_begin(emitter *e, unit *u, LLVMValueRef function) {
    emitter_resume(e, u, function);
    LLVMPositionBuilderAtEnd(e->ir, new_block(e));
}

void emitter_end(emitter *e) {
    if (e->ssa)
        ssa_end(e);
    VECTOR_FREE(e->operands);
    VECTOR_FREE(e->operand_types);
    VECTOR_FREE(e->frames);
    map_free(&e->checks);
    map_free(&e->anchors);
    map_free(&e->rethrown);
    map_free(&e->stack_values);
    map_free(&e->inlined_calls);
    arena_free(&e->storage);
}

void push(emitter *e, LLVMValueRef value) {
    VECTOR_RESERVE(e->operand_types, e->operands.count + 1);
    e->operand_types.items[e->operands.count] = 0;
    VECTOR_PUSH(e->operands, value);
}

ingot_type known_type(const emitter *e, size_t depth) {
    return e->operand_types.items[e->operands.count - 1 - depth];
}

LLVMValueRef peek(emitter *e, size_t depth) {
    LLVMValueRef *operand = &e->operands.items[e->operands.count - 1 - depth];
    if (LLVMTypeOf(*operand) == e->unit->i1)
        *operand = LLVMBuildZExt(e->ir, *operand, e->unit->i32, "");
    return *operand;
}

LLVMValueRef pop(emitter *e) {
    LLVMValueRef value = peek(e, 0);
    e->operands.count--;
    return value;
}

LLVMValueRef pop_condition(emitter *e) {
    LLVMValueRef value = VECTOR_POP(e->operands);
    return LLVMTypeOf(value) == e->unit->i1 ? value : LLVMBuildIsNotNull(e->ir, value, "");
}

LLVMValueRef *pop_many(emitter *e, size_t count) {
    VECTOR_RESERVE(e->operands, (size_t)1);
    for (size_t depth = 0; depth < count; depth++)
        peek(e, depth);
    e->operands.count -= count;
    return e->operands.items + e->operands.count;
}

LLVMValueRef constant_i32(const emitter *e, uint32_t value) {
    return LLVMConstInt(e->unit->i32, value, false);
}

LLVMValueRef constant_i64(const emitter *e, uint64_t value) {
    return LLVMConstInt(e->unit->i64, value, false);
}

LLVMValueRef constant_word(const emitter *e, uint64_t value) {
    return splat_integer(e->unit->word, value);
}

LLVMTypeRef with_lanes(LLVMTypeRef type, LLVMTypeRef lane) {
    return lane_type(type) != type ? LLVMVectorType(lane, LLVMGetVectorSize(type)) : lane;
}

static LLVMValueRef splat(LLVMTypeRef type, LLVMValueRef lane) {
    if (lane_type(type) == type)
        return lane;
    LLVMValueRef lanes[sizeof(ingot_v128)];
    unsigned count = LLVMGetVectorSize(type);
    for (unsigned i = 0; i < count; i++)
        lanes[i] = lane;
    return LLVMConstVector(lanes, count);
}

LLVMValueRef splat_integer(LLVMTypeRef type, uint64_t value) {
    unsigned width = LLVMGetIntTypeWidth(lane_type(type));
    if (width < 64)
        value &= (UINT64_C(1) << width) - 1;
    return splat(type, LLVMConstInt(lane_type(type), value, false));
}

LLVMValueRef splat_real(LLVMTypeRef type, double value) {
    return splat(type, LLVMConstReal(lane_type(type), value));
}

LLVMValueRef resize(emitter *e, LLVMValueRef value, LLVMTypeRef type) {
    return LLVMBuildIntCast2(e->ir, value, type, false, "");
}

LLVMValueRef compare(emitter *e, LLVMIntPredicate predicate, LLVMValueRef a, LLVMValueRef b) {
    return LLVMBuildICmp(e->ir, predicate, a, b, "");
}

LLVMValueRef call_simple_intrinsic(emitter *e, const char *name, LLVMValueRef *arguments,
                                   unsigned count) {
    LLVMTypeRef type = LLVMTypeOf(arguments[0]);
    return build_intrinsic(e->ir, name, &type, 1, arguments, count);
}

LLVMBasicBlockRef new_block(emitter *e) {
    return LLVMAppendBasicBlockInContext(e->unit->context, e->function, "");
}

void enter_block(emitter *e, LLVMBasicBlockRef block) {
    LLVMMoveBasicBlockAfter(block, LLVMGetInsertBlock(e->ir));
    LLVMPositionBuilderAtEnd(e->ir, block);
    e->reachable = true;
}

void branch_rarely(emitter *e, LLVMValueRef condition, LLVMBasicBlockRef rare) {
    LLVMBasicBlockRef usual = new_block(e);
    LLVMSetMetadata(LLVMBuildCondBr(e->ir, condition, rare, usual), e->unit->weights_kind,
                    e->unit->unlikely);
    enter_block(e, usual);
}

LLVMValueRef merge(emitter *e, LLVMValueRef a, LLVMBasicBlockRef from_a, LLVMValueRef b,
                   LLVMBasicBlockRef from_b) {
    LLVMValueRef phi = LLVMBuildPhi(e->ir, LLVMTypeOf(a), "");
    LLVMAddIncoming(phi, (LLVMValueRef[]){a, b}, (LLVMBasicBlockRef[]){from_a, from_b}, 2);
    return phi;
}

void trap_with(emitter *e, LLVMValueRef status) {
    BUILTIN(e, trap, status);
    LLVMBuildUnreachable(e->ir);
    e->reachable = false;
}

emitter aside_at(const emitter *e, LLVMBasicBlockRef block) {
    emitter aside = *e;
    aside.ir = e->unit->aside;
    LLVMPositionBuilderAtEnd(aside.ir, block);
    LLVMSetCurrentDebugLocation2(aside.ir, LLVMGetCurrentDebugLocation2(e->ir));
    return aside;
}

LLVMBasicBlockRef trap_block(emitter *e, ingot_status trap) {
    if (!e->traps[trap]) {
        e->traps[trap] = new_block(e);
        emitter aside = aside_at(e, e->traps[trap]);
        trap_with(&aside, constant_i32(e, (uint32_t)trap));
    }
    return e->traps[trap];
}

void trap_if(emitter *e, LLVMValueRef condition, ingot_status trap) {
    if (LLVMIsNull(condition))
        return;
    /* Checks of memory may be merged, as nothing tells one of their traps from another. */
    e->epoch += trap != INGOT_TRAP_MEMORY_BOUNDS;
    branch_rarely(e, condition, trap_block(e, trap));
}

void trap_now(emitter *e, ingot_status trap) {
    LLVMBuildBr(e->ir, trap_block(e, trap));
    e->reachable = false;
}
