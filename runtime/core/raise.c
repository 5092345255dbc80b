/* How a host function ends the guest's call, and how the host reads what ended one. */
#include "core/heap.h"

void ingot_raise(ingot_instance *caller, ingot_status status) {
    const ingot_group *group = ingot_group_of(caller);
    if (!group->activation)
        return;
    if (status == INGOT_EXCEPTION) {
        caller->pending_target = group->thrown;
        caller->pending_values = group->payload;
    }
    bool is_valid = status >= INGOT_OK && (status != INGOT_EXCEPTION || group->thrown);
    caller->pending = is_valid ? status : INGOT_TRAP_HOST;
}

void ingot_exit(ingot_instance *caller, int32_t code) {
    ingot_group_of(caller)->exit_code = code;
    ingot_raise(caller, INGOT_EXIT);
}

int32_t ingot_exit_code(const ingot_instance *instance) {
    return ingot_group_of(instance)->exit_code;
}

/* The payload is kept by the tag's owner, in room that is made at the first throw. */
static ingot_status stage(ingot_instance *caller, ingot_extern tag, const ingot_value *payload,
                          size_t count) {
    if (!ingot_is_a(tag, INGOT_KIND_TAG))
        return INGOT_BAD_ARGUMENT;
    const ingot_tag *thrown = ingot_tag_at(tag.owner, tag.index);
    const ingot_descriptor *descriptor = tag.owner->descriptor;
    ingot_signature signature = ingot_type_signature(
        ingot_type_at(descriptor, ingot_tag_info_at(descriptor, tag.index)->type));
    if (count != signature.param_count)
        return INGOT_BAD_ARGUMENT;

    ingot_value *values = ingot_attached(tag.owner, thrown, NULL);
    if (!values)
        values = ingot_attach(tag.owner, thrown, NULL, count * sizeof *values);
    if (!values)
        return INGOT_OUT_OF_MEMORY;
    if (!ingot_join(caller, tag.owner))
        return INGOT_BAD_ARGUMENT;
    for (size_t i = 0; i < count; i++)
        values[i] = payload[i];
    ingot_status status =
        ingot_values_from_host(tag.owner, signature.types, signature.param_count, values);
    if (status != INGOT_OK)
        return status;
    ingot_group_of(caller)->thrown = thrown;
    ingot_group_of(caller)->payload = values;
    return INGOT_EXCEPTION;
}

void ingot_throw(ingot_instance *caller, ingot_extern tag, const ingot_value *payload,
                 size_t count) {
    ingot_raise(caller, stage(caller, tag, payload, count));
}

bool ingot_catch(ingot_instance *instance, ingot_extern tag, ingot_value *payload, size_t count) {
    const ingot_group *group = ingot_group_of(instance);
    if (!ingot_is_a(tag, INGOT_KIND_TAG) || ingot_tag_at(tag.owner, tag.index) != group->thrown)
        return false;
    ingot_signature signature = ingot_type_signature(group->thrown->type);
    uint32_t taken = count < signature.param_count ? (uint32_t)count : signature.param_count;
    for (uint32_t i = 0; i < taken; i++)
        payload[i] = group->payload[i];
    return ingot_values_to_host(instance, signature.types, taken, payload) == INGOT_OK;
}
