/* Each value is followed backwards from its uses to its definition. */
#include "lower/liveness.h"

/* A step is a block that a value is followed through. Each value may take a few; beyond those, all
 * share an allowance that grows with the function. */
enum {
    STEPS_PER_VALUE = 32,
    STEPS_PER_INSTRUCTION = 16,
    STEPS_PER_FUNCTION = 4096,
    STEPS_PER_SAFEPOINT = 8
};

typedef struct block_facts {
    LLVMBasicBlockRef block;
    size_t first_safepoint, end_safepoint;
    const traced_value *visitor; /* the last value found to be live here */
    size_t next_safepoint;       /* the first that it has not been found to reach */
} block_facts;

typedef struct finder {
    const unit *unit;
    liveness found;
    map blocks, values;
    size_t allowance;
    /* For the value in hand: */
    size_t steps;
    VECTOR(block_facts *) entered;
    VECTOR(size_t) crossed;
} finder;

unsigned member_count(LLVMTypeRef type) {
    switch (LLVMGetTypeKind(type)) {
    case LLVMStructTypeKind: return LLVMCountStructElementTypes(type);
    case LLVMVectorTypeKind: return LLVMGetVectorSize(type);
    default: return 0;
    }
}

LLVMTypeRef member_type(LLVMTypeRef type, unsigned index) {
    return LLVMGetTypeKind(type) == LLVMStructTypeKind ? LLVMStructGetTypeAtIndex(type, index)
                                                       : LLVMGetElementType(type);
}

unsigned reference_count(const unit *u, LLVMTypeRef type) {
    unsigned count = type == u->reference;
    for (unsigned i = member_count(type); i-- > 0;)
        count += member_type(type, i) == u->reference;
    return count;
}

/* Nothing of the caller's outlives a jump, and a call that never returns has no need of roots. */
static bool can_collect(LLVMValueRef instruction) {
    if (!is_real_call(instruction) || is_jump(instruction))
        return false;
    LLVMValueRef callee = LLVMGetCalledValue(instruction);
    return !(LLVMIsAFunction(callee) && has_text_attribute(callee, NEVER_COLLECTS)) &&
           !has_text_attribute(instruction, NEVER_COLLECTS);
}

static block_facts *facts_of(finder *f, LLVMBasicBlockRef block) {
    block_facts *facts = map_get(&f->blocks, map_address(block));
    if (!facts) {
        facts = ARENA_NEW(&f->found.storage, block_facts, 1);
        facts->block = block;
        map_put(&f->blocks, map_address(block), facts);
    }
    return facts;
}

/* An address inside an object is made just before its one use, so it is never held. */
static void note_value(finder *f, LLVMValueRef value, block_facts *block, size_t position) {
    if (!reference_count(f->unit, LLVMTypeOf(value)) || LLVMIsAGetElementPtrInst(value))
        return;
    traced_value *traced = ARENA_NEW(&f->found.storage, traced_value, 1);
    *traced = (traced_value){.value = value, .block = block, .position = position};
    VECTOR_PUSH(f->found.values, traced);
    map_put(&f->values, map_address(value), traced);
}

static void note_definitions(finder *f, LLVMValueRef function) {
    size_t position = 0;
    EACH_PARAMETER (p, function)
        note_value(f, p, facts_of(f, LLVMGetEntryBasicBlock(function)), position);
    EACH_BLOCK (b, function) {
        block_facts *block = facts_of(f, b);
        block->first_safepoint = f->found.safepoints.count;
        EACH_INSTRUCTION (i, b) {
            note_value(f, i, block, ++position);
            if (can_collect(i))
                VECTOR_PUSH(f->found.safepoints, (safepoint){.call = i, .position = position});
        }
        block->end_safepoint = f->found.safepoints.count;
    }
    f->allowance = STEPS_PER_FUNCTION + (position * STEPS_PER_INSTRUCTION);
}

static void note_operands(finder *f, LLVMValueRef user, block_facts *block, size_t position) {
    for (unsigned i = 0; i < operand_count(user); i++) {
        traced_value *traced = map_get(&f->values, map_address(LLVMGetOperand(user, i)));
        if (traced && LLVMIsAPHINode(user))
            VECTOR_PUSH(traced->uses,
                        (value_use){user, i, facts_of(f, LLVMGetIncomingBlock(user, i)), SIZE_MAX});
        else if (traced)
            VECTOR_PUSH(traced->uses, (value_use){user, i, block, position});
    }
}

static void note_uses(finder *f, LLVMValueRef function) {
    size_t position = 0;
    EACH_BLOCK (b, function)
        EACH_INSTRUCTION (i, b)
            note_operands(f, i, facts_of(f, b), ++position);
}

static bool is_over_budget(const finder *f) {
    return f->steps > STEPS_PER_VALUE + f->allowance;
}

static size_t first_safepoint_after(const finder *f, const block_facts *block, size_t position) {
    size_t low = block->first_safepoint, high = block->end_safepoint;
    while (low < high) {
        size_t middle = low + ((high - low) / 2);
        if (f->found.safepoints.items[middle].position <= position)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Notes that the value is live in the block up to `position`. */
static void reach(finder *f, const traced_value *traced, block_facts *block, size_t position) {
    if (block->visitor != traced) {
        block->visitor = traced;
        block->next_safepoint =
            first_safepoint_after(f, block, block == traced->block ? traced->position : 0);
        if (block != traced->block)
            VECTOR_PUSH(f->entered, block);
    }
    for (; block->next_safepoint < block->end_safepoint && !is_over_budget(f) &&
           f->found.safepoints.items[block->next_safepoint].position < position;
         block->next_safepoint++) {
        VECTOR_PUSH(f->crossed, block->next_safepoint);
        f->steps += STEPS_PER_SAFEPOINT;
    }
}

static void follow(finder *f, traced_value *traced) {
    f->steps = f->entered.count = f->crossed.count = 0;
    VECTOR_EACH (use, traced->uses)
        reach(f, traced, use->block, use->position);
    while (f->entered.count && !is_over_budget(f)) {
        LLVMValueRef label = LLVMBasicBlockAsValue(VECTOR_POP(f->entered)->block);
        for (LLVMUseRef edge = LLVMGetFirstUse(label); edge && !is_over_budget(f);
             edge = LLVMGetNextUse(edge), f->steps++)
            reach(f, traced, facts_of(f, LLVMGetInstructionParent(LLVMGetUser(edge))), SIZE_MAX);
    }
    if (is_over_budget(f)) {
        traced->held = HELD_THROUGHOUT;
        f->allowance = 0;
        return;
    }
    f->allowance -= f->steps > STEPS_PER_VALUE ? f->steps - STEPS_PER_VALUE : 0;
    traced->held = f->crossed.count ? HELD_AT_SAFEPOINTS : HELD_NEVER;
    VECTOR_EACH (index, f->crossed)
        VECTOR_PUSH(f->found.safepoints.items[*index].held, traced);
}

static bool has_references(const unit *u, LLVMValueRef function) {
    EACH_PARAMETER (p, function)
        if (LLVMTypeOf(p) == u->reference)
            return true;
    EACH_BLOCK (b, function)
        EACH_INSTRUCTION (i, b)
            if (reference_count(u, LLVMTypeOf(i)))
                return true;
    return false;
}

liveness find_liveness(const unit *u, LLVMValueRef function) {
    finder f = {.unit = u};
    if (has_references(u, function))
        note_definitions(&f, function);
    if (f.found.safepoints.count) {
        note_uses(&f, function);
        VECTOR_EACH (traced, f.found.values)
            follow(&f, *traced);
    }
    map_free(&f.blocks);
    map_free(&f.values);
    VECTOR_FREE(f.entered);
    VECTOR_FREE(f.crossed);
    return f.found;
}

void liveness_free(liveness *found) {
    VECTOR_EACH (traced, found->values)
        VECTOR_FREE((*traced)->uses);
    VECTOR_EACH (point, found->safepoints)
        VECTOR_FREE(point->held);
    VECTOR_FREE(found->values);
    VECTOR_FREE(found->safepoints);
    arena_free(&found->storage);
}
