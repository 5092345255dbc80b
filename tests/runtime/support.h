/* What the runtime's tests share. Each is one program, so everything here is inline. */
#ifndef TESTS_RUNTIME_SUPPORT_H
#define TESTS_RUNTIME_SUPPORT_H

#include "basics.h"
#include "checks.h"

enum { PAGE = 65536, DEPTH_ADDRESS = 8 };

static const ingot_type i32s[] = {INGOT_I32, INGOT_I32};

static inline ingot_extern new_extern(ingot_extern_type type, ingot_value initial) {
    ingot_extern item;
    assert_ok(ingot_extern_new(&type, &initial, NULL, &item));
    return item;
}

typedef int32_t host_function(ingot_instance *caller, int32_t value);

static inline int32_t echo(ingot_instance *caller, int32_t value) {
    (void)caller;
    return value;
}

/* The import of basics.wat. */
static inline ingot_import host_import(host_function *function) {
    return (ingot_import){"env", "host", {i32s, 1, 1}, .native = (ingot_native)function};
}

static inline ingot_status try_basics(host_function *function, ingot_options options,
                                      ingot_instance **instance, ingot_error *error) {
    ingot_import import = host_import(function);
    options.imports = &import;
    options.import_count = 1;
    return ingot_instance_new(&basics_module, &options, instance, error);
}

static inline ingot_instance *new_basics(host_function *function, ingot_options options) {
    ingot_instance *instance;
    ingot_error error;
    if (try_basics(function, options, &instance, &error) != INGOT_OK)
        fail_msg("%s", error.message);
    return instance;
}

#define DEFAULTS ((ingot_options){0})

#endif
