/* Calls each export of type (i32) -> i32 on a painted stack, and prints the status and how much
 * paint went. The file `sizes` has, for each, the stack that the runtime is told there is. */
#include <ingot/backtrace.h>
#include <ingot/image.h>

#include <stdio.h>
#include <stdlib.h>

enum { PAINTED_WORDS = 8192, PAINT = 0x5A17C0DE, LARGEST_IMAGE = 1 << 18 };

#define LINKED(name)                         \
    extern const ingot_module name##_module; \
    int32_t name##_env_sample(ingot_instance *caller) __attribute__((alias("sample")));
#define IMAGE(path)
#include "modules.def"
#undef LINKED
#undef IMAGE

static const ingot_type unary[] = {INGOT_I32, INGOT_I32};
static FILE *sizes;

int32_t sample(ingot_instance *caller) {
    static uint32_t state = 1;
    (void)caller;
    return (int32_t)(state = state * 1664525 + 1013904223);
}

static ingot_status sample_back(ingot_instance *caller, void *data, ingot_value *values) {
    (void)data;
    values->i32 = sample(caller);
    return INGOT_OK;
}

/* Through ingot_call_expected, which is the longest way in. */
static void measure(ingot_instance *instance, const ingot_item *item, uint32_t index) {
    const ingot_expected_export expected = {.name = item->name,
                                            .name_size = item->name_size,
                                            .index = index,
                                            .signature = item->type.signature};
    ingot_value value = {.i32 = 1};
    char line[16];
    if (!fgets(line, sizeof line, sizes))
        exit(1);
    size_t size = strtoul(line, NULL, 10);
    uint32_t *top;
    __asm__ volatile("mov %0, sp" : "=r"(top));
    ingot_set_stack(instance, (char *)top - size, size);
    volatile uint32_t *word = top - PAINTED_WORDS;
    for (int i = 0; i < PAINTED_WORDS; i++)
        word[i] = PAINT;
    ingot_status status = ingot_call_expected(instance, &expected, &value);
    while (*word == PAINT)
        word++;
    printf("%d %s\n", (int)((char *)top - (volatile char *)word), ingot_status_text(status));
}

static void measure_module(const ingot_module *module) {
    const ingot_import import = {"env", "sample", {unary, 0, 1}, .callback = sample_back};
    const ingot_options options = {.imports = &import, .import_count = 1, .max_heap = 1 << 20};
    ingot_instance *instance;
    ingot_error error;
    if (ingot_instance_new(module, &options, &instance, &error) != INGOT_OK) {
        puts(error.message);
        exit(1);
    }
    /* Only the images have frame tables. */
    ingot_site sites[8];
    ingot_backtrace trace = {.sites = sites, .capacity = sizeof sites / sizeof *sites};
    (void)ingot_record_backtraces(instance, &trace);
    ingot_item item;
    for (uint32_t i = 0; ingot_module_export(module, i, &item); i++)
        if (item.type.kind == INGOT_KIND_FUNCTION && item.type.signature.param_count)
            measure(instance, &item, i);
    ingot_instance_free(instance);
}

static void measure_image(const char *path) {
    static _Alignas(16) char bytes[LARGEST_IMAGE];
    FILE *file = fopen(path, "rb");
    ingot_image image;
    if (!file ||
        ingot_image_in_place_full(bytes, fread(bytes, 1, sizeof bytes, file), &image, NULL))
        exit(1);
    fclose(file);
    measure_module(ingot_image_module(&image));
}

int main(void) {
    sizes = fopen("sizes", "r");
#define LINKED(name) measure_module(&name##_module);
#define IMAGE(path) measure_image(path);
#include "modules.def"
    return 0;
}
