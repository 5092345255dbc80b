/* The guest's half of each test is an export that the host calls by name. It uses WASI's own calls,
 * so that it sees the runtime's errors and not its libc's. */
#ifndef CHECK_H
#define CHECK_H

#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <wasi/api.h>

/* NOLINTNEXTLINE(misc-use-internal-linkage): a static function is not exported */
#define TEST(name) __attribute__((export_name(#name))) void test_##name(void)

static inline void expect_at(const char *file, int line, long long actual, long long expected) {
    if (actual == expected)
        return;
    (void)fprintf(stderr, "%s:%d: got %lld, expected %lld\n", file, line, actual, expected);
    __wasi_proc_exit((__wasi_exitcode_t)line);
}

#define EQUAL(actual, expected) \
    expect_at(__FILE_NAME__, __LINE__, (long long)(actual), (long long)(expected))
#define CHECK(condition) EQUAL(!!(condition), true)
#define FAILS(call, error) EQUAL(call, __WASI_ERRNO_##error)
#define OK(call) FAILS(call, SUCCESS)

/* What the host grants to most tests. */
enum { BOX = 3, READ_ONLY = 4 };

enum { FOLLOW = __WASI_LOOKUPFLAGS_SYMLINK_FOLLOW, CREATE = __WASI_OFLAGS_CREAT };

#define ALL_RIGHTS ((__wasi_rights_t)0x3FFFFFFF)
#define READING   \
    (ALL_RIGHTS & \
     ~(__WASI_RIGHTS_FD_WRITE | __WASI_RIGHTS_FD_ALLOCATE | __WASI_RIGHTS_FD_FILESTAT_SET_SIZE))

static inline __wasi_errno_t try_open(__wasi_fd_t directory, const char *path, __wasi_oflags_t how,
                                      __wasi_rights_t rights) {
    __wasi_fd_t fd;
    __wasi_errno_t error = __wasi_path_open(directory, FOLLOW, path, how, rights, 0, 0, &fd);
    return error ? error : __wasi_fd_close(fd);
}

static inline __wasi_fd_t open_at(__wasi_fd_t directory, const char *path, __wasi_oflags_t how,
                                  __wasi_rights_t rights) {
    __wasi_fd_t fd;
    OK(__wasi_path_open(directory, FOLLOW, path, how, rights, ALL_RIGHTS, 0, &fd));
    return fd;
}

static inline __wasi_errno_t try_write(__wasi_fd_t fd, const char *text) {
    __wasi_size_t size;
    __wasi_errno_t error =
        __wasi_fd_write(fd, &(__wasi_ciovec_t){(const uint8_t *)text, strlen(text)}, 1, &size);
    CHECK(error || size == strlen(text));
    return error;
}

static inline __wasi_errno_t try_read(__wasi_fd_t fd) {
    __wasi_size_t size;
    return __wasi_fd_read(fd, &(__wasi_iovec_t){&(uint8_t){0}, 1}, 1, &size);
}

/* Whether one read gives exactly this text. */
static inline bool reads(__wasi_fd_t fd, const char *text) {
    uint8_t bytes[64];
    __wasi_size_t size;
    OK(__wasi_fd_read(fd, &(__wasi_iovec_t){bytes, sizeof bytes}, 1, &size));
    return size == strlen(text) && memcmp(bytes, text, size) == 0;
}

static inline bool holds(__wasi_fd_t directory, const char *path, const char *text) {
    __wasi_fd_t fd = open_at(directory, path, 0, READING);
    bool same = reads(fd, text);
    OK(__wasi_fd_close(fd));
    return same;
}

static inline void make_file(const char *path, const char *text) {
    __wasi_fd_t fd = open_at(BOX, path, CREATE | __WASI_OFLAGS_TRUNC, ALL_RIGHTS);
    OK(try_write(fd, text));
    OK(__wasi_fd_close(fd));
}

static inline __wasi_errno_t try_stat(const char *path) {
    return __wasi_path_filestat_get(BOX, FOLLOW, path, &(__wasi_filestat_t){0});
}

static inline __wasi_timestamp_t now(__wasi_clockid_t clock) {
    __wasi_timestamp_t time;
    OK(__wasi_clock_time_get(clock, 1, &time));
    return time;
}

#endif
