/* Binds imports of every kind. No group is joined until every import has been found and checked, so
 * an instance that cannot be linked leaves nothing behind. */
#include "core/imports.h"
#include "core/memory.h"
#include "core/types.h"

static void point(ingot_instance *instance, uint32_t state, void *target) {
    *(void **)ingot_state(instance, state) = target;
}

static ingot_status bind_function(ingot_instance *instance, uint32_t index, ingot_extern value) {
    const ingot_function_info *info = ingot_function_info_at(instance->descriptor, index);
    ingot_binding *binding = ingot_state(instance, info->binding_state);
    binding->guest = ingot_function_at(value.owner, value.index);
    return ingot_match_type(instance, binding->guest->type,
                            ingot_type_at(instance->descriptor, info->type));
}

static bool limits_fit(uint32_t wanted_flags, uint32_t flags, bool is_large_enough,
                       bool has_smaller_maximum) {
    return !((wanted_flags ^ flags) & (INGOT_ADDRESS_64 | INGOT_SHARED)) && is_large_enough &&
           (!(wanted_flags & INGOT_HAS_MAXIMUM) ||
            (flags & INGOT_HAS_MAXIMUM && has_smaller_maximum));
}

/* What either side may change must have the same type on both. */
static ingot_status match_stored(ingot_instance *instance, const ingot_instance *owner,
                                 ingot_type type, ingot_type wanted, bool is_mutable) {
    const ingot_descriptor *own = instance->descriptor;
    ingot_status status = ingot_match_value(instance, owner->descriptor, type, own, wanted);
    if (status == INGOT_OK && is_mutable)
        return ingot_match_value(instance, own, wanted, owner->descriptor, type);
    return status;
}

static ingot_status bind_table(ingot_instance *instance, uint32_t index, ingot_extern value) {
    const ingot_table_info *wanted = ingot_table_info_at(instance->descriptor, index);
    ingot_table *table = ingot_table_at(value.owner, value.index);
    const ingot_table_info *info = table->info;
    if (!limits_fit(wanted->flags, info->flags, table->size >= wanted->minimum,
                    info->maximum <= wanted->maximum))
        return INGOT_UNLINKABLE;
    point(instance, wanted->state, table);
    return match_stored(instance, table->owner, info->type, wanted->type, true);
}

static ingot_status bind_memory(ingot_instance *instance, uint32_t index, ingot_extern value) {
    const ingot_memory_info *wanted = ingot_memory_info_at(instance->descriptor, index);
    ingot_memory *memory = ingot_memory_at(value.owner, value.index);
    const ingot_memory_info *info = memory->info;
    if (info->page_size_log2 != wanted->page_size_log2 ||
        !limits_fit(wanted->flags, info->flags,
                    ingot_size_now(memory) >> info->page_size_log2 >= wanted->minimum,
                    info->maximum <= wanted->maximum))
        return INGOT_UNLINKABLE;
    if (ingot_is_guarded(wanted) && !ingot_is_guarded(info))
        return INGOT_INCOMPATIBLE;
    if (info->flags & INGOT_SHARED)
        ingot_share(instance, wanted, memory);
    else
        point(instance, wanted->state, memory);
    return INGOT_OK;
}

static ingot_status bind_global(ingot_instance *instance, uint32_t index, ingot_extern value) {
    const ingot_global_info *wanted = ingot_global_info_at(instance->descriptor, index);
    ingot_type type = ingot_global_info_at(value.owner->descriptor, value.index)->type;
    if ((type ^ wanted->type) & INGOT_MUTABLE)
        return INGOT_UNLINKABLE;
    point(instance, wanted->state, ingot_global_at(value.owner, value.index));
    return match_stored(instance, value.owner, type, wanted->type, type & INGOT_MUTABLE);
}

static ingot_status bind_tag(ingot_instance *instance, uint32_t index, ingot_extern value) {
    const ingot_tag_info *wanted = ingot_tag_info_at(instance->descriptor, index);
    const ingot_type_info *type = ingot_type_at(instance->descriptor, wanted->type);
    ingot_tag *tag = ingot_tag_at(value.owner, value.index);
    point(instance, wanted->state, tag);
    ingot_status status = ingot_match_type(instance, tag->type, type);
    return status == INGOT_OK ? ingot_match_type(instance, type, tag->type) : status;
}

static ingot_status bind(ingot_instance *instance, const ingot_import_info *import,
                         ingot_extern value) {
    if (import->kind != value.kind)
        return INGOT_UNLINKABLE;
    switch (import->kind) {
    case INGOT_KIND_FUNCTION: return bind_function(instance, import->index, value);
    case INGOT_KIND_TABLE: return bind_table(instance, import->index, value);
    case INGOT_KIND_MEMORY: return bind_memory(instance, import->index, value);
    case INGOT_KIND_GLOBAL: return bind_global(instance, import->index, value);
    default: return bind_tag(instance, import->index, value);
    }
}

static ingot_extern find_export(ingot_instance *instance, const char *name, size_t size) {
    uint32_t index;
    if (!ingot_module_find_export(ingot_instance_module(instance), name, size, &index))
        return (ingot_extern){0};
    return ingot_export_at(instance, index);
}

static bool is_shared_memory(const ingot_descriptor *descriptor, const ingot_import_info *import) {
    return import->kind == INGOT_KIND_MEMORY &&
           ingot_memory_info_at(descriptor, import->index)->flags & INGOT_SHARED;
}

/* Returns the instance whose group the import belongs to, if any. */
static ingot_instance *resolve(ingot_instance *instance, uint32_t index) {
    ingot_extern value = ingot_resolve_import(instance, index, find_export);
    if (!value.owner)
        return NULL;
    const ingot_import_info *import = ingot_import_info_at(instance->descriptor, index);
    ingot_status status = bind(instance, import, value);
    if (status == INGOT_UNLINKABLE)
        ingot_refuse(instance, status, INGOT_CAUSE_IMPORT_TYPE, index);
    if (status == INGOT_INCOMPATIBLE)
        ingot_refuse(instance, INGOT_UNLINKABLE, INGOT_CAUSE_UNGUARDED_IMPORT, index);
    if (status != INGOT_OK)
        ingot_rt_trap(instance, status);
    return is_shared_memory(instance->descriptor, import) ? NULL : value.owner;
}

static void inherit(ingot_instance *instance, ingot_instance *parent, uint32_t index) {
    const ingot_descriptor *descriptor = instance->descriptor;
    const ingot_import_info *import = ingot_import_info_at(descriptor, index);
    if (is_shared_memory(descriptor, import)) {
        ingot_share(instance, ingot_memory_info_at(descriptor, import->index),
                    ingot_memory_at(parent, import->index));
        return;
    }
    if (import->kind == INGOT_KIND_FUNCTION) {
        uint32_t state = ingot_function_info_at(descriptor, import->index)->binding_state;
        const ingot_binding *binding = ingot_state(parent, state);
        if (!binding->guest) {
            *(ingot_binding *)ingot_state(instance, state) = *binding;
            return;
        }
    }
    ingot_refuse(instance, INGOT_UNLINKABLE, INGOT_CAUSE_UNSHARED_IMPORT, index);
}

void ingot_rt_bind_imports(ingot_instance *instance) {
    const ingot_descriptor *descriptor = instance->descriptor;
    const ingot_setup *setup = ingot_private_of(instance)->setup;
    if (!setup)
        return; /* a reset */

    ingot_instance **owners = NULL;
    for (uint32_t i = 0; i < descriptor->import_count; i++) {
        const ingot_import_info *import = ingot_import_info_at(descriptor, i);
        if (import->kind == INGOT_KIND_FUNCTION &&
            !ingot_function_info_at(descriptor, import->index)->binding_state)
            continue; /* the linker bound it */
        if (INGOT_HOSTED && setup->parent) {
            inherit(instance, setup->parent, i);
            continue;
        }
        ingot_instance *owner = resolve(instance, i);
        if (!owner)
            continue;
        if (!owners)
            owners = (ingot_instance **)ingot_attach(instance, NULL, NULL,
                                                     descriptor->import_count * sizeof(void *));
        if (!owners)
            ingot_rt_trap(instance, INGOT_OUT_OF_MEMORY);
        owners[i] = owner;
    }
    for (uint32_t i = 0; owners && i < descriptor->import_count; i++)
        if (owners[i] && !ingot_join(instance, owners[i]))
            ingot_rt_trap(instance, INGOT_BAD_ARGUMENT);
}
