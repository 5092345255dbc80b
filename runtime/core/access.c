/* The host's checked access to memories, globals and tables. */
#include "core/heap.h"
#include "core/memory.h"

static void *view(const ingot_memory *memory, uint64_t address, uint64_t size) {
    size_t limit = ingot_size_now(memory);
    if (address > limit || size > limit - address)
        return NULL;
    /* An empty memory may have no base, but its empty view is in bounds. */
    return memory->base ? memory->base + address : (void *)memory;
}

static const ingot_memory *main_memory(const ingot_instance *instance) {
    uint32_t index = instance->descriptor->main_memory;
    return index == INGOT_NO_INDEX ? NULL : ingot_memory_at(instance, index);
}

void *ingot_view(ingot_instance *instance, uint64_t address, uint64_t size) {
    const ingot_memory *memory = main_memory(instance);
    return memory ? view(memory, address, size) : NULL;
}

const char *ingot_view_string(ingot_instance *instance, uint64_t address, size_t *length) {
    const char *start = ingot_view(instance, address, 1);
    if (!start)
        return NULL;
    const char *end = memchr(start, '\0', ingot_size_now(main_memory(instance)) - (size_t)address);
    if (end && length)
        *length = (size_t)(end - start);
    return end ? start : NULL;
}

ingot_extern ingot_instance_memory(ingot_instance *instance) {
    uint32_t index = instance->descriptor->main_memory;
    return (ingot_extern){index == INGOT_NO_INDEX ? NULL : instance, INGOT_KIND_MEMORY, index};
}

static ingot_memory *as_memory(ingot_extern item) {
    return ingot_is_a(item, INGOT_KIND_MEMORY) ? ingot_memory_at(item.owner, item.index) : NULL;
}

void *ingot_memory_view(ingot_extern memory, uint64_t address, uint64_t size) {
    return as_memory(memory) ? view(as_memory(memory), address, size) : NULL;
}

size_t ingot_memory_size(ingot_extern memory) {
    return as_memory(memory) ? ingot_size_now(as_memory(memory)) : 0;
}

ingot_status ingot_memory_grow(ingot_extern memory, uint64_t pages) {
    if (!as_memory(memory))
        return INGOT_BAD_ARGUMENT;
    uint64_t old_pages = ingot_rt_memory_grow(memory.owner, as_memory(memory), pages);
    return old_pages == UINT64_MAX ? INGOT_OUT_OF_MEMORY : INGOT_OK;
}

static size_t value_size(ingot_type type) {
    switch (ingot_type_code(type)) {
    case INGOT_I32:
    case INGOT_F32: return 4;
    case INGOT_I64:
    case INGOT_F64: return 8;
    case INGOT_V128: return sizeof(ingot_v128);
    default: return sizeof(ingot_ref);
    }
}

ingot_status ingot_global_get(ingot_extern global, ingot_value *value) {
    if (!ingot_is_a(global, INGOT_KIND_GLOBAL))
        return INGOT_BAD_ARGUMENT;
    ingot_type type = ingot_global_info_at(global.owner->descriptor, global.index)->type;
    memcpy(value, ingot_global_at(global.owner, global.index), value_size(type));
    return ingot_values_to_host(global.owner, &type, 1, value);
}

ingot_status ingot_global_set(ingot_extern global, ingot_value value) {
    if (!ingot_is_a(global, INGOT_KIND_GLOBAL))
        return INGOT_BAD_ARGUMENT;
    ingot_type type = ingot_global_info_at(global.owner->descriptor, global.index)->type;
    if (!(type & INGOT_MUTABLE))
        return INGOT_BAD_ARGUMENT;
    ingot_status status = ingot_values_from_host(global.owner, &type, 1, &value);
    if (status == INGOT_OK)
        memcpy(ingot_global_at(global.owner, global.index), &value, value_size(type));
    return status;
}

static ingot_table *as_table(ingot_extern item) {
    return ingot_is_a(item, INGOT_KIND_TABLE) ? ingot_table_at(item.owner, item.index) : NULL;
}

size_t ingot_table_size(ingot_extern table) {
    return as_table(table) ? as_table(table)->size : 0;
}

static ingot_status check_index(const ingot_table *table, uint64_t index) {
    if (!table)
        return INGOT_BAD_ARGUMENT;
    return index < table->size ? INGOT_OK : INGOT_TRAP_TABLE_BOUNDS;
}

ingot_status ingot_table_get(ingot_extern table, uint64_t index, ingot_ref *ref) {
    const ingot_table *found = as_table(table);
    ingot_status status = check_index(found, index);
    if (status != INGOT_OK)
        return status;
    return ingot_ref_to_host(found->owner, found->elements[index], found->info->type, ref);
}

ingot_status ingot_table_set(ingot_extern table, uint64_t index, ingot_ref ref) {
    const ingot_table *found = as_table(table);
    void *value;
    ingot_status status = check_index(found, index);
    if (status == INGOT_OK)
        status = ingot_ref_from_host(found->owner, ref, found->info->type, &value);
    if (status == INGOT_OK)
        found->elements[index] = value;
    return status;
}

ingot_status ingot_table_grow(ingot_extern table, uint64_t count, ingot_ref ref) {
    ingot_table *found = as_table(table);
    if (!found)
        return INGOT_BAD_ARGUMENT;
    void *value;
    ingot_status status = ingot_ref_from_host(found->owner, ref, found->info->type, &value);
    if (status == INGOT_OK && ingot_rt_table_grow(found->owner, found, value, count) == UINT64_MAX)
        return INGOT_OUT_OF_MEMORY;
    return status;
}
