/* How the core reaches the garbage collector, which is linked only if a module allocates. */
#ifndef INGOT_CORE_HEAP_H
#define INGOT_CORE_HEAP_H

#include "core/instance.h"

typedef struct ingot_handle ingot_handle;

typedef struct ingot_collector {
    /* Before any member of the group is freed. */
    void (*free)(ingot_heap *heap);
    /* Before two groups that each have a heap become one. Returns the heap that it is to have. */
    ingot_heap *(*merge)(ingot_heap *heap, ingot_heap *other);
    ingot_status (*to_host)(ingot_instance *instance, void *object, ingot_ref *handle);
    /* Joins the handle's group, and checks the object against a type of the instance's module. */
    ingot_status (*from_host)(ingot_instance *instance, ingot_handle *handle, ingot_type type,
                              void **object);
    void (*release)(ingot_handle *handle);
} ingot_collector;

/* The start of a group's heap. */
struct ingot_heap {
    const ingot_collector *collector;
};

/* The start of what the host holds for a heap object. */
struct ingot_handle {
    const ingot_type_info *no_type; /* NULL, where an ingot_function has its type */
    const ingot_collector *collector;
};

static inline bool ingot_is_pointer(const void *reference) {
    return reference && !((uintptr_t)reference & INGOT_REF_TAG_MASK);
}

/* NULL for any other kind of reference. */
static inline ingot_handle *ingot_as_handle(ingot_ref ref) {
    return ingot_is_pointer(ref) && !((ingot_handle *)ref)->no_type ? (ingot_handle *)ref : NULL;
}

/* reference.c. Types are those of the instance's module. */

ingot_status ingot_ref_to_host(ingot_instance *instance, void *value, ingot_type type,
                               ingot_ref *ref);

/* INGOT_BAD_ARGUMENT if the reference does not have the type. */
ingot_status ingot_ref_from_host(ingot_instance *instance, ingot_ref ref, ingot_type type,
                                 void **value);

/* The same, in place, for the references among some values. */
ingot_status ingot_values_to_host(ingot_instance *instance, const ingot_type *types, uint32_t count,
                                  ingot_value *values);
ingot_status ingot_values_from_host(ingot_instance *instance, const ingot_type *types,
                                    uint32_t count, ingot_value *values);

#endif
