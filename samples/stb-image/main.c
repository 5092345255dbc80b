/* Decodes untrusted pictures with stb_image in a sandbox. Whatever a picture makes the decoder do,
 * it stays within the guest's memory and its ration of fuel, and the host goes on to the next. */
#include "pictures.h"
#include "stb.h"

#include <stdio.h>
#include <string.h>

enum { BASE_FUEL = 5000000, FUEL_PER_BYTE = 100000 };

/* WebAssembly is little-endian on every host. */
static uint32_t read_u32(const unsigned char *bytes) {
    return bytes[0] | (uint32_t)bytes[1] << 8 | (uint32_t)bytes[2] << 16 | (uint32_t)bytes[3] << 24;
}

/* Prints what the picture holds and returns NULL, or returns why it cannot. */
static const char *describe(ingot_instance *stb, const unsigned char *file, uint32_t length) {
    /* One block in the guest holds the width and the height, and then the file. */
    int32_t block;
    ingot_status status = stb_malloc(stb, (int32_t)(8 + length), &block);
    if (status != INGOT_OK)
        return ingot_status_text(status);
    unsigned char *view = ingot_view(stb, (uint32_t)block, 8 + length);
    if (block == 0 || !view)
        return "too large";
    memcpy(view + 8, file, length);

    int32_t address;
    status = stb_decode(stb, (int32_t)((uint32_t)block + 8), (int32_t)length, block, &address);
    if (status != INGOT_OK)
        return ingot_status_text(status);
    if (address == 0)
        return "not a picture that stb_image reads";

    view = ingot_view(stb, (uint32_t)block, 8); /* the call may have moved the memory */
    uint32_t width = read_u32(view);
    uint32_t height = read_u32(view + 4);
    uint64_t count = (uint64_t)width * height;
    const unsigned char *pixels = ingot_view(stb, (uint32_t)address, count);
    if (count == 0 || !pixels)
        return "the decoder gave a false size";

    uint64_t sum = 0;
    for (uint64_t i = 0; i < count; i++)
        sum += pixels[i];
    printf("%lu x %lu, mean %u\n", (unsigned long)width, (unsigned long)height,
           (unsigned)(sum / count));
    return NULL;
}

/* Each picture has a new instance, so none can leave anything behind for the next. */
static void show(const char *name, const unsigned char *file, uint32_t length) {
    printf("%s: ", name);
    ingot_options options = {.fuel = BASE_FUEL + (uint64_t)FUEL_PER_BYTE * length};
    ingot_instance *stb;
    ingot_error error;
    const char *problem = error.message;
    if (ingot_instance_new(&stb_module, &options, &stb, &error) == INGOT_OK)
        problem = describe(stb, file, length);
    if (problem)
        puts(problem);
    ingot_instance_free(stb);
}

int main(void) {
    show("ramp.png", ramp_png, sizeof ramp_png);
    show("bomb.tga", bomb_tga, sizeof bomb_tga);
    show("letter.txt", letter_txt, sizeof letter_txt);
    show("checks.pgm", checks_pgm, sizeof checks_pgm);
    return 0;
}
