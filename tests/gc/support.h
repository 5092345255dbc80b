/* What the collector's tests share. Each is one program, so everything here is inline. */
#ifndef TESTS_GC_SUPPORT_H
#define TESTS_GC_SUPPORT_H

#include "../runtime/checks.h"

static inline ingot_ref call_for_ref(ingot_instance *instance, const char *name, int32_t argument) {
    ingot_value value = {.i32 = argument};
    assert_ok(ingot_call(ingot_export(instance, name), &value, 1));
    return value.ref;
}

static inline int32_t call_on_ref(ingot_instance *instance, const char *name, ingot_ref argument) {
    ingot_value value = {.ref = argument};
    assert_ok(ingot_call(ingot_export(instance, name), &value, 1));
    return value.i32;
}

#endif
