/* Shows gdb an image that was compiled with -g, through the interface that it has for JIT
 * compilers. Such an image ends with the object that it was linked from. */
#include "loader/loader.h"

#ifdef __linux__

#include "platform/platform.h"

#include <link.h>
#include <stdlib.h>
#include <string.h>

/* The names and layouts are those of "JIT Compilation Interface" in gdb's manual. */
typedef struct jit_entry {
    struct jit_entry *next, *previous;
    const uint8_t *object;
    uint64_t size;
} jit_entry;

typedef enum jit_action { JIT_NOTHING, JIT_REGISTER, JIT_UNREGISTER } jit_action;

/* Weak, since a program may also hold a JIT compiler, and gdb looks for only one of each. */
/* NOLINTBEGIN(misc-use-internal-linkage) */
__attribute__((weak)) struct {
    uint32_t version, action;
    jit_entry *changed, *first;
} __jit_debug_descriptor = {.version = 1};

void __jit_debug_register_code(void);
__attribute__((weak, noinline)) void __jit_debug_register_code(void) {
    __asm__ volatile("" ::: "memory");
}
/* NOLINTEND(misc-use-internal-linkage) */

static void announce(jit_entry *entry, jit_action action) {
    __jit_debug_descriptor.changed = entry;
    __jit_debug_descriptor.action = action;
    __jit_debug_register_code();
}

/* gdb takes addresses from the section headers, and relocates the debug information itself. The
 * object's code is one section, which is the first of the image's. */
static bool place_sections(uint8_t *object, size_t size, uintptr_t code) {
    ElfW(Ehdr) header;
    if (size < sizeof header)
        return false;
    memcpy(&header, object, sizeof header);
    if (header.e_shoff > size || header.e_shnum > (size - header.e_shoff) / sizeof(ElfW(Shdr)))
        return false;
    for (size_t i = 0; i < header.e_shnum; i++) {
        ElfW(Shdr) section;
        uint8_t *at = object + header.e_shoff + (i * sizeof section);
        memcpy(&section, at, sizeof section);
        if (!(section.sh_flags & SHF_ALLOC))
            continue;
        uintptr_t mask = section.sh_addralign ? section.sh_addralign - 1 : 0;
        section.sh_addr = (code + mask) & ~mask;
        /* The rest need only be near: unwind tables hold distances to the code. */
        if (!(section.sh_flags & SHF_EXECINSTR) || !section.sh_size)
            section.sh_flags = 0;
        memcpy(at, &section, sizeof section);
    }
    return true;
}

void ingot_loader_show_debugger(ingot_image *image) {
    const uint8_t *bytes = image->mapping;
    uint32_t start = ingot_image_word(bytes + INGOT_IMAGE_DEBUG_AT);
    uint32_t end = ingot_image_word(bytes + INGOT_IMAGE_SIZE_AT);
    jit_entry *entry = start && start < end ? malloc(sizeof *entry + (end - start)) : NULL;
    if (!entry)
        return;
    uint8_t *object = memcpy(entry + 1, bytes + start, end - start);
    if (!place_sections(object, end - start,
                        (uintptr_t)bytes + ingot_image_word(bytes + INGOT_IMAGE_CODE_AT))) {
        free(entry);
        return;
    }
    image->debugger_entry = entry;
    ingot_platform_lock();
    *entry = (jit_entry){__jit_debug_descriptor.first, NULL, object, end - start};
    if (entry->next)
        entry->next->previous = entry;
    __jit_debug_descriptor.first = entry;
    announce(entry, JIT_REGISTER);
    ingot_platform_unlock();
}

void ingot_loader_hide_from_debugger(const ingot_image *image) {
    jit_entry *entry = image->debugger_entry;
    if (!entry)
        return;
    ingot_platform_lock();
    *(entry->previous ? &entry->previous->next : &__jit_debug_descriptor.first) = entry->next;
    if (entry->next)
        entry->next->previous = entry->previous;
    announce(entry, JIT_UNREGISTER);
    ingot_platform_unlock();
    free(entry);
}

#else

void ingot_loader_show_debugger(ingot_image *image) {
    (void)image;
}

void ingot_loader_hide_from_debugger(const ingot_image *image) {
    (void)image;
}

#endif
