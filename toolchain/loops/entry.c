/* Emits the test at a loop's entry. Its first part is all that a short loop pays for.
 *
 * The test computes values that the loop might never have used, and those may be poison. So each
 * is frozen once, and the test and the fast copy share the frozen value. */
#include "loops/instruction.h"
#include "loops/loop.h"

/* NOLINTNEXTLINE(misc-no-recursion): the depth is at most MAX_NODES */
LLVMValueRef hoist(loop *self, LLVMValueRef value) {
    node *inside = node_of(self, value);
    if (!inside)
        return value;
    if (!inside->hoisted) {
        LLVMValueRef operands[MAX_OPERANDS];
        for (unsigned i = 0; i < operand_count(value); i++)
            operands[i] = hoist(self, LLVMGetOperand(value, i));
        inside->hoisted = insert_copy(self->builder, value, operands);
    }
    return inside->hoisted;
}

static LLVMValueRef freeze(loop *self, LLVMValueRef value) {
    return LLVMIsAConstantInt(value) ? value : LLVMBuildFreeze(self->builder, value, "");
}

static LLVMValueRef plus(loop *self, LLVMValueRef value, int64_t constant) {
    LLVMValueRef addend = make_integer(LLVMTypeOf(value), (uint64_t)constant);
    return LLVMBuildAdd(self->builder, value, addend, "");
}

static LLVMValueRef emit_linear(loop *self, const linear *form, LLVMTypeRef type) {
    LLVMBuilderRef b = self->builder;
    LLVMValueRef sum = make_integer(type, form->constant);
    EACH_OF (term, form->terms, form->count) {
        LLVMValueRef value = LLVMBuildTruncOrBitCast(b, hoist(self, term->value), type, "");
        sum = LLVMBuildAdd(b, LLVMBuildMul(b, value, make_integer(type, term->scale), ""), sum, "");
    }
    return freeze(self, sum);
}

static void emit_affine(loop *self, node *item) {
    if (item->first)
        return;
    item->first = emit_linear(self, &item->form.first, LLVMTypeOf(item->value));
    item->step = emit_linear(self, &item->form.step, LLVMTypeOf(item->value));
}

static bool admits_equal(LLVMIntPredicate predicate) {
    return predicate == LLVMIntULE || predicate == LLVMIntUGE || predicate == LLVMIntSLE ||
           predicate == LLVMIntSGE;
}

static LLVMTypeRef wide_type(const loop *self) {
    return LLVMInt64TypeInContext(LLVMGetTypeContext(self->index_type));
}

static bool counts_up(const node *counter) {
    return LLVMConstIntGetSExtValue(counter->step) > 0;
}

static LLVMValueRef stride_of(const node *counter) {
    return counts_up(counter) ? counter->step : LLVMConstNeg(counter->step);
}

/* From the counter's first value to the furthest at which the loop goes on, if it does not wrap. */
static LLVMValueRef emit_distance(loop *self, const node *counter) {
    LLVMValueRef limit = self->counter.limit;
    LLVMValueRef distance = counts_up(counter)
                                ? LLVMBuildSub(self->builder, limit, counter->first, "")
                                : LLVMBuildSub(self->builder, counter->first, limit, "");
    return admits_equal(self->counter.predicate) ? distance : plus(self, distance, -1);
}

LLVMValueRef emit_length_test(loop *self, uint64_t least) {
    node *counter = node_of(self, self->counter.value);
    emit_affine(self, counter);
    self->counter.limit = freeze(self, hoist(self, self->counter.limit));
    uint64_t enough = (least - 2) * LLVMConstIntGetZExtValue(stride_of(counter));
    return LLVMBuildICmp(self->builder, LLVMIntUGE, emit_distance(self, counter),
                         make_integer(LLVMTypeOf(counter->value), enough), "");
}

static void require(loop *self, LLVMValueRef *all, LLVMValueRef condition) {
    *all = LLVMBuildAnd(self->builder, condition, *all, "");
}

/* Emits `last`, the iteration in which the counter reaches its limit. That is wrong if the counter
 * starts past the limit, steps over it, or wraps. And it must be small enough that no count of
 * turns and no distance travelled can overflow. */
static LLVMValueRef emit_counter_test(loop *self) {
    LLVMBuilderRef b = self->builder;
    const comparison *test = &self->counter;
    const node *counter = node_of(self, test->value);
    LLVMValueRef steps = LLVMBuildUDiv(b, emit_distance(self, counter), stride_of(counter), "");
    steps = LLVMBuildZExtOrBitCast(b, steps, wide_type(self), "");
    self->last = plus(self, steps, 1);
    LLVMValueRef most = make_integer(wide_type(self), INT32_MAX / self->turns - 2);
    LLVMValueRef all = LLVMBuildICmp(b, LLVMIntULT, steps, most, "");

    LLVMValueRef last = LLVMBuildTruncOrBitCast(b, self->last, LLVMTypeOf(test->value), "");
    LLVMValueRef end =
        LLVMBuildAdd(b, counter->first, LLVMBuildMul(b, last, counter->step, ""), "");
    require(self, &all, LLVMBuildICmp(b, test->predicate, counter->first, test->limit, ""));
    require(self, &all,
            LLVMBuildNot(b, LLVMBuildICmp(b, test->predicate, end, test->limit, ""), ""));
    return all;
}

static LLVMValueRef emit_at_most(loop *self, LLVMValueRef value, LLVMValueRef limit) {
    limit = LLVMBuildZExtOrBitCast(self->builder, limit, wide_type(self), "");
    return LLVMBuildICmp(self->builder, LLVMIntULE, value, limit, "");
}

/* In 64 bits nothing here overflows. If the span's lowest and highest positions are in range, so
 * are all between, and 32-bit arithmetic gives the same ones. */
static void emit_span(loop *self, span *indices, LLVMValueRef length, LLVMValueRef *all) {
    LLVMBuilderRef b = self->builder;
    LLVMContextRef context = LLVMGetTypeContext(self->index_type);
    LLVMTypeRef narrow = LLVMIntTypeInContext(context, INDEX_BITS);
    LLVMTypeRef wide = wide_type(self);
    LLVMValueRef zero = LLVMConstNull(wide);
    LLVMValueRef start =
        LLVMBuildZExt(b, emit_linear(self, &indices->origin.first, narrow), wide, "");
    LLVMValueRef step =
        LLVMBuildSExt(b, emit_linear(self, &indices->origin.step, narrow), wide, "");
    LLVMValueRef end = LLVMBuildAdd(b, start, LLVMBuildMul(b, step, self->last, ""), "");
    LLVMValueRef down = LLVMBuildICmp(b, LLVMIntSLT, step, zero, "");
    indices->begin = plus(self, LLVMBuildSelect(b, down, end, start, ""), indices->low);
    LLVMValueRef highest = LLVMBuildSelect(b, down, start, end, "");

    indices->end = plus(self, highest, indices->high);

    require(self, all, LLVMBuildICmp(b, LLVMIntSGE, indices->begin, zero, ""));
    LLVMValueRef room = indices->memory ? length : make_integer(wide, UINT64_C(1) << INDEX_BITS);
    require(self, all, emit_at_most(self, indices->end, room));
    EACH_OF (check, self->bounds, self->bound_count)
        if (check->indices == indices) {
            LLVMValueRef limit = freeze(self, hoist(self, check->limit));
            require(self, all, emit_at_most(self, plus(self, highest, check->reach), limit));
        }

    if (indices->memory) {
        LLVMValueRef offset =
            LLVMBuildTruncOrBitCast(b, plus(self, start, indices->low), self->index_type, "");
        indices->pointer =
            LLVMBuildGEP2(b, LLVMInt8TypeInContext(context), indices->memory, &offset, 1, "");
        indices->step = LLVMBuildTruncOrBitCast(b, step, self->index_type, "");
    }
}

static void emit_apart(loop *self, LLVMValueRef *all) {
    for (unsigned i = 0; i < self->span_count; i++)
        for (unsigned j = 0; j < i; j++) {
            const span *a = &self->spans[i];
            const span *b = &self->spans[j];
            if (self->apart[i][j] || self->apart[j][i])
                require(self, all,
                        LLVMBuildOr(self->builder, emit_at_most(self, a->end, b->begin),
                                    emit_at_most(self, b->end, a->begin), ""));
        }
}

LLVMValueRef emit_range_test(loop *self) {
    LLVMBuilderRef b = self->builder;
    LLVMValueRef all = emit_counter_test(self);
    LLVMValueRef length = self->options->memory_length(self->options->context, b);
    EACH_OF (indices, self->spans, self->span_count)
        emit_span(self, indices, length, &all);
    emit_apart(self, &all);
    EACH_OF (assumed, self->assumptions, self->assumption_count) {
        LLVMValueRef condition = freeze(self, hoist(self, assumed->condition));
        require(self, &all, assumed->negated ? LLVMBuildNot(b, condition, "") : condition);
    }
    EACH_NODE (item, self)
        if (item->kind == NODE_AFFINE)
            emit_affine(self, item);
    return all;
}
