/* Between an exception in flight and an exnref. One that is thrown again stays in its object, so
 * that passing it through any number of handlers allocates nothing. */
#include "gc/gc.h"

static bool is_in_heap(const ingot_instance *instance, const void *address) {
    INGOT_EACH_HEAP (heap, ingot_first_heap(ingot_group_of(instance)))
        if (ingot_space_holds(&heap->old, address) ||
            (uintptr_t)address - (uintptr_t)heap->nursery.start <
                heap->owner->heap_top - (uintptr_t)heap->nursery.start)
            return true;
    return false;
}

void *ingot_rt_capture_exception(ingot_instance *instance) {
    ingot_exception *exception = (ingot_exception *)instance->pending_values - 1;
    if (is_in_heap(instance, exception))
        return exception;

    const ingot_tag *tag = instance->pending_target;
    size_t size = (size_t)ingot_object_size(tag->type, 0);
    if (instance->heap_limit - instance->heap_top >= size) {
        exception = (ingot_exception *)instance->heap_top;
        instance->heap_top += size;
        exception->header = (uintptr_t)tag->type;
    } else {
        exception = ingot_rt_allocate(instance, tag->type, 0);
    }
    exception->tag = tag;
    ingot_value *payload = (ingot_value *)(exception + 1);
    for (uint32_t i = 0; i < tag->type->member_count; i++)
        payload[i] = instance->pending_values[i];
    return exception;
}
