/* Shared by the files of the POSIX layer, each of which includes it first. */
#ifndef INGOT_WASI_POSIX_H
#define INGOT_WASI_POSIX_H

/* No type that these change crosses the layer's interface. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#ifndef _FILE_OFFSET_BITS
#define _FILE_OFFSET_BITS 64
#endif
#ifndef _TIME_BITS
#define _TIME_BITS 64
#endif

#include "../system.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

wasi_errno ingot_posix_error(int code);

/* For a call that returns a negative number and sets errno. */
static inline wasi_errno posix_check(int64_t result) {
    return result < 0 ? ingot_posix_error(errno) : WASI_OK;
}

static inline int posix_fd(const sys_file *file) {
    return (int)file->handle;
}

static inline struct timespec posix_time(uint64_t nanoseconds) {
    return (struct timespec){.tv_sec = (time_t)(nanoseconds / WASI_SECOND),
                             .tv_nsec = (long)(nanoseconds % WASI_SECOND)};
}

/* WASI has no times before 1970. */
static inline uint64_t posix_nanoseconds(struct timespec time) {
    return time.tv_sec < 0 ? 0 : (uint64_t)time.tv_sec * WASI_SECOND + (uint64_t)time.tv_nsec;
}

/* Makes a file of the result of a call that opens one, and closes it on failure. */
wasi_errno ingot_posix_adopt(int fd, sys_file *file);

sys_status ingot_posix_status(const struct stat *status);
void ingot_posix_times(const sys_times *times, struct timespec converted[2]);

#endif
