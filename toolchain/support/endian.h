/* Integers of up to 8 bytes, in either byte order and at any alignment. */
#ifndef SUPPORT_ENDIAN_H
#define SUPPORT_ENDIAN_H

#include "support/text.h"

#include <stdint.h>

static inline uint64_t integer_read(const void *bytes, size_t size, bool big_endian) {
    uint64_t value = 0;
    for (size_t i = 0; i < size; i++)
        value = value << 8 | ((const uint8_t *)bytes)[big_endian ? i : size - 1 - i];
    return value;
}

static inline void integer_write(void *bytes, uint64_t value, size_t size, bool big_endian) {
    for (size_t i = 0; i < size; i++, value >>= 8)
        ((uint8_t *)bytes)[big_endian ? size - 1 - i : i] = (uint8_t)value;
}

static inline void integer_append(text *out, uint64_t value, size_t size, bool big_endian) {
    uint8_t bytes[sizeof value];
    integer_write(bytes, value, size, big_endian);
    text_append(out, bytes, size);
}

#endif
