/* Instances that import from each other and from the host. */
#include "consumer.h"
#include "deep_a.h"
#include "deep_b.h"
#include "deep_c.h"
#include "provider.h"
#include "support.h"

/* Links a consumer to a provider, but for the imports that are overridden. */
static ingot_status try_consumer(ingot_instance *provider, const ingot_import *overrides,
                                 size_t count, ingot_instance **consumer, ingot_error *error) {
    ingot_import imports[8];
    for (size_t i = 0; i < count; i++)
        imports[i] = overrides[i];
    imports[count] = (ingot_import){"lib", .instance = provider};
    ingot_options options = {.imports = imports, .import_count = count + 1};
    return ingot_instance_new(&consumer_module, &options, consumer, error);
}

static ingot_instance *new_consumer(ingot_instance *provider, const ingot_import *overrides,
                                    size_t count) {
    ingot_instance *consumer;
    ingot_error error;
    if (try_consumer(provider, overrides, count, &consumer, &error) != INGOT_OK)
        fail_msg("%s", error.message);
    return consumer;
}

TEST(imports_of_every_kind_are_the_providers_own) {
    ingot_instance *provider = instantiate(&provider_module, NULL);
    ingot_instance *consumer = new_consumer(provider, NULL, 0);
    assert_int_equal(call(consumer, "work", 21, 0), 5);
    assert_int_equal(call(provider, "load", 4, 0), 42);
    assert_int_equal(global(provider, "total").i64, 42);
    assert_int_equal(call(provider, "call_slot", 0, 9), -9);
    assert_int_equal(call(consumer, "double_again", 4, 0), 8);
    assert_ptr_equal(ingot_function_ref(ingot_export(consumer, "double_again")),
                     ingot_function_ref(ingot_export(provider, "double")));
    assert_status(try_call(consumer, "load", PAGE, 0, NULL), INGOT_TRAP_MEMORY_BOUNDS);
    assert_ok(ingot_memory_grow(ingot_export(provider, "memory"), 1));
    assert_int_equal(call(consumer, "load", PAGE, 0), 0);

    /* The group outlives either handle. */
    ingot_instance_free(provider);
    assert_int_equal(call(consumer, "work", 1, 0), 5);
    ingot_instance_free(consumer);
}

TEST(tail_calls_between_instances_use_no_stack) {
    ingot_instance *provider = instantiate(&provider_module, &(ingot_options){.max_stack = PAGE});
    ingot_instance *consumer = new_consumer(provider, NULL, 0);
    int32_t result;
    assert_ok(consumer_count_down(consumer, 200000, &result));
    assert_int_equal(result, 77);
    ingot_instance_free(consumer);
    assert_int_equal(call(provider, "bounce", 200000, 0), 77);
    ingot_instance_free(provider);
}

TEST(missing_and_mistyped_imports_are_named) {
    assert_refused(&basics_module, NULL, INGOT_UNLINKABLE, "unknown import env.host");
    ingot_import import = host_import(echo);
    import.signature = (ingot_signature){i32s, 2, 0};
    assert_refused(&basics_module, &(ingot_options){.imports = &import, .import_count = 1},
                   INGOT_UNLINKABLE, "incompatible import type for env.host");

    ingot_instance *provider = instantiate(&provider_module, NULL);
    const ingot_value zero = {.i64 = 0};
    const ingot_import wrong[] = {
        {"lib", "double", .value = ingot_export(provider, "call_slot")},
        {"lib", "double", .value = ingot_export(provider, "total")},
        {"lib", "ping", .value = ingot_export(provider, "pong")},
        {"lib", "memory",
         .value = new_extern((ingot_extern_type){INGOT_KIND_MEMORY, .minimum = 1}, zero)},
        {"lib", "table",
         .value = new_extern(
             (ingot_extern_type){INGOT_KIND_TABLE, .value = INGOT_FUNCREF, .minimum = 1}, zero)},
        {"lib", "table",
         .value = new_extern(
             (ingot_extern_type){INGOT_KIND_TABLE, .value = INGOT_EXTERNREF, .minimum = 2}, zero)},
        {"lib", "total",
         .value = new_extern((ingot_extern_type){INGOT_KIND_GLOBAL, .value = INGOT_I64}, zero)},
        {"lib", "oops",
         .value = new_extern((ingot_extern_type){INGOT_KIND_TAG, .signature = {i32s, 2, 0}}, zero)},
    };
    for (size_t i = 0; i < COUNT(wrong); i++) {
        ingot_instance *consumer;
        ingot_error error;
        assert_status(try_consumer(provider, &wrong[i], 1, &consumer, &error), INGOT_UNLINKABLE);
        assert_non_null(strstr(error.message, "incompatible import type for lib."));
        assert_non_null(strstr(error.message, wrong[i].name));
        if (wrong[i].value.owner != provider)
            ingot_instance_free(wrong[i].value.owner);
    }
    ingot_instance_free(provider);
}

static ingot_status do_nothing(ingot_instance *caller, void *data, ingot_value *values) {
    (void)caller, (void)data, (void)values;
    return INGOT_OK;
}

TEST(deep_types_are_compared_down_to_their_root) {
    ingot_item wanted;
    assert_true(ingot_module_import(&deep_a_module, 0, &wanted));
    ingot_import import = {"lib", "deep", wanted.type.signature, .callback = do_nothing};
    const ingot_options options = {.imports = &import, .import_count = 1};
    ingot_instance *first = instantiate(&deep_a_module, &options);
    import = (ingot_import){"lib", .instance = first};
    ingot_instance_free(instantiate(&deep_b_module, &options));
    assert_refused(&deep_c_module, &options, INGOT_UNLINKABLE, "incompatible import type");
    ingot_instance_free(first);
}

TEST(guarded_code_refuses_a_memory_without_guard_pages) {
    static uint8_t block[3 * PAGE];
    ingot_extern_type type = {INGOT_KIND_MEMORY, .minimum = 1, .maximum = 2, .has_maximum = true};
    ingot_import import = {.module = "lib", .name = "memory"};
    assert_ok(ingot_extern_new(
        &type, NULL, &(ingot_options){.block = block, .block_size = sizeof block}, &import.value));
    ingot_instance *provider = instantiate(&provider_module, NULL);
    ingot_instance *consumer;
    ingot_error error;
    assert_status(try_consumer(provider, &import, 1, &consumer, &error),
                  GUARDED ? INGOT_UNLINKABLE : INGOT_OK);
    assert_true(!GUARDED || strstr(error.message, "--bounds"));
    ingot_instance_free(consumer);
    ingot_instance_free(provider);
    ingot_instance_free(import.value.owner);
}

static const ingot_type oops_type[] = {INGOT_I32, INGOT_I64};

TEST(the_host_makes_imports_of_every_kind) {
    const ingot_value zero = {.i64 = 0};
    const ingot_import made[] = {
        {"lib", "memory",
         .value = new_extern((ingot_extern_type){INGOT_KIND_MEMORY, .minimum = 1, .maximum = 1,
                                                 .has_maximum = true},
                             zero)},
        {"lib", "table",
         .value = new_extern(
             (ingot_extern_type){INGOT_KIND_TABLE, .value = INGOT_FUNCREF, .minimum = 2}, zero)},
        {"lib", "total",
         .value =
             new_extern((ingot_extern_type){INGOT_KIND_GLOBAL, .value = INGOT_I64 | INGOT_MUTABLE},
                        (ingot_value){.i64 = 10})},
        {"lib", "oops",
         .value =
             new_extern((ingot_extern_type){INGOT_KIND_TAG, .signature = {oops_type, 2, 0}}, zero)},
    };
    ingot_instance *provider = instantiate(&provider_module, NULL);
    ingot_instance *consumer = new_consumer(provider, made, COUNT(made));
    call(consumer, "work", 3, 0);
    assert_int_equal(*(uint8_t *)ingot_memory_view(made[0].value, 4, 1), 6);
    assert_status(try_call(consumer, "load", PAGE, 0, NULL), INGOT_TRAP_MEMORY_BOUNDS);

    ingot_ref negate;
    ingot_value value = {.i32 = 8};
    assert_ok(ingot_table_get(made[1].value, 0, &negate));
    assert_ok(ingot_call(ingot_ref_function(negate), &value, 1));
    assert_int_equal(value.i32, -8);
    assert_ok(ingot_global_get(made[2].value, &value));
    assert_int_equal(value.i64, 12);
    /* The provider throws its own tag, which is now another than the consumer catches. */
    assert_status(try_call(consumer, "catch", 1, 0, NULL), INGOT_EXCEPTION);

    for (size_t i = 0; i < COUNT(made); i++)
        ingot_instance_free(made[i].value.owner);
    ingot_instance_free(provider);
    ingot_instance_free(consumer);
}

TEST(impossible_host_externs_are_refused) {
    const ingot_extern_type types[] = {
        {INGOT_KIND_FUNCTION, .minimum = 0},
        {INGOT_KIND_MEMORY, .minimum = 2, .maximum = 1, .has_maximum = true},
        {INGOT_KIND_MEMORY, .minimum = PAGE + 1},
        {INGOT_KIND_MEMORY, .shared = true},
        {INGOT_KIND_TABLE, .value = INGOT_I32},
        {INGOT_KIND_TABLE, .value = INGOT_FUNC, .minimum = 1},
        {INGOT_KIND_GLOBAL, .value = INGOT_I8},
        {INGOT_KIND_GLOBAL, .value = INGOT_FUNCREF | INGOT_DEFINED},
        {INGOT_KIND_TAG, .signature = {i32s, 1, 1}},
    };
    for (size_t i = 0; i < COUNT(types); i++) {
        ingot_extern item;
        assert_status(ingot_extern_new(&types[i], NULL, NULL, &item), INGOT_BAD_ARGUMENT);
        assert_null(item.owner);
    }
}

TEST(a_failed_start_leaves_its_table_entries_working) {
    ingot_instance *provider = instantiate(&provider_module, NULL);
    assert_ok(ingot_global_set(ingot_export(provider, "total"), (ingot_value){.i64 = 0}));
    ingot_instance *consumer;
    ingot_error error;
    assert_status(try_consumer(provider, NULL, 0, &consumer, &error), INGOT_TRAP_UNREACHABLE);
    assert_string_equal(error.message, "unreachable");
    assert_int_equal(call(provider, "call_slot", 0, 3), -3);
    ingot_instance_free(provider);
}

TEST(a_passed_function_is_checked_and_kept_alive) {
    ingot_instance *provider = instantiate(&provider_module, NULL);
    ingot_instance *stranger = instantiate(&provider_module, NULL);
    ingot_ref twice = ingot_function_ref(ingot_export(stranger, "double"));
    ingot_ref pong = ingot_function_ref(ingot_export(stranger, "pong"));
    int32_t result;
    assert_status(provider_apply(provider, NULL, 1, &result), INGOT_BAD_ARGUMENT);
    assert_status(provider_apply(provider, pong, 1, &result), INGOT_BAD_ARGUMENT);
    assert_ok(provider_apply(provider, twice, 4, &result));
    assert_int_equal(result, 8);
    assert_ok(ingot_table_set(ingot_export(provider, "table"), 3,
                              ingot_function_ref(ingot_export(stranger, "load"))));
    ingot_instance_free(stranger);
    assert_status(try_call(provider, "call_slot", 3, PAGE, NULL), INGOT_TRAP_MEMORY_BOUNDS);
    ingot_instance_free(provider);
}

/* The outer instance's import calls the inner, whose import joins the two. Each then faults. */
static int32_t join_midway(ingot_instance *caller, int32_t is_outer) {
    ingot_instance *other = ingot_user_data(caller);
    if (is_outer)
        assert_status(try_call(other, "ask_then_load", 0, 0, NULL), INGOT_TRAP_MEMORY_BOUNDS);
    else
        assert_ok(ingot_table_set(ingot_export(caller, "table"), 1,
                                  ingot_function_ref(ingot_export(other, "add"))));
    return PAGE;
}

TEST(groups_join_while_both_are_in_a_call) {
    ingot_instance *inner = new_basics(join_midway, DEFAULTS);
    ingot_instance *outer = new_basics(join_midway, (ingot_options){.user_data = inner});
    ingot_set_user_data(inner, outer);
    assert_status(try_call(outer, "ask_then_load", 1, 0, NULL), INGOT_TRAP_MEMORY_BOUNDS);
    ingot_instance_free(outer);
    assert_int_equal(call(inner, "call_slot", 1, 0), 23);
    assert_status(basics_descend(inner, -1), INGOT_TRAP_STACK_EXHAUSTED);
    ingot_instance_free(inner);
}

static void assert_caught(ingot_instance *consumer, int32_t argument, int32_t first,
                          int64_t second) {
    ingot_value values[2] = {{.i32 = argument}};
    assert_ok(ingot_call(ingot_export(consumer, "catch"), values, 2));
    assert_int_equal(values[0].i32, first);
    assert_int_equal(values[1].i64, second);
}

TEST(exceptions_cross_instances_and_reach_the_host) {
    ingot_instance *provider = instantiate(&provider_module, NULL);
    ingot_instance *stranger = instantiate(&provider_module, NULL);
    ingot_instance *consumer = new_consumer(provider, NULL, 0);
    assert_caught(consumer, 3, 3, -1);

    ingot_value payload[2];
    assert_status(consumer_let_through(consumer, 4), INGOT_EXCEPTION);
    assert_false(ingot_catch(consumer, ingot_export(stranger, "oops"), payload, 2));
    assert_true(ingot_catch(consumer, ingot_export(provider, "oops"), payload, 2));
    assert_true(payload[0].i32 == 4 && payload[1].i64 == -1);
    assert_status(try_call(consumer, "load", -1, 0, NULL), INGOT_TRAP_MEMORY_BOUNDS);
    assert_false(ingot_catch(consumer, ingot_export(provider, "oops"), payload, 2));
    ingot_instance_free(stranger);
    ingot_instance_free(consumer);
    ingot_instance_free(provider);
}

enum { THROW, THROW_ON, THROW_TOO_FEW };

static void throw_from_host(ingot_instance *caller, int32_t how) {
    ingot_instance *provider = ingot_user_data(caller);
    const ingot_value payload[] = {{.i32 = 11}, {.i64 = 12}};
    if (how == THROW_ON)
        ingot_raise(caller, provider_throw(provider, 13));
    else
        ingot_throw(caller, ingot_export(provider, "oops"), payload, how == THROW ? 2 : 1);
}

TEST(the_host_throws_and_throws_on) {
    ingot_instance *provider = instantiate(&provider_module, NULL);
    ingot_import import = {"lib", "throw", {i32s, 1, 0}, .native = (ingot_native)throw_from_host};
    ingot_instance *consumer = new_consumer(provider, &import, 1);
    ingot_set_user_data(consumer, provider);
    assert_caught(consumer, THROW, 11, 12);
    assert_caught(consumer, THROW_ON, 13, -1);
    assert_status(consumer_let_through(consumer, THROW), INGOT_EXCEPTION);
    assert_status(try_call(consumer, "catch", THROW_TOO_FEW, 0, NULL), INGOT_BAD_ARGUMENT);
    ingot_instance_free(consumer);
    ingot_instance_free(provider);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(imports_of_every_kind_are_the_providers_own),
        cmocka_unit_test(tail_calls_between_instances_use_no_stack),
        cmocka_unit_test(missing_and_mistyped_imports_are_named),
        cmocka_unit_test(deep_types_are_compared_down_to_their_root),
        cmocka_unit_test(guarded_code_refuses_a_memory_without_guard_pages),
        cmocka_unit_test(the_host_makes_imports_of_every_kind),
        cmocka_unit_test(impossible_host_externs_are_refused),
        cmocka_unit_test(a_failed_start_leaves_its_table_entries_working),
        cmocka_unit_test(a_passed_function_is_checked_and_kept_alive),
        cmocka_unit_test(groups_join_while_both_are_in_a_call),
        cmocka_unit_test(exceptions_cross_instances_and_reach_the_host),
        cmocka_unit_test(the_host_throws_and_throws_on),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
