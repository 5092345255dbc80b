/* The host of a WASI command that wasm2c translated under the name "guest": standard output and
 * exit, which is all that the benchmark programs use. The other calls only have to link. */
#include "guest.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { WASI_BAD_DESCRIPTOR = 8, WASI_UNSUPPORTED = 52 };

#define WASI(name, ...) \
    u32 w2c_wasi__snapshot__preview1_##name(struct w2c_wasi__snapshot__preview1 *wasi, __VA_ARGS__)
#define REFUSE(name, error, ...) \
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

WASI(environ_sizes_get, u32 count, u32 size) {
    memset(guest_bytes(count), 0, sizeof(u32));
    memset(guest_bytes(size), 0, sizeof(u32));
    return 0;
}

REFUSE(environ_get, 0, u32 pointers, u32 text)
REFUSE(clock_time_get, WASI_UNSUPPORTED, u32 clock, u64 precision, u32 result)
REFUSE(fd_close, WASI_BAD_DESCRIPTOR, u32 descriptor)
REFUSE(fd_fdstat_get, WASI_BAD_DESCRIPTOR, u32 descriptor, u32 result)
REFUSE(fd_read, WASI_BAD_DESCRIPTOR, u32 descriptor, u32 vectors, u32 count, u32 result)
REFUSE(fd_seek, WASI_BAD_DESCRIPTOR, u32 descriptor, u64 offset, u32 whence, u32 result)

void w2c_wasi__snapshot__preview1_proc_exit(struct w2c_wasi__snapshot__preview1 *wasi, u32 status) {
    exit((int)status);
}

int main(void) {
    wasm_rt_init();
    wasm2c_guest_instantiate(&guest, NULL);
    w2c_guest_0x5Fstart(&guest);
    return 0;
}
