/* The heap and address space on Windows. */
#include "platform/platform.h"

#include <windows.h>

/* The process heap gives a large block pages of its own, which cost nothing until touched. */
void *ingot_platform_resize(void *block, size_t old_size, size_t new_size) {
    (void)old_size;
    HANDLE heap = GetProcessHeap();
    if (new_size == 0) {
        HeapFree(heap, 0, block);
        return NULL;
    }
    return block ? HeapReAlloc(heap, HEAP_ZERO_MEMORY, block, new_size)
                 : HeapAlloc(heap, HEAP_ZERO_MEMORY, new_size);
}

size_t ingot_platform_page_size(void) {
    return 4096;
}

void *ingot_platform_reserve(size_t size) {
    return VirtualAlloc(NULL, size, MEM_RESERVE, PAGE_NOACCESS);
}

void ingot_platform_release(void *start, size_t size) {
    (void)size;
    VirtualFree(start, 0, MEM_RELEASE);
}

bool ingot_platform_commit(void *start, size_t size) {
    return size == 0 || VirtualAlloc(start, size, MEM_COMMIT, PAGE_READWRITE);
}

/* To VirtualFree, a size of 0 means the whole reservation. */
bool ingot_platform_decommit(void *start, size_t size) {
    return size == 0 || VirtualFree(start, size, MEM_DECOMMIT);
}

bool ingot_platform_discard(void *start, size_t size) {
    return ingot_platform_decommit(start, size) && ingot_platform_commit(start, size);
}
