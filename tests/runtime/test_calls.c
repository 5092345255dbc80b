/* Calls in both directions, traps, and what the host can see of one instance. */
#include "provider.h"
#include "support.h"

#include <fenv.h>

TEST(typed_and_dynamic_calls_agree) {
    ingot_instance *basics = new_basics(echo, DEFAULTS);
    int32_t sum;
    assert_ok(basics_add(basics, 2, 3, &sum));
    assert_int_equal(sum, 5);
    assert_int_equal(call(basics, "add", 2, 3), 5);

    ingot_value values[2] = {{.i64 = INT64_MIN}, {.f32 = 1.5F}};
    assert_ok(ingot_call(ingot_export(basics, "swap"), values, 2));
    assert_true(values[0].f32 == 1.5F && values[1].i64 == INT64_MIN);
    ingot_instance_free(basics);
}

TEST(wrong_calls_are_refused) {
    ingot_instance *basics = new_basics(echo, DEFAULTS);
    ingot_instance *other = instantiate(&provider_module, NULL);
    ingot_value values[2] = {0};
    int32_t sum;
    assert_status(ingot_call(ingot_export(basics, "add"), values, 1), INGOT_BAD_ARGUMENT);
    assert_status(ingot_call(ingot_export(basics, "absent"), values, 2), INGOT_BAD_ARGUMENT);
    assert_status(ingot_call(ingot_export(basics, "memory"), values, 2), INGOT_BAD_ARGUMENT);
    assert_status(basics_add(other, 2, 3, &sum), INGOT_BAD_ARGUMENT);
    assert_status(basics_add(NULL, 2, 3, &sum), INGOT_BAD_ARGUMENT);
    ingot_instance_free(other);
    ingot_instance_free(basics);
}

TEST(a_trap_keeps_earlier_writes_and_makes_no_later_ones) {
    ingot_instance *basics = new_basics(echo, DEFAULTS);
    const int32_t addresses[] = {PAGE - 3, PAGE, INT32_MAX, -1};
    for (size_t i = 0; i < COUNT(addresses); i++) {
        assert_status(basics_write_around(basics, addresses[i]), INGOT_TRAP_MEMORY_BOUNDS);
        assert_int_equal(global(basics, "counter").i32, 1);
        assert_int_equal(call(basics, "load", 0, 0), 1);
        assert_ok(basics_write_around(basics, PAGE - 4));
        assert_int_equal(global(basics, "counter").i32, 2);
    }
    assert_status(basics_store(basics, PAGE - 2, -1), INGOT_TRAP_MEMORY_BOUNDS);
    assert_int_equal(call(basics, "load", PAGE - 4, 0), 0);
    ingot_instance_free(basics);
}

static int32_t raise_it(ingot_instance *caller, int32_t status) {
    ingot_raise(caller, status);
    return 0;
}

static int32_t exit_with(ingot_instance *caller, int32_t code) {
    ingot_exit(caller, code);
    return 0;
}

TEST(a_host_function_ends_the_call) {
    ingot_instance *basics = new_basics(raise_it, DEFAULTS);
    assert_status(try_call(basics, "ask_host", INGOT_TRAP_CAST, 0, NULL), INGOT_TRAP_CAST);
    assert_int_equal(try_call(basics, "ask_host", -1, 0, NULL), INGOT_TRAP_HOST);
    assert_int_equal(try_call(basics, "ask_host", INGOT_EXCEPTION, 0, NULL), INGOT_TRAP_HOST);
    assert_int_equal(try_call(basics, "ask_host", 1000, 0, NULL), 1000);
    assert_int_equal(global(basics, "counter").i32, 7);
    ingot_raise(basics, INGOT_TRAP_HOST); /* outside a call it means nothing */
    assert_int_equal(call(basics, "ask_host", INGOT_OK, 0), 1);
    ingot_instance_free(basics);

    basics = new_basics(exit_with, DEFAULTS);
    assert_status(try_call(basics, "ask_host", -3, 0, NULL), INGOT_EXIT);
    assert_int_equal(ingot_exit_code(basics), -3);
    ingot_instance_free(basics);
}

/* Recurses through the guest. The innermost level traps, and swallows its trap. */
static int32_t call_back(ingot_instance *caller, int32_t depth) {
    int32_t result = 0;
    ingot_status status =
        depth ? basics_ask_host(caller, depth - 1, &result) : basics_load(caller, PAGE, &result);
    if (depth)
        ingot_raise(caller, status);
    else
        *(ingot_status *)ingot_user_data(caller) = status;
    return depth ? result : 100;
}

TEST(calls_nest_and_a_trap_ends_only_the_innermost) {
    ingot_status innermost = INGOT_OK;
    ingot_instance *basics = new_basics(call_back, (ingot_options){.user_data = &innermost});
    assert_int_equal(call(basics, "ask_host", 5, 0), 106);
    assert_status(innermost, INGOT_TRAP_MEMORY_BOUNDS);
    assert_status(try_call(basics, "ask_host", -1, 0, NULL), INGOT_TRAP_STACK_EXHAUSTED);
    assert_int_equal(call(basics, "ask_host", 0, 0), 101);
    ingot_instance_free(basics);
}

static int32_t grow_and_write(ingot_instance *caller, int32_t address) {
    assert_ok(ingot_memory_grow(ingot_instance_memory(caller), 3));
    *(uint8_t *)ingot_view(caller, (uint32_t)address, 1) = 42;
    return address;
}

TEST(the_guest_sees_a_memory_that_its_import_grew) {
    ingot_instance *basics = new_basics(grow_and_write, DEFAULTS);
    assert_int_equal(call(basics, "ask_then_load", 3 * PAGE, 0), 42);
    assert_status(ingot_memory_grow(ingot_instance_memory(basics), 1), INGOT_OUT_OF_MEMORY);
    assert_int_equal(ingot_memory_size(ingot_export(basics, "memory")), 4 * PAGE);
    ingot_instance_free(basics);
}

static ingot_status scale(ingot_instance *caller, void *factor, ingot_value *values) {
    (void)caller;
    values[0].i32 *= *(int32_t *)factor;
    return values[0].i32 < 0 ? INGOT_TRAP_HOST : INGOT_OK;
}

static bool resolve_anything(void *data, const ingot_item *wanted, ingot_import *definition) {
    definition->signature = wanted->type.signature;
    definition->callback = scale;
    definition->data = data;
    return true;
}

TEST(a_resolver_gives_a_callback_with_data) {
    int32_t factor = 6;
    ingot_options options = {.resolve = resolve_anything, .resolve_data = &factor};
    ingot_instance *basics = instantiate(&basics_module, &options);
    assert_int_equal(call(basics, "ask_host", 7, 0), 43);
    assert_status(try_call(basics, "ask_host", -7, 0, NULL), INGOT_TRAP_HOST);
    ingot_instance_free(basics);
}

TEST(views_stay_inside_the_memory) {
    ingot_instance *basics = new_basics(echo, DEFAULTS);
    size_t length;
    assert_string_equal(ingot_view_string(basics, 16, &length), "hello");
    assert_int_equal(length, 5);
    assert_non_null(ingot_view(basics, 0, PAGE));
    assert_non_null(ingot_view(basics, PAGE, 0));
    assert_null(ingot_view(basics, 1, PAGE));
    assert_null(ingot_view(basics, PAGE + 1, 0));
    assert_null(ingot_view(basics, 1, UINT64_MAX));
    assert_null(ingot_view(basics, UINT64_MAX, 2));
    assert_null(ingot_view_string(basics, PAGE, NULL));
    assert_ok(basics_store(basics, PAGE - 4, -1));
    assert_null(ingot_view_string(basics, PAGE - 4, NULL));
    ingot_instance_free(basics);
}

TEST(globals_and_tables_check_what_they_are_given) {
    ingot_instance *basics = new_basics(echo, DEFAULTS);
    assert_ok(ingot_global_set(ingot_export(basics, "counter"), (ingot_value){.i32 = -5}));
    assert_int_equal(global(basics, "counter").i32, -5);
    assert_status(ingot_global_set(ingot_export(basics, "pi"), (ingot_value){.f64 = 3}),
                  INGOT_BAD_ARGUMENT);
    assert_true(global(basics, "pi").f64 == 3.25);

    ingot_extern table = ingot_export(basics, "table");
    ingot_ref add;
    assert_ok(ingot_table_get(table, 0, &add));
    assert_ptr_equal(add, ingot_function_ref(ingot_export(basics, "add")));
    ingot_value values[2] = {{.i32 = 1}, {.i32 = 2}};
    assert_ok(ingot_call(ingot_ref_function(add), values, 2));
    assert_int_equal(values[0].i32, 3);

    assert_status(try_call(basics, "call_slot", 1, 0, NULL), INGOT_TRAP_UNINITIALIZED_ELEMENT);
    assert_status(ingot_table_set(table, 2, add), INGOT_TRAP_TABLE_BOUNDS);
    assert_status(ingot_table_set(table, 1, ingot_host_ref_from_id(1)), INGOT_BAD_ARGUMENT);
    assert_status(ingot_table_set(ingot_export(basics, "things"), 0, add), INGOT_BAD_ARGUMENT);
    assert_status(ingot_table_grow(table, 7, add), INGOT_OUT_OF_MEMORY);
    assert_ok(ingot_table_grow(table, 6, add));
    assert_int_equal(ingot_table_size(table), 8);
    assert_int_equal(call(basics, "call_slot", 7, 0), 23);
    ingot_instance_free(basics);
}

TEST(host_references_come_back_as_they_went) {
    ingot_instance *basics = new_basics(echo, DEFAULTS);
    int32_t thing = 0;
    ingot_ref old;
    assert_ok(basics_keep(basics, ingot_host_ref(&thing), &old));
    assert_null(old);
    assert_ok(basics_keep(basics, ingot_host_ref_from_id(0), &old));
    assert_ptr_equal(ingot_host_ref_pointer(old), &thing);
    assert_ok(basics_keep(basics, NULL, &old));
    assert_true(ingot_is_host_ref(old) && ingot_host_ref_id(old) == 0);
    ingot_instance_free(basics);
}

TEST(a_module_describes_itself) {
    ingot_item item;
    assert_int_equal(ingot_module_import_count(&basics_module), 1);
    assert_false(ingot_module_import(&basics_module, 1, &item));
    assert_true(ingot_module_import(&basics_module, 0, &item));
    assert_string_equal(item.module, "env");
    assert_string_equal(item.name, "host");

    uint32_t index;
    assert_false(ingot_module_find_export(&basics_module, "swap", 3, &index));
    assert_true(ingot_module_find_export(&basics_module, "swap", 4, &index));
    assert_true(ingot_module_export(&basics_module, index, &item));
    const ingot_type swap[] = {INGOT_I64, INGOT_F32, INGOT_F32, INGOT_I64};
    assert_int_equal(item.type.signature.param_count, 2);
    assert_int_equal(item.type.signature.result_count, 2);
    assert_memory_equal(item.type.signature.types, swap, sizeof swap);

    ingot_instance *basics = new_basics(echo, DEFAULTS);
    ingot_extern_type type;
    call(basics, "grow", 1, 0);
    assert_true(ingot_extern_type_of(ingot_export(basics, "memory"), &type));
    assert_true(type.kind == INGOT_KIND_MEMORY && type.minimum == 2 && type.maximum == 4);
    assert_true(ingot_extern_type_of(ingot_export(basics, "counter"), &type));
    assert_int_equal(type.value, INGOT_I32 | INGOT_MUTABLE);
    ingot_instance_free(basics);
}

TEST(expected_exports_are_found_by_name_and_checked) {
    ingot_expected_export load = {"load", 4, 1000, {i32s, 1, 1}};
    ingot_expected_export wrong[] = {load, {"add", 3, 0, {i32s, 1, 1}}, {"x\n", 2, 0, {0}}};
    ingot_error error;
    assert_ok(ingot_module_check(&basics_module, wrong, 1, &error));
    assert_status(ingot_module_check(&basics_module, wrong, 3, &error), INGOT_UNLINKABLE);
    assert_string_equal(error.message, "the export add does not have the expected type");
    assert_status(ingot_module_check(&basics_module, &wrong[2], 1, &error), INGOT_UNLINKABLE);
    assert_string_equal(error.message, "the module does not export x\\0a");

    ingot_instance *basics = new_basics(echo, DEFAULTS);
    ingot_value value = {.i32 = 20};
    assert_ok(ingot_call_expected(basics, &load, &value));
    assert_int_equal(value.i32, 'o');
    assert_status(ingot_call_expected(basics, &wrong[1], &value), INGOT_BAD_ARGUMENT);
    ingot_instance_free(basics);
}

TEST(another_rounding_mode_is_refused) {
    const int modes[] = {FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};
    for (size_t i = 0; i < COUNT(modes); i++) {
        ingot_instance *basics;
        fesetround(modes[i]);
        ingot_status status = try_basics(echo, DEFAULTS, &basics, NULL);
        fesetround(FE_TONEAREST);
        assert_status(status, INGOT_INCOMPATIBLE);
    }
}

TEST(what_is_not_a_module_is_refused) {
    _Alignas(8) uint32_t words[64] = {0};
    const ingot_module module = {(const void *)words, NULL};
    assert_refused(&module, NULL, INGOT_INCOMPATIBLE, "not a compiled module");
    memcpy(words, basics_module.descriptor, sizeof(uint32_t));
    words[1] = 0xBAD;
    assert_refused(&module, NULL, INGOT_INCOMPATIBLE, "has layout bad and");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(typed_and_dynamic_calls_agree),
        cmocka_unit_test(wrong_calls_are_refused),
        cmocka_unit_test(a_trap_keeps_earlier_writes_and_makes_no_later_ones),
        cmocka_unit_test(a_host_function_ends_the_call),
        cmocka_unit_test(calls_nest_and_a_trap_ends_only_the_innermost),
        cmocka_unit_test(the_guest_sees_a_memory_that_its_import_grew),
        cmocka_unit_test(a_resolver_gives_a_callback_with_data),
        cmocka_unit_test(views_stay_inside_the_memory),
        cmocka_unit_test(globals_and_tables_check_what_they_are_given),
        cmocka_unit_test(host_references_come_back_as_they_went),
        cmocka_unit_test(a_module_describes_itself),
        cmocka_unit_test(expected_exports_are_found_by_name_and_checked),
        cmocka_unit_test(another_rounding_mode_is_refused),
        cmocka_unit_test(what_is_not_a_module_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
