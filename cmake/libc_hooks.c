/* Ingot::libc_hooks: gives a bare-metal runtime the C library's heap and console. */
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

void ingot_wasi_hook_write(uint32_t stream, const uint8_t *bytes, size_t size) {
    fwrite(bytes, 1, size, stream == 1 ? stdout : stderr);
}
