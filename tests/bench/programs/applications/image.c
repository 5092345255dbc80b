/* stb's codecs: encodes a picture and decodes it again, as PNG or, with -DJPEG, as JPEG. */
#include "bench.h"

#ifndef __clang_analyzer__ /* lint is for our own code */
#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_WRITE_IMPLEMENTATION
#endif
#define STBI_NO_SIMD /* the same C on both sides */
#define STBI_NO_STDIO
#define STBI_WRITE_NO_STDIO
#define STBI_ONLY_JPEG
#define STBI_ONLY_PNG
#include <stb/stb_image.h>
#include <stb/stb_image_write.h>

enum { WIDTH = 640, HEIGHT = 480, CHANNELS = 3, SIZE = WIDTH * HEIGHT * CHANNELS };

static unsigned char picture[SIZE];
static unsigned char file[2 * SIZE];
static int file_size;

static void append(void *context, void *bytes, int size) {
    (void)context;
    memcpy(file + file_size, bytes, (size_t)size);
    file_size += size;
}

#ifdef JPEG
enum { ROUNDS = 50, DECODES = 1 };
#define ENCODE() stbi_write_jpg_to_func(append, NULL, WIDTH, HEIGHT, CHANNELS, picture, 85)
#else
enum { ROUNDS = 3, DECODES = 6 };
#define ENCODE() stbi_write_png_to_func(append, NULL, WIDTH, HEIGHT, CHANNELS, picture, 0)
#endif

static void decode(int print) {
    int width = 0;
    int height = 0;
    unsigned char *pixels = stbi_load_from_memory(file, file_size, &width, &height, NULL, CHANNELS);
    require(pixels && width == WIDTH && height == HEIGHT, "decode");
    if (print)
        print_checksum(pixels, SIZE, 1);
    stbi_image_free(pixels);
}

int main(int argc, char **argv) {
    bool training = is_training(argc, argv);
    for (unsigned i = 0; i < SIZE; i++) {
        unsigned x = i / CHANNELS % WIDTH;
        unsigned y = i / CHANNELS / WIDTH;
        if (training)
            picture[i] =
                (unsigned char)(x * y / 700 + (x + 2 * y) / 60 % 2 * 50 + next_random() % 7);
        else
            picture[i] = (unsigned char)((x * x + y * y) / (300 + 200 * (i % CHANNELS)) +
                                         (x / 40 ^ y / 40) * 9 + next_random() % 4);
    }
    for (int round = 0; round < ROUNDS; round++) {
        file_size = 0;
        require(ENCODE(), "encode");
        for (int i = 0; i < DECODES; i++)
            decode(round + i == 0);
    }
    print_checksum(file, file_size, 1);
}
