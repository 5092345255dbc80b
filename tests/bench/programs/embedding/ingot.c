/* The operations through Ingot: the small module as an image or, with LINKED, as an object. */
#include "engine.h"

#include <ingot/image.h>
#include <ingot/wasi.h>

#ifdef LINKED
/* As the generated header declares them. */
extern const ingot_module guest_module;
ingot_status guest_add(ingot_instance *instance, int32_t a, int32_t b, int32_t *sum);
#endif

int32_t guest_env_add(ingot_instance *caller, int32_t a, int32_t b) {
    (void)caller;
    return a + b;
}

static const ingot_type i32s[] = {INGOT_I32, INGOT_I32, INGOT_I32};
static const ingot_import import = {
    "env", "add", {i32s, 2, 1}, .native = (ingot_native)guest_env_add};
static const ingot_options options = {
    .imports = &import, .import_count = 1, .resolve = ingot_wasi_resolve};

static const char *large_file;
static ingot_image small_image, large_image;
static const ingot_module *small;
static ingot_instance *guest;

bool engine_open(const char *small_path, const char *large_path) {
    large_file = large_path;
    if (ingot_image_load_file(small_path, &small_image, NULL) != INGOT_OK ||
        ingot_image_load_file(large_path, &large_image, NULL) != INGOT_OK)
        return false;
#ifdef LINKED
    small = &guest_module;
#else
    small = ingot_image_module(&small_image);
#endif
    return ingot_instance_new(small, &options, &guest, NULL) == INGOT_OK;
}

int engine_call_guest(int count) {
#ifdef LINKED
    int32_t sum = 0;
    while (count-- && guest_add(guest, sum, 1, &sum) == INGOT_OK) {
    }
    return sum;
#else
    ingot_extern add = ingot_export(guest, "add");
    ingot_value values[2] = {{.i32 = 0}, {.i32 = 1}};
    while (count-- && ingot_call(add, values, 2) == INGOT_OK) {
    }
    return values[0].i32;
#endif
}

int engine_call_host(int count) {
    ingot_value value = {.i32 = count};
    return ingot_call(ingot_export(guest, "call_host"), &value, 1) == INGOT_OK ? value.i32 : 0;
}

static int instantiate(const ingot_module *module, int count) {
    int made = 0;
    ingot_instance *instance;
    for (; made < count && ingot_instance_new(module, &options, &instance, NULL) == INGOT_OK;
         made++)
        ingot_instance_free(instance);
    return made;
}

int engine_instantiate_small(int count) {
    return instantiate(small, count);
}

int engine_instantiate_large(int count) {
    return instantiate(ingot_image_module(&large_image), count);
}

int engine_load_large(int count) {
    int loaded = 0;
    ingot_image image;
    for (; loaded < count && ingot_image_load_file(large_file, &image, NULL) == INGOT_OK; loaded++)
        ingot_image_unload(&image);
    return loaded;
}
