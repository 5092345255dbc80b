/* What one member of a group must not be able to do to another. */
#include "borrower.h"
#include "member.h"
#include "roomy.h"

#include "checks.h"

#include <ucontext.h>

static ingot_instance *outer, *inner;
static _Alignas(16) char fiber_stack[1 << 18];
static bool visits_fiber;
static ingot_status passing;

static void call_inner(void) {
    assert_ok(member_visit(inner));
}

static ingot_status join(ingot_instance *giver, ingot_instance *taker) {
    return member_take(taker, ingot_function_ref(ingot_export(giver, "take")));
}

static void visit(ingot_instance *instance) {
    static ucontext_t caller, fiber;
    if (instance == inner) {
        passing = join(outer, inner);
    } else if (visits_fiber) {
        getcontext(&fiber);
        fiber.uc_stack = (stack_t){.ss_sp = fiber_stack, .ss_size = sizeof fiber_stack};
        fiber.uc_link = &caller;
        makecontext(&fiber, call_inner, 0);
        swapcontext(&caller, &fiber);
    } else {
        call_inner();
    }
}

static void make_members(void) {
    const ingot_import import = {"host", "visit", .native = (ingot_native)visit};
    const ingot_options options = {.imports = &import, .import_count = 1};
    outer = instantiate(&member_module, &options);
    inner = instantiate(&member_module, &options);
}

static void free_members(void) {
    ingot_instance_free(outer);
    ingot_instance_free(inner);
}

static __attribute__((noinline)) void overwrite_stack(void) {
    volatile char junk[16384];
    for (size_t i = 0; i < sizeof junk; i++)
        junk[i] = 0x50;
}

TEST(a_fault_unwinds_the_member_that_ran) {
    make_members();
    assert_ok(join(outer, inner));
    ingot_instance *const members[] = {outer, inner};
    for (int i = 0; i < 2; i++) {
        int32_t value;
        assert_status(member_hold(members[i], 1 << 20, &value), INGOT_TRAP_MEMORY_BOUNDS);
        overwrite_stack();
        assert_ok(ingot_collect(members[i]));
    }
    free_members();
}

TEST(calls_join_only_on_one_stack) {
    make_members();
    ingot_set_stack(inner, fiber_stack, sizeof fiber_stack);
    visits_fiber = true;
    assert_ok(member_visit(outer));
    assert_status(passing, INGOT_BAD_ARGUMENT);
    visits_fiber = false;
    assert_ok(member_visit(outer));
    assert_ok(passing);
    free_members();
}

TEST(a_reset_cannot_shrink_what_an_importer_relies_on) {
    make_members();
    ingot_memory_grow(ingot_export(outer, "memory"), 2);
    const ingot_import owner = {"owner", .instance = outer};
    const ingot_options options = {.imports = &owner, .import_count = 1};
    ingot_instance *borrower;
    assert_ok(ingot_instance_new(&borrower_module, &options, &borrower, NULL));
    assert_status(ingot_instance_reset(outer), INGOT_BAD_ARGUMENT);
    int32_t value;
    assert_ok(borrower_peek(borrower, &value));
    ingot_instance_free(borrower);
    free_members();
}

TEST(a_shared_memory_leaves_room_for_the_rest) {
    size_t size = (size_t)ingot_module_block_size(&roomy_module);
    void *block = malloc(size);
    const ingot_options choices[] = {{.max_memory = 1 << 20}, {.block = block, .block_size = size}};
    for (int i = 0; i < 2; i++) {
        ingot_instance *made;
        assert_ok(ingot_instance_new(&roomy_module, &choices[i], &made, NULL));
        ingot_instance_free(made);
    }
    free(block);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_fault_unwinds_the_member_that_ran),
        cmocka_unit_test(calls_join_only_on_one_stack),
        cmocka_unit_test(a_reset_cannot_shrink_what_an_importer_relies_on),
        cmocka_unit_test(a_shared_memory_leaves_room_for_the_rest),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
