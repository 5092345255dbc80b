/* Instances on several threads that share a memory. */
#include "support.h"
#include "worker.h"

#include <pthread.h>
#include <sched.h>

enum { THREADS = 4, WOKEN = 0, NOT_EQUAL = 1, TIMED_OUT = 2 };

typedef struct job {
    pthread_t thread;
    ingot_instance *worker;
    ingot_status status;
    int32_t result;
} job;

/* The last job is the calling thread's. Only the workers keep the memory alive. */
static void start_jobs(job jobs[THREADS + 1], void *(*body)(void *)) {
    ingot_extern_type type = {INGOT_KIND_MEMORY, .minimum = 1, .maximum = 64, .has_maximum = true,
                              .shared = true};
    ingot_import import = {"env", "memory", .value = new_extern(type, (ingot_value){0})};
    ingot_options options = {.imports = &import, .import_count = 1};
    for (size_t i = 0; i <= THREADS; i++)
        jobs[i] = (job){.worker = instantiate(&worker_module, &options)};
    ingot_instance_free(import.value.owner);
    for (size_t i = 0; i < THREADS; i++)
        assert_int_equal(pthread_create(&jobs[i].thread, NULL, body, &jobs[i]), 0);
}

static void finish_jobs(job jobs[THREADS + 1], ingot_status status, int32_t result) {
    for (size_t i = 0; i < THREADS; i++) {
        pthread_join(jobs[i].thread, NULL);
        assert_status(jobs[i].status, status);
        assert_int_equal(jobs[i].result, result);
        ingot_instance_free(jobs[i].worker);
    }
}

static void *count_grow_and_fault(void *data) {
    job *self = data;
    for (int i = 0; i < 10 && self->status == INGOT_OK; i++) {
        int32_t pages;
        int32_t value;
        if (worker_add(self->worker, 10000) != INGOT_OK ||
            worker_grow(self->worker, &pages) != INGOT_OK ||
            worker_load(self->worker, pages * PAGE, &value) != INGOT_OK)
            self->status = INGOT_TRAP_HOST;
        for (int k = 0; k < 50; k++)
            self->result +=
                worker_load(self->worker, 64 * PAGE, &value) == INGOT_TRAP_MEMORY_BOUNDS;
    }
    return NULL;
}

TEST(threads_count_grow_and_trap_independently) {
    job jobs[THREADS + 1];
    start_jobs(jobs, count_grow_and_fault);
    finish_jobs(jobs, INGOT_OK, 500);
    ingot_instance *worker = jobs[THREADS].worker;
    assert_int_equal(call(worker, "load", 0, 0), THREADS * 100000);
    assert_int_equal(ingot_memory_size(ingot_instance_memory(worker)), (1 + THREADS * 10) * PAGE);
    assert_status(ingot_memory_grow(ingot_instance_memory(worker), 24), INGOT_OUT_OF_MEMORY);
    ingot_instance_free(worker);
}

static void *wait_for_ever(void *data) {
    job *self = data;
    int32_t result;
    self->status = worker_wait(self->worker, 4, 0, -1, &result);
    self->result = self->status == INGOT_OK ? result : -1;
    return NULL;
}

TEST(notify_wakes_as_many_as_it_says) {
    job jobs[THREADS + 1];
    start_jobs(jobs, wait_for_ever);
    ingot_instance *worker = jobs[THREADS].worker;
    for (int32_t woken = 0; woken < THREADS; sched_yield()) {
        assert_int_equal(call(worker, "notify", 8, THREADS), 0);
        int32_t count = call(worker, "notify", 4, 1);
        assert_in_range(count, 0, 1);
        woken += count;
    }
    finish_jobs(jobs, INGOT_OK, WOKEN);

    int32_t result;
    assert_ok(worker_wait(worker, 4, 1, -1, &result));
    assert_int_equal(result, NOT_EQUAL);
    assert_ok(worker_wait(worker, 4, 0, 1000000, &result));
    assert_int_equal(result, TIMED_OUT);
    assert_int_equal(call(worker, "notify", 4, 1), 0);
    ingot_instance_free(worker);
}

TEST(an_interrupt_or_a_deadline_ends_a_wait) {
    job jobs[THREADS + 1];
    start_jobs(jobs, wait_for_ever);
    assert_ok(ingot_set_deadline(jobs[THREADS].worker, 20000000));
    wait_for_ever(&jobs[THREADS]);
    assert_status(jobs[THREADS].status, INGOT_TRAP_INTERRUPTED);
    for (size_t i = 0; i < THREADS; i++)
        ingot_interrupt(jobs[i].worker);
    finish_jobs(jobs, INGOT_TRAP_INTERRUPTED, -1);
    ingot_instance_free(jobs[THREADS].worker);
}

static void *churn(void *data) {
    job *self = data;
    for (int i = 0; i < 100; i++) {
        ingot_instance *basics;
        if (try_basics(echo, DEFAULTS, &basics, NULL) != INGOT_OK)
            break;
        self->result += basics_write_around(basics, PAGE) == INGOT_TRAP_MEMORY_BOUNDS;
        ingot_instance_free(basics);
    }
    return NULL;
}

TEST(threads_reuse_each_others_storage) {
    job jobs[THREADS + 1];
    start_jobs(jobs, churn);
    finish_jobs(jobs, INGOT_OK, 100);
    ingot_instance_free(jobs[THREADS].worker);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(threads_count_grow_and_trap_independently),
        cmocka_unit_test(notify_wakes_as_many_as_it_says),
        cmocka_unit_test(an_interrupt_or_a_deadline_ends_a_wait),
        cmocka_unit_test(threads_reuse_each_others_storage),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
