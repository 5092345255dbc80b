/* Shared by the files of the Windows layer. Names are opened through the NT API, which can look one
 * up in an open directory. Win32's cannot. */
#ifndef INGOT_WASI_NT_H
#define INGOT_WASI_NT_H

/* Windows 8, for GetSystemTimePreciseAsFileTime. */
#if !defined(_WIN32_WINNT) || _WIN32_WINNT < 0x0602
#undef _WIN32_WINNT
#define _WIN32_WINNT 0x0602
#endif

#include "../system.h"

#include <winsock2.h>

#include <windows.h>

#include <winternl.h>

wasi_errno ingot_windows_error(DWORD code);

/* For a call that returns false and sets the last error; Winsock's is the same one. */
static inline wasi_errno windows_check(bool succeeded) {
    return succeeded ? WASI_OK : ingot_windows_error(GetLastError());
}

static inline HANDLE windows_handle(sys_handle handle) {
    return (HANDLE)handle;
}

static inline SOCKET windows_socket(const sys_file *file) {
    return (SOCKET)file->handle;
}

#define WINDOWS_SHARE_ALL (FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE)

/* A file time counts ticks of 100 ns from 1601. */
#define WINDOWS_TICK 100
#define WINDOWS_TICKS_TO_1970 INT64_C(116444736000000000)

static inline int64_t windows_ticks(FILETIME time) {
    return (int64_t)((uint64_t)time.dwHighDateTime << 32 | time.dwLowDateTime);
}

static inline uint64_t windows_nanoseconds(int64_t ticks) {
    return ticks < WINDOWS_TICKS_TO_1970 ? 0
                                         : (uint64_t)(ticks - WINDOWS_TICKS_TO_1970) * WINDOWS_TICK;
}

/* Each returns a copy for free(), or NULL with the last error set. */
wchar_t *ingot_windows_widen(const char *text);
char *ingot_windows_narrow(const wchar_t *text, size_t length);

wasi_errno ingot_windows_type(HANDLE handle, uint8_t *type);

/* Makes a file of the result of a call that opens a socket, and closes it on failure. */
wasi_errno ingot_windows_adopt_socket(SOCKET handle, sys_file *file);

/* A transfer at an offset moves the file's position and puts it back, all under this lock. */
static inline SRWLOCK *windows_position_lock(const sys_file *file) {
    return (SRWLOCK *)&file->position_lock;
}

wasi_errno ingot_windows_stat(HANDLE handle, sys_status *status);
wasi_errno ingot_windows_set_times(HANDLE handle, const sys_times *times);

#endif
