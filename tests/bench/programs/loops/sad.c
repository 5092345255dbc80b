/* Sum of absolute differences: a reduction from bytes to 32 bits. */
#include "bench.h"

KERNEL uint32_t distance(int n, const uint8_t *a, const uint8_t *b) {
    uint32_t sum = 0;
    for (int i = 0; i < n; i++)
        sum += (uint32_t)abs(a[i] - b[i]);
    return sum;
}

int main(void) {
    int n = opaque(65536);
    uint8_t *a = random_array(n, 1);
    uint8_t *b = random_array(n + 256, 1);
    uint64_t total = 0;
    for (int round = 0; round < 60000; round++)
        total += distance(n, a, b + round % 256);
    print_number(total);
}
