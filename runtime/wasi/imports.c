/* Offers the WASI calls to a module whose imports are bound at instantiation. */
#include <ingot/abi/wasi.h>
#include <ingot/wasi.h>

#include <string.h>

typedef struct call {
    const char *name;
    ingot_native function;
    ingot_signature signature;
} call;

/* Each list of types ends with an i32 result, whether or not the call has one. */
#define TYPE(type, name) INGOT_##type,
#define TYPES(name, result, parameters) \
    static const ingot_type name##_types[] = {parameters INGOT_I32};
INGOT_WASI_CALLS(TYPES, TYPE)
INGOT_WASI_THREAD_CALLS(TYPES, TYPE)

enum { RESULTS_VOID, RESULTS_I32 };
#define CALL(name, result, parameters) \
    {#name,                            \
     (ingot_native)ingot_wasi_##name,  \
     {name##_types, sizeof name##_types / sizeof(ingot_type) - 1, RESULTS_##result}},
static const call calls[] = {INGOT_WASI_CALLS(CALL, TYPE)};
static const call thread_spawn[] = {INGOT_WASI_THREAD_CALLS(CALL, TYPE)};

static bool is_named(const char *name, size_t size, const char *expected) {
    return size == strlen(expected) && memcmp(name, expected, size) == 0;
}

static const call *find_call(const ingot_item *wanted) {
    if (is_named(wanted->module, wanted->module_size, INGOT_WASI_MODULE))
        for (size_t i = 0; i < sizeof calls / sizeof *calls; i++)
            if (is_named(wanted->name, wanted->name_size, calls[i].name))
                return &calls[i];
    if (is_named(wanted->module, wanted->module_size, INGOT_WASI_THREADS_MODULE) &&
        is_named(wanted->name, wanted->name_size, INGOT_WASI_THREAD_SPAWN))
        return thread_spawn;
    return NULL;
}

bool ingot_wasi_resolve(void *unused, const ingot_item *wanted, ingot_import *definition) {
    (void)unused;
    const call *found = find_call(wanted);
    if (found)
        *definition = (ingot_import){.native = found->function, .signature = found->signature};
    return found;
}
