/* Images run where they lie, and the runtime's hooks give it picolibc's heap and stack. */
#include "player/machine.h"

#include <ingot/hooks.h>
#include <stdio.h>
#include <stdlib.h>

/* From picolibc's linker script. */
extern uint32_t stack_bottom[] __asm__("__heap_end"), stack_top[] __asm__("__stack");

enum { CANARY = 0x5AFE57AC, CANARY_WORDS = 16 };

static bool refused;

void *ingot_hook_resize(void *block, size_t old_size, size_t new_size) {
    (void)old_size;
    if (new_size == 0) {
        free(block);
        return NULL;
    }
    void *resized = realloc(block, new_size);
    refused |= !resized;
    return resized;
}

size_t ingot_hook_stack(void **base) {
    *base = stack_bottom + CANARY_WORDS;
    return (uintptr_t)stack_top - (uintptr_t)*base;
}

ingot_options machine_options(void) {
    for (size_t i = 0; i < CANARY_WORDS; i++)
        stack_bottom[i] = CANARY;
    return (ingot_options){0};
}

ingot_status machine_load(const uint8_t *bytes, size_t size, ingot_image *image,
                          ingot_error *error) {
    return ingot_image_in_place_full(bytes, size, image, error);
}

void machine_unload(ingot_image *image) {
    (void)image;
}

bool machine_ran_out(ingot_status status) {
    /* Nothing else here would notice a guest that passed the end of the stack. */
    for (size_t i = 0; i < CANARY_WORDS; i++) {
        if (stack_bottom[i] != CANARY) {
            printf("the stack overflowed\n");
            exit(EXIT_FAILURE);
        }
    }
    bool ran_out = refused || status == INGOT_OUT_OF_MEMORY;
    refused = false;
    return ran_out;
}
