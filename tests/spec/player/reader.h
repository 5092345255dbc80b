/* Takes the pieces of a bundle in order. The tool wrote them, so nothing is checked. */
#ifndef SPEC_READER_H
#define SPEC_READER_H

#include "bundle.h"

typedef struct reader {
    const uint8_t *at;
} reader;

typedef struct string {
    const char *bytes;
    size_t size;
} string;

static inline const uint8_t *take_bytes(reader *in, size_t size) {
    in->at += size;
    return in->at - size;
}

static inline unsigned take_u8(reader *in) {
    return *in->at++;
}

static inline uint32_t take_u32(reader *in) {
    uint32_t value = 0;
    for (unsigned shift = 0; shift < 32; shift += 8)
        value |= (uint32_t)take_u8(in) << shift;
    return value;
}

static inline string take_string(reader *in) {
    size_t size = take_u32(in);
    return (string){(const char *)take_bytes(in, size + 1), size};
}

#endif
