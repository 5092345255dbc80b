/* Constant data, laid out byte by byte for the target, with distances to code and other data. */
#ifndef LOWER_BLOB_H
#define LOWER_BLOB_H

#include "lower/unit.h"

typedef struct fixup {
    uint64_t at, origin; /* the 32 bits at `at` hold the distance from `origin` to `referent` */
    LLVMValueRef referent;
} fixup;

/* Zero-initialise, but for `unit`. Positions in it are byte offsets. */
typedef struct blob {
    unit *unit;
    text bytes;
    VECTOR(fixup) fixups;
} blob;

/* Each returns the position of what it added. New room is zeroed. */
uint64_t blob_reserve(blob *b, uint64_t size, uint32_t alignment);
uint64_t blob_append(blob *b, const void *bytes, size_t size);

void blob_set(blob *b, uint64_t record, field member, uint64_t value);
/* Points a REL field to a position in the blob, or to something outside it. */
void blob_link(blob *b, uint64_t record, field member, uint64_t position);
void blob_refer(blob *b, uint64_t record, field member, LLVMValueRef referent);

/* Defines module_constant(kind, index) with the contents, and frees the blob. */
LLVMValueRef blob_define(blob *b, const char *kind, uint32_t index, uint32_t alignment);

#endif
