/* The address space of guarded memories: a header, and then INGOT_GUARDED_SPAN.
 *
 * No two bases share their bits above the 32nd, so those index a table that a fault handler can
 * read without a lock. A freed reservation is wiped and kept for reuse, while there is room. */
#include "core/memory.h"

#if INGOT_GUARD_PAGES

/* It stands at the start of the header. */
typedef struct reservation {
    struct reservation *next; /* in the pool */
    size_t header_size, header_used;
    size_t committed;
    ingot_instance *owner;
} reservation;

enum { SLOT_COUNT = 1 << 16, POOL_SIZE = 32 };

static struct slot {
    uintptr_t base;
    reservation *reservation;
} slots[SLOT_COUNT];

static struct {
    reservation *first;
    size_t count;
} pool; /* under the lock */

static struct slot *slot_of(const uint8_t *base) {
    return &slots[(uintptr_t)base >> 32];
}

static reservation *reservation_of(const uint8_t *base) {
    return INGOT_LOAD(slot_of(base)->reservation);
}

static uint8_t *base_of(reservation *held) {
    return (uint8_t *)held + held->header_size;
}

static void release(reservation *held) {
    __atomic_store_n(&slot_of(base_of(held))->base, 0, __ATOMIC_RELEASE);
    ingot_platform_release(held, held->header_size + INGOT_GUARDED_SPAN);
}

/* With a `header_size` of 0, any will do. */
static reservation *take_from_pool(size_t header_size) {
    ingot_platform_lock();
    reservation **link = &pool.first;
    while (*link && header_size && (*link)->header_size != header_size)
        link = &(*link)->next;
    reservation *taken = *link;
    if (taken) {
        *link = taken->next;
        pool.count--;
    }
    ingot_platform_unlock();
    return taken;
}

static reservation *make(size_t header_size) {
    size_t size = header_size + INGOT_GUARDED_SPAN;
    reservation *made;
    while (!(made = ingot_platform_reserve(size))) {
        reservation *spare = take_from_pool(0);
        if (!spare)
            return NULL;
        release(spare);
    }
    uint8_t *base = (uint8_t *)made + header_size;
    if ((uintptr_t)base >> 32 >= SLOT_COUNT || !ingot_platform_commit(made, header_size)) {
        ingot_platform_release(made, size);
        return NULL;
    }
    made->header_size = header_size;
    INGOT_STORE(slot_of(base)->reservation, made);
    __atomic_store_n(&slot_of(base)->base, (uintptr_t)base, __ATOMIC_RELEASE);
    return made;
}

static bool set_committed(reservation *held, size_t size) {
    uint8_t *base = base_of(held);
    size_t old = held->committed;
    if (size > old ? !ingot_platform_commit(base + old, size - old)
                   : size < old && !ingot_platform_decommit(base + size, old - size))
        return false;
    held->committed = size;
    return true;
}

uint8_t *ingot_reserve(size_t header, size_t size) {
    size_t page = ingot_platform_page_size();
    size_t header_size = (sizeof(reservation) + header + page - 1) & ~(page - 1);
    reservation *held = take_from_pool(header_size);
    if (!held)
        held = make(header_size);
    if (!held)
        return NULL;
    if (!set_committed(held, size)) {
        release(held);
        return NULL;
    }
    held->header_used = header;
    return base_of(held);
}

void ingot_reservation_set_owner(uint8_t *base, ingot_instance *owner) {
    reservation_of(base)->owner = owner;
}

bool ingot_reservation_find(uintptr_t address, ingot_instance **owner) {
    for (uintptr_t back = 0; back <= (INGOT_GUARDED_SPAN >> 32) + 1; back++) {
        uintptr_t index = (address >> 32) - back;
        if (index >= SLOT_COUNT)
            continue;
        uintptr_t base = __atomic_load_n(&slots[index].base, __ATOMIC_ACQUIRE);
        if (base && address - base < INGOT_GUARDED_SPAN) {
            *owner = reservation_of((const uint8_t *)base)->owner;
            return true;
        }
    }
    return false;
}

bool ingot_reservation_grow(uint8_t *base, size_t size) {
    return set_committed(reservation_of(base), size);
}

bool ingot_reservation_wipe(uint8_t *base, size_t size) {
    return set_committed(reservation_of(base), size) &&
           (!size || ingot_platform_discard(base, size));
}

/* The reservation that has waited longest makes room, so that the pool follows what is in use. */
static reservation *add_to_pool(reservation *held) {
    reservation *evicted = NULL;
    ingot_platform_lock();
    held->next = pool.first;
    pool.first = held;
    if (pool.count == POOL_SIZE) {
        reservation **link = &pool.first;
        while ((*link)->next)
            link = &(*link)->next;
        evicted = *link;
        *link = NULL;
    } else {
        pool.count++;
    }
    ingot_platform_unlock();
    return evicted;
}

void ingot_reservation_free(uint8_t *base) {
    reservation *held = reservation_of(base);
    if (ingot_reservation_wipe(base, held->committed)) {
        memset(base - held->header_used, 0, held->header_used);
        held->owner = NULL;
        held = add_to_pool(held);
    }
    if (held)
        release(held);
}

#endif
