/* Passes a text through each plug-in that is named: host TEXT PLUGIN.aot...
 *
 * A plug-in that hangs, traps or passes a bad pointer is reported, and the host goes on. */
#include "plugin.h"

#include <ingot/image.h>

#include <stdio.h>
#include <string.h>

#define TIME_LIMIT_NANOSECONDS 200000000U

static int32_t host_read(ingot_instance *plugin, int32_t address, int32_t room) {
    const char *input = ingot_user_data(plugin);
    size_t size = strlen(input) < (uint32_t)room ? strlen(input) : (uint32_t)room;
    void *view = ingot_view(plugin, (uint32_t)address, size);
    if (view)
        memcpy(view, input, size);
    else
        ingot_raise(plugin, INGOT_TRAP_MEMORY_BOUNDS);
    return (int32_t)size;
}

static void host_write(ingot_instance *plugin, int32_t address, int32_t size) {
    const void *view = ingot_view(plugin, (uint32_t)address, (uint32_t)size);
    if (view)
        fwrite(view, 1, (uint32_t)size, stdout);
    else
        ingot_raise(plugin, INGOT_TRAP_MEMORY_BOUNDS);
}

static const ingot_type i32s[] = {INGOT_I32, INGOT_I32, INGOT_I32};
static const ingot_import imports[] = {
    {"host", "read", {i32s, 2, 1}, .native = (ingot_native)host_read},
    {"host", "write", {i32s, 2, 0}, .native = (ingot_native)host_write},
};

/* Set here, the deadline also covers the plug-in's start function. */
static ingot_status limit_time(ingot_instance *plugin) {
    return ingot_set_deadline(plugin, TIME_LIMIT_NANOSECONDS);
}

static void run_plugin(const char *path, char *input) {
    const ingot_options options = {.user_data = input,
                                   .imports = imports,
                                   .import_count = sizeof imports / sizeof *imports,
                                   .max_memory = 16 << 20,
                                   .prepare = limit_time};
    ingot_image image;
    ingot_instance *plugin;
    ingot_error error;
    printf("%s: ", path);
    if (ingot_image_load_file(path, &image, &error) != INGOT_OK ||
        plugin_module_check(ingot_image_module(&image), &error) != INGOT_OK ||
        ingot_instance_new(ingot_image_module(&image), &options, &plugin, &error) != INGOT_OK) {
        puts(error.message);
    } else {
        ingot_status status = plugin_filter(plugin);
        puts(status == INGOT_OK ? "" : ingot_status_text(status));
        ingot_instance_free(plugin);
    }
    ingot_image_unload(&image);
}

int main(int argc, char **argv) {
    if (argc < 3) {
        fputs("usage: host TEXT PLUGIN.aot...\n", stderr);
        return 2;
    }
    for (int i = 2; i < argc; i++)
        run_plugin(argv[i], argv[1]);
    return 0;
}
