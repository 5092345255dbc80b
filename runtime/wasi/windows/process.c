/* Text, clocks, random bytes, locks and threads on Windows. */
#include "nt.h"

#include "platform/platform.h"

#include <bcrypt.h>
#include <process.h>
#include <shellapi.h>
#include <stdlib.h>

wchar_t *ingot_windows_widen(const char *text) {
    int size = MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, text, -1, NULL, 0);
    wchar_t *wide = size ? calloc((size_t)size, sizeof *wide) : NULL;
    if (wide)
        MultiByteToWideChar(CP_UTF8, 0, text, -1, wide, size);
    else if (size)
        SetLastError(ERROR_OUTOFMEMORY);
    return wide;
}

char *ingot_windows_narrow(const wchar_t *text, size_t length) {
    enum { MOST_BYTES_A_UNIT = 3 };
    char *narrow = calloc(length + 1, MOST_BYTES_A_UNIT);
    if (narrow)
        WideCharToMultiByte(CP_UTF8, 0, text, (int)length, narrow, (int)length * MOST_BYTES_A_UNIT,
                            NULL, NULL);
    else
        SetLastError(ERROR_OUTOFMEMORY);
    return narrow;
}

/* Those that main received are in the local code page, which has lost characters. */
char **ingot_sys_arguments(int *count, char **arguments) {
    wchar_t **wide = CommandLineToArgvW(GetCommandLineW(), count);
    arguments = wide ? (char **)calloc((size_t)*count + 1, sizeof(char *)) : NULL;
    for (int i = 0; arguments && i < *count; i++)
        arguments[i] = ingot_windows_narrow(wide[i], wcslen(wide[i]));
    LocalFree((void *)wide);
    return arguments;
}

char *ingot_sys_variable(const char *name) {
    wchar_t *wide_name = ingot_windows_widen(name);
    const wchar_t *value = wide_name ? _wgetenv(wide_name) : NULL;
    free(wide_name);
    return value ? ingot_windows_narrow(value, wcslen(value)) : NULL;
}

static uint64_t counter_frequency(void) {
    LARGE_INTEGER frequency;
    QueryPerformanceFrequency(&frequency);
    return (uint64_t)frequency.QuadPart;
}

wasi_errno ingot_sys_clock(uint32_t clock, uint64_t *time) {
    FILETIME start, end, kernel = {0}, user = {0};
    if (clock == WASI_CLOCK_REALTIME) {
        GetSystemTimePreciseAsFileTime(&end);
        *time = windows_nanoseconds(windows_ticks(end));
        return WASI_OK;
    }
    if (clock == WASI_CLOCK_MONOTONIC) {
        *time = ingot_platform_now();
        return WASI_OK;
    }
    bool known = clock == WASI_CLOCK_PROCESS
                     ? GetProcessTimes(GetCurrentProcess(), &start, &end, &kernel, &user)
                     : GetThreadTimes(GetCurrentThread(), &start, &end, &kernel, &user);
    *time = (uint64_t)(windows_ticks(kernel) + windows_ticks(user)) * WINDOWS_TICK;
    return windows_check(known);
}

wasi_errno ingot_sys_clock_resolution(uint32_t clock, uint64_t *time) {
    uint64_t frequency = counter_frequency();
    *time =
        clock == WASI_CLOCK_MONOTONIC ? (WASI_SECOND + frequency - 1) / frequency : WINDOWS_TICK;
    return WASI_OK;
}

wasi_errno ingot_sys_random(uint8_t *bytes, size_t size) {
    return BCryptGenRandom(NULL, bytes, (ULONG)size, BCRYPT_USE_SYSTEM_PREFERRED_RNG) >= 0
               ? WASI_OK
               : WASI_EIO;
}

void ingot_sys_yield(void) {
    SwitchToThread();
}

void ingot_sys_lock_init(sys_lock *lock) {
    InitializeSRWLock((SRWLOCK *)lock);
}

void ingot_sys_lock_destroy(sys_lock *lock) {
    (void)lock;
}

void ingot_sys_lock(sys_lock *lock) {
    AcquireSRWLockExclusive((SRWLOCK *)lock);
}

void ingot_sys_unlock(sys_lock *lock) {
    ReleaseSRWLockExclusive((SRWLOCK *)lock);
}

static unsigned __stdcall run_thread(void *argument) {
    sys_thread *thread = argument;
    thread->run(thread);
    return 0;
}

bool ingot_sys_start_thread(sys_thread *thread, size_t stack_size) {
    thread->id = windows_handle((sys_handle)_beginthreadex(
        NULL, (unsigned)stack_size, run_thread, thread, STACK_SIZE_PARAM_IS_A_RESERVATION, NULL));
    return thread->id;
}

void ingot_sys_join_thread(sys_thread *thread) {
    WaitForSingleObject(thread->id, INFINITE);
    CloseHandle(thread->id);
}
