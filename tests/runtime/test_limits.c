/* Interruption, deadlines, fuel and the stack limit. */
#include "spinner.h"
#include "support.h"

#include <pthread.h>

#define MILLISECOND UINT64_C(1000000)
#define HOUR (3600000 * MILLISECOND)

typedef int32_t poll_function(ingot_instance *caller);

static int32_t stay_idle(ingot_instance *caller) {
    (void)caller;
    return 0;
}

static int32_t keep_spinning(ingot_instance *caller) {
    (void)caller;
    return 1;
}

static ingot_import poll_import(poll_function *function) {
    return (ingot_import){"env", "poll", {i32s, 0, 1}, .native = (ingot_native)function};
}

static ingot_instance *new_spinner(ingot_import import, uint64_t fuel) {
    ingot_options options = {.imports = &import, .import_count = 1, .fuel = fuel};
    return instantiate(&spinner_module, &options);
}

static void *interrupt(void *instance) {
    ingot_interrupt(instance);
    return NULL;
}

TEST(another_thread_interrupts_a_loop_once) {
    ingot_instance *spinner = new_spinner(poll_import(stay_idle), 0);
    for (int round = 0; round < 20; round++) {
        pthread_t thread;
        assert_int_equal(pthread_create(&thread, NULL, interrupt, spinner), 0);
        assert_status(spinner_spin(spinner), INGOT_TRAP_INTERRUPTED);
        pthread_join(thread, NULL);
        assert_int_equal(call(spinner, "count", 100, 0), 5050);
    }
    ingot_instance_free(spinner);
}

static int32_t interrupt_if_told(ingot_instance *caller) {
    if (ingot_user_data(caller))
        ingot_interrupt(caller);
    return 0;
}

TEST(a_bulk_operation_is_interrupted) {
    ingot_instance *spinner = new_spinner(poll_import(interrupt_if_told), 0);
    ingot_set_user_data(spinner, spinner);
    assert_status(spinner_poll_then_fill(spinner), INGOT_TRAP_INTERRUPTED);
    assert_int_equal(*(uint8_t *)ingot_view(spinner, (1024 * PAGE) - 1, 1), 0);
    ingot_instance_free(spinner);
}

TEST(deadlines_pass_in_their_own_order) {
    ingot_instance *late = new_spinner(poll_import(stay_idle), 0);
    ingot_instance *freed = new_spinner(poll_import(stay_idle), 0);
    ingot_instance *soon = new_spinner(poll_import(stay_idle), 0);
    assert_ok(ingot_set_deadline(late, MILLISECOND));
    assert_ok(ingot_set_deadline(late, HOUR));
    assert_ok(ingot_set_deadline(freed, MILLISECOND));
    ingot_instance_free(freed);
    assert_ok(ingot_set_deadline(soon, 5 * MILLISECOND));
    assert_status(spinner_spin(soon), INGOT_TRAP_INTERRUPTED);
    assert_false(ingot_interrupted(late));

    ingot_interrupt(soon);
    assert_ok(ingot_set_deadline(soon, 0));
    assert_int_equal(call(soon, "count", 100, 0), 5050);
    ingot_instance_free(soon);
    ingot_instance_free(late);
}

static ingot_status allow_a_moment(ingot_instance *instance) {
    return ingot_set_deadline(instance, MILLISECOND);
}

TEST(a_start_function_is_stopped) {
    ingot_import import = poll_import(keep_spinning);
    ingot_options options = {.imports = &import, .import_count = 1, .prepare = allow_a_moment};
    assert_refused(&spinner_module, &options, INGOT_TRAP_INTERRUPTED, "interrupted");
    options = (ingot_options){.imports = &import, .import_count = 1, .fuel = 1000};
    assert_refused(&spinner_module, &options, INGOT_TRAP_OUT_OF_FUEL, "out of fuel");
}

TEST(a_limit_that_the_code_cannot_honour_is_refused) {
    ingot_instance *basics = new_basics(echo, DEFAULTS);
    assert_status(ingot_set_deadline(basics, HOUR), INGOT_INCOMPATIBLE);
    assert_status(ingot_set_fuel(basics, 1), INGOT_INCOMPATIBLE);
    ingot_instance_free(basics);
    assert_refused(&basics_module, &(ingot_options){.fuel = 1}, INGOT_INCOMPATIBLE, "--fuel");
}

static uint64_t cost_of(ingot_instance *instance, const char *name, int32_t argument) {
    const uint64_t plenty = 1000000;
    assert_ok(ingot_set_fuel(instance, plenty));
    call(instance, name, argument, 0);
    return plenty - ingot_fuel(instance);
}

TEST(fuel_is_exact_and_can_be_refilled) {
    ingot_instance *spinner = new_spinner(poll_import(stay_idle), 0);
    uint64_t cost = cost_of(spinner, "count", 1000);
    assert_true(cost >= 1000);
    assert_int_equal(cost_of(spinner, "count", 1000), cost);
    assert_ok(ingot_set_fuel(spinner, cost / 2));
    assert_status(try_call(spinner, "count", 1000, 0, NULL), INGOT_TRAP_OUT_OF_FUEL);
    assert_int_equal(ingot_fuel(spinner), 0);
    assert_ok(ingot_set_fuel(spinner, cost));
    assert_int_equal(call(spinner, "count", 1000, 0), 500500);
    ingot_instance_free(spinner);
}

TEST(a_group_has_one_tank_and_one_interrupt) {
    ingot_instance *callee = new_spinner(poll_import(stay_idle), 0);
    uint64_t work = cost_of(callee, "work", 0);
    ingot_instance *caller =
        new_spinner((ingot_import){"env", "poll", .value = ingot_export(callee, "work")}, 0);
    assert_true(cost_of(caller, "poll", 0) >= work);
    assert_int_equal(ingot_fuel(callee), ingot_fuel(caller));
    assert_ok(ingot_set_fuel(callee, work / 2));
    assert_status(try_call(caller, "poll", 0, 0, NULL), INGOT_TRAP_OUT_OF_FUEL);

    assert_ok(ingot_set_fuel(caller, UINT64_MAX));
    ingot_interrupt(caller);
    assert_status(spinner_spin(callee), INGOT_TRAP_INTERRUPTED);
    assert_false(ingot_interrupted(caller));
    ingot_instance_free(caller);
    ingot_instance_free(callee);
}

static int32_t depth_reached(size_t max_stack) {
    ingot_instance *basics = new_basics(echo, (ingot_options){.max_stack = max_stack});
    assert_status(basics_descend(basics, -1), INGOT_TRAP_STACK_EXHAUSTED);
    int32_t depth = call(basics, "load", DEPTH_ADDRESS, 0);
    assert_ok(basics_descend(basics, 10));
    ingot_instance_free(basics);
    return depth;
}

TEST(the_stack_limit_bounds_recursion) {
    int32_t shallow = depth_reached(PAGE);
    assert_in_range(shallow, 100, PAGE / sizeof(void *));
    assert_in_range(depth_reached((size_t)4 * PAGE), 3 * shallow, 5 * shallow);
    assert_true(depth_reached(0) > 8 * shallow);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(another_thread_interrupts_a_loop_once),
        cmocka_unit_test(a_bulk_operation_is_interrupted),
        cmocka_unit_test(deadlines_pass_in_their_own_order),
        cmocka_unit_test(a_start_function_is_stopped),
        cmocka_unit_test(a_limit_that_the_code_cannot_honour_is_refused),
        cmocka_unit_test(fuel_is_exact_and_can_be_refilled),
        cmocka_unit_test(a_group_has_one_tank_and_one_interrupt),
        cmocka_unit_test(the_stack_limit_bounds_recursion),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
