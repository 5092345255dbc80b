/* Ingot::libc_hooks: gives a bare-metal runtime the C library's heap, stack and console. */
#include <ingot/hooks.h>
#include <ingot/wasi_hooks.h>

#include <stdio.h>
#include <stdlib.h>

void *ingot_hook_resize(void *block, size_t old_size, size_t new_size) {
    (void)old_size;
    if (new_size)
        return realloc(block, new_size);
    free(block);
    return NULL;
}

#ifdef __PICOLIBC__
/* From picolibc's linker script, if the firmware states its stack's size there. */
extern char __stack[] __attribute__((weak)), __stack_size[] __attribute__((weak));

size_t ingot_hook_stack(void **base) {
    *base = (void *)((uintptr_t)__stack - (uintptr_t)__stack_size);
    return __stack ? (uintptr_t)__stack_size : 0;
}
#endif

void ingot_wasi_hook_write(uint32_t stream, const uint8_t *bytes, size_t size) {
    fwrite(bytes, 1, size, stream == 1 ? stdout : stderr);
}
