/* Calls and returns in the module's own convention. docs/architecture.md describes it. */
#include "lower/boundary.h"
#include "lower/control.h"

static LLVMValueRef as_passed(emitter *e, LLVMValueRef value, ingot_type type) {
    return LLVMBuildBitCast(e->ir, value, passed_type(e->unit, type), "");
}

static void push_passed(emitter *e, LLVMValueRef value, ingot_type type) {
    push(e, LLVMBuildBitCast(e->ir, value, llvm_type(e->unit, type), ""));
}

void push_parameters(emitter *e, uint32_t type_index) {
    wasm_signature signature = wasm_type_signature(e->module, type_index);
    for (uint32_t i = 0; i < signature.param_count; i++)
        push_passed(e, LLVMGetParam(e->function, 1 + i), signature.params[i]);
}

void return_results(emitter *e, uint32_t type_index) {
    wasm_signature signature = wasm_type_signature(e->module, type_index);
    LLVMValueRef *results = pop_many(e, signature.result_count);
    for (uint32_t i = 0; i < signature.result_count; i++)
        results[i] = LLVMBuildBitCast(e->ir, results[i], result_type(e->unit, signature, i), "");
    if (signature.result_count > 1)
        LLVMBuildAggregateRet(e->ir, results, signature.result_count);
    else
        LLVMBuildRet(e->ir, signature.result_count ? results[0] : NULL);
    e->reachable = false;
}

void return_pending(emitter *e) {
    LLVMTypeRef returned = LLVMGetReturnType(LLVMGlobalGetValueType(e->function));
    LLVMBuildRet(e->ir, returned == e->unit->none ? NULL : LLVMConstNull(returned));
    e->reachable = false;
}

static LLVMValueRef build_call(emitter *e, LLVMValueRef code, uint32_t type_index) {
    wasm_signature signature = wasm_type_signature(e->module, type_index);
    LLVMValueRef *operands = pop_many(e, signature.param_count);
    LLVMValueRef *arguments = ALLOCATE(LLVMValueRef, 1 + signature.param_count);
    arguments[0] = e->context;
    for (uint32_t i = 0; i < signature.param_count; i++)
        arguments[1 + i] = as_passed(e, operands[i], signature.params[i]);
    LLVMValueRef call = LLVMBuildCall2(e->ir, prototype_of(e->unit, type_index), code, arguments,
                                       1 + signature.param_count, "");
    free((void *)arguments);
    if (context_attribute(e->unit))
        LLVMAddCallSiteAttribute(call, 1, context_attribute(e->unit));
    return call;
}

LLVMValueRef call_code(emitter *e, LLVMValueRef code, uint32_t type_index) {
    wasm_signature signature = wasm_type_signature(e->module, type_index);
    LLVMValueRef call = build_call(e, code, type_index);
    for (uint32_t i = 0; i < signature.result_count; i++)
        push_passed(e,
                    signature.result_count == 1 ? call : LLVMBuildExtractValue(e->ir, call, i, ""),
                    signature.results[i]);
    return call;
}

/* Replaces the results on the stack with those of the pending tail call, if there is one. */
static void finish_tail_call(emitter *e, uint32_t type_index) {
    wasm_signature signature = wasm_type_signature(e->module, type_index);
    uint32_t count = signature.result_count;
    LLVMBasicBlockRef direct = LLVMGetInsertBlock(e->ir), bounced = new_block(e),
                      done = new_block(e);
    LLVMBuildCondBr(
        e->ir, compare(e, LLVMIntEQ, load_pending(e), constant_i32(e, (uint32_t)INGOT_TAIL_CALL)),
        bounced, done);
    enter_block(e, bounced);
    LLVMValueRef values = state_address(e, e->plan->transfer_state);
    BUILTIN(e, finish_tail_call, values);
    push_values(e, values, signature.results, count);
    /* After an exception the values are not results, and the collector must never be shown them. */
    for (uint32_t i = 0; i < count && (e->plan->flags & INGOT_CATCHES); i++) {
        LLVMValueRef *result = &e->operands.items[e->operands.count - count + i];
        if (is_traced(signature.results[i]))
            *result = LLVMBuildSelect(e->ir, LLVMBuildIsNull(e->ir, load_pending(e), ""), *result,
                                      LLVMConstNull(e->unit->reference), "");
    }
    LLVMBuildBr(e->ir, done);
    enter_block(e, done);
    LLVMValueRef *results = pop_many(e, (size_t)count * 2);
    for (uint32_t i = 0; i < count; i++)
        push(e, merge(e, results[i], direct, results[count + i], bounced));
}

void resume_after_call(emitter *e, unsigned effects, uint32_t type_index) {
    if (effects & CALL_BOUNCES)
        finish_tail_call(e, type_index);
    if ((effects & CALL_GROWS) && e->module->memory_count && e->plan->memories[0].moves)
        track_memory(e);
    if (!(effects & CALL_THROWS))
        return;
    LLVMBasicBlockRef thrown = new_block(e);
    branch_rarely(e, LLVMBuildIsNotNull(e->ir, load_pending(e), ""), thrown);
    LLVMBasicBlockRef returned = LLVMGetInsertBlock(e->ir);
    LLVMPositionBuilderAtEnd(e->ir, thrown);
    branch_to_handler(e, current_handler(e));
    LLVMPositionBuilderAtEnd(e->ir, returned);
    e->reachable = true;
}

/* Goes on if the condition does not hold; otherwise traps as `test` chooses. */
static void trap_either_if(emitter *e, LLVMValueRef condition, LLVMValueRef value,
                           LLVMValueRef bound, ingot_status if_below, ingot_status otherwise) {
    LLVMBasicBlockRef failed = new_block(e);
    branch_rarely(e, condition, failed);
    emitter aside = aside_at(e, failed);
    trap_with(&aside, LLVMBuildSelect(aside.ir, compare(&aside, LLVMIntULT, value, bound),
                                      constant_i32(e, (uint32_t)if_below),
                                      constant_i32(e, (uint32_t)otherwise), ""));
}

static LLVMValueRef known_entry(emitter *e, const table_plan *table, LLVMValueRef index,
                                uint32_t type_index) {
    if (!LLVMIsAConstantInt(index) || LLVMConstIntGetZExtValue(index) >= table->extent)
        return NULL;
    uint32_t function = table->contents[LLVMConstIntGetZExtValue(index)];
    return function != WASM_NO_INDEX && e->module->functions[function].type == type_index
               ? guest_function(e->unit, function)
               : NULL;
}

static LLVMValueRef code_in_constant_table(emitter *e, uint32_t table_index, uint32_t type_index) {
    const table_plan *table = &e->plan->tables[table_index];
    uint64_t size = e->module->tables[table_index].limits.minimum;
    LLVMValueRef index = pop(e), known = known_entry(e, table, index, type_index);
    if (known)
        return known;
    LLVMTypeRef index_type = LLVMTypeOf(index);
    LLVMValueRef beyond = compare(e, LLVMIntUGE, index, splat_integer(index_type, table->extent));
    if (size == table->extent)
        trap_if(e, beyond, INGOT_TRAP_UNDEFINED_ELEMENT);
    else
        trap_either_if(e, beyond, index, splat_integer(index_type, size),
                       INGOT_TRAP_UNINITIALIZED_ELEMENT, INGOT_TRAP_UNDEFINED_ELEMENT);

    LLVMValueRef start = module_constant(e->unit, "table", table_index);
    LLVMValueRef entry = element_at(e, start, index, ENTRY_SIZE);
    LLVMValueRef actual = load_from(e, REGION_FIXED, e->unit->i32, offset_by(e, entry, ENTRY_TYPE));
    const type_plan *expected = &e->plan->types[type_index];
    LLVMValueRef distance =
        LLVMBuildSub(e->ir, actual, constant_i32(e, expected->position + 1), "");
    trap_either_if(e, compare(e, LLVMIntUGE, distance, constant_i32(e, expected->family_size)),
                   actual, constant_i32(e, 1), INGOT_TRAP_UNINITIALIZED_ELEMENT,
                   INGOT_TRAP_CALL_TYPE);
    LLVMValueRef offset = load_from(e, REGION_FIXED, e->unit->i32, offset_by(e, entry, ENTRY_CODE));
    LLVMValueRef address = LLVMBuildAdd(e->ir, LLVMBuildPtrToInt(e->ir, start, e->unit->word, ""),
                                        LLVMBuildSExt(e->ir, offset, e->unit->word, ""), "");
    return LLVMBuildIntToPtr(e->ir, address, e->unit->pointer, "");
}

/* Pops the operand that names the callee, and traps if there is no function there. */
static LLVMValueRef pop_callee(emitter *e, const wasm_instruction *call, bool through_table) {
    if (through_table)
        push(e, load_from(e, REGION_ELEMENTS, e->unit->pointer,
                          table_element(e, call->second, pop(e), INGOT_TRAP_UNDEFINED_ELEMENT)));
    require_non_null(e, 0,
                     through_table ? INGOT_TRAP_UNINITIALIZED_ELEMENT : INGOT_TRAP_NULL_FUNCTION);
    return pop(e);
}

/* The callee's own code if it is in this instance and its type is plainly right. Otherwise
 * `detour`, which has the same prototype and finds the callee in `pending_target`. */
static LLVMValueRef code_of(emitter *e, LLVMValueRef callee, uint32_t type_index,
                            bool through_table, LLVMValueRef detour) {
    const layout *records = &e->plan->layout;
    LLVMTypeRef pointer = e->unit->pointer;
    LLVMBasicBlockRef foreign = new_block(e), found = new_block(e);
    LLVMValueRef context = load_field(e, callee, records->function.context, pointer);
    branch_rarely(e, compare(e, LLVMIntNE, context, e->context), foreign);
    if (through_table) {
        LLVMValueRef type = load_field(e, callee, records->function.type, pointer);
        branch_rarely(e, LLVMBuildNot(e->ir, is_own_subtype(e, type, type_index), ""), foreign);
    }
    LLVMValueRef code = load_field(e, callee, records->function.code, pointer);
    LLVMBasicBlockRef own = LLVMGetInsertBlock(e->ir);
    LLVMBuildBr(e->ir, found);
    enter_block(e, foreign);
    store_state(e, records->instance.pending_target, callee);
    LLVMBuildBr(e->ir, found);
    enter_block(e, found);
    return merge(e, code, own, detour, foreign);
}

static LLVMValueRef own_code_of(emitter *e, LLVMValueRef callee, uint32_t type_index,
                                bool through_table) {
    const layout *records = &e->plan->layout;
    if (through_table) {
        LLVMValueRef type = load_field(e, callee, records->function.type, e->unit->pointer);
        trap_if(e, LLVMBuildNot(e->ir, is_own_subtype(e, type, type_index), ""),
                INGOT_TRAP_CALL_TYPE);
    }
    return load_field(e, callee, records->function.code, e->unit->pointer);
}

static LLVMValueRef find_code(emitter *e, LLVMValueRef callee, uint32_t type_index, bool check_type,
                              bool tail) {
    if (e->plan->closed)
        return own_code_of(e, callee, type_index, check_type);
    return code_of(e, callee, type_index, check_type, detour_function(e->unit, type_index, tail));
}

static bool has_few_targets(const emitter *e, uint32_t type_index) {
    optimization level = plan_optimization(e->plan, e->unit->partition);
    uint32_t count = e->plan->types[type_index].target_count;
    return count && count <= MAX_KNOWN_TARGETS && is_for_speed(level);
}

/* One of several calls with the same arguments. Its results go to the phis of `done`. */
static void call_alternative(emitter *e, LLVMValueRef code, uint32_t type_index,
                             LLVMBasicBlockRef done) {
    wasm_signature signature = wasm_type_signature(e->module, type_index);
    for (uint32_t i = 0; i < signature.param_count; i++)
        push(e, peek(e, signature.param_count - 1));
    call_code(e, code, type_index);
    LLVMValueRef *result = pop_many(e, signature.result_count);
    LLVMBasicBlockRef from = LLVMGetInsertBlock(e->ir);
    EACH_INSTRUCTION (phi, done)
        add_incoming(phi, *result++, from);
    LLVMBuildBr(e->ir, done);
}

/* A method with few implementations is called by name, so that it can be inlined. */
static void call_known_targets(emitter *e, LLVMValueRef callee, uint32_t type_index) {
    const type_plan *planned = &e->plan->types[type_index];
    wasm_signature signature = wasm_type_signature(e->module, type_index);
    LLVMBasicBlockRef done = new_block(e);
    LLVMPositionBuilderAtEnd(e->unit->aside, done);
    for (uint32_t i = 0; i < signature.result_count; i++)
        LLVMBuildPhi(e->unit->aside, llvm_type(e->unit, signature.results[i]), "");
    /* The arguments must be widened where every call can see them. */
    for (uint32_t i = 0; i < signature.param_count; i++)
        peek(e, i);

    uint32_t tested = planned->target_count - e->plan->closed;
    for (uint32_t i = 0; i < tested; i++) {
        LLVMBasicBlockRef same = new_block(e), other = new_block(e);
        LLVMValueRef record = function_record(e, planned->targets[i]);
        LLVMBuildCondBr(e->ir, compare(e, LLVMIntEQ, callee, record), same, other);
        enter_block(e, same);
        call_alternative(e, guest_function(e->unit, planned->targets[i]), type_index, done);
        enter_block(e, other);
    }
    call_alternative(e,
                     e->plan->closed ? guest_function(e->unit, planned->targets[tested])
                                     : find_code(e, callee, type_index, false, false),
                     type_index, done);
    enter_block(e, done);
    pop_many(e, signature.param_count);
    EACH_INSTRUCTION (phi, done)
        push(e, phi);
}

static void jump_to(emitter *e, LLVMValueRef code, uint32_t type_index) {
    LLVMValueRef call = build_call(e, code, type_index);
    LLVMSetTailCallKind(call, LLVMTailCallKindMustTail);
    LLVMBuildRet(e->ir, LLVMTypeOf(call) == e->unit->none ? NULL : call);
    e->reachable = false;
}

/* A function in a constant table has no record of its own, so it borrows one. */
static LLVMValueRef record_for_code(emitter *e, LLVMValueRef code, uint32_t type_index) {
    LLVMValueRef record = state_address(e, e->plan->bounce_state);
    fill_function_record(e, record, code, type_index);
    return record;
}

void lower_call(emitter *e, const wasm_instruction *instruction) {
    wasm_opcode opcode = instruction->opcode;
    bool direct = is_direct_call(opcode), tail = wasm_is_tail_call(opcode);
    bool through_table = opcode == OP_CALL_INDIRECT || opcode == OP_RETURN_CALL_INDIRECT;

    uint32_t type = direct ? e->module->functions[instruction->index].type : instruction->index;
    tail_strategy strategy = tail ? plan_tail_call(e->plan, e->index, instruction) : TAIL_NESTED;

    LLVMValueRef code = NULL, callee = NULL;
    if (direct && strategy == TAIL_BOUNCE && e->module->functions[instruction->index].import)
        callee = function_reference(e, instruction->index);
    else if (direct)
        code = guest_function(e->unit, instruction->index);
    else if (through_table && e->plan->tables[instruction->second].constant)
        code = code_in_constant_table(e, instruction->second, type);
    else
        callee = pop_callee(e, instruction, through_table);

    if (strategy == TAIL_BOUNCE) {
        if (callee && through_table)
            check_callee_type(e, callee, type);
        bounce_to(e, callee ? callee : record_for_code(e, code, type), type);
        return;
    }
    if (opcode == OP_CALL_REF && has_few_targets(e, type)) {
        call_known_targets(e, callee, type);
        resume_after_call(e, plan_call_effects(e->plan, instruction), type);
        return;
    }
    if (callee)
        code = find_code(e, callee, type, through_table, tail);
    if (strategy == TAIL_JUMP) {
        jump_to(e, code, type);
        return;
    }
    bool recurses = direct && !tail && instruction->index == e->index;
    LLVMValueRef call = recurses ? call_self(e) : call_code(e, code, type);
    unsigned effects = plan_call_effects(e->plan, instruction);
    if (!direct && !(effects & CALL_COLLECTS))
        add_text_attribute(call, NEVER_COLLECTS, "");
    if (tail) {
        /* The callee never bounces, and what it throws is for our caller. */
        LLVMSetTailCallKind(call, LLVMTailCallKindTail);
        return_results(e, type);
    } else {
        if (direct && !recurses)
            weigh_call(e, instruction->index, call);
        resume_after_call(e, effects, type);
    }
}
