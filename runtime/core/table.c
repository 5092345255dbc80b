/* Makes, grows and fills tables. Growth is charged to the budget of the table's owner. */
#include "core/instance.h"

static bool reserve(ingot_table *table, size_t capacity) {
    if (capacity > SIZE_MAX / sizeof(void *))
        return false;
    void **elements =
        (void **)ingot_resize(&ingot_private_of(table->owner)->storage, (void *)table->elements,
                              table->capacity * sizeof(void *), capacity * sizeof(void *), false);
    if (elements) {
        table->elements = elements;
        table->capacity = capacity;
    }
    return elements != NULL;
}

static bool extend(ingot_table *table, void *value, size_t count) {
    size_t size = table->size + count;
    if (size > table->capacity && !reserve(table, size))
        return false;
    for (size_t i = table->size; value && i < size; i++)
        table->elements[i] = value;
    table->size = size;
    ingot_private_of(table->owner)->table_budget -= count;
    return true;
}

void ingot_rt_table_new(ingot_instance *instance, const ingot_table_info *info, void *value) {
    ingot_table *table = ingot_state(instance, info->state);
    table->info = info;
    table->owner = instance;
    ingot_private_of(instance)->free_extras = ingot_free_extras;
    if (info->minimum > ingot_private_of(instance)->table_budget)
        ingot_refuse(instance, INGOT_OUT_OF_MEMORY, INGOT_CAUSE_TABLE_LIMIT, 0);
    if (!extend(table, value, (size_t)info->minimum))
        ingot_rt_trap(instance, INGOT_OUT_OF_MEMORY);
}

void ingot_table_reset(ingot_table *table) {
    if (!table->size)
        return;
    ingot_private_of(table->owner)->table_budget += table->size;
    memset((void *)table->elements, 0, table->size * sizeof(void *));
    table->size = 0;
}

uint64_t ingot_rt_table_grow(ingot_instance *instance, ingot_table *table, void *value,
                             uint64_t count) {
    (void)instance;
    size_t old_size = table->size;
    size_t room = ingot_private_of(table->owner)->table_budget;
    if (table->info->maximum - old_size < room)
        room = (size_t)(table->info->maximum - old_size);
    if (count > room)
        return UINT64_MAX;
    /* Spare room keeps growth by small steps linear. Without it, the exact size may still fit. */
    size_t spare = old_size / 2 < room ? old_size / 2 : room;
    if (count < spare && old_size + count > table->capacity)
        reserve(table, old_size + spare);
    return extend(table, value, (size_t)count) ? old_size : UINT64_MAX;
}

void ingot_rt_copy_segment(ingot_instance *instance, void **to, uint32_t segment, uint32_t first,
                           uint32_t count) {
    const ingot_descriptor *descriptor = instance->descriptor;
    const ingot_element_info *info = ingot_element_info_at(descriptor, segment);
    const uint8_t *dropped = ingot_state(instance, descriptor->dropped_state);
    uint32_t size = dropped[descriptor->data_count + segment] ? 0 : info->count;
    if (first > size || count > size - first)
        ingot_trap_on_trail(instance, INGOT_TRAP_TABLE_BOUNDS);

    const uint32_t *functions = (const uint32_t *)ingot_follow(&info->functions);
    void *const *values = (void *const *)ingot_state(instance, info->state);
    for (uint32_t i = first; i < first + count; i++) {
        if (!functions)
            *to++ = values[i];
        else if (functions[i] == INGOT_NO_INDEX)
            *to++ = NULL;
        else
            *to++ = (void *)ingot_function_at(instance, functions[i]);
    }
}
