/* The C compiler and Ingot must agree on the target's calling convention, in both directions, for
 * an object and for an image. A trap must leave the caller's registers as they were. */
#include "boundary.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(condition) check(condition, #condition)

static void check(bool holds, const char *condition) {
    if (!holds) {
        printf("failed: %s\n", condition);
        exit(EXIT_FAILURE);
    }
}

static double mix(float a, int64_t b, double c, int32_t d, float e, int64_t f, double g, int32_t h,
                  float i, int32_t j) {
    CHECK(a == 1.5F && b == -INT64_C(0x200000003) && c == 3.25 && d == -4 && e == 5.5F);
    CHECK(f == INT64_C(0x600000007) && g == 7.75 && h == 8 && i == 9.5F && j == INT32_MIN);
    return c + g;
}

/* For an image the header makes these names types, so the functions take others. */
#ifdef IMAGE
#define IMPORT(name) import_##name
#define LINKAGE static
#else
#define IMPORT(name) boundary_host_##name
#define LINKAGE
#endif

LINKAGE double IMPORT(mix)(ingot_instance *instance, float a, int64_t b, double c, int32_t d,
                           float e, int64_t f, double g, int32_t h, float i, int32_t j) {
    (void)instance;
    return mix(a, b, c, d, e, f, g, h, i, j);
}

LINKAGE float IMPORT(halve)(ingot_instance *instance, float value) {
    (void)instance;
    return value / 2;
}

LINKAGE void IMPORT(split)(ingot_instance *instance, int32_t lane, const ingot_v128 *vector,
                           int64_t *wide, float *narrow, ingot_v128 *same) {
    (void)instance;
    *wide = (int64_t)lane << 16;
    *narrow = vector->bytes[15];
    *same = *vector;
}

LINKAGE int64_t IMPORT(call_back)(ingot_instance *instance, int32_t address) {
    int64_t loaded;
    return boundary_load(instance, address, &loaded);
}

static ingot_instance *instantiate(void) {
    static _Alignas(boundary_module_block_alignment) char block[boundary_module_block_size];
    ingot_options options = {.block = block, .block_size = sizeof block};
    ingot_error error = {0};
#ifdef IMAGE
    static ingot_image image;
    static _Alignas(64) char bytes[1 << 16];
    FILE *file = fopen(IMAGE, "rb");
    size_t size = file ? fread(bytes, 1, sizeof bytes, file) : 0;
    CHECK(file && fclose(file) == 0);
    check(LOAD(bytes, size, &image, &error) == INGOT_OK, error.message);
    const ingot_import imports[] = {boundary_module_bind_host_mix(import_mix),
                                    boundary_module_bind_host_halve(import_halve),
                                    boundary_module_bind_host_split(import_split),
                                    boundary_module_bind_host_call_back(import_call_back)};
    options.imports = imports;
    options.import_count = sizeof imports / sizeof imports[0];
    const ingot_module *module = ingot_image_module(&image);
#else
    const ingot_module *module = &boundary_module;
#endif
    ingot_instance *instance;
    check(ingot_instance_new(module, &options, &instance, &error) == INGOT_OK, error.message);
    return instance;
}

static void pass_values(ingot_instance *instance) {
    double sum;
    CHECK(boundary_mix(instance, 1.5F, -INT64_C(0x200000003), 3.25, -4, 5.5F, INT64_C(0x600000007),
                       7.75, 8, 9.5F, INT32_MIN, &sum) == INGOT_OK);
    CHECK(sum == 11);
    float narrow;
    CHECK(boundary_floor_of_half(instance, -9, &narrow) == INGOT_OK && narrow == -5);
    const ingot_v128 vector = {{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15}};
    ingot_v128 same;
    int64_t wide;
    CHECK(boundary_split(instance, &vector, &wide, &narrow, &same) == INGOT_OK);
    CHECK(wide == INT64_C(0x070605040000) && narrow == 15);
    CHECK(memcmp(&vector, &same, sizeof same) == 0);
}

static void survive_traps(ingot_instance *instance) {
    static volatile float unknown = 3;
    float kept = unknown * 5;
    int64_t wide;
    int32_t depth;
    CHECK(boundary_load(instance, 65529, &wide) == INGOT_TRAP_MEMORY_BOUNDS);
    CHECK(boundary_descend(instance, 0, &depth) == INGOT_TRAP_STACK_EXHAUSTED);
    CHECK(boundary_call_back(instance, -1, &wide) == INGOT_OK && wide == INGOT_TRAP_MEMORY_BOUNDS);
    CHECK(kept == 15);
}

int main(void) {
    ingot_instance *instance = instantiate();
    survive_traps(instance);
    pass_values(instance);
    ingot_instance_free(instance);
    return EXIT_SUCCESS;
}
