/* Allocation for the toolchain. LLVM cannot recover from running out of memory, so nothing here
 * returns NULL either: failure goes to one handler that does not return. */
#ifndef SUPPORT_MEMORY_H
#define SUPPORT_MEMORY_H

#include <stddef.h>
#include <stdlib.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* The driver sets this to clean up, report and exit. The default is abort(). */
extern void (*out_of_memory_handler)(void);

/* Zeroed; release with free(). */
void *allocate(size_t count, size_t size);
void *reallocate(void *block, size_t count, size_t size);
#define ALLOCATE(type, count) ((type *)allocate(count, sizeof(type)))

/* Many allocations with one owner. Zero-initialise. */
typedef struct arena {
    struct arena_chunk *chunks;
    size_t room;
} arena;

/* Zeroed, and aligned for any type. */
void *arena_allocate(arena *owner, size_t count, size_t size);
/* A copy of the bytes, with a NUL after them. */
char *arena_copy(arena *owner, const void *bytes, size_t size);
void arena_free(arena *owner);
#define ARENA_NEW(owner, type, count) ((type *)arena_allocate(owner, count, sizeof(type)))

/* A growable array. Zero-initialise. The macros evaluate `vector` more than once. */
#define VECTOR(type)            \
    struct {                    \
        type *items;            \
        size_t count, capacity; \
    }

void *vector_grow(void *items, size_t *capacity, size_t needed, size_t size);

#define VECTOR_RESERVE(vector, needed)                                      \
    ((needed) > (vector).capacity                                           \
         ? (void)((vector).items = (__typeof__((vector).items))vector_grow( \
                      (void *)(vector).items, &(vector).capacity, needed,   \
                      sizeof(__typeof__(*(vector).items))))                 \
         : (void)0)
/* The pushed value must not itself change the vector. */
#define VECTOR_PUSH(vector, ...)                                                                 \
    (VECTOR_RESERVE(vector, (vector).count + 1), (vector).items[(vector).count] = (__VA_ARGS__), \
     (void)(vector).count++)
#define VECTOR_POP(vector) ((vector).items[--(vector).count])
#define VECTOR_LAST(vector) ((vector).items[(vector).count - 1])
#define VECTOR_FREE(vector) free((void *)(vector).items)
#define VECTOR_EACH(item, vector)                              \
    for (__typeof__ (&*(vector).items)(item) = (vector).items; \
         (item) && (item) < (vector).items + (vector).count; (item)++)

#endif
