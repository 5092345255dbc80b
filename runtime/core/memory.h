/* Linear memories. A checked one comes from its owner's storage, and a guarded one from a
 * reservation. A shared one has a record of its own, counted apart from any group. */
#ifndef INGOT_CORE_MEMORY_H
#define INGOT_CORE_MEMORY_H

#include "core/instance.h"

typedef struct ingot_shared_memory {
    ingot_memory memory;
    ingot_memory_info info; /* a copy, since it may outlive its module */
    ingot_storage storage;
    size_t users; /* under the lock */
    /* Called through pointers so that only a program that makes a shared memory links them. */
    uint64_t (*grow)(struct ingot_shared_memory *shared, uint64_t pages);
    void (*release)(struct ingot_shared_memory *shared);
} ingot_shared_memory;

static inline bool ingot_is_guarded(const ingot_memory_info *info) {
    return INGOT_GUARD_PAGES && info->flags & INGOT_GUARDED;
}

/* Another thread may grow a shared memory, and commits the new pages first. */
static inline size_t ingot_size_now(const ingot_memory *memory) {
#if INGOT_HOSTED
    return __atomic_load_n(&memory->size, __ATOMIC_ACQUIRE);
#else
    return INGOT_LOAD(memory->size);
#endif
}

/* memory.c */

/* The initial size in bytes. Refuses instantiation if that is over the instance's budget. */
size_t ingot_initial_size(ingot_instance *instance, const ingot_memory_info *info);

/* Copies active segments to their addresses, or traps at the first that is out of bounds. */
void ingot_copy_data(ingot_instance *instance, uint32_t first, uint32_t count);

/* Makes a memory that is not shared as it was when new, and keeps its storage. */
bool ingot_memory_reset(ingot_memory *memory);

/* shared.c */

/* Makes the instance a user of the memory, as the one that `info` describes. */
void ingot_share(ingot_instance *instance, const ingot_memory_info *info, ingot_memory *memory);

/* reservation.c, where there are guard pages. A reservation is known by its memory's base. */

/* Returns the base, with `header` zeroed bytes before it and `size` after it; or NULL. Given
 * `data`, it may already hold the segments that the module's data hash names. */
uint8_t *ingot_reserve(size_t header, size_t size, const ingot_descriptor *data);

/* As ingot_copy_data for the first segments, into the memory that is the instance's context. */
void ingot_reservation_apply_data(ingot_instance *instance, uint32_t count);

/* Who is to take its faults. Without an owner, the users of shared memories are asked. */
void ingot_reservation_set_owner(uint8_t *base, ingot_instance *owner);

/* Whether the address is in a reservation, and if so whose. It takes no lock. */
bool ingot_reservation_find(uintptr_t address, ingot_instance **owner);

bool ingot_reservation_grow(uint8_t *base, size_t size);

/* Makes the memory as it was when new, at this size. */
bool ingot_reservation_wipe(uint8_t *base, size_t size);

void ingot_reservation_free(uint8_t *base);

/* fault.c, where there are guard pages: the users of shared guarded memories. */
void ingot_add_sharer(ingot_private *record);
void ingot_remove_sharer(ingot_private *record);

#endif
