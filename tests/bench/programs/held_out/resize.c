/* stb's image resizer, down and up. Its wasm form is built with SIMD. */
#include "bench.h"

#define STB_IMAGE_RESIZE_IMPLEMENTATION
#include <stb/stb_image_resize.h>

enum { LARGE = 640, SMALL = 300, CHANNELS = 4 };

int main(void) {
    unsigned char *large = random_array(LARGE * LARGE, CHANNELS);
    unsigned char *small = allocate(SMALL * SMALL, CHANNELS);
    for (int round = 0; round < 20; round++) {
        require(stbir_resize_uint8(large, LARGE, LARGE, 0, small, SMALL, SMALL, 0, CHANNELS),
                "down");
        require(stbir_resize_uint8(small, SMALL, SMALL, 0, large, LARGE, LARGE, 0, CHANNELS), "up");
    }
    print_checksum(large, LARGE * LARGE, CHANNELS);
}
