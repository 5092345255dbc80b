/* Names in a directory on POSIX. Every call here is one that does not follow a final link, or is
 * told not to. */
#include "posix.h"

#include <stdio.h>

#ifdef __linux__
#include <sys/syscall.h>
#endif

/* Passing through a directory needs no permission to list it. */
#if defined(O_PATH)
#define ENTER_FLAGS (O_PATH | O_DIRECTORY | O_CLOEXEC)
#elif defined(O_SEARCH)
#define ENTER_FLAGS (O_SEARCH | O_DIRECTORY | O_CLOEXEC)
#else
#define ENTER_FLAGS (O_RDONLY | O_DIRECTORY | O_CLOEXEC)
#endif

wasi_errno ingot_sys_enter(sys_handle directory, const char *name, sys_handle *child) {
    *child = openat((int)directory, name, ENTER_FLAGS | O_NOFOLLOW);
    return posix_check(*child);
}

wasi_errno ingot_sys_enter_path(sys_handle directory, const char *names, sys_handle *child) {
    /* Android's system call filter kills a process that tries openat2. */
#if defined(SYS_openat2) && !defined(__ANDROID__)
    /* From <linux/openat2.h>, which a musl toolchain lacks. */
    enum { RESOLVE_NO_SYMLINKS = 0x04, RESOLVE_BENEATH = 0x08 };
    const struct {
        uint64_t flags, mode, resolve;
    } how = {ENTER_FLAGS, 0, RESOLVE_NO_SYMLINKS | RESOLVE_BENEATH};
    *child = syscall(SYS_openat2, (int)directory, names, &how, sizeof how);
    return posix_check(*child);
#else
    (void)directory, (void)names, (void)child;
    return WASI_ENOSYS;
#endif
}

void ingot_sys_leave(sys_handle directory) {
    close((int)directory);
}

static int open_flags(const sys_open_mode *mode) {
    int flags = O_NOFOLLOW | O_CLOEXEC | O_NOCTTY | O_NONBLOCK;
    if (mode->writes)
        flags |= mode->reads ? O_RDWR : O_WRONLY;
    flags |= mode->how & WASI_OPEN_CREATE ? O_CREAT : 0;
    flags |= mode->how & WASI_OPEN_DIRECTORY ? O_DIRECTORY : 0;
    flags |= mode->how & WASI_OPEN_EXCLUSIVE ? O_EXCL : 0;
    flags |= mode->how & WASI_OPEN_TRUNCATE ? O_TRUNC : 0;
    flags |= mode->flags & WASI_FD_APPEND ? O_APPEND : 0;
    flags |= mode->flags & WASI_FD_DSYNC ? O_DSYNC : 0;
    flags |= mode->flags & (WASI_FD_SYNC | WASI_FD_RSYNC) ? O_SYNC : 0;
    return flags;
}

wasi_errno ingot_sys_open(sys_handle directory, const char *name, const sys_open_mode *mode,
                          sys_file *file) {
    wasi_errno error =
        ingot_posix_adopt(openat((int)directory, name, open_flags(mode), 0666), file);
    file->appends = mode->flags & WASI_FD_APPEND;
    return error;
}

wasi_errno ingot_sys_stat_name(sys_handle directory, const char *name, sys_status *status) {
    struct stat native;
    if (fstatat((int)directory, name, &native, AT_SYMLINK_NOFOLLOW) != 0)
        return ingot_posix_error(errno);
    *status = ingot_posix_status(&native);
    return WASI_OK;
}

wasi_errno ingot_sys_set_name_times(sys_handle directory, const char *name,
                                    const sys_times *times) {
    struct timespec converted[2];
    ingot_posix_times(times, converted);
    return posix_check(utimensat((int)directory, name, converted, AT_SYMLINK_NOFOLLOW));
}

wasi_errno ingot_sys_make_directory(sys_handle directory, const char *name) {
    return posix_check(mkdirat((int)directory, name, 0777));
}

wasi_errno ingot_sys_remove(sys_handle directory, const char *name, bool is_directory) {
    return posix_check(unlinkat((int)directory, name, is_directory ? AT_REMOVEDIR : 0));
}

wasi_errno ingot_sys_rename(sys_handle directory, const char *name, sys_handle new_directory,
                            const char *new_name) {
    return posix_check(renameat((int)directory, name, (int)new_directory, new_name));
}

wasi_errno ingot_sys_link(sys_handle directory, const char *name, sys_handle new_directory,
                          const char *new_name) {
    return posix_check(linkat((int)directory, name, (int)new_directory, new_name, 0));
}

wasi_errno ingot_sys_make_symlink(sys_handle directory, const char *name, const char *target,
                                  bool to_directory) {
    (void)to_directory;
    return posix_check(symlinkat(target, (int)directory, name));
}

wasi_errno ingot_sys_read_symlink(sys_handle directory, const char *name, char *target,
                                  size_t capacity, size_t *size) {
    ssize_t result = readlinkat((int)directory, name, target, capacity);
    *size = (size_t)result;
    return posix_check(result);
}
