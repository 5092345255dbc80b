/* Makes, grows and fills linear memories. Growth is charged to the budget of the memory's owner. */
#include "core/memory.h"

size_t ingot_initial_size(ingot_instance *instance, const ingot_memory_info *info) {
    const ingot_private *record = ingot_private_of(instance);
    if (info->minimum > record->memory_budget >> info->page_size_log2)
        ingot_refuse(
            instance, INGOT_OUT_OF_MEMORY,
            record->setup->options->max_memory ? INGOT_CAUSE_MEMORY_LIMIT : INGOT_CAUSE_STATUS, 0);
    return (size_t)info->minimum << info->page_size_log2;
}

static bool reserve(ingot_memory *memory, size_t capacity) {
    uint8_t *base = ingot_resize(&ingot_private_of(memory->owner)->storage, memory->base,
                                 memory->capacity, capacity, true);
    if (base) {
        memory->base = base;
        memory->capacity = capacity;
    }
    return base != NULL;
}

/* Spare room keeps growth by small steps linear where a block cannot grow in place. It is taken
 * only from a hosted platform, where it costs nothing until touched. */
static bool reserve_with_spare(ingot_memory *memory, size_t size) {
    const ingot_storage *storage = &ingot_private_of(memory->owner)->storage;
    size_t spare = memory->size / 2;
    return INGOT_HOSTED && !storage->high && !storage->allocator.resize &&
           size <= SIZE_MAX - spare && reserve(memory, size + spare);
}

static bool resize(ingot_memory *memory, size_t size) {
    ingot_private *owner = ingot_private_of(memory->owner);
    if (ingot_is_guarded(memory->info)) {
#if INGOT_GUARD_PAGES
        if (!ingot_reservation_grow(memory->base, size))
            return false;
#endif
    } else if (size > memory->capacity && !reserve_with_spare(memory, size) &&
               !reserve(memory, size)) {
        return false;
    }
    owner->memory_budget -= size - memory->size;
    memory->size = size;
    return true;
}

void ingot_rt_memory_new(ingot_instance *instance, const ingot_memory_info *info) {
    ingot_memory *memory = ingot_state(instance, info->state);
    if (memory->owner)
        return; /* a reset */
    size_t size = ingot_initial_size(instance, info);
    memory->info = info;
    memory->owner = instance;
#if INGOT_GUARD_PAGES
    if (info->flags & INGOT_GUARDED) {
        const ingot_descriptor *descriptor = instance->descriptor;
        bool is_context = descriptor->context_offset && info == ingot_memory_info_at(descriptor, 0);
        memory->base = is_context ? ingot_context(instance) : ingot_reserve(0, size, NULL);
        if (!memory->base)
            ingot_refuse(instance, INGOT_OUT_OF_MEMORY, INGOT_CAUSE_ADDRESS_SPACE, 0);
        ingot_reservation_set_owner(memory->base, instance);
    }
#endif
    if (!resize(memory, size))
        ingot_rt_trap(instance, INGOT_OUT_OF_MEMORY);
}

bool ingot_memory_reset(ingot_memory *memory) {
    size_t size = (size_t)memory->info->minimum << memory->info->page_size_log2;
    if (ingot_is_guarded(memory->info)) {
#if INGOT_GUARD_PAGES
        if (!ingot_reservation_wipe(memory->base, size))
            return false;
#endif
    } else if (memory->size) {
        memset(memory->base, 0, memory->size);
    }
    ingot_private_of(memory->owner)->memory_budget += memory->size - size;
    memory->size = size;
    return true;
}

uint64_t ingot_rt_memory_grow(ingot_instance *instance, ingot_memory *memory, uint64_t pages) {
    (void)instance;
    if (!memory->owner) {
        ingot_shared_memory *shared = (ingot_shared_memory *)memory;
        return shared->grow(shared, pages);
    }
    unsigned shift = memory->info->page_size_log2;
    size_t old_pages = memory->size >> shift;
    if (pages > memory->info->maximum - old_pages ||
        pages > ingot_private_of(memory->owner)->memory_budget >> shift ||
        !resize(memory, memory->size + ((size_t)pages << shift)))
        return UINT64_MAX;
    return old_pages;
}

void ingot_copy_data(ingot_instance *instance, uint32_t first, uint32_t count) {
    const ingot_descriptor *descriptor = instance->descriptor;
    for (uint32_t i = first; i < first + count; i++) {
        const ingot_data_info *data = ingot_data_info_at(descriptor, i);
        const ingot_memory *memory = ingot_memory_at(instance, data->memory);
        size_t size = ingot_size_now(memory);
        if (data->address > size || data->size > size - data->address)
            ingot_rt_trap(instance, INGOT_TRAP_MEMORY_BOUNDS);
        if (data->size)
            memcpy(memory->base + data->address, INGOT_AT(const uint8_t, data->bytes), data->size);
        ((uint8_t *)ingot_state(instance, descriptor->dropped_state))[i] = 1;
    }
}

void ingot_rt_data_apply(ingot_instance *instance, uint32_t first, uint32_t count) {
#if INGOT_SNAPSHOTS
    const ingot_descriptor *descriptor = instance->descriptor;
    if (first == 0 && descriptor->context_offset) {
        ingot_reservation_apply_data(instance, count);
        memset(ingot_state(instance, descriptor->dropped_state), 1, count);
        return;
    }
#endif
    ingot_copy_data(instance, first, count);
}
