/* A four-tap filter over floats. */
#include "bench.h"

KERNEL void filter(int n, float *out, const float *in, const float *taps) {
    float t0 = taps[0];
    float t1 = taps[1];
    float t2 = taps[2];
    float t3 = taps[3];
    for (int i = 0; i < n; i++)
        out[i] = t0 * in[i] + t1 * in[i + 1] + t2 * in[i + 2] + t3 * in[i + 3];
}

int main(void) {
    int n = opaque(20000);
    float *in = random_floats(n + 3);
    float *out = random_floats(n);
    float *taps = random_floats(64);
    for (int round = 0; round < 60000; round++)
        filter(n, out, in, taps + round % 60);
    print_checksum(out, n, sizeof *out);
}
