#include "support/memory.h"

#include <stdalign.h>
#include <stdint.h>
#include <string.h>

enum { CHUNK_SIZE = 32 * 1024, FIRST_CAPACITY = 8 };

struct arena_chunk {
    struct arena_chunk *next;
    alignas(max_align_t) char bytes[];
};

void (*out_of_memory_handler)(void) = abort;

static _Noreturn void out_of_memory(void) {
    out_of_memory_handler();
    abort();
}

/* Never zero, so that NULL from the allocator always means failure. */
static size_t total_size(size_t count, size_t size) {
    size_t total;
    if (__builtin_mul_overflow(count, size, &total) || total > PTRDIFF_MAX)
        out_of_memory();
    return total ? total : 1;
}

void *allocate(size_t count, size_t size) {
    void *block = calloc(1, total_size(count, size));
    if (!block)
        out_of_memory();
    return block;
}

void *reallocate(void *block, size_t count, size_t size) {
    void *moved = realloc(block, total_size(count, size));
    if (!moved)
        out_of_memory();
    return moved;
}

void *arena_allocate(arena *owner, size_t count, size_t size) {
    size_t needed = (total_size(count, size) + alignof(max_align_t) - 1) & -alignof(max_align_t);
    if (needed > owner->room) {
        owner->room = needed > CHUNK_SIZE ? needed : CHUNK_SIZE;
        struct arena_chunk *chunk = allocate(1, sizeof *chunk + owner->room);
        chunk->next = owner->chunks;
        owner->chunks = chunk;
    }
    owner->room -= needed;
    return owner->chunks->bytes + owner->room;
}

char *arena_copy(arena *owner, const void *bytes, size_t size) {
    char *copy = ARENA_NEW(owner, char, size + 1);
    return size ? memcpy(copy, bytes, size) : copy;
}

void arena_free(arena *owner) {
    while (owner->chunks) {
        struct arena_chunk *next = owner->chunks->next;
        free(owner->chunks);
        owner->chunks = next;
    }
    owner->room = 0;
}

void *vector_grow(void *items, size_t *capacity, size_t needed, size_t size) {
    size_t doubled = *capacity ? *capacity * 2 : FIRST_CAPACITY;
    *capacity = doubled > needed ? doubled : needed;
    return reallocate(items, *capacity, size);
}
