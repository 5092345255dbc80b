/* Wait and notify, and the atomic operation that stands in for those a CPU lacks. Waiters queue
 * under the lock, in order of arrival. Guest memory is little-endian. */
#include "core/instance.h"

enum { WOKEN, NOT_EQUAL, TIMED_OUT };

typedef struct waiter {
    struct waiter *next;
    const void *address; /* NULL once it is woken */
    ingot_private *record;
} waiter;

static waiter *waiters;

/* In the child of a fork, those who were waiting are gone, and their stacks may be reused. */
static waiter **queue(void) {
#if INGOT_HOSTED
    static uint32_t process;
    if (process != ingot_platform_process())
        waiters = NULL;
    process = ingot_platform_process();
#endif
    return &waiters;
}

/* A size that the CPU can access at once is read so, since guests then write it without the lock.
 */
static uint64_t load(const void *address, uint32_t size) {
    union {
        uint8_t bytes[8];
        uint32_t u32;
        uint64_t u64;
    } raw;
    switch (size) {
#ifdef __GCC_HAVE_SYNC_COMPARE_AND_SWAP_4
    case 4: raw.u32 = __atomic_load_n((const uint32_t *)address, __ATOMIC_SEQ_CST); break;
#endif
#ifdef __GCC_HAVE_SYNC_COMPARE_AND_SWAP_8
    case 8: {
        typedef uint64_t __attribute__((aligned(8))) aligned_u64;
        raw.u64 = __atomic_load_n((const aligned_u64 *)address, __ATOMIC_SEQ_CST);
        break;
    }
#endif
    default: memcpy(raw.bytes, address, size);
    }
    uint64_t value = 0;
    while (size--)
        value = value << 8 | raw.bytes[size];
    return value;
}

static uint32_t await(ingot_instance *instance, const void *address, uint64_t deadline) {
    waiter self = {NULL, address, ingot_private_of(instance)};
    waiter **link = queue();
    while (*link)
        link = &(*link)->next;
    *link = &self;
    while (self.address && !INGOT_LOAD(instance->interrupted) && ingot_platform_now() < deadline)
        ingot_platform_sleep(&self.record->sleeper, deadline);
    for (link = &waiters; *link != &self;)
        link = &(*link)->next;
    *link = self.next;
    return self.address ? TIMED_OUT : WOKEN;
}

uint32_t ingot_rt_atomic_wait(ingot_instance *instance, void *address, uint64_t expected,
                              uint32_t size, int64_t timeout) {
    uint64_t deadline = timeout < 0 ? INGOT_FOREVER : ingot_platform_now() + (uint64_t)timeout;
    if (size == 4)
        expected = (uint32_t)expected;
    ingot_platform_lock();
    uint32_t result =
        load(address, size) == expected ? await(instance, address, deadline) : NOT_EQUAL;
    bool is_interrupted = result == TIMED_OUT && INGOT_LOAD(instance->interrupted);
    ingot_platform_unlock();
    if (is_interrupted)
        ingot_trap_on_trail(instance, INGOT_TRAP_INTERRUPTED);
    return result;
}

uint32_t ingot_rt_atomic_notify(ingot_instance *instance, void *address, uint32_t count) {
    (void)instance;
    uint32_t woken = 0;
    ingot_platform_lock();
    for (waiter *each = *queue(); each && woken < count; each = each->next) {
        if (each->address != address)
            continue;
        each->address = NULL;
        if (each->record->sleeper)
            ingot_platform_wake(each->record->sleeper);
        woken++;
    }
    ingot_platform_unlock();
    return woken;
}

uint64_t ingot_rt_atomic_compare_exchange(ingot_instance *instance, void *address,
                                          uint64_t expected, uint32_t size, uint64_t replacement) {
    (void)instance;
    ingot_platform_lock();
    uint64_t old = load(address, size);
    for (uint32_t i = 0; old == expected && i < size; i++, replacement >>= 8)
        ((uint8_t *)address)[i] = (uint8_t)replacement;
    ingot_platform_unlock();
    return old;
}
