/* Bulk operations on arrays. Compiled code has checked the ranges. */
#include "gc/gc.h"

static size_t element_size(const ingot_array *array) {
    return ingot_shape_of(ingot_type_of(array))->size;
}

static uint8_t *element_at(const ingot_array *array, uint32_t index) {
    return (uint8_t *)(array + 1) + (index * element_size(array));
}

/* The barrier comes before the writes, since a long run of them can be interrupted. */
static uint8_t *begin_writing(ingot_instance *instance, ingot_array *array, uint32_t first,
                              uint32_t count) {
    uint8_t *start = element_at(array, first);
    if (array->header & INGOT_WATCHED && ingot_shape_of(ingot_type_of(array))->traced_count)
        ingot_remember_elements(instance, array, (void **)start, count);
    return start;
}

void ingot_rt_array_fill(ingot_instance *instance, ingot_array *array, uint32_t first,
                         uint32_t count, const ingot_value *value) {
    uint8_t *to = begin_writing(instance, array, first, count);
    const uint8_t *bytes = value->v128.bytes;
    size_t size = element_size(array);
    size_t total = count * size;
    if (!count || memcmp(bytes, bytes + 1, size - 1) == 0) {
        ingot_rt_fill_bytes(instance, to, bytes[0], total);
        return;
    }
    memcpy(to, bytes, size);
    for (size_t done = size, step; done < total; done += step) {
        step = done < total - done ? done : total - done;
        ingot_rt_move_bytes(instance, to + done, to, step);
    }
}

void ingot_rt_array_copy(ingot_instance *instance, ingot_array *array, uint32_t first,
                         uint32_t count, const ingot_array *source, uint32_t source_first) {
    ingot_rt_move_bytes(instance, begin_writing(instance, array, first, count),
                        element_at(source, source_first), count * element_size(array));
}

void ingot_rt_array_copy_data(ingot_instance *instance, ingot_array *array, uint32_t first,
                              uint32_t count, const uint8_t *bytes) {
    uint8_t *to = element_at(array, first);
    size_t size = element_size(array);
    /* A v128 is kept as it stands in memory. */
    if (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ || size == sizeof(ingot_v128)) {
        ingot_rt_move_bytes(instance, to, bytes, count * size);
        return;
    }
    for (size_t i = 0; i < count * size; i++)
        to[i] = bytes[i ^ (size - 1)];
}

void ingot_rt_array_copy_segment(ingot_instance *instance, ingot_array *array, uint32_t first,
                                 uint32_t count, uint32_t segment, uint32_t segment_first) {
    ingot_rt_copy_segment(instance, (void **)begin_writing(instance, array, first, count), segment,
                          segment_first, count);
}
