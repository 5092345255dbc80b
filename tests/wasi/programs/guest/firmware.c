/* The guest's half of host/firmware.c. It has no libc, so that it fits the smallest board. */
#include <stdint.h>

#define CALL(name, ...)                                                                        \
    __attribute__((import_module("wasi_snapshot_preview1"), import_name(#name))) int32_t name( \
        __VA_ARGS__)

typedef struct vector {
    const char *bytes;
    uint32_t size;
} vector;

CALL(args_sizes_get, uint32_t *, uint32_t *);
CALL(clock_res_get, int32_t, uint64_t *);
CALL(clock_time_get, int32_t, int64_t, uint64_t *);
CALL(fd_close, int32_t);
CALL(fd_fdstat_get, int32_t, uint64_t *);
CALL(fd_prestat_get, int32_t, uint64_t *);
CALL(fd_read, int32_t, const vector *, uint32_t, uint32_t *);
CALL(fd_sync, int32_t);
CALL(fd_write, int32_t, const vector *, uint32_t, uint32_t *);
CALL(random_get, char *, uint32_t);
__attribute__((import_module("wasi_snapshot_preview1"), import_name("proc_exit"))) void
proc_exit(int32_t);

enum { BAD_DESCRIPTOR = 8, FAULT = 21, INVALID = 28, NOT_SUPPORTED = 52, TERMINAL = 2 };

#define CHECK(condition) ((condition) ? (void)0 : proc_exit(__LINE__))

/* NOLINTNEXTLINE(misc-use-internal-linkage): a static function is not exported */
__attribute__((export_name("run"))) void run(void) {
    char input[4];
    uint32_t count = 1, size = 1;
    uint64_t words[3];
    CHECK(!args_sizes_get(&count, &size) && count == 0 && size == 0);
    CHECK(!clock_time_get(1, 0, words) && words[0] == UINT64_C(0x123456789));
    CHECK(!clock_res_get(1, words) && words[0] == 1000);
    CHECK(clock_time_get(0, 0, words) == INVALID);
    CHECK(!fd_fdstat_get(1, words) && words[0] == TERMINAL);
    CHECK(fd_prestat_get(3, words) == BAD_DESCRIPTOR);
    CHECK(random_get(input, 4) == NOT_SUPPORTED && fd_sync(1) == NOT_SUPPORTED);
    CHECK(fd_close(20) == 21);

    const vector in[] = {{0, 0}, {input, 4}}, out[] = {{"got ", 4}, {input, 2}};
    const vector bad = {input, UINT32_MAX};
    CHECK(!fd_read(0, in, 2, &size) && size == 2);
    CHECK(!fd_write(1, out, 2, &size) && size == 6);
    CHECK(fd_write(3, out, 2, &size) == BAD_DESCRIPTOR);
    CHECK(fd_write(1, &bad, 1, &size) == FAULT && fd_read(0, &bad, 1, &size) == FAULT);
    proc_exit(1000);
}
