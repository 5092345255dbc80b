/* Audio mixing with gain and saturation over 16-bit samples. */
#include "bench.h"

KERNEL void mix(int n, int16_t *bus, const int16_t *voice, int16_t gain) {
    for (int i = 0; i < n; i++) {
        int sum = bus[i] + (voice[i] * gain >> 15);
        sum = sum > INT16_MAX ? INT16_MAX : sum;
        bus[i] = (int16_t)(sum < INT16_MIN ? INT16_MIN : sum);
    }
}

int main(void) {
    int n = opaque(48000);
    int16_t *bus = random_array(n, sizeof *bus);
    int16_t *voice = random_array(n, sizeof *voice);
    for (int round = 0; round < 40000; round++)
        mix(n, bus, voice, (int16_t)next_random());
    print_checksum(bus, n, sizeof *bus);
}
