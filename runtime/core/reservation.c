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
    uint64_t key[2];     /* of the data that its users start with, or 0 */
    size_t snapshot_end; /* not 0 while that data is mapped */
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

static bool is_like(const reservation *held, const reservation *wanted) {
    return held->header_size == wanted->header_size && held->key[0] == wanted->key[0] &&
           held->key[1] == wanted->key[1];
}

/* Without `wanted`, any will do. */
static reservation *take_from_pool(const reservation *wanted) {
    ingot_platform_lock();
    reservation **link = &pool.first;
    while (*link && wanted && !is_like(*link, wanted))
        link = &(*link)->next;
    reservation *taken = *link;
    if (taken) {
        *link = taken->next;
        pool.count--;
    }
    ingot_platform_unlock();
    return taken;
}

static reservation *make(const reservation *wanted) {
    size_t header_size = wanted->header_size;
    size_t size = header_size + INGOT_GUARDED_SPAN;
    reservation *made;
    while (!(made = ingot_platform_reserve(size))) {
        reservation *spare = take_from_pool(NULL);
        if (!spare)
            return NULL;
        release(spare);
    }
    uint8_t *base = (uint8_t *)made + header_size;
    if ((uintptr_t)base >> 32 >= SLOT_COUNT || !ingot_platform_commit(made, header_size)) {
        ingot_platform_release(made, size);
        return NULL;
    }
    *made = *wanted;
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

static bool renew(reservation *held, size_t size) {
    held->snapshot_end = 0;
    return set_committed(held, 0) && set_committed(held, size);
}

uint8_t *ingot_reserve(size_t header, size_t size, const ingot_descriptor *data) {
    size_t page = ingot_platform_page_size();
    reservation wanted = {.header_size = (sizeof wanted + header + page - 1) & ~(page - 1)};
    if (data) {
        wanted.key[0] = data->data_hash_low;
        wanted.key[1] = data->data_hash_high;
    }
    reservation *held = take_from_pool(&wanted);
    if (!held)
        held = make(&wanted);
    if (!held)
        return NULL;
    if (!(size < held->snapshot_end ? renew(held, size) : set_committed(held, size))) {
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
    reservation *held = reservation_of(base);
    return (set_committed(held, size) && (!size || ingot_platform_discard(base, size))) ||
           renew(held, size);
}

#if INGOT_SNAPSHOTS

/* Less data than this is copied faster than it is mapped. */
enum { LEAST_SNAPSHOT = 16384, MOST_GAPS = 1 << 20 };

/* The pages that hold the segments; none if those are few, sparse or out of bounds. */
static size_t find_span(const ingot_descriptor *descriptor, uint32_t count, size_t memory_size,
                        size_t *start) {
    size_t end = 0;
    size_t bytes = 0;
    *start = SIZE_MAX;
    for (uint32_t i = 0; i < count; i++) {
        const ingot_data_info *data = ingot_data_info_at(descriptor, i);
        *start = data->address < *start ? data->address : *start;
        end = (size_t)data->address + data->size > end ? (size_t)data->address + data->size : end;
        bytes += data->size;
    }
    if (bytes < LEAST_SNAPSHOT || end > memory_size || end - *start > (2 * bytes) + MOST_GAPS)
        return 0;
    size_t page = ingot_platform_page_size();
    *start &= ~(page - 1);
    return ((end + page - 1) & ~(page - 1)) - *start;
}

void ingot_reservation_apply_data(ingot_instance *instance, uint32_t count) {
    uint8_t *base = ingot_context(instance);
    reservation *held = reservation_of(base);
    if (held->snapshot_end)
        return;
    size_t start;
    size_t size = find_span(instance->descriptor, count, held->committed, &start);
    ingot_snapshot_key key = {held->key[0], held->key[1]};
    bool is_worth_it = size && (key.low || key.high);
    if (is_worth_it && ingot_platform_map_snapshot(key, base + start, size)) {
        held->snapshot_end = start + size;
        return;
    }
    ingot_copy_data(instance, 0, count);
    if (is_worth_it)
        ingot_platform_offer_snapshot(key, base + start, size);
}

#endif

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
