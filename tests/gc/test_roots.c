/* References that guests and hosts hold, with a collection at every allocation. */
#include "roots.h"
#include "stranger.h"
#include "support.h"

enum { IS_BOX = 1, IS_BASE = 2, IS_STRUCT = 4, IS_I31 = 8, CROWD_SUM = 150 * 3 };

typedef ingot_ref visitor(ingot_instance *caller, ingot_ref box);

static const ingot_options stressed = {.stress_heap = true};

static bool offer(void *data, const ingot_item *wanted, ingot_import *definition) {
    *definition = *(const ingot_import *)data;
    definition->signature = wanted->type.signature;
    return true;
}

static ingot_instance *new_roots(ingot_import visit) {
    ingot_options options = {.resolve = offer, .resolve_data = &visit, .stress_heap = true};
    return instantiate(&roots_module, &options);
}

static ingot_instance *with_visitor(visitor *function) {
    return new_roots((ingot_import){.native = (ingot_native)function});
}

static ingot_ref visit_by_calling_back(ingot_instance *caller, ingot_ref box) {
    ingot_ref next;
    assert_ok(ingot_collect(caller));
    assert_status(try_call(caller, "trap", 3, 0, NULL), INGOT_TRAP_UNREACHABLE);
    assert_ok(roots_successor(caller, box, &next));
    assert_ok(roots_churn(caller, 5));
    ingot_ref_release(next);
    return next;
}

static ingot_status visit_as_callback(ingot_instance *caller, void *data, ingot_value *values) {
    (void)data;
    values[0].ref = visit_by_calling_back(caller, values[0].ref);
    return INGOT_OK;
}

static size_t live_bytes(ingot_instance *instance) {
    assert_ok(ingot_collect(instance));
    return ingot_heap_size(instance);
}

TEST(references_survive_calls) {
    ingot_instance *instance = with_visitor(visit_by_calling_back);
    assert_int_equal(call(instance, "operands", 0, 0), 12);
    assert_int_equal(call(instance, "field", 0, 0), 3);
    assert_int_equal(call(instance, "swaps", 7, 0), 21);
    assert_int_equal(call(instance, "swaps", 8, 0), 12);
    assert_int_equal(call(instance, "results", 3, 0), 34);
    assert_int_equal(call(instance, "recursion", 100, 0), 5050);
    assert_int_equal(call(instance, "by_reference", 0, 0), 42);
    assert_int_equal(call(instance, "jumps", 9, 0), 79);
    assert_int_equal(call(instance, "crowd", 4, 0), 2 * CROWD_SUM);
    assert_int_equal(call(instance, "constants", 0, 0), CROWD_SUM + 17);
    ingot_instance_free(instance);
}

TEST(references_survive_exceptions) {
    ingot_instance *instance = with_visitor(visit_by_calling_back);
    assert_int_equal(call(instance, "exnref", 0, 0), 2 * 56);
    assert_int_equal(call(instance, "rethrow", 0, 0), 156);

    ingot_ref exception = call_for_ref(instance, "capture", 0);
    assert_ok(roots_churn(instance, 5));
    assert_int_equal(call_on_ref(instance, "open", exception), 56);

    ingot_value payload[3];
    ingot_extern tag = ingot_export(instance, "thrown");
    assert_status(roots_throw(instance, 2), INGOT_EXCEPTION);
    assert_true(ingot_catch(instance, tag, payload, COUNT(payload)));
    assert_ok(ingot_collect(instance));
    assert_int_equal(call_on_ref(instance, "value", payload[0].ref), 5);
    assert_int_equal(payload[1].i64, 0x1000);
    assert_int_equal(call_on_ref(instance, "value", payload[2].ref), 6);
    assert_false(ingot_catch(instance, tag, payload, COUNT(payload)));
    ingot_instance_free(instance);
}

static void check_visits(ingot_instance *instance) {
    size_t before = (call(instance, "churn", 1, 0), live_bytes(instance));
    assert_int_equal(call(instance, "imported", 0, 0), 42);
    assert_int_equal(call(instance, "by_reference", 1, 0), 42);
    assert_int_equal(call(instance, "bounces", 6, 0), 77);
    /* No frame and no handle is left behind. */
    assert_int_equal(live_bytes(instance), before);
    ingot_instance_free(instance);
}

TEST(references_survive_the_host) {
    check_visits(with_visitor(visit_by_calling_back));
    check_visits(new_roots((ingot_import){.callback = visit_as_callback}));
}

TEST(references_survive_another_instance) {
    ingot_instance *other = instantiate(&stranger_module, &stressed);
    check_visits(new_roots((ingot_import){.value = ingot_export(other, "visit")}));
    ingot_instance_free(other);
}

/* The two groups, each with a heap, become one in the middle of a call. */
static ingot_ref visit_through_stranger(ingot_instance *caller, ingot_ref box) {
    ingot_ref next;
    assert_ok(stranger_visit(ingot_user_data(caller), box, &next));
    ingot_ref_release(next);
    return next;
}

TEST(heaps_survive_a_join) {
    ingot_instance *other = instantiate(&stranger_module, &stressed);
    ingot_ref derived = call_for_ref(other, "derived", 0);
    ingot_instance *instance = with_visitor(visit_through_stranger);
    ingot_set_user_data(instance, other);
    check_visits(instance);
    assert_int_equal(call_on_ref(other, "classify", derived), IS_BASE | IS_STRUCT);
    ingot_instance_free(other);
}

TEST(a_trap_drops_its_frames) {
    ingot_instance *instance = with_visitor(visit_by_calling_back);
    size_t before = live_bytes(instance);
    assert_status(try_call(instance, "trap", 20, 0, NULL), INGOT_TRAP_UNREACHABLE);
    assert_int_equal(live_bytes(instance), before);
    ingot_instance_free(instance);
}

static ingot_ref visit_and_measure(ingot_instance *caller, ingot_ref box) {
    *(size_t *)ingot_user_data(caller) = live_bytes(caller);
    return box;
}

TEST(a_call_that_throws_has_no_result_to_trace) {
    size_t without_call;
    size_t with_call;
    ingot_instance *instance = with_visitor(visit_and_measure);
    ingot_set_user_data(instance, &without_call);
    call(instance, "any_result", 0, 0);
    ingot_set_user_data(instance, &with_call);
    call(instance, "no_result", 0, 0);
    assert_in_range(with_call, 1, without_call);
    ingot_instance_free(instance);
}

static ingot_ref visit_and_keep(ingot_instance *caller, ingot_ref box) {
    ingot_set_user_data(caller, ingot_ref_retain(box));
    return box;
}

TEST(a_handle_keeps_its_object_until_it_is_released) {
    ingot_instance *instance = with_visitor(visit_and_keep);
    size_t before = live_bytes(instance);
    assert_int_equal(call(instance, "imported", 0, 0), 41);
    ingot_ref kept = ingot_user_data(instance);
    assert_true(live_bytes(instance) > before);
    assert_int_equal(call_on_ref(instance, "value", kept), 1);

    ingot_ref another = call_for_ref(instance, "box", 1);
    assert_false(ingot_ref_same(kept, another));
    ingot_ref_release(another);
    ingot_ref_release(kept);
    assert_int_equal(live_bytes(instance), before);
    int32_t value;
    assert_status(roots_value(instance, kept, &value), INGOT_BAD_ARGUMENT);
    ingot_instance_free(instance);
}

TEST(types_are_checked_by_structure) {
    ingot_instance *other = instantiate(&stranger_module, &stressed);
    ingot_instance *instance = with_visitor(visit_and_keep);
    ingot_ref exception = call_for_ref(instance, "capture", 0);
    ingot_ref box = call_for_ref(instance, "box", 1);
    assert_int_equal(call_on_ref(other, "classify", box), IS_BOX | IS_STRUCT);
    assert_int_equal(call_on_ref(other, "classify", call_for_ref(other, "bytes", 0)), 0);
    assert_int_equal(call_on_ref(other, "classify", ingot_i31_ref(-5)), IS_I31);
    assert_int_equal(call_on_ref(other, "classify", ingot_host_ref_from_id(1)), 0);
    assert_int_equal(ingot_i31_value(ingot_i31_ref(-5)), -5);

    int32_t result;
    ingot_ref wrong[] = {call_for_ref(other, "derived", 0), call_for_ref(other, "bytes", 0),
                         exception, ingot_i31_ref(1), NULL};
    for (size_t i = 0; i < COUNT(wrong); i++)
        assert_status(roots_value(instance, wrong[i], &result), INGOT_BAD_ARGUMENT);
    assert_status(roots_open(instance, box, &result), INGOT_BAD_ARGUMENT);
    assert_status(stranger_classify(other, exception, &result), INGOT_BAD_ARGUMENT);
    ingot_instance_free(instance);
    ingot_instance_free(other);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(references_survive_calls),
        cmocka_unit_test(references_survive_exceptions),
        cmocka_unit_test(references_survive_the_host),
        cmocka_unit_test(references_survive_another_instance),
        cmocka_unit_test(heaps_survive_a_join),
        cmocka_unit_test(a_trap_drops_its_frames),
        cmocka_unit_test(a_call_that_throws_has_no_result_to_trace),
        cmocka_unit_test(a_handle_keeps_its_object_until_it_is_released),
        cmocka_unit_test(types_are_checked_by_structure),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
