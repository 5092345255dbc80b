/* Calls and assertions for any cmocka test of the public API. */
#ifndef TESTS_RUNTIME_CHECKS_H
#define TESTS_RUNTIME_CHECKS_H

#include <ingot/ingot.h>

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define TEST(name) static void name(void **state __attribute__((unused)))
#define assert_status(status, expected) \
    assert_string_equal(ingot_status_text(status), ingot_status_text(expected))
#define assert_ok(status) assert_status(status, INGOT_OK)

static inline ingot_instance *instantiate(const ingot_module *module,
                                          const ingot_options *options) {
    ingot_instance *instance;
    ingot_error error;
    if (ingot_instance_new(module, options, &instance, &error) != INGOT_OK)
        fail_msg("%s", error.message);
    return instance;
}

static inline void assert_refused(const ingot_module *module, const ingot_options *options,
                                  ingot_status status, const char *words) {
    ingot_instance *instance;
    ingot_error error;
    assert_status(ingot_instance_new(module, options, &instance, &error), status);
    assert_null(instance);
    assert_int_equal(error.status, status);
    if (!strstr(error.message, words))
        fail_msg("\"%s\" lacks \"%s\"", error.message, words);
}

/* Calls an export whose parameters and result, if it has them, are i32. */
static inline ingot_status try_call(ingot_instance *instance, const char *name, int32_t a,
                                    int32_t b, int32_t *result) {
    ingot_value values[2] = {{.i32 = a}, {.i32 = b}};
    ingot_status status = ingot_call(ingot_export(instance, name), values, COUNT(values));
    if (result)
        *result = values[0].i32;
    return status;
}

static inline int32_t call(ingot_instance *instance, const char *name, int32_t a, int32_t b) {
    int32_t result;
    assert_ok(try_call(instance, name, a, b, &result));
    return result;
}

static inline ingot_value global(ingot_instance *instance, const char *name) {
    ingot_value value;
    assert_ok(ingot_global_get(ingot_export(instance, name), &value));
    return value;
}

#endif
