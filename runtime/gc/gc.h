/* A generational, copying collector. docs/architecture.md describes it.
 *
 * Each instance that allocates has a heap, and the heaps of a group are collected together. An
 * object never leaves its heap. A heap's old space always has room for all that its nursery holds,
 * so a collection cannot fail once it has begun to move objects. */
#ifndef INGOT_GC_GC_H
#define INGOT_GC_GC_H

#include "core/heap.h"

#include <ingot/abi/heap.h>

typedef struct ingot_space {
    uint8_t *start;
    size_t used, capacity;
} ingot_space;

/* Where an old object may refer to a young one: `count` elements, or if that is 0 a whole object.
 */
typedef struct ingot_write {
    void *place;
    size_t count;
} ingot_write;

typedef struct ingot_gc_heap {
    ingot_heap base;
    struct ingot_gc_heap *next; /* in the group */
    ingot_instance *owner;      /* its `heap_top` is the true end of what the nursery holds */

    ingot_space nursery;
    ingot_space old;
    ingot_space spare; /* where the next full collection goes; during one, where it comes from */
    size_t scanned;    /* during a collection, how much of `old` has been traced */

    ingot_write *log; /* allocated with the nursery */
    size_t log_count, log_capacity;
    bool log_overflowed;

    size_t window;    /* how much of the nursery is filled between collections */
    size_t threshold; /* the size of `old` that calls for a full collection */
    size_t max_nursery, max_old;
    bool is_fixed; /* its storage cannot be given back, so every space is allocated once */
    uint32_t collections;

    struct ingot_slab *slabs;
    struct ingot_gc_handle *free_handles;
} ingot_gc_heap;

/* Every type that has a header may stand for one, since the collector reads them all as words. */
typedef uintptr_t __attribute__((may_alias)) ingot_word;

static inline ingot_gc_heap *ingot_first_heap(const ingot_group *group) {
    return (ingot_gc_heap *)group->heap;
}

#define INGOT_EACH_HEAP(heap, first) \
    for (ingot_gc_heap *heap = (first); heap; (heap) = (heap)->next)

static inline bool ingot_space_holds(const ingot_space *space, const void *address) {
    return (uintptr_t)address - (uintptr_t)space->start < space->used;
}

static inline const ingot_type_info *ingot_type_of(const void *object) {
    return (const ingot_type_info *)(*(const ingot_word *)object & ~(uintptr_t)INGOT_HEADER_BITS);
}

static inline const ingot_type *ingot_members_of(const ingot_type_info *type) {
    return INGOT_AT(const ingot_type, type->members);
}

static inline const ingot_shape *ingot_shape_of(const ingot_type_info *type) {
    return (const ingot_shape *)(ingot_members_of(type) + type->member_count);
}

/* `length` matters only to an array. */
static inline uint64_t ingot_object_size(const ingot_type_info *type, uint32_t length) {
    if (INGOT_LIKELY(type->form == INGOT_STRUCT))
        return ingot_shape_of(type)->size;
    if (type->form == INGOT_FUNC)
        return sizeof(ingot_exception) + (type->member_count * sizeof(ingot_value));
    uint64_t size = sizeof(ingot_array) + ((uint64_t)length * ingot_shape_of(type)->size);
    return (size + INGOT_OBJECT_ALIGNMENT - 1) & ~(uint64_t)(INGOT_OBJECT_ALIGNMENT - 1);
}

/* An array no longer than this is remembered as a whole, as a struct is. */
enum { INGOT_SHORT_ARRAY = 64 };

static inline bool ingot_is_long_array(const void *object) {
    return ingot_type_of(object)->form == INGOT_ARRAY &&
           ((const ingot_array *)object)->length > INGOT_SHORT_ARRAY;
}

/* heap.c */

/* The instance's heap if it has one, or else another of its group's. */
ingot_gc_heap *ingot_nearest_heap(const ingot_instance *instance);

/* Notes that these elements of a watched array are given references. */
void ingot_remember_elements(ingot_instance *instance, ingot_array *array, void **first,
                             size_t count);

/* trace.c */

/* Moves to each heap's old space all that is reachable in its nursery and in the part of its spare
 * space that is `used`. Returns how many bytes of roots and remembered places it had to read. */
size_t ingot_trace(ingot_group *group, bool is_full);

/* handle.c */

typedef struct ingot_gc_handle {
    ingot_handle base;
    void *object;
    ingot_gc_heap *heap;
    size_t uses;
    struct ingot_gc_handle *next_free;
} ingot_gc_handle;

enum { INGOT_SLAB_HANDLES = INGOT_HOSTED ? 64 : 4 };

typedef struct ingot_slab {
    struct ingot_slab *next;
    ingot_gc_handle handles[INGOT_SLAB_HANDLES];
} ingot_slab;

ingot_status ingot_gc_to_host(ingot_instance *instance, void *object, ingot_ref *ref);
ingot_status ingot_gc_from_host(ingot_instance *instance, ingot_handle *handle, ingot_type type,
                                void **object);
void ingot_gc_release(ingot_handle *handle);

#endif
