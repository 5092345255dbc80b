/* The operations through WAMR, by the fastest calls that its API has, and with no heap of its own
 * in the guest. */
#include "engine.h"

#if __has_include(<wasm_export.h>)

#include <stdio.h>
#include <stdlib.h>
#include <wasm_export.h>

enum { STACK_SIZE = 8192 };

typedef struct loaded {
    uint8_t *bytes;
    wasm_module_t module;
} loaded;

static const char *large_file;
static loaded small, large;
static wasm_module_inst_t guest;
static wasm_exec_env_t environment;
static char error[128];

static int32_t add(wasm_exec_env_t caller, int32_t a, int32_t b) {
    (void)caller;
    return a + b;
}

static bool load(const char *path, loaded *result) {
    FILE *file = fopen(path, "rb");
    if (!file)
        return false;
    fseek(file, 0, SEEK_END);
    size_t size = (size_t)ftell(file);
    *result = (loaded){malloc(size), NULL};
    if (result->bytes && fseek(file, 0, SEEK_SET) == 0 && fread(result->bytes, size, 1, file))
        result->module = wasm_runtime_load(result->bytes, (uint32_t)size, error, sizeof error);
    fclose(file);
    if (!result->module)
        free(result->bytes);
    return result->module != NULL;
}

bool engine_open(const char *small_path, const char *large_path) {
    static NativeSymbol symbol = {"add", (void *)add, "(ii)i", NULL};
    large_file = large_path;
    if (!wasm_runtime_init() || !wasm_runtime_register_natives("env", &symbol, 1) ||
        !load(small_path, &small) || !load(large_path, &large))
        return false;
    guest = wasm_runtime_instantiate(small.module, STACK_SIZE, 0, error, sizeof error);
    environment = guest ? wasm_runtime_create_exec_env(guest, STACK_SIZE) : NULL;
    return environment != NULL;
}

int engine_call_guest(int count) {
    wasm_function_inst_t function = wasm_runtime_lookup_function(guest, "add");
    uint32_t values[2] = {0, 1};
    while (count-- && wasm_runtime_call_wasm(environment, function, 2, values)) {
    }
    return (int)values[0];
}

int engine_call_host(int count) {
    wasm_function_inst_t function = wasm_runtime_lookup_function(guest, "call_host");
    uint32_t value = (uint32_t)count;
    return wasm_runtime_call_wasm(environment, function, 1, &value) ? (int)value : 0;
}

static int instantiate(wasm_module_t module, int count) {
    int made = 0;
    wasm_module_inst_t instance;
    for (; made < count &&
           (instance = wasm_runtime_instantiate(module, STACK_SIZE, 0, error, sizeof error));
         made++)
        wasm_runtime_deinstantiate(instance);
    return made;
}

int engine_instantiate_small(int count) {
    return instantiate(small.module, count);
}

int engine_instantiate_large(int count) {
    return instantiate(large.module, count);
}

int engine_load_large(int count) {
    int done = 0;
    for (loaded each; done < count && load(large_file, &each); done++) {
        wasm_runtime_unload(each.module);
        free(each.bytes);
    }
    return done;
}

#endif
