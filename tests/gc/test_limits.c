/* How much memory a heap takes, and what happens when there is no more. */
#include "load.h"
#include "support.h"

enum { MEGABYTE = 1 << 20, LINK_SIZE = 56, NOT_HEAP = 4096 };

typedef struct ledger {
    size_t held, most_held;
    size_t grants; /* how many more requests it meets */
} ledger;

static void *resize(void *data, void *block, size_t old_size, size_t new_size) {
    ledger *books = data;
    if (new_size && !books->grants)
        return NULL;
    books->grants -= new_size != 0;
    books->held += new_size - old_size;
    if (books->held > books->most_held)
        books->most_held = books->held;
    if (new_size)
        return realloc(block, new_size);
    free(block);
    return NULL;
}

static ingot_options accounted(ledger *books, size_t max_heap) {
    return (ingot_options){.allocator = {resize, books}, .max_heap = max_heap};
}

static void let_go(ingot_instance *instance) {
    assert_ok(ingot_global_set(ingot_export(instance, "kept"), (ingot_value){.ref = NULL}));
}

TEST(ten_gigabytes_of_cycles_pass_through_64_megabytes) {
    ledger books = {.grants = SIZE_MAX};
    ingot_options options = accounted(&books, (size_t)64 * MEGABYTE);
    ingot_instance *instance = instantiate(&load_module, &options);
    assert_int_equal(call(instance, "rings", 1, 0), 1);
    assert_int_equal(ingot_heap_size(instance), 3 * LINK_SIZE);
    assert_int_equal(call(instance, "rings", (int32_t)(10240LL * MEGABYTE / 2 / LINK_SIZE) + 1, 0),
                     1);
    assert_in_range(books.most_held, 1, options.max_heap);
    ingot_instance_free(instance);
    assert_int_equal(books.held, 0);
}

static void fill_and_recover(ingot_instance *instance, size_t max_heap) {
    for (int round = 0; round < 2; round++) {
        assert_status(load_keep(instance, INT32_MAX), INGOT_TRAP_HEAP_EXHAUSTED);
        assert_in_range((size_t)call(instance, "length", 0, 0) * LINK_SIZE, max_heap * 2 / 5,
                        max_heap / 2);
        let_go(instance);
        assert_int_equal(call(instance, "rings", 100000, 0), 1);
        let_go(instance);
    }
    ingot_instance_free(instance);
}

TEST(a_full_heap_traps_and_can_be_used_again) {
    for (size_t max_heap = 16384; max_heap <= (size_t)16 * MEGABYTE; max_heap *= 4) {
        ledger books = {.grants = SIZE_MAX};
        ingot_options options = accounted(&books, max_heap);
        fill_and_recover(instantiate(&load_module, &options), max_heap);
        assert_in_range(books.most_held, max_heap / 2, max_heap + NOT_HEAP);
        assert_int_equal(books.held, 0);
    }
}

TEST(a_heap_fits_in_the_callers_block) {
    static uint64_t block[2048];
    ledger books = {.grants = 0};
    ingot_options options = accounted(&books, 12000);
    options.block = block;
    options.block_size = sizeof block;
    fill_and_recover(instantiate(&load_module, &options), options.max_heap);
    options.max_heap = sizeof block;
    assert_refused(&load_module, &options, INGOT_TRAP_HEAP_EXHAUSTED, "heap exhausted");
}

TEST(arrays_are_refused_by_their_size) {
    ingot_instance *instance =
        instantiate(&load_module, &(ingot_options){.max_heap = (size_t)64 * MEGABYTE});
    for (int32_t length = 1; length < 3 * MEGABYTE; length += length / 2 + 1)
        assert_int_equal(call(instance, "words", length, 0), 7);
    const int32_t too_long[] = {4 * MEGABYTE, 1 << 29, INT32_MAX, INT32_MIN, -1};
    for (size_t i = 0; i < COUNT(too_long); i++)
        assert_status(try_call(instance, "words", too_long[i], 0, NULL), INGOT_TRAP_HEAP_EXHAUSTED);
    assert_int_equal(call(instance, "words", 3 * MEGABYTE, 0), 7);
    ingot_instance_free(instance);
}

TEST(writes_beyond_the_log_are_not_lost) {
    ingot_instance *instance = instantiate(&load_module, NULL);
    assert_int_equal(call(instance, "scatter", 200000, 0), 200000);
    ingot_instance_free(instance);
}

TEST(a_failed_allocator_loses_nothing) {
    enum { KEPT = 100000 };
    ingot_status status = INGOT_OUT_OF_MEMORY;
    for (size_t grants = 0; status != INGOT_OK; grants++) {
        ledger books = {.grants = grants};
        ingot_options options = accounted(&books, 0);
        ingot_instance *instance;
        status = ingot_instance_new(&load_module, &options, &instance, NULL);
        if (status == INGOT_OK) {
            status = load_keep(instance, KEPT);
            assert_true(status == INGOT_OK || status == INGOT_TRAP_HEAP_EXHAUSTED);
            int32_t length = call(instance, "length", 0, 0);
            books.grants = SIZE_MAX;
            assert_ok(load_keep(instance, KEPT));
            assert_int_equal(call(instance, "length", 0, 0), length + KEPT);
        }
        ingot_instance_free(instance);
        assert_int_equal(books.held, 0);
    }
}

TEST(a_reset_leaves_only_what_the_host_holds) {
    ingot_instance *instance = instantiate(&load_module, &(ingot_options){.max_heap = 20000});
    assert_status(load_keep(instance, INT32_MAX), INGOT_TRAP_HEAP_EXHAUSTED);
    assert_ok(ingot_instance_reset(instance));
    assert_ok(load_keep(instance, 10));
    ingot_ref held = global(instance, "kept").ref;
    assert_ok(ingot_instance_reset(instance));
    assert_ok(ingot_collect(instance));
    assert_int_equal(ingot_heap_size(instance), 11 * LINK_SIZE);
    ingot_ref_release(held);
    ingot_instance_free(instance);
}

TEST(a_reset_that_finds_no_room_leaves_no_null_unchecked) {
    ingot_instance *instance = instantiate(&load_module, &(ingot_options){.max_heap = 20000});
    assert_status(load_keep(instance, INT32_MAX), INGOT_TRAP_HEAP_EXHAUSTED);
    assert_non_null(global(instance, "kept").ref);
    assert_status(ingot_instance_reset(instance), INGOT_TRAP_HEAP_EXHAUSTED);
    assert_status(try_call(instance, "first", 0, 0, NULL), INGOT_TRAP_NULL_REFERENCE);
    ingot_instance_free(instance);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ten_gigabytes_of_cycles_pass_through_64_megabytes),
        cmocka_unit_test(a_full_heap_traps_and_can_be_used_again),
        cmocka_unit_test(a_heap_fits_in_the_callers_block),
        cmocka_unit_test(arrays_are_refused_by_their_size),
        cmocka_unit_test(writes_beyond_the_log_are_not_lost),
        cmocka_unit_test(a_failed_allocator_loses_nothing),
        cmocka_unit_test(a_reset_leaves_only_what_the_host_holds),
        cmocka_unit_test(a_reset_that_finds_no_room_leaves_no_null_unchecked),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
