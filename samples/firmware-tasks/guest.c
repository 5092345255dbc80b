/* The sandboxed library: CRC-32, and a function that uses as much native stack as it is asked to.
 */
#include <stdint.h>

__attribute__((import_module("env"), import_name("count_bytes"))) void count_bytes(uint32_t size);

uint8_t *buffer(void);
uint32_t checksum(const uint8_t *bytes, uint32_t size);
uint32_t nest(uint32_t depth);

uint8_t *buffer(void) {
    static uint8_t bytes[256];
    return bytes;
}

uint32_t checksum(const uint8_t *bytes, uint32_t size) {
    uint32_t crc = UINT32_MAX;
    for (uint32_t i = 0; i < size; i++) {
        crc ^= bytes[i];
        for (int bit = 0; bit < 8; bit++)
            crc = (crc >> 1) ^ (crc & 1 ? 0xEDB88320 : 0);
    }
    count_bytes(size);
    return ~crc;
}

uint32_t nest(uint32_t depth) { /* NOLINT(misc-no-recursion) */
    return depth ? (nest(depth - 1) >> 1) + depth : 0;
}
