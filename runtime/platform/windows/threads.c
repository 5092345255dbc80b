/* Stacks, the lock, the clock and threads on Windows 8 and later. */
#include "platform/platform.h"

#include <windows.h>

enum { NANOSECONDS_PER_MILLISECOND = 1000000, NANOSECONDS_PER_SECOND = 1000000000 };

/* The system keeps the lowest pages of a stack as guards, and for its own overflow handling. */
enum { STACK_GUARD_SIZE = 6 * 4096 };

static SRWLOCK lock = SRWLOCK_INIT;

/* The limits follow a switch to another fiber. */
ingot_stack ingot_platform_stack(void) {
    ULONG_PTR low, high;
    GetCurrentThreadStackLimits(&low, &high);
    low += STACK_GUARD_SIZE;
    return (ingot_stack){low, high > low ? high - low : 0};
}

void ingot_platform_lock(void) {
    AcquireSRWLockExclusive(&lock);
}

void ingot_platform_unlock(void) {
    ReleaseSRWLockExclusive(&lock);
}

uint64_t ingot_platform_now(void) {
    LARGE_INTEGER count, frequency;
    QueryPerformanceCounter(&count);
    QueryPerformanceFrequency(&frequency);
    uint64_t ticks = (uint64_t)count.QuadPart, per_second = (uint64_t)frequency.QuadPart;
    return (ticks / per_second * NANOSECONDS_PER_SECOND) +
           (ticks % per_second * NANOSECONDS_PER_SECOND / per_second);
}

void ingot_platform_sleep(void **sleeper, uint64_t deadline) {
    uint64_t now = ingot_platform_now();
    if (deadline <= now)
        return;
    uint64_t milliseconds = ((deadline - now) / NANOSECONDS_PER_MILLISECOND) + 1;
    CONDITION_VARIABLE woken = CONDITION_VARIABLE_INIT;
    *sleeper = &woken;
    SleepConditionVariableSRW(&woken, &lock,
                              milliseconds < INFINITE ? (DWORD)milliseconds : INFINITE - 1, 0);
    *sleeper = NULL;
}

void ingot_platform_wake(void *sleeper) {
    WakeConditionVariable(sleeper);
}

static DWORD WINAPI run_thread(void *body) {
    ((void (*)(void))(uintptr_t)body)();
    return 0;
}

bool ingot_platform_start_thread(void (*body)(void)) {
    HANDLE thread = CreateThread(NULL, 0, run_thread, (void *)(uintptr_t)body, 0, NULL);
    return thread && CloseHandle(thread);
}

uint32_t ingot_platform_process(void) {
    return 1; /* there is no fork */
}
