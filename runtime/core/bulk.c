/* Bulk operations on ranges that are in bounds. In a module that can be interrupted, a long one
 * goes in steps. */
#include "core/instance.h"

enum { STEP = 1 << 20 };

static size_t next_step(ingot_instance *instance, size_t left) {
    if (left <= STEP || !(instance->descriptor->flags & INGOT_INTERRUPTIBLE))
        return left;
    if (INGOT_LOAD(instance->interrupted))
        ingot_trap_on_trail(instance, INGOT_TRAP_INTERRUPTED);
    return STEP;
}

/* Not inlined, so that a short operation is a jump to the C library with no register saved. */
static INGOT_NOINLINE void move_in_steps(ingot_instance *instance, uint8_t *to, const uint8_t *from,
                                         uintptr_t size) {
    bool goes_up = (uintptr_t)to < (uintptr_t)from;
    for (size_t left = size, step; left; left -= step) {
        step = next_step(instance, left);
        size_t at = goes_up ? size - left : left - step;
        memmove(to + at, from + at, step);
    }
}

static INGOT_NOINLINE void fill_in_steps(ingot_instance *instance, uint8_t *to, uint32_t value,
                                         uintptr_t size) {
    for (size_t left = size, step; left; left -= step) {
        step = next_step(instance, left);
        memset(to + (size - left), (uint8_t)value, step);
    }
}

void ingot_rt_move_bytes(ingot_instance *instance, uint8_t *to, const uint8_t *from,
                         uintptr_t size) {
    if (size > STEP)
        move_in_steps(instance, to, from, size);
    else if (size)
        memmove(to, from, size);
}

void ingot_rt_fill_bytes(ingot_instance *instance, uint8_t *to, uint32_t value, uintptr_t size) {
    if (size > STEP)
        fill_in_steps(instance, to, value, size);
    else if (size)
        memset(to, (uint8_t)value, size);
}

void ingot_rt_move_elements(ingot_instance *instance, void **to, void *const *from,
                            uintptr_t count) {
    ingot_rt_move_bytes(instance, (uint8_t *)to, (const uint8_t *)from, count * sizeof *to);
}

void ingot_rt_fill_elements(ingot_instance *instance, void **to, void *value, uintptr_t count) {
    for (size_t left = count, step; left; left -= step) {
        step = next_step(instance, left);
        for (size_t i = 0; i < step; i++)
            *to++ = value;
    }
}
