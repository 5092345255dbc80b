/* The header of an image, and its checksum. docs/image-format.md describes the format. */
#ifndef INGOT_ABI_IMAGE_H
#define INGOT_ABI_IMAGE_H

#include <stddef.h>
#include <stdint.h>

/* The line ending shows when a transfer has treated the file as text. */
#define INGOT_IMAGE_MAGIC "\177INGOT\r\n"

/* Byte offsets in the header. Each number has 32 bits and is little-endian. */
enum {
    INGOT_IMAGE_VERSION_AT = 8,
    INGOT_IMAGE_CHECKSUM_AT = 12, /* of all that follows it */
    INGOT_IMAGE_SIZE_AT = 16,
    INGOT_IMAGE_DESCRIPTOR_AT = 20,
    INGOT_IMAGE_CODE_AT = 24, /* where constants end and code starts */
    INGOT_IMAGE_ALIGNMENT_AT = 28,
    INGOT_IMAGE_FLAGS_AT = 32,
    INGOT_IMAGE_NOTES_AT = 36,   /* where code ends and notes for tools start, or 0 */
    INGOT_IMAGE_DEBUG_AT = 40,   /* where an object for debuggers follows those, or 0 */
    INGOT_IMAGE_MACHINE_AT = 44, /* a name, padded with NUL */
    INGOT_IMAGE_HEADER_SIZE = 64
};

enum {
    INGOT_IMAGE_VERSION = 1,
    INGOT_IMAGE_BLOCK = 64,           /* the checksum covers a whole number of these */
    INGOT_IMAGE_BEYOND_CORE = 1 << 0, /* a flag: it may call more than INGOT_CORE_BUILTINS */
};

static inline uint32_t ingot_image_word(const uint8_t *bytes) {
    return bytes[0] | (uint32_t)bytes[1] << 8 | (uint32_t)bytes[2] << 16 | (uint32_t)bytes[3] << 24;
}

static inline void ingot_image_set_word(uint8_t *bytes, uint32_t value) {
    for (size_t i = 0; i < sizeof value; i++)
        bytes[i] = (uint8_t)(value >> 8 * i);
}

static inline uint32_t ingot_image_code_end(const uint8_t *header) {
    uint32_t notes = ingot_image_word(header + INGOT_IMAGE_NOTES_AT);
    uint32_t tools = notes ? notes : ingot_image_word(header + INGOT_IMAGE_DEBUG_AT);
    uint32_t size = ingot_image_word(header + INGOT_IMAGE_SIZE_AT);
    return tools > ingot_image_word(header + INGOT_IMAGE_CODE_AT) && tools < size ? tools : size;
}

/* Fletcher's sums in independent lanes, which any vector unit runs at the speed of memory. The
 * rotation keeps changes to the high bits of two words from cancelling. */
static inline uint32_t ingot_image_checksum(const uint8_t *image, size_t size) {
    enum { LANES = INGOT_IMAGE_BLOCK / 4 };
    uint32_t low[LANES] = {0};
    uint32_t high[LANES] = {0};
    for (size_t at = INGOT_IMAGE_SIZE_AT; size - at >= INGOT_IMAGE_BLOCK; at += INGOT_IMAGE_BLOCK) {
        for (size_t lane = 0; lane < LANES; lane++) {
            low[lane] =
                (low[lane] << 7 | low[lane] >> 25) + ingot_image_word(image + at + lane * 4);
            high[lane] += low[lane];
        }
    }
    uint32_t sum = 0;
    for (size_t lane = 0; lane < LANES; lane++) {
        sum = (sum ^ sum >> 15 ^ low[lane]) * 0x9E3779B1U;
        sum = (sum ^ sum >> 15 ^ high[lane]) * 0x9E3779B1U;
    }
    return sum;
}

#endif
