/* References as they cross between guest and host. All but heap objects cross as they are; those
 * that come in are checked against their type, and bring their group with them. */
#include "core/heap.h"
#include "core/types.h"

ingot_status ingot_ref_to_host(ingot_instance *instance, void *value, ingot_type type,
                               ingot_ref *ref) {
    if (ingot_is_pointer(value) && ingot_type_code(type) != INGOT_FUNC)
        return ingot_group_of(instance)->heap->collector->to_host(instance, value, ref);
    *ref = value;
    return INGOT_OK;
}

static ingot_status admit_function(ingot_instance *instance, const ingot_function *function,
                                   ingot_type type) {
    if (ingot_type_code(type) != INGOT_FUNC ||
        !ingot_join(instance, ingot_function_owner(function)))
        return INGOT_BAD_ARGUMENT;
    if (!(type & INGOT_DEFINED))
        return INGOT_OK;
    ingot_status status = ingot_match_type(
        instance, function->type, ingot_type_at(instance->descriptor, ingot_type_index(type)));
    return status == INGOT_UNLINKABLE ? INGOT_BAD_ARGUMENT : status;
}

ingot_status ingot_ref_from_host(ingot_instance *instance, ingot_ref ref, ingot_type type,
                                 void **value) {
    *value = ref;
    ingot_handle *handle = ingot_as_handle(ref);
    if (handle)
        return handle->collector->from_host(instance, handle, type, value);
    if (ingot_is_pointer(ref))
        return admit_function(instance, (const ingot_function *)ref, type);

    uint32_t code = ingot_type_code(type);
    bool fits = code == INGOT_EXTERN || code == INGOT_ANY;
    if (!ref)
        fits = type & INGOT_NULLABLE;
    else if ((uintptr_t)ref & INGOT_REF_I31)
        fits = fits || code == INGOT_EQ || code == INGOT_I31;
    return fits ? INGOT_OK : INGOT_BAD_ARGUMENT;
}

ingot_status ingot_values_to_host(ingot_instance *instance, const ingot_type *types, uint32_t count,
                                  ingot_value *values) {
    ingot_status status = INGOT_OK;
    for (uint32_t i = 0; i < count && status == INGOT_OK; i++)
        if (ingot_type_is_ref(types[i]))
            status = ingot_ref_to_host(instance, values[i].ref, types[i], &values[i].ref);
    return status;
}

ingot_status ingot_values_from_host(ingot_instance *instance, const ingot_type *types,
                                    uint32_t count, ingot_value *values) {
    ingot_status status = INGOT_OK;
    for (uint32_t i = 0; i < count && status == INGOT_OK; i++) {
        if (ingot_type_is_ref(types[i])) {
            void *value;
            status = ingot_ref_from_host(instance, values[i].ref, types[i], &value);
            values[i].ref = value;
        }
    }
    return status;
}

void *ingot_rt_ref_to_host(ingot_instance *instance, void *value, ingot_type type) {
    ingot_ref ref;
    ingot_status status = ingot_ref_to_host(instance, value, type, &ref);
    if (status != INGOT_OK)
        ingot_rt_trap(instance, status);
    return ref;
}

void *ingot_rt_ref_from_host(ingot_instance *instance, ingot_ref ref, ingot_type type) {
    void *value;
    ingot_status status = ingot_ref_from_host(instance, ref, type, &value);
    if (status != INGOT_OK)
        ingot_rt_trap(instance, status);
    return value;
}

void ingot_ref_release(ingot_ref ref) {
    ingot_handle *handle = ingot_as_handle(ref);
    if (handle)
        handle->collector->release(handle);
}

void ingot_rt_ref_release(ingot_instance *instance, ingot_ref ref) {
    (void)instance;
    ingot_ref_release(ref);
}

ingot_ref ingot_function_ref(ingot_extern function) {
    if (!ingot_is_a(function, INGOT_KIND_FUNCTION))
        return NULL;
    return (ingot_ref)ingot_function_at(function.owner, function.index);
}

ingot_extern ingot_ref_function(ingot_ref ref) {
    const ingot_function *function = (const ingot_function *)ref;
    if (!ingot_is_pointer(ref) || !function->type)
        return (ingot_extern){0};
    ingot_instance *owner = ingot_function_owner(function);
    const ingot_function *first = ingot_state(owner, owner->descriptor->functions_state);
    return (ingot_extern){owner, INGOT_KIND_FUNCTION, (uint32_t)(function - first)};
}
