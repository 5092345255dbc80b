/* WASI without an operating system. The firmware defines the hooks that it has hardware for; each
 * has a weak default. There is no heap and no state, and a call is linked only if a module imports
 * it. A guest sees no arguments, variables or directories, and descriptors 0 to 2 as a terminal.
 *
 * Every other call returns ENOSYS. To provide one, or to replace any, define its function from
 * <ingot/abi/wasi.h>, such as ingot_wasi_fd_close. */
#ifndef INGOT_WASI_HOOKS_H
#define INGOT_WASI_HOOKS_H

#include <ingot/abi/wasi.h>
#include <ingot/wasi.h>

#ifdef __cplusplus
extern "C" {
#endif

/* `stream` is 1 or 2. The default drops the bytes. */
void ingot_wasi_hook_write(uint32_t stream, const uint8_t *bytes, size_t size);

/* Returns how many bytes it has read. The default returns 0, the end of input. */
size_t ingot_wasi_hook_read(uint8_t *bytes, size_t size);

enum { INGOT_WASI_REALTIME, INGOT_WASI_MONOTONIC, INGOT_WASI_PROCESS_TIME, INGOT_WASI_THREAD_TIME };

/* Gives the clock's time and the length of its tick in nanoseconds, or returns false if there is no
 * such clock, as the default does. */
bool ingot_wasi_hook_clock(uint32_t clock, uint64_t *time, uint64_t *tick);

/* Guests make keys from these bytes. The default returns false, which the guest sees as ENOSYS. */
bool ingot_wasi_hook_random(uint8_t *bytes, size_t size);

/* Sees a guest's exit. If it returns, as the default does, the call ends with INGOT_EXIT. */
void ingot_wasi_hook_exit(int32_t code);

#ifdef __cplusplus
}
#endif

#endif
