/* A WASI program with some weight: it draws a picture, and packs and unpacks it as PNG and JPEG.
 * Built natively, it prints the text that every target must print. */
#ifndef __clang_analyzer__ /* stb's code is not ours to check */
#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_WRITE_IMPLEMENTATION
#endif
#define STBI_ONLY_JPEG
#define STBI_ONLY_PNG
#define STBI_NO_SIMD
#define STBI_NO_STDIO
#define STBI_NO_THREAD_LOCALS
#define STBI_WRITE_NO_STDIO
#include <stb_image.h>
#include <stb_image_write.h>

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

enum { SIDE = 48, CHANNELS = 3, SIZE = SIDE * SIDE * CHANNELS, QUALITY = 85, EXIT_CODE = 7 };

static uint8_t picture[SIZE], file[2 * SIZE];
static int file_size;

static void append(void *context, void *bytes, int size) {
    (void)context;
    memcpy(file + file_size, bytes, (size_t)size);
    file_size += size;
}

static void unpack(const char *format) {
    int width, height;
    uint8_t *unpacked = stbi_load_from_memory(file, file_size, &width, &height, NULL, CHANNELS);
    uint64_t hash = 0;
    double error = 0;
    for (int i = 0; unpacked && i < SIZE; i++) {
        hash = (hash * 1000003) + unpacked[i];
        error += (unpacked[i] - picture[i]) * (unpacked[i] - picture[i]);
    }
    printf("%s: %d bytes, hash %" PRIu64 ", error %.9g\n", format, file_size, hash,
           sqrt(error / sizeof picture));
    stbi_image_free(unpacked);
    file_size = 0;
}

int main(void) {
    for (int i = 0; i < SIZE; i++) {
        int x = i / CHANNELS % SIDE, y = i / CHANNELS / SIDE;
        picture[i] = (uint8_t)(int)floorf(sqrtf((float)((x * x) + (y * y * (i % CHANNELS)))) * 3);
    }
    stbi_write_png_to_func(append, NULL, SIDE, SIDE, CHANNELS, picture, 0);
    unpack("PNG");
    stbi_write_jpg_to_func(append, NULL, SIDE, SIDE, CHANNELS, picture, QUALITY);
    unpack("JPEG");
    return EXIT_CODE;
}
