/* The platform without an OS: each service is one of the firmware's hooks. */
#include "platform/platform.h"

#include <ingot/hooks.h>

void *ingot_platform_resize(void *block, size_t old_size, size_t new_size) {
    return ingot_hook_resize(block, old_size, new_size);
}

ingot_stack ingot_platform_stack(void) {
    void *base = NULL;
    size_t size = ingot_hook_stack(&base);
    return (ingot_stack){(uintptr_t)base, size};
}

void ingot_platform_lock(void) {
    ingot_hook_lock();
}

void ingot_platform_unlock(void) {
    ingot_hook_unlock();
}

uint64_t ingot_platform_now(void) {
    return ingot_hook_now();
}

/* The caller looks again at what it waits for after every sleep, so none needs waking. */
void ingot_platform_sleep(void **sleeper, uint64_t deadline) {
    (void)sleeper, (void)deadline;
    ingot_hook_unlock();
    ingot_hook_yield();
    ingot_hook_lock();
}

void ingot_platform_wake(void *sleeper) {
    (void)sleeper;
}
