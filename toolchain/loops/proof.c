/* Decides what the test at a loop's entry must show: when the loop ends, that its affine accesses
 * stay inside the memory, and that its other exits are not taken. A bounds check is such an exit,
 * whether Ingot or the guest's own language put it there. */
#include "loops/instruction.h"
#include "loops/loop.h"

/* An affine 32-bit index, zero-extended, plus a constant. */
typedef struct position {
    affine index;
    int64_t offset;
} position;

static bool add_offset(position *sum, LLVMValueRef value) {
    int64_t offset = 0;
    if (!integer_constant(value, &offset) || offset < INT32_MIN || offset > UINT32_MAX)
        return false;
    sum->offset += offset;
    return true;
}

static bool read_position(loop *self, LLVMValueRef value, position *result) {
    if (integer_width(value) == 64 && is_addition(value) &&
        add_offset(result, LLVMGetOperand(value, 1)))
        value = LLVMGetOperand(value, 0);
    if (integer_width(value) == 64 && opcode_of(value) == LLVMZExt)
        value = LLVMGetOperand(value, 0);
    return integer_width(value) == INDEX_BITS && affine_form(self, value, &result->index);
}

static bool is_byte_offset(LLVMValueRef pointer) {
    return opcode_of(pointer) == LLVMGetElementPtr && operand_count(pointer) == 2 &&
           LLVMGetGEPSourceElementType(pointer) ==
               LLVMInt8TypeInContext(LLVMGetValueContext(pointer));
}

/* Whether it is the context or a loaded base, or a phi of nothing else. A phi can also hold an
 * address that an earlier loop computed, some way into the memory. */
static bool is_base(LLVMValueRef pointer) {
    enum { MAX_SOURCES = 64 };
    LLVMValueRef sources[MAX_SOURCES] = {pointer};
    for (unsigned i = 0, count = 1; i < count; i++) {
        if (LLVMIsAArgument(sources[i]) || opcode_of(sources[i]) == LLVMLoad)
            continue;
        if (opcode_of(sources[i]) != LLVMPHI || LLVMCountIncoming(sources[i]) > MAX_SOURCES)
            return false;
        for (unsigned edge = 0; edge < LLVMCountIncoming(sources[i]); edge++) {
            LLVMValueRef source = LLVMGetIncomingValue(sources[i], edge);
            unsigned known = 0;
            while (known < count && sources[known] != source)
                known++;
            if (known == MAX_SOURCES)
                return false;
            sources[known] = source;
            count += known == count;
        }
    }
    return true;
}

/* Returns the memory's base, or NULL unless the pointer is that base plus a position. */
static LLVMValueRef read_address(loop *self, LLVMValueRef access, position *result) {
    LLVMValueRef pointer = accessed_pointer(access);
    bool indexed = false;
    for (; is_byte_offset(pointer); pointer = LLVMGetOperand(pointer, 0)) {
        LLVMValueRef operand = LLVMGetOperand(pointer, 1);
        if (add_offset(result, operand))
            continue;
        if (indexed || LLVMTypeOf(operand) != self->index_type ||
            !read_position(self, operand, result))
            return NULL;
        indexed = true;
    }
    return !node_of(self, pointer) && is_base(pointer) ? pointer : NULL;
}

static void cover(span *indices, int64_t low, int64_t high) {
    indices->low = low < indices->low ? low : indices->low;
    indices->high = high > indices->high ? high : indices->high;
}

/* Adds a position to a span, and makes its offset relative to that span's origin. */
static span *join_span(loop *self, position *member) {
    span *indices = self->spans;
    int64_t distance = 0;
    while (indices < self->spans + self->span_count &&
           !constant_distance(&indices->origin, &member->index, INDEX_BITS, &distance))
        indices++;
    if (indices == self->spans + MAX_SPANS)
        return NULL;
    if (indices == self->spans + self->span_count)
        self->spans[self->span_count++] = (span){.origin = member->index};
    member->offset += distance;
    cover(indices, distance, distance + 1);
    cover(indices, member->offset, 0);
    return indices;
}

static bool place_access(loop *self, node *access) {
    position at = {0};
    LLVMValueRef memory = read_address(self, access->value, &at);
    span *indices = memory ? join_span(self, &at) : NULL;
    if (!indices || (indices->memory && indices->memory != memory))
        return false;
    indices->memory = memory;
    access->place = indices;
    access->offset = at.offset;
    access->size = (unsigned)LLVMStoreSizeOfType(self->layout, accessed_type(access->value));
    cover(indices, at.offset, at.offset + access->size);
    return true;
}

static guard stays_when(const loop_exit *way_out) {
    return (guard){LLVMGetCondition(way_out->branch),
                   LLVMGetSuccessor(way_out->branch, 0) == way_out->outside};
}

static bool read_comparison(loop *self, guard stays, comparison *result) {
    static const struct {
        LLVMIntPredicate negated, swapped;
    } predicates[] = {[0] = {LLVMIntNE, LLVMIntEQ},
                      [LLVMIntNE - LLVMIntEQ] = {LLVMIntEQ, LLVMIntNE},
                      [LLVMIntUGT - LLVMIntEQ] = {LLVMIntULE, LLVMIntULT},
                      [LLVMIntUGE - LLVMIntEQ] = {LLVMIntULT, LLVMIntULE},
                      [LLVMIntULT - LLVMIntEQ] = {LLVMIntUGE, LLVMIntUGT},
                      [LLVMIntULE - LLVMIntEQ] = {LLVMIntUGT, LLVMIntUGE},
                      [LLVMIntSGT - LLVMIntEQ] = {LLVMIntSLE, LLVMIntSLT},
                      [LLVMIntSGE - LLVMIntEQ] = {LLVMIntSLT, LLVMIntSLE},
                      [LLVMIntSLT - LLVMIntEQ] = {LLVMIntSGE, LLVMIntSGT},
                      [LLVMIntSLE - LLVMIntEQ] = {LLVMIntSGT, LLVMIntSGE}};
    LLVMValueRef condition = stays.condition;
    if (opcode_of(condition) != LLVMICmp)
        return false;
    bool swap = is_invariant(self, LLVMGetOperand(condition, 0));
    *result = (comparison){LLVMGetOperand(condition, swap), LLVMGetOperand(condition, !swap),
                           LLVMGetICmpPredicate(condition)};
    if (swap)
        result->predicate = predicates[result->predicate - LLVMIntEQ].swapped;
    if (stays.negated)
        result->predicate = predicates[result->predicate - LLVMIntEQ].negated;
    return is_invariant(self, result->limit);
}

/* Whether the value moves toward the limit by a constant. */
static bool counts(loop *self, const comparison *test) {
    affine form;
    int64_t step = 0;
    if (!affine_form(self, test->value, &form) ||
        !constant_step(&form, integer_width(test->value), &step) || step == 0)
        return false;
    switch (test->predicate) {
    case LLVMIntEQ: return false;
    case LLVMIntNE: return true;
    case LLVMIntULT:
    case LLVMIntULE:
    case LLVMIntSLT:
    case LLVMIntSLE: return step > 0;
    default: return step < 0;
    }
}

/* The last countable exit ends the loop: those before it are more likely to be checks. */
static bool choose_counter(loop *self) {
    for (unsigned i = self->exit_count; i-- > 0;) {
        loop_exit *way_out = &self->exits[i];
        int block = block_index(self, LLVMGetInstructionParent(way_out->branch));
        if (!self->guards[block].condition &&
            read_comparison(self, stays_when(way_out), &self->counter) &&
            counts(self, &self->counter)) {
            way_out->kind = EXIT_COUNTED;
            self->counted_exit = way_out;
            return true;
        }
    }
    return false;
}

/* An index that is always below a limit is also never equal to it. */
static bool add_bound(loop *self, guard stays) {
    comparison test;
    position at = {0};
    if (!read_comparison(self, stays, &test) ||
        (test.predicate != LLVMIntULT && test.predicate != LLVMIntULE &&
         test.predicate != LLVMIntNE) ||
        !read_position(self, test.value, &at))
        return false;
    const span *indices = join_span(self, &at);
    if (!indices)
        return false;
    int64_t reach = at.offset + (test.predicate != LLVMIntULE);
    EACH_OF (known, self->bounds, self->bound_count)
        if (known->indices == indices && known->limit == test.limit) {
            known->reach = reach > known->reach ? reach : known->reach;
            return true;
        }
    self->bounds[self->bound_count++] = (bound){indices, reach, test.limit};
    return true;
}

/* Splits `a && b`, or `!(a || b)`. LLVM merges neighbouring checks into these. */
static bool split(guard whole, guard parts[2]) {
    LLVMValueRef value = whole.condition;
    unsigned second = 1;
    if (opcode_of(value) == LLVMSelect) {
        int64_t other = 0;
        second += whole.negated;
        if (!integer_constant(LLVMGetOperand(value, 3 - second), &other) ||
            (other != 0) != whole.negated)
            return false;
    } else if (opcode_of(value) != (whole.negated ? LLVMOr : LLVMAnd)) {
        return false;
    }
    parts[0] = (guard){LLVMGetOperand(value, 0), whole.negated};
    parts[1] = (guard){LLVMGetOperand(value, second), whole.negated};
    return true;
}

/* NOLINTNEXTLINE(misc-no-recursion): the depth is at most MAX_NODES */
static bool prove(loop *self, guard stays) {
    guard parts[2];
    if (!is_invariant(self, stays.condition) && split(stays, parts))
        return prove(self, parts[0]) && prove(self, parts[1]);
    if (self->check_count == MAX_CHECKS)
        return false;
    if (is_invariant(self, stays.condition))
        self->assumptions[self->assumption_count++] = stays;
    else if (!add_bound(self, stays))
        return false;
    self->check_count++;
    return true;
}

static bool is_straight(loop *self) {
    EACH_EXIT (way_out, self)
        if (way_out->kind == EXIT_KEPT)
            return false;
    int exiting = block_index(self, LLVMGetInstructionParent(self->counted_exit->branch));
    EACH_BODY_NODE (item, self) {
        if (is_speculatable(item->value) || (item->place && opcode_of(item->value) == LLVMLoad))
            continue;
        /* What follows the exit would run once more than it did. */
        int block = block_index(self, LLVMGetInstructionParent(item->value));
        bool always_divides = is_division(item->value) && !self->guards[block].condition;
        if (block > exiting || !(item->place || always_divides))
            return false;
    }
    return !self->tangled;
}

bool plan_proof(loop *self) {
    self->span_count = self->bound_count = self->assumption_count = self->check_count = 0;
    if (!choose_counter(self))
        return false;
    EACH_NODE (item, self)
        if (is_guest_access(self, item->value) && !place_access(self, item) &&
            LLVMGetVolatile(item->value))
            return false;
    EACH_EXIT (way_out, self)
        if (way_out != self->counted_exit && prove(self, stays_when(way_out)))
            way_out->kind = EXIT_RULED_OUT;
    self->straight = is_straight(self);
    return true;
}
