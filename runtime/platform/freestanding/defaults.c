/* The hooks that firmware does not define. */
#include <ingot/hooks.h>

#define DEFAULT __attribute__((weak))

DEFAULT void *ingot_hook_resize(void *block, size_t old_size, size_t new_size) {
    (void)block, (void)old_size, (void)new_size;
    return NULL;
}

DEFAULT size_t ingot_hook_stack(void **base) {
    (void)base;
    return 0;
}

DEFAULT void ingot_hook_yield(void) {
}

DEFAULT uint64_t ingot_hook_now(void) {
    static uint64_t nanoseconds;
    return nanoseconds += 1000;
}

/* On any other CPU the firmware must define the lock if it links code that takes it. */
#if __ARM_ARCH_PROFILE == 'M'

static uint32_t saved_mask;

DEFAULT void ingot_hook_lock(void) {
    uint32_t mask;
    __asm__ volatile("mrs %0, primask; cpsid i" : "=r"(mask) : : "memory");
    saved_mask = mask;
}

DEFAULT void ingot_hook_unlock(void) {
    __asm__ volatile("msr primask, %0" : : "r"(saved_mask) : "memory");
}

#elif defined(__riscv)

/* csrrc and csrrs on mstatus, spelt so that -march need not name Zicsr. */
#define CLEAR_STATUS ".insn i 0x73, 3, %0, %1, 0x300"
#define SET_STATUS ".insn i 0x73, 2, zero, %0, 0x300"
enum { INTERRUPTS_ENABLED = 8 };

static uintptr_t saved_status;

DEFAULT void ingot_hook_lock(void) {
    uintptr_t status;
    __asm__ volatile(CLEAR_STATUS : "=r"(status) : "r"(INTERRUPTS_ENABLED) : "memory");
    saved_status = status & INTERRUPTS_ENABLED;
}

DEFAULT void ingot_hook_unlock(void) {
    __asm__ volatile(SET_STATUS : : "r"(saved_status) : "memory");
}

#endif
