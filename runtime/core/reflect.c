/* What a module imports and exports, and with which types. */
#include "core/memory.h"

const char *ingot_module_name(const ingot_module *module) {
    const char *name = (const char *)ingot_follow(&module->descriptor->name);
    return name ? name : "";
}

uint32_t ingot_module_import_count(const ingot_module *module) {
    return module->descriptor->import_count;
}

uint32_t ingot_module_export_count(const ingot_module *module) {
    return module->descriptor->export_count;
}

static void describe_limits(uint64_t minimum, uint64_t maximum, uint32_t flags,
                            ingot_extern_type *type) {
    type->minimum = minimum;
    type->maximum = maximum;
    type->has_maximum = flags & INGOT_HAS_MAXIMUM;
    type->address64 = flags & INGOT_ADDRESS_64;
    type->shared = flags & INGOT_SHARED;
}

static void describe_declared(const ingot_descriptor *descriptor, ingot_kind kind, uint32_t index,
                              ingot_extern_type *type) {
    *type = (ingot_extern_type){.kind = kind};
    if (kind == INGOT_KIND_TABLE) {
        const ingot_table_info *info = ingot_table_info_at(descriptor, index);
        describe_limits(info->minimum, info->maximum, info->flags, type);
        type->value = info->type;
    } else if (kind == INGOT_KIND_MEMORY) {
        const ingot_memory_info *info = ingot_memory_info_at(descriptor, index);
        describe_limits(info->minimum, info->maximum, info->flags, type);
        type->byte_pages = info->page_size_log2 == 0;
    } else if (kind == INGOT_KIND_GLOBAL) {
        type->value = ingot_global_info_at(descriptor, index)->type;
    } else {
        index = kind == INGOT_KIND_TAG ? ingot_tag_info_at(descriptor, index)->type
                                       : ingot_function_info_at(descriptor, index)->type;
        type->signature = ingot_type_signature(ingot_type_at(descriptor, index));
    }
}

bool ingot_module_import(const ingot_module *module, uint32_t index, ingot_item *item) {
    const ingot_descriptor *descriptor = module->descriptor;
    if (index >= descriptor->import_count)
        return false;
    const ingot_import_info *info = ingot_import_info_at(descriptor, index);
    item->module = INGOT_AT(const char, info->module);
    item->module_size = info->module_size;
    item->name = INGOT_AT(const char, info->name);
    item->name_size = info->name_size;
    describe_declared(descriptor, info->kind, info->index, &item->type);
    return true;
}

bool ingot_module_export(const ingot_module *module, uint32_t index, ingot_item *item) {
    const ingot_descriptor *descriptor = module->descriptor;
    if (index >= descriptor->export_count)
        return false;
    const ingot_export_info *info = ingot_export_info_at(descriptor, index);
    *item = (ingot_item){.name = INGOT_AT(const char, info->name), .name_size = info->name_size};
    describe_declared(descriptor, info->kind, info->index, &item->type);
    return true;
}

static bool has_name(const ingot_export_info *info, const char *name, size_t size) {
    return info->name_size == size && memcmp(INGOT_AT(const char, info->name), name, size) == 0;
}

bool ingot_module_find_export(const ingot_module *module, const char *name, size_t name_size,
                              uint32_t *index) {
    const ingot_descriptor *descriptor = module->descriptor;
    for (*index = 0; *index < descriptor->export_count; ++*index)
        if (has_name(ingot_export_info_at(descriptor, *index), name, name_size))
            return true;
    return false;
}

bool ingot_module_section(const ingot_module *module, uint32_t index, ingot_section *section) {
    if (index >= module->descriptor->section_count)
        return false;
    const ingot_section_info *info = ingot_section_info_at(module->descriptor, index);
    *section = (ingot_section){INGOT_AT(const char, info->name), INGOT_AT(const void, info->bytes),
                               info->size};
    return true;
}

bool ingot_module_find_section(const ingot_module *module, const char *name,
                               ingot_section *section) {
    ingot_section next;
    for (uint32_t i = 0; ingot_module_section(module, i, &next); i++) {
        if (strcmp(next.name, name) == 0) {
            *section = next;
            return true;
        }
    }
    return false;
}

ingot_extern ingot_export_at(ingot_instance *instance, uint32_t index) {
    if (index >= instance->descriptor->export_count)
        return (ingot_extern){0};
    const ingot_export_info *info = ingot_export_info_at(instance->descriptor, index);
    return (ingot_extern){instance, info->kind, info->index};
}

ingot_extern ingot_export(ingot_instance *instance, const char *name) {
    uint32_t index;
    if (!ingot_module_find_export(ingot_instance_module(instance), name, strlen(name), &index))
        return (ingot_extern){0};
    return ingot_export_at(instance, index);
}

bool ingot_extern_type_of(ingot_extern item, ingot_extern_type *type) {
    if (!item.owner)
        return false;
    describe_declared(item.owner->descriptor, item.kind, item.index, type);
    if (item.kind == INGOT_KIND_TABLE) {
        const ingot_table *table = ingot_table_at(item.owner, item.index);
        describe_limits(table->size, table->info->maximum, table->info->flags, type);
    } else if (item.kind == INGOT_KIND_MEMORY) {
        const ingot_memory *memory = ingot_memory_at(item.owner, item.index);
        describe_limits(ingot_size_now(memory) >> memory->info->page_size_log2,
                        memory->info->maximum, memory->info->flags, type);
    }
    return true;
}

bool ingot_same_signature(const ingot_signature *a, const ingot_signature *b) {
    if (a->param_count != b->param_count || a->result_count != b->result_count)
        return false;
    for (uint32_t i = 0; i < a->param_count + a->result_count; i++)
        if (a->types[i] != b->types[i])
            return false;
    return true;
}

/* Returns the cause of failure, or none. */
static uint32_t find_expected(const ingot_module *module, const ingot_expected_export *expected,
                              uint32_t *index) {
    const ingot_descriptor *descriptor = module->descriptor;
    *index = expected->index;
    bool is_in_place =
        *index < descriptor->export_count &&
        has_name(ingot_export_info_at(descriptor, *index), expected->name, expected->name_size);
    if (!is_in_place &&
        !ingot_module_find_export(module, expected->name, expected->name_size, index))
        return INGOT_CAUSE_UNKNOWN_EXPORT;

    const ingot_export_info *info = ingot_export_info_at(descriptor, *index);
    if (info->kind != INGOT_KIND_FUNCTION)
        return INGOT_CAUSE_EXPORT_TYPE;
    uint32_t type = ingot_function_info_at(descriptor, info->index)->type;
    ingot_signature signature = ingot_type_signature(ingot_type_at(descriptor, type));
    return ingot_same_signature(&signature, &expected->signature) ? INGOT_CAUSE_NONE
                                                                  : INGOT_CAUSE_EXPORT_TYPE;
}

ingot_status ingot_module_check(const ingot_module *module, const ingot_expected_export *exports,
                                size_t count, ingot_error *error) {
    for (size_t i = 0; i < count; i++) {
        uint32_t index;
        uint32_t cause = find_expected(module, &exports[i], &index);
        if (cause == INGOT_CAUSE_NONE)
            continue;
        if (error) {
            *error = (ingot_error){.status = INGOT_UNLINKABLE,
                                   .facts = {.cause = cause, .subject = exports[i].name}};
            ingot_error_describe(error);
        }
        return INGOT_UNLINKABLE;
    }
    return INGOT_OK;
}

ingot_status ingot_call_expected(ingot_instance *instance, const ingot_expected_export *expected,
                                 ingot_value *values) {
    uint32_t index;
    if (!instance || find_expected(ingot_private_of(instance)->module, expected, &index))
        return INGOT_BAD_ARGUMENT;
    return ingot_rt_enter_export(instance, instance->descriptor, index, values);
}

ingot_status ingot_call_expected_numbers(ingot_instance *instance,
                                         const ingot_expected_export *expected,
                                         ingot_value *values) {
    uint32_t index;
    if (!instance || find_expected(ingot_private_of(instance)->module, expected, &index))
        return INGOT_BAD_ARGUMENT;
    index = ingot_export_info_at(instance->descriptor, index)->index;
    const ingot_function *function = ingot_function_at(instance, index);
    return function->type->has_refs ? INGOT_BAD_ARGUMENT : ingot_enter_function(function, values);
}
