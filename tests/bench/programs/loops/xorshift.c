/* Many xorshift generators stepped side by side, from the last to the first: 64-bit integers. */
#include "bench.h"

KERNEL void step(int n, uint64_t *states, uint64_t *sums) {
    for (int i = n - 1; i >= 0; i--) {
        uint64_t x = states[i];
        x ^= x << 13;
        x ^= x >> 7;
        x ^= x << 17;
        states[i] = x;
        sums[i] += x;
    }
}

int main(void) {
    int n = opaque(10000);
    uint64_t *states = random_array(n, sizeof *states);
    uint64_t *sums = random_array(n, sizeof *sums);
    for (int round = 0; round < 100000; round++)
        step(n, states, sums);
    print_checksum(sums, n, sizeof *sums);
}
