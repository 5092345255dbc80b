/* Cheney's algorithm, from the roots of a whole group. It needs no stack and no memory of its own.
 */
#include "gc/gc.h"

/* The header of an object that has moved is its new address plus this, which no other header has.
 */
enum { FORWARDED = INGOT_WATCHED };

/* Objects up to this size are copied in line. */
enum { SMALL_OBJECT = 64 };

typedef struct tracer {
    ingot_gc_heap *first;
    ingot_gc_heap *recent; /* the heap that the last object to be moved was in */
    size_t work;
} tracer;

static inline bool is_condemned(const ingot_gc_heap *heap, const void *address) {
    return ingot_space_holds(&heap->nursery, address) || ingot_space_holds(&heap->spare, address);
}

static INGOT_NOINLINE bool find_condemned(tracer *t, const void *address) {
    INGOT_EACH_HEAP (heap, t->first) {
        if (is_condemned(heap, address)) {
            t->recent = heap;
            return true;
        }
    }
    return false;
}

static inline size_t size_of(const void *object) {
    const ingot_type_info *type = ingot_type_of(object);
    uint32_t length = type->form == INGOT_ARRAY ? ((const ingot_array *)object)->length : 0;
    return (size_t)ingot_object_size(type, length);
}

static inline ingot_word *copy_to(ingot_space *space, const ingot_word *object) {
    size_t size = size_of(object);
    ingot_word *copy = (ingot_word *)(space->start + space->used);
    space->used += size;
    if (size > SMALL_OBJECT) {
        memcpy(copy, object, size);
    } else {
#ifdef __clang__
#pragma clang loop vectorize(disable) unroll(disable)
#endif
        for (size_t i = 1; i < size / sizeof *copy; i++)
            copy[i] = object[i];
    }
    *copy = *object | INGOT_OLD | INGOT_WATCHED;
    return copy;
}

static inline void trace_reference(tracer *t, void *place) {
    uintptr_t reference = *(ingot_word *)place;
    ingot_word *object = (ingot_word *)reference;
    if (!reference || reference & INGOT_REF_TAG_MASK ||
        !(is_condemned(t->recent, object) || (t->first->next && find_condemned(t, object))))
        return;
    if ((*object & INGOT_HEADER_BITS) != FORWARDED)
        *object = (uintptr_t)copy_to(&t->recent->old, object) + FORWARDED;
    *(ingot_word *)place = *object - FORWARDED;
}

static void trace_run(tracer *t, void **first, size_t count) {
    for (size_t i = 0; i < count; i++)
        trace_reference(t, (void *)&first[i]);
}

static void trace_roots(tracer *t, void **first, size_t count) {
    t->work += count * sizeof *first;
    trace_run(t, first, count);
}

static void trace_payload(tracer *t, const ingot_type_info *type, ingot_value *values) {
    for (uint32_t i = 0; i < type->member_count; i++)
        if (ingot_type_is_traced(ingot_members_of(type)[i]))
            trace_run(t, (void **)&values[i].ref, 1);
}

/* Returns its size. */
static inline size_t trace_object(tracer *t, uint8_t *object) {
    const ingot_type_info *type = ingot_type_of(object);
    if (INGOT_LIKELY(type->form == INGOT_STRUCT)) {
        const ingot_shape *shape = ingot_shape_of(type);
        const uint32_t *offsets = (const uint32_t *)(shape + 1);
        for (uint32_t i = 0; i < shape->traced_count; i++)
            trace_reference(t, object + offsets[i]);
        return shape->size;
    }
    if (type->form == INGOT_FUNC)
        trace_payload(t, type, (ingot_value *)(object + sizeof(ingot_exception)));
    else if (ingot_shape_of(type)->traced_count)
        trace_run(t, (void **)(object + sizeof(ingot_array)), ((ingot_array *)object)->length);
    return size_of(object);
}

/* The payload of an exception that was thrown again is inside its object. */
static void trace_pending(tracer *t, ingot_instance *instance) {
    void *exception = (ingot_exception *)instance->pending_values - 1;
    if (find_condemned(t, exception)) {
        trace_run(t, &exception, 1);
        instance->pending_values = (ingot_value *)((ingot_exception *)exception + 1);
    } else {
        trace_payload(t, ((const ingot_tag *)instance->pending_target)->type,
                      instance->pending_values);
    }
}

static void trace_instance(tracer *t, ingot_instance *instance) {
    const ingot_descriptor *descriptor = instance->descriptor;
    trace_roots(t, (void **)ingot_state(instance, descriptor->roots_state), descriptor->root_count);
    for (ingot_frame *frame = instance->frames; frame; frame = frame->outer)
        trace_roots(t, (void **)(frame + 1), frame->count);
    for (uint32_t i = 0; i < descriptor->table_count; i++) {
        const ingot_table_info *info = ingot_table_info_at(descriptor, i);
        if (ingot_type_is_traced(info->type) && !(info->flags & INGOT_INDIRECT)) {
            const ingot_table *table = ingot_state(instance, info->state);
            trace_roots(t, table->elements, table->size);
        }
    }
    if (instance->pending == INGOT_EXCEPTION)
        trace_pending(t, instance);
}

/* A handle that has been released loses its object here, so that it can never be stale. */
static void trace_handles(tracer *t, const ingot_gc_heap *heap) {
    for (ingot_slab *slab = heap->slabs; slab; slab = slab->next) {
        for (size_t i = 0; i < INGOT_SLAB_HANDLES; i++) {
            if (!slab->handles[i].uses)
                slab->handles[i].object = NULL;
            trace_roots(t, &slab->handles[i].object, 1);
        }
    }
}

static void trace_log(tracer *t, const ingot_gc_heap *heap) {
    for (const ingot_write *write = heap->log; write != heap->log + heap->log_count; write++) {
        if (write->count) {
            trace_roots(t, (void **)write->place, write->count);
        } else {
            *(ingot_word *)write->place |= INGOT_WATCHED;
            t->work += trace_object(t, write->place);
        }
    }
}

/* Returns whether there was anything to trace. */
static INGOT_NOINLINE bool trace_copies(tracer *t, ingot_gc_heap *heap) {
    size_t scanned = heap->scanned;
    if (scanned == heap->old.used)
        return false;
    for (uint8_t *start = heap->old.start; scanned < heap->old.used;)
        scanned += trace_object(t, start + scanned);
    heap->scanned = scanned;
    return true;
}

size_t ingot_trace(ingot_group *group, bool is_full) {
    tracer t = {ingot_first_heap(group), ingot_first_heap(group), 0};
    INGOT_EACH_HEAP (heap, t.first)
        heap->scanned = heap->old.used;
    INGOT_EACH_MEMBER (member, group)
        trace_instance(&t, member);
    INGOT_EACH_HEAP (heap, t.first) {
        trace_handles(&t, heap);
        if (!is_full)
            trace_log(&t, heap);
    }
    for (bool is_done = false; !is_done;) {
        is_done = true;
        INGOT_EACH_HEAP (heap, t.first)
            is_done &= !trace_copies(&t, heap);
    }
    return t.work;
}
