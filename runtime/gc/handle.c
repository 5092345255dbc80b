/* What the host holds in place of an object, which may move. A handle is a root while it has uses.
 * One that has been released still names its object until it is reused or the heap is collected. */
#include "core/types.h"
#include "gc/gc.h"

static void put_back(ingot_gc_handle *handle) {
    handle->next_free = handle->heap->free_handles;
    handle->heap->free_handles = handle;
}

static bool add_slab(ingot_gc_heap *heap) {
    ingot_slab *slab = ingot_allocate(heap->owner, sizeof *slab);
    if (!slab)
        return false;
    slab->next = heap->slabs;
    heap->slabs = slab;
    for (size_t i = 0; i < INGOT_SLAB_HANDLES; i++) {
        slab->handles[i] = (ingot_gc_handle){.base.collector = heap->base.collector, .heap = heap};
        put_back(&slab->handles[i]);
    }
    return true;
}

ingot_status ingot_gc_to_host(ingot_instance *instance, void *object, ingot_ref *ref) {
    ingot_gc_heap *heap = ingot_nearest_heap(instance);
    if (!heap->free_handles && !add_slab(heap))
        return INGOT_OUT_OF_MEMORY;
    ingot_gc_handle *handle = heap->free_handles;
    heap->free_handles = handle->next_free;
    handle->object = object;
    handle->uses = 1;
    *ref = (ingot_ref)handle;
    return INGOT_OK;
}

static bool has_abstract_type(const ingot_type_info *actual, uint32_t code) {
    if (actual->form == INGOT_FUNC)
        return code == INGOT_EXN;
    return code == actual->form || code == INGOT_EQ || code == INGOT_ANY || code == INGOT_EXTERN;
}

ingot_status ingot_gc_from_host(ingot_instance *instance, ingot_handle *handle, ingot_type type,
                                void **object) {
    const ingot_gc_handle *held = (ingot_gc_handle *)handle;
    *object = held->object;
    if (!*object || !has_abstract_type(ingot_type_of(*object), ingot_type_code(type)) ||
        !ingot_join(instance, held->heap->owner))
        return INGOT_BAD_ARGUMENT;
    if (!(type & INGOT_DEFINED))
        return INGOT_OK;
    ingot_status status =
        ingot_match_type(instance, ingot_type_of(*object),
                         ingot_type_at(instance->descriptor, ingot_type_index(type)));
    return status == INGOT_UNLINKABLE ? INGOT_BAD_ARGUMENT : status;
}

void ingot_gc_release(ingot_handle *handle) {
    ingot_gc_handle *held = (ingot_gc_handle *)handle;
    if (held->uses && !--held->uses)
        put_back(held);
}

ingot_ref ingot_ref_retain(ingot_ref ref) {
    ingot_gc_handle *held = (ingot_gc_handle *)ingot_as_handle(ref);
    if (held && !held->uses)
        return NULL;
    if (held)
        held->uses++;
    return ref;
}

bool ingot_ref_same(ingot_ref a, ingot_ref b) {
    const ingot_gc_handle *x = (ingot_gc_handle *)ingot_as_handle(a);
    const ingot_gc_handle *y = (ingot_gc_handle *)ingot_as_handle(b);
    return x && y ? x->object == y->object : a == b;
}
