/* Where an instance's storage comes from, its limits, and its reuse. */
#include "bulky_a.h"
#include "bulky_b.h"
#include "consumer.h"
#include "provider.h"
#include "support.h"
#include "worker.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

typedef struct ledger {
    size_t live, requests;
    size_t failing; /* the number of the request that fails, from 1 */
} ledger;

/* Gives dirty blocks, and checks the size that each comes back with. */
static void *audit(void *data, void *block, size_t old_size, size_t new_size) {
    ledger *books = data;
    uint64_t *head = block ? (uint64_t *)block - 1 : NULL;
    assert_int_equal(head ? *head : 0, old_size);
    if (new_size && ++books->requests == books->failing)
        return NULL;
    books->live += new_size - old_size;
    if (!new_size) {
        free(head);
        return NULL;
    }
    uint64_t *resized = realloc(head, sizeof *head + new_size);
    if (!resized)
        abort();
    *resized++ = new_size;
    memset((uint8_t *)resized + old_size, 0xA5, new_size - old_size);
    return resized;
}

/* Uses everything that allocates, and stops at the first failure. */
static ingot_status use_everything(ledger *books) {
    ingot_instance *made[4] = {0};
    ingot_import imports[2] = {{.module = "lib"}, {.module = "env", .name = "memory"}};
    const ingot_options options = {
        .allocator = {audit, books}, .imports = imports, .import_count = 2};
    const ingot_extern_type shared = {INGOT_KIND_MEMORY, .minimum = 1, .maximum = 1,
                                      .has_maximum = true, .shared = true};
    ingot_status status = ingot_instance_new(&provider_module, &options, &made[0], NULL);
    imports[0].instance = made[0];
    if (status == INGOT_OK)
        status = ingot_instance_new(&consumer_module, &options, &made[1], NULL);
    if (status == INGOT_OK)
        status = ingot_extern_new(&shared, NULL, &options, &imports[1].value);
    if (status == INGOT_OK)
        status = ingot_instance_new(&worker_module, &options, &made[2], NULL);
    if (status == INGOT_OK)
        status = try_basics(echo, options, &made[3], NULL);
    if (status == INGOT_OK)
        status = ingot_memory_grow(ingot_instance_memory(made[1]), 1);
    if (status == INGOT_OK)
        status = ingot_table_grow(ingot_export(made[0], "table"), 4, NULL);
    if (status == INGOT_OK)
        assert_int_equal(call(made[1], "load", (2 * PAGE) - 4, 0), 0);
    ingot_instance_free(imports[1].value.owner);
    for (size_t i = 0; i < COUNT(made); i++)
        ingot_instance_free(made[i]);
    return status;
}

TEST(failing_each_allocation_in_turn_gives_an_error_and_no_leak) {
    ledger whole = {0};
    assert_ok(use_everything(&whole));
    assert_int_equal(whole.live, 0);
    assert_true(whole.requests >= 10);
    for (size_t failing = 1; failing <= whole.requests; failing++) {
        ledger books = {.failing = failing};
        assert_status(use_everything(&books), INGOT_OUT_OF_MEMORY);
        assert_int_equal(books.live, 0);
    }
}

TEST(a_block_of_the_stated_size_is_enough_at_any_alignment) {
    size_t size = (size_t)ingot_module_block_size(&basics_module);
    ledger books = {0};
    for (size_t offset = 0; offset < 16; offset++) {
        uint8_t *block = malloc(offset + size);
        memset(block, 0xA5, offset + size);
        ingot_options options = {
            .block = block + offset, .block_size = size, .allocator = {audit, &books}};
        ingot_instance *basics = new_basics(echo, options);
        assert_string_equal(ingot_view_string(basics, 16, NULL), "hello");
        assert_int_equal(call(basics, "load", PAGE - 4, 0), 0);
        assert_int_equal(call(basics, "grow", 1, 0), GUARDED ? 1 : -1);
        assert_int_equal(call(basics, "grow_things", 100000, 0), -1);
        ingot_instance_free(basics);
        free(block);
    }
    assert_int_equal(books.requests, 0);
}

TEST(a_small_block_is_refused_with_the_size_needed) {
    static uint8_t block[PAGE];
    char needed[32];
    snprintf(needed, sizeof needed, " %zu bytes",
             (size_t)ingot_module_block_size(&provider_module));
    for (size_t size = 0; size <= (GUARDED ? 16 : sizeof block); size = (2 * size) + 1)
        assert_refused(&provider_module, &(ingot_options){.block = block + 1, .block_size = size},
                       INGOT_OUT_OF_MEMORY, needed);
}

TEST(memories_and_tables_grow_inside_a_block) {
    static uint8_t block[(4 * PAGE) + 8192];
    ingot_instance *basics =
        new_basics(echo, (ingot_options){.block = block, .block_size = sizeof block});
    ingot_ref old;
    assert_ok(basics_keep(basics, ingot_host_ref_from_id(9), &old));
    for (int32_t i = 1; i < 200; i++)
        assert_int_equal(call(basics, "grow_things", 1, 0), i);
    for (int32_t i = 1; i < 4; i++)
        assert_int_equal(call(basics, "grow", 1, 0), i);
    assert_ok(basics_keep(basics, NULL, &old));
    assert_int_equal(ingot_host_ref_id(old), 9);
    assert_ok(ingot_table_get(ingot_export(basics, "things"), 199, &old));
    assert_null(old);
    assert_int_equal(call(basics, "call_slot", 0, 0), 23);
    assert_string_equal(ingot_view_string(basics, 16, NULL), "hello");
    ingot_instance_free(basics);
}

TEST(limits_bound_memories_and_tables) {
    assert_refused(&provider_module, &(ingot_options){.max_memory = PAGE - 1}, INGOT_OUT_OF_MEMORY,
                   "max_memory");
    assert_refused(&provider_module, &(ingot_options){.max_table_elements = 3}, INGOT_OUT_OF_MEMORY,
                   "max_table_elements");
    ingot_options options = {.max_memory = (3 * PAGE) - 1, .max_table_elements = 10};
    ingot_instance *basics = new_basics(echo, options);
    for (int round = 0; round < 2; round++) {
        assert_int_equal(call(basics, "grow", 2, 0), -1);
        assert_int_equal(call(basics, "grow", 1, 0), 1);
        assert_int_equal(call(basics, "grow", 1, 0), -1);
        assert_int_equal(call(basics, "grow_things", 8, 0), -1);
        assert_int_equal(call(basics, "grow_things", 7, 0), 1);
        assert_int_equal(call(basics, "grow_things", 1, 0), -1);
        assert_ok(ingot_instance_reset(basics));
    }
    ingot_instance_free(basics);

    basics = new_basics(echo, DEFAULTS);
    assert_int_equal(call(basics, "grow_things", INT32_MAX, 0), -1);
    ingot_instance_free(basics);
}

static int32_t try_reset(ingot_instance *caller, int32_t unused) {
    (void)unused;
    return ingot_instance_reset(caller);
}

static void assert_all(ingot_instance *instance, size_t start, size_t end, uint8_t value) {
    const uint8_t *bytes = ingot_view(instance, 0, end);
    assert_non_null(bytes);
    for (size_t i = start; i < end; i++)
        if (bytes[i] != value)
            fail_msg("byte %zu is %d, not %d", i, bytes[i], value);
}

static void dirty(ingot_instance *instance) {
    size_t size = ingot_memory_size(ingot_instance_memory(instance));
    memset(ingot_view(instance, 0, size), 0xEE, size);
}

TEST(a_reset_restores_everything_and_allocates_nothing) {
    ledger books = {0};
    ingot_instance *basics = new_basics(try_reset, (ingot_options){.allocator = {audit, &books}});
    ingot_ref old;
    assert_int_equal(call(basics, "ask_host", 0, 0), INGOT_BAD_ARGUMENT + 1);
    assert_ok(basics_use_passive(basics));
    assert_status(basics_use_passive(basics), INGOT_TRAP_MEMORY_BOUNDS);
    assert_ok(basics_keep(basics, ingot_host_ref_from_id(1), &old));
    assert_ok(ingot_table_set(ingot_export(basics, "table"), 0, NULL));
    call(basics, "grow_things", 3, 0);
    call(basics, "grow", 2, 0);
    dirty(basics);

    size_t requests = books.requests;
    assert_ok(ingot_instance_reset(basics));
    assert_int_equal(books.requests, requests);
    assert_int_equal(global(basics, "counter").i32, 7);
    assert_int_equal(global(basics, "starts").i32, 1);
    assert_int_equal(call(basics, "call_slot", 0, 0), 23);
    assert_ok(basics_keep(basics, NULL, &old));
    assert_null(old);
    assert_int_equal(ingot_table_size(ingot_export(basics, "things")), 1);
    assert_string_equal(ingot_view_string(basics, 16, NULL), "hello");
    assert_status(try_call(basics, "load", PAGE, 0, NULL), INGOT_TRAP_MEMORY_BOUNDS);
    assert_int_equal(call(basics, "grow", 3, 0), 1);
    assert_all(basics, 22, (size_t)4 * PAGE, 0);
    assert_ok(basics_use_passive(basics));
    assert_int_equal(call(basics, "ask_host", 0, 0), INGOT_BAD_ARGUMENT + 1);
    ingot_instance_free(basics);
    assert_int_equal(books.live, 0);
}

static void assert_fresh_bulky(ingot_instance *bulky, uint8_t letter) {
    assert_status(try_call(bulky, "load", 2 * PAGE, 0, NULL), INGOT_TRAP_MEMORY_BOUNDS);
    assert_ok(ingot_memory_grow(ingot_instance_memory(bulky), 1));
    assert_all(bulky, 0, 5000, 0);
    assert_all(bulky, 5000, 45000, letter);
    assert_all(bulky, 45000, (size_t)3 * PAGE, 0);
    dirty(bulky);
}

TEST(no_byte_of_one_instance_is_visible_to_another) {
    for (int round = 0; round < 4; round++) {
        ingot_instance *instances[] = {
            instantiate(&bulky_a_module, NULL), instantiate(&bulky_b_module, NULL),
            instantiate(&bulky_a_module, NULL), new_basics(echo, DEFAULTS)};
        for (size_t i = 0; i < 3; i++)
            assert_fresh_bulky(instances[i], i == 1 ? 'b' : 'a');
        assert_ok(ingot_instance_reset(instances[1]));
        assert_fresh_bulky(instances[1], 'b');
        assert_int_equal(call(instances[3], "grow", 1, 0), 1);
        assert_all(instances[3], 22, (size_t)2 * PAGE, 0);
        dirty(instances[3]);
        for (size_t i = 0; i < COUNT(instances); i++)
            ingot_instance_free(instances[i]);
    }
}

/* Puts another file in the place of each snapshot's descriptor, and returns how many there were. */
static size_t displace_snapshots(void) {
    size_t count = 0;
    DIR *folder = opendir("/proc/self/fd");
    if (!folder)
        return 0;
    int zeros = open("/dev/zero", O_RDONLY);
    for (const struct dirent *entry; zeros >= 0 && (entry = readdir(folder));) {
        char path[300];
        char target[64] = "";
        snprintf(path, sizeof path, "/proc/self/fd/%s", entry->d_name);
        if (readlink(path, target, sizeof target - 1) > 0 && strstr(target, "ingot data"))
            count += dup2(zeros, (int)strtol(entry->d_name, NULL, 10)) >= 0;
    }
    closedir(folder);
    if (zeros >= 0)
        close(zeros);
    return count;
}

TEST(shared_data_survives_a_host_that_reuses_its_descriptor) {
#ifndef __linux__
    skip();
#endif
    ingot_instance *instances[12];
    for (size_t i = 0; i < COUNT(instances); i++) {
        if (i == 6)
            assert_int_equal(displace_snapshots() > 0, GUARDED);
        instances[i] = instantiate(&bulky_a_module, NULL);
        assert_fresh_bulky(instances[i], 'a');
    }
    for (size_t i = 0; i < COUNT(instances); i++)
        ingot_instance_free(instances[i]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(failing_each_allocation_in_turn_gives_an_error_and_no_leak),
        cmocka_unit_test(a_block_of_the_stated_size_is_enough_at_any_alignment),
        cmocka_unit_test(a_small_block_is_refused_with_the_size_needed),
        cmocka_unit_test(memories_and_tables_grow_inside_a_block),
        cmocka_unit_test(limits_bound_memories_and_tables),
        cmocka_unit_test(a_reset_restores_everything_and_allocates_nothing),
        cmocka_unit_test(no_byte_of_one_instance_is_visible_to_another),
        cmocka_unit_test(shared_data_survives_a_host_that_reuses_its_descriptor),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
