/* Where the fields of the runtime's records lie on the target. The host's offsetof would be wrong
 * for another pointer size. */
#ifndef ANALYSIS_LAYOUT_H
#define ANALYSIS_LAYOUT_H

#include <ingot/abi/frames.h>
#include <ingot/abi/heap.h>

typedef struct field {
    uint32_t offset, size;
} field;

#define LAYOUT_RECORDS(R) \
    INGOT_DESCRIPTOR_RECORDS(R) INGOT_STATE_RECORDS(R) INGOT_HEAP_RECORDS(R) INGOT_FRAME_RECORDS(R)

/* For example layout.memory.base.offset, and layout.memory.record_size. */
typedef struct layout {
#define LAYOUT_FIELD(kind, type, name) field name;
#define LAYOUT_RECORD(name, FIELDS)                \
    struct {                                       \
        FIELDS(LAYOUT_FIELD) uint32_t record_size; \
    }(name);
    LAYOUT_RECORDS(LAYOUT_RECORD)
#undef LAYOUT_RECORD
#undef LAYOUT_FIELD
} layout;

layout layout_for(uint32_t pointer_size);

static inline uint64_t align_up(uint64_t offset, uint64_t alignment) {
    return (offset + alignment - 1) & ~(alignment - 1);
}

#endif
