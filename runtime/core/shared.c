/* Shared memories. One never moves, so it has all its capacity from the start, and it is freed with
 * the last instance that uses it. */
#include "core/memory.h"

/* The most that is set aside for a checked memory, whatever its maximum. */
#define MOST_CAPACITY (SIZE_MAX > UINT32_MAX ? (size_t)(UINT64_C(1) << 34) : (size_t)1 << 30)

static uint64_t grow(ingot_shared_memory *shared, uint64_t pages) {
    ingot_memory *memory = &shared->memory;
    unsigned shift = shared->info.page_size_log2;
    ingot_platform_lock();
    size_t old_size = memory->size;
    size_t size = old_size + ((size_t)pages << shift);
    bool has_room = pages <= (memory->capacity - old_size) >> shift;
#if INGOT_GUARD_PAGES
    if (has_room && ingot_is_guarded(&shared->info))
        has_room = ingot_reservation_grow(memory->base, size);
#endif
    if (has_room) {
#if INGOT_HOSTED
        __atomic_store_n(&memory->size, size, __ATOMIC_SEQ_CST);
#else
        INGOT_STORE(memory->size, size);
#endif
    }
    ingot_platform_unlock();
    return has_room ? old_size >> shift : UINT64_MAX;
}

static void release(ingot_shared_memory *shared) {
    ingot_platform_lock();
    bool is_last = --shared->users == 0;
    ingot_platform_unlock();
    if (!is_last)
        return;

    ingot_storage storage = shared->storage;
    ingot_memory *memory = &shared->memory;
    if (!ingot_is_guarded(&shared->info))
        ingot_resize(&storage, memory->base, memory->capacity, 0, true);
#if INGOT_GUARD_PAGES
    else if (memory->base)
        ingot_reservation_free(memory->base);
#endif
    ingot_resize(&storage, shared, sizeof *shared, 0, false);
}

void ingot_share(ingot_instance *instance, const ingot_memory_info *info, ingot_memory *memory) {
    ingot_platform_lock();
    ((ingot_shared_memory *)memory)->users++;
    ingot_platform_unlock();
    *(ingot_memory **)ingot_state(instance, info->state) = memory;
    ingot_private_of(instance)->free_extras = ingot_free_extras;
#if INGOT_GUARD_PAGES
    if (info->flags & INGOT_GUARDED)
        ingot_add_sharer(ingot_private_of(instance));
#endif
}

/* Settles for less room to grow where there is not enough. */
static void allocate(ingot_instance *instance, ingot_memory *memory) {
#if INGOT_GUARD_PAGES
    if (ingot_is_guarded(memory->info)) {
        memory->base = ingot_reserve(0, memory->size, NULL);
        if (!memory->base)
            ingot_refuse(instance, INGOT_OUT_OF_MEMORY, INGOT_CAUSE_ADDRESS_SPACE, 0);
        return;
    }
#endif
    ingot_storage *storage = &ingot_private_of(instance)->storage;
    while (memory->capacity &&
           !(memory->base = ingot_resize(storage, NULL, 0, memory->capacity, true))) {
        if (memory->capacity == memory->size)
            ingot_rt_trap(instance, INGOT_OUT_OF_MEMORY);
        memory->capacity = memory->size + (memory->capacity - memory->size) / 2;
    }
}

static size_t less(size_t total, uint64_t part) {
    return part < total ? total - (size_t)part : 0;
}

/* The most that it can take and still leave enough for what instantiation makes after it. */
static size_t room_for(const ingot_instance *instance, const ingot_memory_info *info, size_t size) {
    const ingot_private *record = ingot_private_of(instance);
    const ingot_descriptor *descriptor = instance->descriptor;
    size_t room = record->memory_budget < MOST_CAPACITY ? record->memory_budget : MOST_CAPACITY;
    for (const ingot_memory_info *later = info + 1;
         later < ingot_memory_info_at(descriptor, descriptor->memory_count); later++)
        room = less(room, later->minimum << later->page_size_log2);
    if (record->storage.high) {
        size_t spare = less((size_t)(record->storage.high - record->storage.low),
                            ingot_module_block_size(record->module) - size);
        room = spare < room ? spare : room;
    }
    return room;
}

void ingot_rt_shared_memory_new(ingot_instance *instance, const ingot_memory_info *info) {
    ingot_private *record = ingot_private_of(instance);
    ingot_instance *parent = record->setup->parent;
    if (parent) {
        ingot_share(instance, info, ingot_locate(parent, info->state, info->flags));
        return;
    }

    size_t size = ingot_initial_size(instance, info);
    size_t room = room_for(instance, info, size);
    if (info->maximum < room >> info->page_size_log2)
        room = (size_t)info->maximum << info->page_size_log2;
    ingot_shared_memory *shared = ingot_allocate(instance, sizeof *shared);
    if (!shared)
        ingot_rt_trap(instance, INGOT_OUT_OF_MEMORY);
    *shared = (ingot_shared_memory){
        .memory = {.size = size, .capacity = room > size ? room : size, .info = &shared->info},
        .info = *info,
        .storage = record->storage,
        .grow = grow,
        .release = release};
    ingot_share(instance, info, &shared->memory);
    allocate(instance, &shared->memory);
    record->memory_budget -= shared->memory.capacity;
}
