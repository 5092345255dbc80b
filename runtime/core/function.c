/* Calls whose target is known only at run time: by a guest, of an import or a reference; and by the
 * host, of an export. */
#include "core/heap.h"
#include "core/imports.h"

const ingot_function *ingot_function_at(ingot_instance *instance, uint32_t index) {
    const ingot_descriptor *descriptor = instance->descriptor;
    const ingot_function_info *info = ingot_function_info_at(descriptor, index);
    if (info->binding_state) {
        const ingot_binding *binding = ingot_state(instance, info->binding_state);
        if (binding->guest)
            return binding->guest;
    }
    ingot_function *function = ingot_state(instance, descriptor->functions_state);
    function += index;
    if (INGOT_LIKELY(function->type))
        return function;
    function->type = ingot_type_at(descriptor, info->type);
    function->code = (ingot_code)ingot_follow(&info->code);
    function->context = ingot_context(instance);
    return function;
}

/* Passes what is pending to the compiled code that called a builtin, or past it. That code takes
 * it in any case if its module has one of the flags in `takers`. */
static void settle_for(ingot_instance *instance, uint32_t takers) {
    if (instance->pending == INGOT_EXCEPTION)
        takers |= INGOT_CATCHES;
    if (instance->pending != INGOT_OK && !(instance->descriptor->flags & takers))
        ingot_rt_unwind(instance);
}

/* A backtrace can start only in compiled code. */
static void settle(ingot_instance *instance) {
    settle_for(instance, INGOT_TRACEABLE);
}

void ingot_rt_call_function(ingot_instance *instance, const ingot_function *function,
                            ingot_value *values) {
    ingot_status status = ingot_enter_function(function, values);
    if (status != INGOT_OK) {
        ingot_raise(instance, status);
        settle(instance);
    }
}

void ingot_rt_finish_tail_call(ingot_instance *instance, ingot_value *values) {
    const ingot_function *function;
    ingot_value *arguments;
    do {
        function = instance->pending_target;
        arguments = instance->pending_values;
        instance->pending = INGOT_OK;
        if (function->context == ingot_context(instance))
            INGOT_AT(ingot_invoke, function->type->invoke)(function->context, function->code,
                                                           arguments);
        else
            ingot_rt_call_function(instance, function, arguments);
    } while (instance->pending == INGOT_TAIL_CALL);

    settle_for(instance, 0);
    for (uint32_t i = 0; i < function->type->result_count; i++)
        values[i] = arguments[i];
}

static const ingot_binding *binding_of(const ingot_instance *instance, uint32_t index) {
    return ingot_state(instance,
                       ingot_function_info_at(instance->descriptor, index)->binding_state);
}

static void call_back(ingot_instance *instance, const ingot_binding *binding, ingot_value *values) {
    ingot_status status = ((ingot_callback)binding->callback)(instance, binding->data, values);
    /* A status that the callback both raised and returned keeps what came with it. */
    if (status != INGOT_OK && status != instance->pending)
        ingot_raise(instance, status);
}

void ingot_call_import_alone(ingot_instance *instance, uint32_t index, ingot_value *values) {
    call_back(instance, binding_of(instance, index), values);
    settle(instance);
}

/* The results overwrite the arguments, so the handles are noted first. A signature is short. */
static void lend_references(ingot_instance *instance, const ingot_binding *binding,
                            ingot_signature signature, ingot_value *values) {
    ingot_ref lent[1 + signature.param_count];
    for (uint32_t i = 0; i < signature.param_count; i++)
        lent[i] = ingot_type_is_traced(signature.types[i]) ? values[i].ref : NULL;
    call_back(instance, binding, values);
    for (uint32_t i = 0; i < signature.param_count; i++)
        ingot_ref_release(lent[i]);
}

void ingot_rt_call_import(ingot_instance *instance, uint32_t index, ingot_value *values) {
    const ingot_binding *binding = binding_of(instance, index);
    const ingot_descriptor *descriptor = instance->descriptor;
    const ingot_type_info *type =
        ingot_type_at(descriptor, ingot_function_info_at(descriptor, index)->type);
    if (binding->guest) {
        ingot_rt_call_function(instance, binding->guest, values);
    } else if (!type->has_refs) {
        ingot_call_import_alone(instance, index, values);
    } else {
        ingot_signature signature = ingot_type_signature(type);
        instance->pending =
            ingot_values_to_host(instance, signature.types, signature.param_count, values);
        if (instance->pending == INGOT_OK)
            lend_references(instance, binding, signature, values);
        if (instance->pending == INGOT_OK)
            instance->pending = ingot_values_from_host(
                instance, signature.types + signature.param_count, signature.result_count, values);
        settle(instance);
    }
}

static ingot_status call_from_host(const ingot_function *function, ingot_value *values) {
    if (!function->type->has_refs)
        return ingot_enter_function(function, values);

    ingot_instance *owner = ingot_function_owner(function);
    ingot_signature signature = ingot_type_signature(function->type);
    ingot_status status =
        ingot_values_from_host(owner, signature.types, signature.param_count, values);
    if (status == INGOT_OK)
        status = ingot_enter_function(function, values);
    if (status != INGOT_OK)
        return status;
    return ingot_values_to_host(owner, signature.types + signature.param_count,
                                signature.result_count, values);
}

ingot_status ingot_rt_enter_export(ingot_instance *instance, const ingot_descriptor *descriptor,
                                   uint32_t export_index, ingot_value *values) {
#if INGOT_HOSTED
    while (instance && instance->descriptor != descriptor && descriptor->better)
        descriptor = INGOT_AT(const ingot_descriptor, descriptor->better);
#endif
    if (!instance || instance->descriptor != descriptor)
        return INGOT_BAD_ARGUMENT;
    uint32_t index = ingot_export_info_at(descriptor, export_index)->index;
    return call_from_host(ingot_function_at(instance, index), values);
}

ingot_status ingot_call(ingot_extern function, ingot_value *values, size_t count) {
    if (!ingot_is_a(function, INGOT_KIND_FUNCTION))
        return INGOT_BAD_ARGUMENT;
    const ingot_function *target = ingot_function_at(function.owner, function.index);
    ingot_signature signature = ingot_type_signature(target->type);
    if (count < signature.param_count || count < signature.result_count)
        return INGOT_BAD_ARGUMENT;
    return call_from_host(target, values);
}
