/* Alpha blending over bytes. */
#include "bench.h"

KERNEL void blend(int n, uint8_t *under, const uint8_t *over, const uint8_t *alpha) {
    for (int i = 0; i < n; i++)
        under[i] = (uint8_t)((over[i] * alpha[i] + under[i] * (255 - alpha[i]) + 128) >> 8);
}

int main(void) {
    int n = opaque(100000);
    uint8_t *under = random_array(n, 1);
    uint8_t *over = random_array(n + 1024, 1);
    uint8_t *alpha = random_array(n, 1);
    for (int round = 0; round < 30000; round++)
        blend(n, under, over + round % 16 * 64, alpha);
    print_checksum(under, n, 1);
}
