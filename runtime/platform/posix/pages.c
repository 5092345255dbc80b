/* Storage and address space on POSIX systems. */
#include "platform/platform.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* A block of this size or more is a mapping of its own, which costs nothing until touched. */
enum { MAPPED_SIZE = 1 << 17 };

static void *map(void *start, size_t size, int protection) {
    int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | (start ? MAP_FIXED : 0);
    void *mapped = mmap(start, size, protection, flags, -1, 0);
    return mapped == MAP_FAILED ? NULL : mapped;
}

void *ingot_platform_resize(void *block, size_t old_size, size_t new_size) {
#ifdef MREMAP_MAYMOVE
    if (old_size >= MAPPED_SIZE && new_size >= old_size) {
        void *moved = mremap(block, old_size, new_size, MREMAP_MAYMOVE);
        return moved == MAP_FAILED ? NULL : moved;
    }
#endif
    void *resized = NULL;
    if (new_size) {
        resized = new_size >= MAPPED_SIZE ? map(NULL, new_size, PROT_READ | PROT_WRITE)
                                          : calloc(1, new_size);
        if (!resized)
            return NULL;
        if (block)
            memcpy(resized, block, old_size < new_size ? old_size : new_size);
    }
    if (old_size >= MAPPED_SIZE)
        munmap(block, old_size);
    else
        free(block);
    return resized;
}

#if INGOT_GUARD_PAGES

size_t ingot_platform_page_size(void) {
    return (size_t)sysconf(_SC_PAGESIZE);
}

void *ingot_platform_reserve(size_t size) {
    return map(NULL, size, PROT_NONE);
}

void ingot_platform_release(void *start, size_t size) {
    munmap(start, size);
}

bool ingot_platform_commit(void *start, size_t size) {
    return mprotect(start, size, PROT_READ | PROT_WRITE) == 0;
}

bool ingot_platform_decommit(void *start, size_t size) {
    return map(start, size, PROT_NONE) != NULL;
}

/* Only Linux promises that this advice empties the pages. */
bool ingot_platform_discard(void *start, size_t size) {
#ifdef __linux__
    return madvise(start, size, MADV_DONTNEED) == 0;
#else
    return map(start, size, PROT_READ | PROT_WRITE) != NULL;
#endif
}

#endif
