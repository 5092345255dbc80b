/* Clocks, random bytes, locks and threads on POSIX. */
#include "posix.h"

#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>

static const clockid_t clocks[] = {CLOCK_REALTIME, CLOCK_MONOTONIC, CLOCK_PROCESS_CPUTIME_ID,
                                   CLOCK_THREAD_CPUTIME_ID};

wasi_errno ingot_sys_clock(uint32_t clock, uint64_t *time) {
    struct timespec native = {0};
    wasi_errno error = posix_check(clock_gettime(clocks[clock], &native));
    *time = posix_nanoseconds(native);
    return error;
}

wasi_errno ingot_sys_clock_resolution(uint32_t clock, uint64_t *time) {
    struct timespec native = {0};
    wasi_errno error = posix_check(clock_getres(clocks[clock], &native));
    *time = posix_nanoseconds(native);
    return error;
}

wasi_errno ingot_sys_random(uint8_t *bytes, size_t size) {
    enum { MOST = 256 }; /* that getentropy gives at a time */
    for (size_t at = 0; at < size; at += MOST)
        if (getentropy(bytes + at, size - at < MOST ? size - at : MOST) != 0)
            return ingot_posix_error(errno);
    return WASI_OK;
}

void ingot_sys_yield(void) {
    sched_yield();
}

char **ingot_sys_arguments(int *count, char **arguments) {
    (void)count;
    return arguments;
}

char *ingot_sys_variable(const char *name) {
    const char *value = getenv(name);
    return value ? strdup(value) : NULL;
}

void ingot_sys_lock_init(sys_lock *lock) {
    pthread_mutex_init(lock, NULL);
}

void ingot_sys_lock_destroy(sys_lock *lock) {
    pthread_mutex_destroy(lock);
}

void ingot_sys_lock(sys_lock *lock) {
    pthread_mutex_lock(lock);
}

void ingot_sys_unlock(sys_lock *lock) {
    pthread_mutex_unlock(lock);
}

static void *run_thread(void *argument) {
    sys_thread *thread = argument;
    thread->run(thread);
    return NULL;
}

bool ingot_sys_start_thread(sys_thread *thread, size_t stack_size) {
    pthread_attr_t attributes;
    if (pthread_attr_init(&attributes) != 0)
        return false;
    bool started = pthread_attr_setstacksize(&attributes, stack_size) == 0 &&
                   pthread_create(&thread->id, &attributes, run_thread, thread) == 0;
    pthread_attr_destroy(&attributes);
    return started;
}

void ingot_sys_join_thread(sys_thread *thread) {
    pthread_join(thread->id, NULL);
}
