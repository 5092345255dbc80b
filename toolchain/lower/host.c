/* Calls between the module and C: imports, and the typed functions for exports. */
#include "lower/boundary.h"
#include "lower/control.h"
#include "lower/trail.h"

/* The host never sees a traced reference, but a handle in its place. */
static ingot_type host_type(ingot_type type) {
    return ingot_type_is_ref(type) ? INGOT_FUNCREF : type;
}

/* A C function's parameters: the instance, the wasm parameters, then pointers for results. */
static LLVMTypeRef c_prototype(unit *u, wasm_signature signature, LLVMTypeRef returned,
                               uint32_t pointers) {
    uint32_t count = 1 + signature.param_count + pointers;
    LLVMTypeRef *types = ALLOCATE(LLVMTypeRef, count);
    for (uint32_t i = 0; i < count; i++)
        types[i] = u->pointer;
    for (uint32_t i = 0; i < signature.param_count; i++)
        if (signature.params[i] != INGOT_V128)
            types[1 + i] = llvm_type(u, host_type(signature.params[i]));
    LLVMTypeRef prototype = LLVMFunctionType(returned, types, count, false);
    free((void *)types);
    return prototype;
}

static LLVMValueRef value_at(emitter *e, LLVMValueRef values, uint32_t position) {
    return offset_by(e, values, position * sizeof(ingot_value));
}

static LLVMValueRef type_constant(emitter *e, ingot_type type) {
    return constant_i32(e, described_type(e->plan, type));
}

static LLVMValueRef to_host(emitter *e, LLVMValueRef value, ingot_type type) {
    if (ingot_type_is_ref(type))
        return BUILTIN(e, ref_to_host, value, type_constant(e, type));
    if (type != INGOT_V128)
        return value;
    LLVMValueRef copy = allocate_values(e, 1);
    store_values(e, copy, &value, 1);
    return copy;
}

void check_raised(emitter *e) {
    LLVMValueRef status = load_pending(e);
    LLVMBasicBlockRef raised = new_block(e);
    branch_rarely(e, LLVMBuildIsNotNull(e->ir, status, ""), raised);
    LLVMBasicBlockRef returned = LLVMGetInsertBlock(e->ir);
    enter_block(e, raised);
    if (e->plan->flags & INGOT_CATCHES) {
        LLVMBasicBlockRef trapped = new_block(e);
        branch_rarely(e, compare(e, LLVMIntNE, status, constant_i32(e, INGOT_EXCEPTION)), trapped);
        trail_record_exception(e, false);
        return_pending(e);
        enter_block(e, trapped);
    }
    call_builtin(e, INGOT_BUILTIN_unwind, NULL);
    LLVMBuildUnreachable(e->ir);
    LLVMPositionBuilderAtEnd(e->ir, returned);
    e->reachable = true;
}

/* Calls `code`, or if that is NULL the C function called `symbol`. */
static void forward_to_c(emitter *e, LLVMValueRef code, const char *symbol, uint32_t type_index) {
    wasm_signature signature = wasm_type_signature(e->module, type_index);
    bool returns = import_returns_result(signature);
    uint32_t pointers = returns ? 0 : signature.result_count;
    LLVMTypeRef prototype = c_prototype(
        e->unit, signature,
        returns ? llvm_type(e->unit, host_type(signature.results[0])) : e->unit->none, pointers);
    push(e, state_address(e, 0));
    push_parameters(e, type_index);
    for (uint32_t i = 0; i < signature.param_count; i++)
        e->operands.items[1 + i] = to_host(e, e->operands.items[1 + i], signature.params[i]);
    LLVMValueRef results = pointers ? allocate_values(e, pointers) : NULL;
    for (uint32_t i = 0; i < pointers; i++) {
        /* A host that sets no result must not show the guest what was on the stack. */
        LLVMValueRef zero = LLVMConstNull(llvm_type(e->unit, signature.results[i]));
        store_values(e, value_at(e, results, i), &zero, 1);
        push(e, value_at(e, results, i));
    }

    unsigned count = (unsigned)e->operands.count;
    LLVMValueRef call =
        LLVMBuildCall2(e->ir, prototype, code ? code : external_function(e, symbol, prototype),
                       pop_many(e, count), count, "");
    mark_callee(call, CALLEE_HOST);
    LLVMAttributeRef extension = extension_of_i32(e, true);
    for (uint32_t i = 0; extension && i < signature.param_count; i++)
        if (signature.params[i] == INGOT_I32)
            LLVMAddCallSiteAttribute(call, 2 + i, extension);
    for (uint32_t i = 0; i < signature.param_count; i++)
        if (is_traced(signature.params[i]))
            BUILTIN(e, ref_release, LLVMGetOperand(call, 1 + i));
    check_raised(e);

    if (returns)
        push(e, call);
    push_values(e, results, signature.results, pointers);
    for (uint32_t i = 0; i < signature.result_count; i++)
        if (ingot_type_is_ref(signature.results[i]))
            e->operands.items[i] = call_builtin_for(
                e, signature.results[i], INGOT_BUILTIN_ref_from_host,
                (LLVMValueRef[]){e->operands.items[i], type_constant(e, signature.results[i])});
    return_results(e, type_index);
}

static void define_dynamic_import(emitter *e, uint32_t index) {
    add_attribute(e->function, "noinline");
    add_text_attribute(e->function, CHECKS_STACK, "");
    forward_to_builtin(e, INGOT_BUILTIN_call_import, constant_i32(e, index),
                       e->module->functions[index].type);
}

void define_import(emitter *e, uint32_t index) {
    const function_plan *planned = &e->plan->functions[index];
    uint32_t type = e->module->functions[index].type;
    add_text_attribute(e->function, GUEST_NAME, planned->name);
    if (planned->native) {
        forward_to_c(e, NULL, planned->native, type);
        return;
    }
    LLVMValueRef native = load_field(e, state_address(e, planned->binding_state),
                                     e->plan->layout.binding.native, e->unit->pointer);
    LLVMBasicBlockRef dynamic = new_block(e);
    branch_rarely(e, LLVMBuildIsNull(e->ir, native, ""), dynamic);
    forward_to_c(e, native, NULL, type);
    enter_block(e, dynamic);
    push_parameters(e, type);
    call_code(e,
              helper_function(e->unit, "import", index, prototype_of(e->unit, type),
                              define_dynamic_import),
              type);
    return_results(e, type);
}

/* The host's own memory has no region, and an ingot_v128 no alignment. */
static LLVMValueRef in_host_memory(LLVMValueRef access, ingot_type type) {
    LLVMSetAlignment(access, type == INGOT_V128 ? 1 : 4);
    return access;
}

static LLVMValueRef enter(emitter *e, uint32_t export_index, LLVMValueRef values) {
    unit *u = e->unit;
    uint32_t index = e->module->exports[export_index].index;
    const wasm_function *function = &e->module->functions[index];
    /* With several versions, only the instance knows whose code to run. */
    bool plain = !e->target->better && !function->import &&
                 !(e->plan->functions[index].effects & CALL_BOUNCES) &&
                 !wasm_has_references(&e->module->types[function->type]);
    LLVMValueRef arguments[] = {
        LLVMGetParam(e->function, 0),
        plain ? type_address(u, function->type) : descriptor_address(u),
        plain ? guest_function(u, index) : constant_i32(e, export_index),
        values,
    };
    LLVMTypeRef types[] = {u->pointer, u->pointer, LLVMTypeOf(arguments[2]), u->pointer};
    LLVMTypeRef prototype = LLVMFunctionType(u->i32, types, COUNT_OF(types), false);
    LLVMValueRef callee =
        external_function(e, plain ? "ingot_rt_enter" : "ingot_rt_enter_export", prototype);
    LLVMValueRef call =
        LLVMBuildCall2(e->ir, prototype, callee, arguments, COUNT_OF(arguments), "");
    if (!plain && extension_of_i32(e, false))
        LLVMAddCallSiteAttribute(call, 3, extension_of_i32(e, false));
    return call;
}

static void define_export(unit *u, uint32_t export_index) {
    const plan *p = u->plan;
    wasm_signature signature =
        wasm_function_signature(p->module, p->module->exports[export_index].index);
    emitter exporter, *e = &exporter;
    emitter_begin(e, u,
                  add_function(u, p->names.exports[export_index],
                               c_prototype(u, signature, u->i32, signature.result_count)));
    LLVMSetLinkage(e->function, LLVMExternalLinkage);
    add_text_attribute(e->function, HOST_SIDE, "");
    if (extension_of_i32(e, true))
        LLVMAddAttributeAtIndex(e->function, LLVMAttributeReturnIndex, extension_of_i32(e, true));

    LLVMValueRef values = allocate_values(e, wasm_signature_room(signature));
    for (uint32_t i = 0; i < signature.param_count; i++) {
        LLVMValueRef argument = LLVMGetParam(e->function, 1 + i);
        if (signature.params[i] == INGOT_V128)
            argument = in_host_memory(LLVMBuildLoad2(e->ir, u->v128, argument, ""), INGOT_V128);
        store_values(e, value_at(e, values, i), &argument, 1);
    }
    LLVMValueRef status = enter(e, export_index, values);
    LLVMBasicBlockRef done = new_block(e);
    branch_rarely(e, LLVMBuildIsNotNull(e->ir, status, ""), done);
    push_values(e, values, signature.results, signature.result_count);
    for (uint32_t i = 0; i < signature.result_count; i++) {
        LLVMValueRef destination = LLVMGetParam(e->function, 1 + signature.param_count + i);
        in_host_memory(LLVMBuildStore(e->ir, e->operands.items[i], destination),
                       signature.results[i]);
    }
    LLVMBuildBr(e->ir, done);
    enter_block(e, done);
    LLVMBuildRet(e->ir, status);
    emitter_end(e);
}

void define_exports(unit *u) {
    for (uint32_t i = 0; i < u->plan->module->export_count; i++)
        if (u->plan->module->exports[i].kind == INGOT_KIND_FUNCTION)
            define_export(u, i);
}
