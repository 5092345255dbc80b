/* Sorts a loop's instructions into invariant, affine and varying. All arithmetic here wraps, as
 * the guest's does: a form says nothing about overflow, which the test at entry rules out. */
#include "loops/instruction.h"
#include "loops/loop.h"

static int64_t sign_extend(uint64_t bits, unsigned width) {
    return (int64_t)(bits << (64 - width)) >> (64 - width);
}

/* sum += scale * addend. False if the sum has too many terms. */
static bool add_linear(linear *sum, const linear *addend, uint64_t scale) {
    sum->constant += scale * addend->constant;
    EACH_OF (term, addend->terms, addend->count) {
        unsigned i = 0;
        while (i < sum->count && sum->terms[i].value != term->value)
            i++;
        if (i == MAX_TERMS)
            return false;
        if (i == sum->count)
            sum->terms[sum->count++] = (struct term){term->value, 0};
        sum->terms[i].scale += scale * term->scale;
        if (sum->terms[i].scale == 0)
            sum->terms[i] = sum->terms[--sum->count];
    }
    return true;
}

static bool add_affine(affine *sum, const affine *addend, uint64_t scale) {
    return add_linear(&sum->first, &addend->first, scale) &&
           add_linear(&sum->step, &addend->step, scale);
}

static linear single_term(LLVMValueRef value) {
    return (linear){.count = 1, .terms = {{value, 1}}};
}

/* Looks through one constant addition, so that `p` and `p + 8` are seen to be neighbours. */
static linear invariant_form(LLVMValueRef value) {
    int64_t constant = 0;
    if (integer_constant(value, &constant))
        return (linear){.constant = (uint64_t)constant};
    bool offset = is_addition(value) && integer_constant(LLVMGetOperand(value, 1), &constant);
    linear form = single_term(offset ? LLVMGetOperand(value, 0) : value);
    form.constant = (uint64_t)constant;
    return form;
}

bool is_invariant(loop *self, LLVMValueRef value) {
    const node *inside = node_of(self, value);
    return !inside || inside->kind == NODE_INVARIANT;
}

bool affine_form(loop *self, LLVMValueRef value, affine *form) {
    if (!integer_width(value))
        return false;
    if (is_invariant(self, value)) {
        *form = (affine){.first = invariant_form(value)};
        return true;
    }
    const node *inside = node_of(self, value);
    *form = inside->form;
    return inside->kind == NODE_AFFINE;
}

bool constant_distance(const affine *a, const affine *b, unsigned width, int64_t *distance) {
    affine difference = *b;
    int64_t drift = 0;
    if (!add_affine(&difference, a, UINT64_MAX) || difference.first.count ||
        !constant_step(&difference, width, &drift) || drift)
        return false;
    *distance = sign_extend(difference.first.constant, width);
    return true;
}

bool constant_step(const affine *form, unsigned width, int64_t *step) {
    *step = sign_extend(form->step.constant, width);
    return form->step.count == 0;
}

static bool add_operand(loop *self, node *sum, unsigned index, uint64_t scale) {
    affine operand;
    return affine_form(self, LLVMGetOperand(sum->value, index), &operand) &&
           add_affine(&sum->form, &operand, scale);
}

static bool derive_form(loop *self, node *result) {
    LLVMValueRef value = result->value;
    int64_t constant = 0;
    bool by_constant =
        LLVMIsABinaryOperator(value) && integer_constant(LLVMGetOperand(value, 1), &constant);
    result->form = (affine){0};
    if (is_addition(value))
        return add_operand(self, result, 0, 1) && add_operand(self, result, 1, 1);
    switch (opcode_of(value)) {
    case LLVMTrunc: return add_operand(self, result, 0, 1);
    case LLVMSub:
        return add_operand(self, result, 0, 1) && add_operand(self, result, 1, UINT64_MAX);
    case LLVMMul: return by_constant && add_operand(self, result, 0, (uint64_t)constant);
    case LLVMShl:
        return by_constant && (uint64_t)constant < integer_width(value) &&
               add_operand(self, result, 0, UINT64_C(1) << constant);
    case LLVMXor: /* ~x is -1 - x */
        result->form.first.constant = UINT64_MAX;
        return by_constant && constant == -1 && add_operand(self, result, 0, UINT64_MAX);
    default: return false;
    }
}

static bool has_invariant_operands(loop *self, LLVMValueRef instruction) {
    for (unsigned i = 0; i < operand_count(instruction); i++)
        if (!is_invariant(self, LLVMGetOperand(instruction, i)))
            return false;
    return true;
}

static void classify_body(loop *self) {
    EACH_BODY_NODE (item, self) {
        if (is_speculatable(item->value) && has_invariant_operands(self, item->value))
            item->kind = NODE_INVARIANT;
        else if (integer_width(item->value) > 1 && derive_form(self, item))
            item->kind = NODE_AFFINE;
        else
            item->kind = NODE_VARYING;
    }
}

/* With every phi standing for itself, an induction's next value is itself plus invariants. */
static bool find_step(loop *self, node *phi) {
    affine next;
    linear itself = single_term(phi->value);
    if (phi->kind != NODE_AFFINE || !affine_form(self, next_value(self, phi->value), &next) ||
        !add_linear(&next.first, &itself, UINT64_MAX))
        return false;
    EACH_OF (term, next.first.terms, next.first.count)
        if (!is_invariant(self, term->value))
            return false;
    phi->form.step = next.first;
    return true;
}

void classify_nodes(loop *self) {
    EACH_HEADER_PHI (phi, self) {
        phi->kind = integer_width(phi->value) > 1 ? NODE_AFFINE : NODE_VARYING;
        phi->form = (affine){.first = single_term(phi->value)};
    }
    classify_body(self);
    EACH_HEADER_PHI (phi, self)
        phi->kind = find_step(self, phi) ? NODE_AFFINE : NODE_VARYING;
    EACH_HEADER_PHI (phi, self)
        phi->form.first = invariant_form(entry_value(self, phi->value));
    classify_body(self);
}

/* An integer's largest magnitude, as far as it is easily seen. The aim is `n & 3` and its
 * multiples, which count the iterations that unrolling left over. */
static uint64_t magnitude(LLVMValueRef value) {
    int64_t constant = 0;
    uint64_t scale = 1;
    if (opcode_of(value) == LLVMShl && integer_constant(LLVMGetOperand(value, 1), &constant)) {
        scale <<= (uint64_t)constant % INDEX_BITS;
        value = LLVMGetOperand(value, 0);
    }
    bool masked = opcode_of(value) == LLVMAnd &&
                  integer_constant(LLVMGetOperand(value, 1), &constant) && constant >= 0;
    return masked ? (uint64_t)constant * scale : UINT32_MAX;
}

static uint64_t absolute(int64_t value) {
    return value < 0 ? -(uint64_t)value : (uint64_t)value;
}

uint64_t most_iterations(loop *self) {
    unsigned width = integer_width(self->counter.value);
    affine distance;
    affine limit;
    int64_t step = 0;
    if (!affine_form(self, self->counter.value, &distance) ||
        !affine_form(self, self->counter.limit, &limit) ||
        !constant_step(&distance, width, &step) || step == 0 ||
        !add_linear(&distance.first, &limit.first, UINT64_MAX))
        return UINT32_MAX;
    uint64_t most = absolute(sign_extend(distance.first.constant, width));
    EACH_OF (term, distance.first.terms, distance.first.count)
        most += absolute(sign_extend(term->scale, width)) * magnitude(term->value);
    return most / absolute(step) + 1;
}
