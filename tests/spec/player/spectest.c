#include "player/spectest.h"

#include <string.h>

#define FUNCTION(count, ...) {.signature = {(const ingot_type[]){__VA_ARGS__}, count, 0}}
#define GLOBAL(type) {.kind = INGOT_KIND_GLOBAL, .value = (type)}
#define TABLE(wide)            \
    {.kind = INGOT_KIND_TABLE, \
     .value = INGOT_FUNCREF,   \
     .minimum = 10,            \
     .maximum = 20,            \
     .has_maximum = true,      \
     .address64 = (wide)}
#define MEMORY(is_shared)       \
    {.kind = INGOT_KIND_MEMORY, \
     .minimum = 1,              \
     .maximum = 2,              \
     .has_maximum = true,       \
     .shared = (is_shared)}

static const struct item {
    const char *name;
    ingot_extern_type type;
    ingot_value initial;
} items[] = {
    {.name = "print", FUNCTION(0, 0)},
    {.name = "print_i32", FUNCTION(1, INGOT_I32)},
    {.name = "print_i64", FUNCTION(1, INGOT_I64)},
    {.name = "print_f32", FUNCTION(1, INGOT_F32)},
    {.name = "print_f64", FUNCTION(1, INGOT_F64)},
    {.name = "print_i32_f32", FUNCTION(2, INGOT_I32, INGOT_F32)},
    {.name = "print_f64_f64", FUNCTION(2, INGOT_F64, INGOT_F64)},
    {.name = "global_i32", GLOBAL(INGOT_I32), {.i32 = 666}},
    {.name = "global_i64", GLOBAL(INGOT_I64), {.i64 = 666}},
    {.name = "global_f32", GLOBAL(INGOT_F32), {.f32 = 666.6F}},
    {.name = "global_f64", GLOBAL(INGOT_F64), {.f64 = 666.6}},
    {.name = "table", TABLE(false)},
    {.name = "table64", TABLE(true)},
    {.name = "memory", MEMORY(false)},
    {.name = "shared_memory", MEMORY(true)},
};

enum { ITEM_COUNT = sizeof items / sizeof items[0] };

static ingot_extern made[ITEM_COUNT];

static ingot_status print(ingot_instance *caller, void *data, ingot_value *values) {
    (void)caller, (void)data, (void)values;
    return INGOT_OK;
}

bool spectest_resolve(const char *name, const ingot_options *options, ingot_import *definition) {
    size_t i = 0;
    while (i < ITEM_COUNT && strcmp(items[i].name, name) != 0)
        i++;
    if (i == ITEM_COUNT)
        return false;
    if (items[i].type.kind == INGOT_KIND_FUNCTION) {
        definition->signature = items[i].type.signature;
        definition->callback = print;
        return true;
    }
    if (!made[i].owner &&
        ingot_extern_new(&items[i].type, &items[i].initial, options, &made[i]) != INGOT_OK)
        return false;
    definition->value = made[i];
    return true;
}

void spectest_free(void) {
    for (size_t i = 0; i < ITEM_COUNT; i++)
        ingot_instance_free(made[i].owner);
}
