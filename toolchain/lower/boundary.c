/* Calls between instances, which pass arrays of ingot_value through the runtime. */
#include "lower/boundary.h"

#include "lower/control.h"

void fill_function_record(emitter *e, LLVMValueRef record, LLVMValueRef code, uint32_t type_index) {
    const layout *records = &e->plan->layout;
    store_field(e, record, records->function.type, type_address(e->unit, type_index));
    store_field(e, record, records->function.code, code);
    store_field(e, record, records->function.context, e->context);
}

static void define_invoke(emitter *e, uint32_t position) {
    uint32_t type_index = e->plan->distinct_types.items[position];
    wasm_signature signature = wasm_type_signature(e->module, type_index);
    LLVMValueRef values = LLVMGetParam(e->function, 2);
    /* The runtime calls it as C. */
    if (context_attribute(e->unit))
        LLVMRemoveEnumAttributeAtIndex(e->function, 1,
                                       LLVMGetEnumAttributeKind(context_attribute(e->unit)));
    /* Even across link-time optimisation, guest code must stay in its section. */
    add_attribute(e->function, "noinline");
    push_values(e, values, signature.params, signature.param_count);
    call_code(e, LLVMGetParam(e->function, 1), type_index);
    /* `values` may now hold the arguments or the payload of what is pending. */
    if (signature.result_count && (e->plan->transfer_count || (e->plan->flags & INGOT_CATCHES))) {
        LLVMBasicBlockRef pending = new_block(e);
        LLVMPositionBuilderAtEnd(e->unit->aside, pending);
        LLVMBuildRetVoid(e->unit->aside);
        LLVMValueRef status = load_pending(e);
        branch_rarely(e, LLVMBuildIsNotNull(e->ir, status, ""), pending);
    }
    store_values(e, values, pop_many(e, signature.result_count), signature.result_count);
    LLVMBuildRetVoid(e->ir);
}

LLVMValueRef invoke_function(unit *u, uint32_t type_index) {
    LLVMTypeRef parameters[] = {u->pointer, u->pointer, u->pointer};
    return helper_function(u, "invoke", u->plan->types[type_index].position,
                           LLVMFunctionType(u->none, parameters, 3, false), define_invoke);
}

void check_callee_type(emitter *e, LLVMValueRef callee, uint32_t type_index) {
    LLVMValueRef actual = load_field(e, callee, e->plan->layout.function.type, e->unit->pointer);
    LLVMBasicBlockRef unsure = new_block(e), matches = new_block(e);
    LLVMBuildCondBr(e->ir, is_own_subtype(e, actual, type_index), matches, unsure);
    enter_block(e, unsure);
    LLVMValueRef verdict = BUILTIN(e, is_subtype, actual, type_address(e->unit, type_index));
    trap_if(e, LLVMBuildIsNull(e->ir, verdict, ""), INGOT_TRAP_CALL_TYPE);
    LLVMBuildBr(e->ir, matches);
    enter_block(e, matches);
}

void bounce_to(emitter *e, LLVMValueRef callee, uint32_t type_index) {
    const layout *records = &e->plan->layout;
    uint32_t count = e->module->types[type_index].param_count;
    LLVMValueRef values = state_address(e, e->plan->transfer_state);
    store_values(e, values, pop_many(e, count), count);
    store_state(e, records->instance.pending_values, values);
    store_state(e, records->instance.pending_target, callee);
    set_pending(e, INGOT_TAIL_CALL);
    return_pending(e);
}

void forward_to_builtin(emitter *e, unsigned builtin, LLVMValueRef callee, uint32_t type_index) {
    wasm_signature signature = wasm_type_signature(e->module, type_index);
    LLVMValueRef values = allocate_values(e, wasm_signature_room(signature));
    push_parameters(e, type_index);
    store_values(e, values, pop_many(e, signature.param_count), signature.param_count);
    call_builtin(e, builtin, (LLVMValueRef[]){callee, values});
    if (e->plan->flags & INGOT_TRACEABLE)
        check_raised(e);
    else if (signature.result_count)
        resume_after_call(e, e->plan->flags & INGOT_CATCHES ? CALL_THROWS : 0, type_index);
    push_values(e, values, signature.results, signature.result_count);
    return_results(e, type_index);
}

static LLVMValueRef checked_target(emitter *e, uint32_t type_index) {
    LLVMValueRef callee = load_state(e, e->plan->layout.instance.pending_target, e->unit->pointer);
    add_attribute(e->function, "noinline");
    check_callee_type(e, callee, type_index);
    return callee;
}

static void define_detour(emitter *e, uint32_t position) {
    uint32_t type_index = e->plan->distinct_types.items[position];
    add_text_attribute(e->function, CHECKS_STACK, "");
    forward_to_builtin(e, INGOT_BUILTIN_call_function, checked_target(e, type_index), type_index);
}

static void define_tail_detour(emitter *e, uint32_t position) {
    uint32_t type_index = e->plan->distinct_types.items[position];
    LLVMValueRef callee = checked_target(e, type_index);
    push_parameters(e, type_index);
    bounce_to(e, callee, type_index);
}

LLVMValueRef detour_function(unit *u, uint32_t type_index, bool tail) {
    return helper_function(u, tail ? "tail_detour" : "detour", u->plan->types[type_index].position,
                           prototype_of(u, type_index), tail ? define_tail_detour : define_detour);
}
