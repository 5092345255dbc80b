/* Makes traced.wat fail in each way, and prints what ../backtraces.py is to check: the functions
 * that the backtrace should have, and its sites. Built for an object, and with IMAGE for an image.
 */
#include "traced.h"

#include <ingot/backtrace.h>
#include <ingot/image.h>

#include <stdio.h>

enum { CAPACITY = 8, BEYOND_MEMORY = 1 << 20 };

static const struct failure {
    const char *export;
    int32_t argument;
    ingot_status status;
    const char *functions; /* a regular expression */
} failures[] = {
    {"explicit", 0, INGOT_TRAP_DIVIDE_BY_ZERO, "divide wide explicit"},
    {"in_leaf", 0, INGOT_TRAP_MEMORY_BOUNDS, "leaf in_leaf"},
    {"early", BEYOND_MEMORY, INGOT_TRAP_MEMORY_BOUNDS, "wrapped early"},
    {"framed", BEYOND_MEMORY, INGOT_TRAP_MEMORY_BOUNDS, "wrapped framed"},
    {"late", BEYOND_MEMORY, INGOT_TRAP_MEMORY_BOUNDS, "wrapped late"},
    {"overflow", 0, INGOT_TRAP_STACK_EXHAUSTED, "(deep ){8,}more"},
    {"builtin", 5, INGOT_TRAP_TABLE_BOUNDS, "fill builtin"},
    {"thrower", 0, INGOT_EXCEPTION, "toss thrower"},
    {"to_native", 0, INGOT_TRAP_HOST, "(native )?to_native"},
    {"to_callback", 0, INGOT_TRAP_HOST, "(callback )?to_callback"},
    {"to_native", 1, INGOT_TRAP_DIVIDE_BY_ZERO, "divide wide explicit (native )?to_native"},
    {"to_callback", 1, INGOT_TRAP_DIVIDE_BY_ZERO, "divide wide explicit (callback )?to_callback"},
};

/* Fails by itself, or passes on the failure of a call back into the guest. */
static ingot_status callback(ingot_instance *caller, void *data, ingot_value *values) {
    (void)data;
    int32_t result;
    return values[0].i32 ? traced_explicit(caller, 0, &result) : INGOT_TRAP_HOST;
}

static int32_t native(ingot_instance *caller, int32_t calls_back) {
    ingot_raise(caller, callback(caller, NULL, &(ingot_value){.i32 = calls_back}));
    return 0;
}

static const ingot_module *find_module(void) {
#ifdef IMAGE
    static ingot_image image;
    static _Alignas(64) char bytes[1 << 16];
    FILE *file = fopen(IMAGE, "rb");
    size_t size = file ? fread(bytes, 1, sizeof bytes, file) : 0;
    return file && fclose(file) == 0 && LOAD(bytes, size, &image, NULL) == INGOT_OK
               ? ingot_image_module(&image)
               : NULL;
#else
    return &traced_module;
#endif
}

int main(void) {
    static const ingot_type types[] = {INGOT_I32, INGOT_I32};
    static const ingot_import imports[] = {
        {"host", "native", {types, 1, 1}, .native = (ingot_native)native},
        {"host", "callback", {types, 1, 1}, .callback = callback}};
    static uint64_t block[10000];
    const ingot_options options = {.imports = imports,
                                   .import_count = 2,
                                   .block = block,
                                   .block_size = sizeof block,
                                   .max_stack = 16384};
    const ingot_module *module = find_module();
    ingot_instance *instance;
    ingot_site sites[CAPACITY];
    ingot_backtrace trace = {.sites = sites, .capacity = CAPACITY};
    if (!module || ingot_instance_new(module, &options, &instance, NULL) != INGOT_OK ||
        ingot_record_backtraces(instance, &trace) != INGOT_OK)
        return 1;
    for (size_t i = 0; i < sizeof failures / sizeof *failures; i++) {
        const struct failure *each = &failures[i];
        ingot_value value = {.i32 = each->argument};
        ingot_status status = ingot_call(ingot_export(instance, each->export), &value, 1);
        if (status != each->status || trace.status != status)
            return 2;
        printf("%s:", each->functions);
        for (uint32_t j = 0; j < trace.count; j++)
            printf(" %s+0x%lx", sites[j].module, (unsigned long)sites[j].position);
        puts(trace.is_cut_short ? " more" : "");
    }
    ingot_instance_free(instance);
    return 0;
}
