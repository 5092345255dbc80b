/* CRC-32, four bits at a time. */
#include "guest.h"

enum { SIZE = 1024 };

static uint32_t table[16];
static uint8_t bytes[SIZE];

uint32_t run(uint32_t rounds) {
    for (uint32_t i = 0; i < 16; i++) {
        table[i] = i;
        for (int bit = 0; bit < 4; bit++)
            table[i] = (table[i] >> 1) ^ (table[i] & 1 ? 0xEDB88320 : 0);
    }
    uint32_t crc = UINT32_MAX;
    while (rounds--) {
        bytes[crc % SIZE] = (uint8_t)sample();
        for (int i = 0; i < SIZE; i++) {
            crc = (crc >> 4) ^ table[(crc ^ bytes[i]) & 15];
            crc = (crc >> 4) ^ table[(crc ^ (bytes[i] >> 4)) & 15];
        }
    }
    return ~crc;
}
