/* stb_sprintf on integers, strings and doubles. */
#include "guest.h"

#define STB_SPRINTF_IMPLEMENTATION
#define STB_SPRINTF_NOUNALIGNED
#define STB_SPRINTF_STATIC
#include <stb/stb_sprintf.h>

uint32_t run(uint32_t rounds) {
    uint32_t digest = 0;
    for (uint32_t i = 0; i < rounds * 4; i++) {
        char line[96];
        uint32_t value = sample();
        int size = stbsp_snprintf(line, sizeof line, "%-12s %08x %+d %.3f", "reading", value,
                                  (int)(value >> 9), (value >> 12) / 64.0);
        for (int k = 0; k < size; k++)
            digest = (digest * 31) + (uint8_t)line[k];
    }
    return digest;
}
