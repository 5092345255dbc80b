/* Type tests. One against a defined type is a range test on the address of the type's record; only
 * a record of another module's goes to the runtime. */
#include "lower/heap.h"

/* The two ways out of a test. */
typedef struct verdicts {
    LLVMBasicBlockRef yes, no;
} verdicts;

static void leave_if(emitter *e, LLVMValueRef condition, LLVMBasicBlockRef exit) {
    LLVMBasicBlockRef next = new_block(e);
    LLVMBuildCondBr(e->ir, condition, exit, next);
    enter_block(e, next);
}

static LLVMValueRef low_bits(emitter *e, LLVMValueRef reference, uint64_t mask) {
    return LLVMBuildAnd(e->ir, LLVMBuildPtrToInt(e->ir, reference, e->unit->word, ""),
                        constant_word(e, mask), "");
}

static LLVMValueRef record_in(emitter *e, LLVMValueRef header) {
    return LLVMBuildIntToPtr(e->ir, low_bits(e, header, ~(uint64_t)INGOT_HEADER_BITS),
                             e->unit->pointer, "");
}

static void define_foreign_test(emitter *e, uint32_t unused) {
    (void)unused;
    add_attribute(e->function, "noinline");
    LLVMValueRef verdict = BUILTIN(e, is_subtype, record_in(e, LLVMGetParam(e->function, 1)),
                                   LLVMGetParam(e->function, 2));
    LLVMBuildRet(e->ir, LLVMBuildIsNotNull(e->ir, verdict, ""));
}

static LLVMValueRef test_foreign_type(emitter *e, LLVMValueRef header, uint32_t type_index) {
    unit *u = e->unit;
    LLVMTypeRef types[] = {u->pointer, u->pointer, u->pointer};
    LLVMValueRef helper = helper_function(u, "foreign_test", 0,
                                          LLVMFunctionType(u->i1, types, COUNT_OF(types), false),
                                          define_foreign_test);
    return call_rarely(e, helper,
                       (LLVMValueRef[]){e->context, header, type_address(u, type_index)});
}

/* A header's own bits stay within its type's record, so they do not disturb the test. */
static void test_defined_type(emitter *e, LLVMValueRef header, uint32_t type_index, verdicts to) {
    const plan *p = e->plan;
    leave_if(e, is_among_types(e, header, type_index, p->types[type_index].family_size), to.yes);
    if (p->closed) {
        LLVMBuildBr(e->ir, to.no);
        return;
    }
    LLVMBasicBlockRef foreign = new_block(e);
    LLVMValueRef is_own =
        is_among_types(e, header, p->distinct_types.items[0], p->distinct_types.count);
    branch_rarely(e, LLVMBuildNot(e->ir, is_own, ""), foreign);
    LLVMBuildBr(e->ir, to.no);
    enter_block(e, foreign);
    LLVMBuildCondBr(e->ir, test_foreign_type(e, header, type_index), to.yes, to.no);
}

static bool is_aggregate(ingot_type type) {
    return ingot_type_code(type) == INGOT_STRUCT || ingot_type_code(type) == INGOT_ARRAY;
}

static void test_object(emitter *e, LLVMValueRef reference, ingot_type source, ingot_type type,
                        verdicts to) {
    if (!is_aggregate(source))
        leave_if(e, LLVMBuildIsNotNull(e->ir, low_bits(e, reference, INGOT_REF_TAG_MASK), ""),
                 to.no);
    LLVMValueRef header = read_header(e, reference);
    if (type & INGOT_DEFINED) {
        test_defined_type(e, header, ingot_type_index(type), to);
        return;
    }
    LLVMValueRef form =
        load_from(e, REGION_FIXED, e->unit->i8,
                  offset_by(e, record_in(e, header), e->plan->layout.type_info.form.offset));
    LLVMBuildCondBr(e->ir,
                    compare(e, LLVMIntEQ, form, splat_integer(e->unit->i8, ingot_type_code(type))),
                    to.yes, to.no);
}

/* For a type that the reference's own bits settle. It is not null. */
static LLVMValueRef has_abstract_type(emitter *e, LLVMValueRef reference, ingot_type type) {
    switch (ingot_type_code(type)) {
    case INGOT_I31: return LLVMBuildIsNotNull(e->ir, low_bits(e, reference, INGOT_REF_I31), "");
    case INGOT_EQ:
        return compare(e, LLVMIntNE, low_bits(e, reference, INGOT_REF_TAG_MASK),
                       constant_word(e, INGOT_REF_HOST));
    default: return LLVMConstInt(e->unit->i1, ingot_type_code(type) == wasm_top_type(type), false);
    }
}

static void test_reference(emitter *e, const wasm_instruction *cast, verdicts to) {
    LLVMValueRef reference = peek(e, 0);
    ingot_type type = cast->type, source = known_type(e, 0);
    if (!source && wasm_opcodes[cast->opcode].immediate == WASM_IMMEDIATE_CAST)
        source = cast->source_type;
    if (!source || (source & INGOT_NULLABLE))
        leave_if(e, LLVMBuildIsNull(e->ir, reference, ""), type & INGOT_NULLABLE ? to.yes : to.no);
    if (is_aggregate(type))
        test_object(e, reference, source, type, to);
    else if (type & INGOT_DEFINED)
        test_defined_type(e,
                          load_field(e, reference, e->plan->layout.function.type, e->unit->pointer),
                          ingot_type_index(type), to);
    else
        LLVMBuildCondBr(e->ir, has_abstract_type(e, reference, type), to.yes, to.no);
}

LLVMValueRef reference_matches(emitter *e, const wasm_instruction *cast) {
    verdicts to = {new_block(e), new_block(e)};
    LLVMBasicBlockRef done = new_block(e);
    test_reference(e, cast, to);
    enter_block(e, to.yes);
    LLVMBuildBr(e->ir, done);
    enter_block(e, to.no);
    LLVMBuildBr(e->ir, done);
    enter_block(e, done);
    return merge(e, LLVMConstAllOnes(e->unit->i1), to.yes, LLVMConstNull(e->unit->i1), to.no);
}

void lower_cast(emitter *e, const wasm_instruction *instruction) {
    if (instruction->opcode == OP_REF_TEST || instruction->opcode == OP_REF_TEST_NULL) {
        LLVMValueRef matches = reference_matches(e, instruction);
        pop(e);
        push(e, matches);
        return;
    }
    verdicts to = {new_block(e), trap_block(e, INGOT_TRAP_CAST)};
    test_reference(e, instruction, to);
    enter_block(e, to.yes);
}
