/* Further lives for an instance: a sibling for another thread, and a reset. */
#include "core/memory.h"

ingot_status ingot_instance_spawn(ingot_instance *parent, const ingot_options *options,
                                  ingot_instance **instance, ingot_error *error) {
    const ingot_private *record = ingot_private_of(parent);
    const ingot_group *group = record->group;
    ingot_options own = *options;
#define INHERIT(field, value) own.field = own.field ? own.field : (value)
    INHERIT(user_data, record->user_data);
    INHERIT(max_memory, record->memory_budget ? record->memory_budget : 1);
    INHERIT(max_heap, record->max_heap);
    INHERIT(max_stack, group->max_stack);
    INHERIT(host_stack, group->host_stack);
#undef INHERIT
    if (!own.fuel && parent->descriptor->flags & INGOT_METERS_FUEL) {
        /* Taken from the parent, or threads would multiply it. */
        own.fuel = (ingot_fuel(parent) / 8) + 1;
        group->fuel_holder->fuel -= (int64_t)own.fuel;
    }
    if (!own.allocator.resize)
        own.allocator = record->storage.allocator;
    if (!own.max_table_elements) {
        const ingot_descriptor *descriptor = parent->descriptor;
        own.max_table_elements = record->table_budget;
        for (uint32_t i = 0; i < descriptor->table_count; i++)
            if (ingot_owns_elements(ingot_table_info_at(descriptor, i)))
                own.max_table_elements += ingot_table_at(parent, i)->size;
    }
    return ingot_instantiate(record->module, &own, instance, error, parent);
}

static bool is_imported_memory(const ingot_descriptor *descriptor, uint32_t index) {
    for (uint32_t i = 0; i < descriptor->import_count; i++) {
        const ingot_import_info *import = ingot_import_info_at(descriptor, i);
        if (import->kind == INGOT_KIND_MEMORY && import->index == index)
            return true;
    }
    return false;
}

/* Compiled code takes an imported memory to be no smaller than it asked for. */
static bool would_shrink_too_far(const ingot_instance *instance) {
    INGOT_EACH_MEMBER (member, ingot_group_of(instance)) {
        for (uint32_t i = 0; i < member->descriptor->memory_count; i++) {
            const ingot_memory *memory = ingot_memory_at(member, i);
            if (memory && memory->owner == instance &&
                ingot_memory_info_at(member->descriptor, i)->minimum > memory->info->minimum)
                return true;
        }
    }
    return false;
}

ingot_status ingot_instance_reset(ingot_instance *instance) {
    const ingot_descriptor *descriptor = instance->descriptor;
    ingot_group *group = ingot_group_of(instance);
    if (group->activation || !descriptor->reset_state || would_shrink_too_far(instance))
        return INGOT_BAD_ARGUMENT;
    for (uint32_t i = 0; i < descriptor->memory_count; i++)
        if (ingot_memory_info_at(descriptor, i)->flags & INGOT_SHARED &&
            !is_imported_memory(descriptor, i))
            return INGOT_BAD_ARGUMENT;

    group->thrown = NULL;
    memset(ingot_state(instance, descriptor->reset_state), 0,
           descriptor->instance_size - descriptor->reset_state);
    for (uint32_t i = 0; i < descriptor->memory_count; i++)
        if (!(ingot_memory_info_at(descriptor, i)->flags & INGOT_INDIRECT) &&
            !ingot_memory_reset(ingot_memory_at(instance, i)))
            return INGOT_SYSTEM_ERROR;
    for (uint32_t i = 0; i < descriptor->table_count; i++)
        if (ingot_owns_elements(ingot_table_info_at(descriptor, i)))
            ingot_table_reset(ingot_table_at(instance, i));
    ingot_status status =
        ingot_enter(instance, INGOT_AT(ingot_invoke, descriptor->initialize), NULL, NULL, NULL);
    /* An element segment that was never evaluated may hold nulls that its type rules out. */
    if (status != INGOT_OK)
        memset(ingot_state(instance, descriptor->dropped_state + descriptor->data_count), 1,
               descriptor->element_count);
    return status;
}
