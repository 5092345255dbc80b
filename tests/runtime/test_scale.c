/* Many instances at once, and many in turn. */
#include "bulky_a.h"
#include "support.h"

#include <dirent.h>
#include <pthread.h>
#include <stdio.h>

enum { LIVE = 10000, THREADS = 8, CYCLES = 1000000 };

TEST(ten_thousand_instances_live_at_once) {
    static ingot_instance *instances[LIVE];
    const ingot_module *module = GUARDED ? &bulky_a_module : NULL;
    for (int32_t i = 0; i < LIVE; i++) {
        instances[i] = module ? instantiate(module, NULL) : new_basics(echo, DEFAULTS);
        memcpy(ingot_view(instances[i], 6000, sizeof i), &i, sizeof i);
    }
    for (int32_t i = 0; i < LIVE; i++) {
        assert_memory_equal(ingot_view(instances[i], 6000, sizeof i), &i, sizeof i);
        assert_status(try_call(instances[i], "load", 2 * PAGE, 0, NULL), INGOT_TRAP_MEMORY_BOUNDS);
        ingot_instance_free(instances[i]);
    }
}

static void *cycle(void *count) {
    for (size_t i = 0; i < *(const size_t *)count; i++) {
        ingot_instance *basics;
        int32_t value = -1;
        if (try_basics(echo, DEFAULTS, &basics, NULL) != INGOT_OK)
            return NULL;
        bool is_right = basics_write_around(basics, PAGE) == INGOT_TRAP_MEMORY_BOUNDS &&
                        basics_load(basics, 0, &value) == INGOT_OK && value == 1;
        ingot_instance_free(basics);
        if (!is_right)
            return NULL;
    }
    return count;
}

static void cycle_on_threads(size_t cycles) {
    pthread_t threads[THREADS];
    size_t count = cycles / THREADS;
    for (size_t i = 0; i < THREADS; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, cycle, &count), 0);
    for (size_t i = 0; i < THREADS; i++) {
        void *result;
        pthread_join(threads[i], &result);
        assert_non_null(result);
    }
}

typedef struct usage {
    size_t mapped_kb, resident_kb, descriptors;
} usage;

static usage measure(void) {
    usage now = {0};
    FILE *status = fopen("/proc/self/status", "r");
    for (char line[256]; status && fgets(line, sizeof line, status);) {
        if (strncmp(line, "VmSize:", 7) == 0)
            now.mapped_kb = strtoul(line + 7, NULL, 10);
        if (strncmp(line, "VmRSS:", 6) == 0)
            now.resident_kb = strtoul(line + 6, NULL, 10);
    }
    if (status)
        fclose(status);
    DIR *folder = opendir("/proc/self/fd");
    while (folder && readdir(folder))
        now.descriptors++;
    if (folder)
        closedir(folder);
    return now;
}

TEST(a_million_cycles_leave_memory_and_descriptors_flat) {
    if (SANITIZED || !measure().descriptors) /* a sanitizer keeps freed blocks */
        skip();
    cycle_on_threads(CYCLES / 50);
    usage before = measure();
    cycle_on_threads(CYCLES);
    usage after = measure();
    assert_int_equal(after.descriptors, before.descriptors);
    /* Two bytes a cycle; and one reservation of 5 GiB a thread, should the first run have had fewer
     * in use at once. */
    assert_in_range(after.resident_kb, 1, before.resident_kb + 2048);
    assert_in_range(after.mapped_kb, 1, before.mapped_kb + ((size_t)THREADS * 5 << 20));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ten_thousand_instances_live_at_once),
        cmocka_unit_test(a_million_cycles_leave_memory_and_descriptors_flat),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
