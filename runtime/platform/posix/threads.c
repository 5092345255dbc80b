/* The lock, the clock, threads and their stacks on POSIX systems. */
#include "platform/platform.h"

#include <pthread.h>
#include <signal.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

enum { NANOSECONDS = 1000000000 };

/* A stack without a limit still ends somewhere; a guest gets no more than this. */
#define MOST_STACK ((size_t)64 << 20)

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static uint32_t process = 1;

static void take_lock(void) {
    pthread_mutex_lock(&lock);
}

void ingot_platform_unlock(void) {
    pthread_mutex_unlock(&lock);
}

static void enter_child(void) {
    process++;
    ingot_platform_unlock();
}

static void prepare_for_forks(void) {
    pthread_atfork(take_lock, ingot_platform_unlock, enter_child);
}

void ingot_platform_lock(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, prepare_for_forks);
    take_lock();
}

uint32_t ingot_platform_process(void) {
    return process;
}

uint64_t ingot_platform_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return ((uint64_t)now.tv_sec * NANOSECONDS) + (uint64_t)now.tv_nsec;
}

static struct timespec as_timespec(uint64_t nanoseconds) {
    return (struct timespec){.tv_sec = (time_t)(nanoseconds / NANOSECONDS),
                             .tv_nsec = (long)(nanoseconds % NANOSECONDS)};
}

void ingot_platform_sleep(void **sleeper, uint64_t deadline) {
    /* An hour at a time, which fits any time_t. */
    const uint64_t longest = UINT64_C(3600) * NANOSECONDS;
    uint64_t now = ingot_platform_now();
    uint64_t span = deadline > now ? deadline - now : 0;
    span = span < longest ? span : longest;

    pthread_cond_t woken;
    *sleeper = &woken;
#ifdef __APPLE__
    struct timespec time = as_timespec(span);
    pthread_cond_init(&woken, NULL);
    pthread_cond_timedwait_relative_np(&woken, &lock, &time);
#else
    struct timespec time = as_timespec(now + span);
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    pthread_cond_init(&woken, &attributes);
    pthread_condattr_destroy(&attributes);
    pthread_cond_timedwait(&woken, &lock, &time);
#endif
    *sleeper = NULL;
    pthread_cond_destroy(&woken);
}

void ingot_platform_wake(void *sleeper) {
    pthread_cond_signal(sleeper);
}

static void *run_thread(void *body) {
    ((void (*)(void))(uintptr_t)body)();
    return NULL;
}

bool ingot_platform_start_thread(void (*body)(void)) {
    sigset_t all;
    sigset_t old;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &old);
    pthread_t thread;
    bool is_started = pthread_create(&thread, NULL, run_thread, (void *)(uintptr_t)body) == 0;
    pthread_sigmask(SIG_SETMASK, &old, NULL);
    if (is_started)
        pthread_detach(thread);
    return is_started;
}

static ingot_stack find_stack(void) {
#ifdef __APPLE__
    size_t size = pthread_get_stacksize_np(pthread_self());
    return (ingot_stack){(uintptr_t)pthread_get_stackaddr_np(pthread_self()) - size, size};
#else
    pthread_attr_t attributes;
    void *low = NULL;
    size_t size = 0;
    if (pthread_getattr_np(pthread_self(), &attributes) == 0) {
        pthread_attr_getstack(&attributes, &low, &size);
        pthread_attr_destroy(&attributes);
    }
    return (ingot_stack){(uintptr_t)low, size};
#endif
}

#if defined(__linux__) && !defined(__GLIBC__) && !defined(__BIONIC__)
#include <sys/auxv.h>

/* For the first thread, musl gives only the part that is in use so far. The environment may take a
 * quarter of the limit. */
static ingot_stack extend_first_stack(ingot_stack stack) {
    uintptr_t high = stack.low + stack.size;
    struct rlimit limit;
    if (high - getauxval(AT_RANDOM) + 65536 > 131072 || getrlimit(RLIMIT_STACK, &limit) != 0)
        return stack;
    size_t size = (limit.rlim_cur < MOST_STACK ? (size_t)limit.rlim_cur : MOST_STACK) / 4 * 3;
    return (ingot_stack){high - size, size};
}
#else
#define extend_first_stack(stack) (stack)
#endif

ingot_stack ingot_platform_stack(void) {
    static _Thread_local ingot_stack stack;
    if (!stack.size) {
        stack = extend_first_stack(find_stack());
        if (stack.size > MOST_STACK)
            stack = (ingot_stack){stack.low + stack.size - MOST_STACK, MOST_STACK};
    }
    return stack;
}
