/* The host of a WASI command that wasm2c translated under the name "guest": standard output, a
 * clock and exit. The benchmark programs have no arguments, environment or files. */
#include "guest.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { WASI_BAD_DESCRIPTOR = 8, WASI_UNSUPPORTED = 52 };

#define WASI(name, ...)                      \
    u32 w2c_wasi__snapshot__preview1_##name( \
        struct w2c_wasi__snapshot__preview1 *wasi __VA_OPT__(, ) __VA_ARGS__)
#define ANSWER(name, error, ...) \
    WASI(name, __VA_ARGS__) {    \
        return error;            \
    }

static w2c_guest guest;

static u8 *guest_bytes(u32 address) {
    return w2c_guest_memory(&guest)->data + address;
}

WASI(fd_write, u32 descriptor, u32 vectors, u32 count, u32 written) {
    u32 total = 0;
    for (u32 i = 0; i < count; i++) {
        u32 span[2];
        memcpy(span, guest_bytes(vectors + 8 * i), sizeof span);
        total += (u32)fwrite(guest_bytes(span[0]), 1, span[1], descriptor == 1 ? stdout : stderr);
    }
    memcpy(guest_bytes(written), &total, sizeof total);
    return 0;
}

static u32 no_strings(u32 count, u32 size) {
    memset(guest_bytes(count), 0, sizeof(u32));
    memset(guest_bytes(size), 0, sizeof(u32));
    return 0;
}

WASI(clock_time_get, u32 clock, u64 precision, u32 result) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    u64 nanoseconds = (u64)now.tv_sec * 1000000000 + (u64)now.tv_nsec;
    memcpy(guest_bytes(result), &nanoseconds, sizeof nanoseconds);
    return 0;
}

ANSWER(args_sizes_get, no_strings(count, size), u32 count, u32 size)
ANSWER(args_get, 0, u32 pointers, u32 text)
ANSWER(environ_sizes_get, no_strings(count, size), u32 count, u32 size)
ANSWER(environ_get, 0, u32 pointers, u32 text)
ANSWER(random_get, getentropy(guest_bytes(bytes), size) ? WASI_UNSUPPORTED : 0, u32 bytes, u32 size)
ANSWER(sched_yield, 0)
ANSWER(poll_oneoff, WASI_UNSUPPORTED, u32 in, u32 out, u32 count, u32 result)
ANSWER(fd_close, WASI_BAD_DESCRIPTOR, u32 descriptor)
ANSWER(fd_fdstat_get, WASI_BAD_DESCRIPTOR, u32 descriptor, u32 result)
ANSWER(fd_fdstat_set_flags, WASI_BAD_DESCRIPTOR, u32 descriptor, u32 flags)
ANSWER(fd_prestat_get, WASI_BAD_DESCRIPTOR, u32 descriptor, u32 result)
ANSWER(fd_prestat_dir_name, WASI_BAD_DESCRIPTOR, u32 descriptor, u32 name, u32 size)
ANSWER(fd_read, WASI_BAD_DESCRIPTOR, u32 descriptor, u32 vectors, u32 count, u32 result)
ANSWER(fd_seek, WASI_BAD_DESCRIPTOR, u32 descriptor, u64 offset, u32 whence, u32 result)

void w2c_wasi__snapshot__preview1_proc_exit(struct w2c_wasi__snapshot__preview1 *wasi, u32 status) {
    exit((int)status);
}

int main(void) {
    wasm_rt_init();
    wasm2c_guest_instantiate(&guest, NULL);
    w2c_guest_0x5Fstart(&guest);
    return 0;
}
