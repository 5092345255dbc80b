/* Garbage-collected objects, as compiled code and the collector both see them. */
#ifndef INGOT_ABI_HEAP_H
#define INGOT_ABI_HEAP_H

#include <ingot/abi/state.h>

/* Of every object's address and size. */
#define INGOT_OBJECT_ALIGNMENT 8

/* An object's header is the address of its ingot_type_info, plus these bits. */
enum {
    INGOT_WATCHED = 1, /* the builtin `remember` must hear of a reference that is stored in it */
    INGOT_OLD = 2,
    INGOT_HEADER_BITS = INGOT_WATCHED | INGOT_OLD
};

/* A struct's fields follow in order, each aligned to its size but to no more than the object. So
 * equal types, and a type and its subtypes, agree in every module. */
#define INGOT_OBJECT_FIELDS(F) F(WORD, uintptr_t, header)

/* The elements follow the record. */
#define INGOT_ARRAY_FIELDS(F) INGOT_OBJECT_FIELDS(F) F(U32, uint32_t, length)

/* The type is the tag's, and the payload follows as an array of ingot_value. */
#define INGOT_EXCEPTION_FIELDS(F) INGOT_OBJECT_FIELDS(F) F(WORD, const ingot_tag *, tag)

/* Follows the `members` of a struct or array type. `size` is that of the struct or of one element.
 * The offsets of a struct's traced fields come next, as 32-bit words. */
#define INGOT_SHAPE_FIELDS(F) F(U32, uint32_t, size) F(U32, uint32_t, traced_count)

/* A link of the shadow stack, which starts at the instance's `frames`. `count` references follow,
 * and the collector updates them. */
#define INGOT_FRAME_FIELDS(F) F(WORD, struct ingot_frame *, outer) F(WORD, uintptr_t, count)

#define INGOT_HEAP_RECORDS(R)            \
    R(object, INGOT_OBJECT_FIELDS)       \
    R(array, INGOT_ARRAY_FIELDS)         \
    R(exception, INGOT_EXCEPTION_FIELDS) \
    R(shape, INGOT_SHAPE_FIELDS)         \
    R(frame, INGOT_FRAME_FIELDS)

INGOT_HEAP_RECORDS(INGOT_DECLARE_RECORD)
INGOT_HEAP_RECORDS(INGOT_DEFINE_RECORD)

/* Whether values of this type can be objects that the collector moves. */
static inline int ingot_type_is_traced(ingot_type type) {
    uint32_t code = ingot_type_code(type);
    return ingot_type_is_ref(type) && code != INGOT_FUNC && code != INGOT_NOFUNC;
}

#endif
