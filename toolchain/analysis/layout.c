#include "analysis/layout.h"

typedef struct record {
    uint32_t size, alignment;
} record;

static field add_field(record *open, uint32_t size) {
    field added = {(uint32_t)align_up(open->size, size), size};
    open->size = added.offset + size;
    if (size > open->alignment)
        open->alignment = size;
    return added;
}

layout layout_for(uint32_t pointer_size) {
    const struct {
        uint32_t U8, U16, U32, U64, REL, WORD;
    } size_of = {1, 2, 4, 8, 4, pointer_size};
    layout result;
#define PLACE_FIELD(kind, type, name) fields->name = add_field(&open, size_of.kind);
#define PLACE_RECORD(name, FIELDS)                                           \
    {                                                                        \
        __typeof__(result.name) *fields = &result.name;                      \
        record open = {0, 1};                                                \
        FIELDS(PLACE_FIELD)                                                  \
        fields->record_size = (uint32_t)align_up(open.size, open.alignment); \
    }
    LAYOUT_RECORDS(PLACE_RECORD)
    return result;
}
