/* stb_image, unchanged. */
#define STB_IMAGE_IMPLEMENTATION
#define STBI_NO_STDIO
#define STBI_NO_THREAD_LOCALS
#include <stb_image.h>

/* Decodes to 8-bit grey, and stores the width and the height in `size`. */
unsigned char *decode(const unsigned char *file, int length, int size[2]) {
    return stbi_load_from_memory(file, length, &size[0], &size[1], NULL, 1);
}
