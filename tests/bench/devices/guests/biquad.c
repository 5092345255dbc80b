/* Four second-order filter sections over floats. */
#include "guest.h"

enum { SECTIONS = 4, COUNT = 256 };

typedef struct section {
    float b0, b1, b2, a1, a2, first, second;
} section;

static void filter(section *s, float *signal) {
    for (int i = 0; i < COUNT; i++) {
        float in = signal[i], out = (s->b0 * in) + s->first;
        s->first = (s->b1 * in) - (s->a1 * out) + s->second;
        s->second = (s->b2 * in) - (s->a2 * out);
        signal[i] = out;
    }
}

uint32_t run(uint32_t rounds) {
    static section sections[SECTIONS];
    static float signal[COUNT];
    for (int i = 0; i < SECTIONS; i++)
        sections[i] = (section){0.2F, 0.4F, 0.2F, -0.1F * (float)i, 0.2F, 0, 0};
    uint32_t digest = 0;
    while (rounds--) {
        for (int i = 0; i < COUNT; i++)
            signal[i] = (float)(sample() >> 16);
        for (int i = 0; i < SECTIONS; i++)
            filter(&sections[i], signal);
        digest += (uint32_t)(int32_t)signal[COUNT - 1];
    }
    return digest;
}
