/* Open files and directories on POSIX. */
#include "posix.h"

#include <dirent.h>
#include <sys/socket.h>

#ifdef __APPLE__
#define st_atim st_atimespec
#define st_mtim st_mtimespec
#define st_ctim st_ctimespec
#endif

wasi_errno ingot_posix_error(int code) {
#define ERROR_ROW(name) name,
    static const uint16_t codes[] = {WASI_POSIX_ERRORS(ERROR_ROW)};
#undef ERROR_ROW
    for (size_t i = 0; i < sizeof codes / sizeof *codes; i++)
        if (codes[i] == code)
            return (wasi_errno)i + 1;
    return code == EOPNOTSUPP ? WASI_ENOTSUP : WASI_EIO;
}

static uint8_t type_of_mode(mode_t mode) {
    switch (mode & S_IFMT) {
    case S_IFBLK: return WASI_TYPE_BLOCK_DEVICE;
    case S_IFCHR: return WASI_TYPE_CHARACTER_DEVICE;
    case S_IFDIR: return WASI_TYPE_DIRECTORY;
    case S_IFREG: return WASI_TYPE_REGULAR_FILE;
    case S_IFSOCK: return WASI_TYPE_STREAM_SOCKET;
    case S_IFLNK: return WASI_TYPE_SYMBOLIC_LINK;
    default: return WASI_TYPE_UNKNOWN;
    }
}

sys_status ingot_posix_status(const struct stat *status) {
    return (sys_status){.device = (uint64_t)status->st_dev,
                        .inode = status->st_ino,
                        .links = status->st_nlink,
                        .size = (uint64_t)status->st_size,
                        .accessed = posix_nanoseconds(status->st_atim),
                        .modified = posix_nanoseconds(status->st_mtim),
                        .changed = posix_nanoseconds(status->st_ctim),
                        .type = type_of_mode(status->st_mode)};
}

static struct timespec time_to_set(uint64_t time, bool given, bool now) {
    if (given)
        return posix_time(time);
    return (struct timespec){.tv_nsec = now ? UTIME_NOW : UTIME_OMIT};
}

void ingot_posix_times(const sys_times *times, struct timespec converted[2]) {
    converted[0] = time_to_set(times->accessed, times->which & WASI_SET_ACCESSED,
                               times->which & WASI_SET_ACCESSED_NOW);
    converted[1] = time_to_set(times->modified, times->which & WASI_SET_MODIFIED,
                               times->which & WASI_SET_MODIFIED_NOW);
}

static int socket_option(int fd, int name) {
    int value = 0;
    socklen_t size = sizeof value;
    return getsockopt(fd, SOL_SOCKET, name, &value, &size) == 0 ? value : 0;
}

static wasi_errno describe(int fd, sys_file *file) {
    struct stat status;
    if (fstat(fd, &status) != 0)
        return ingot_posix_error(errno);
    *file = (sys_file){.handle = fd, .type = type_of_mode(status.st_mode)};
    if (sys_is_socket(file) && socket_option(fd, SO_TYPE) != SOCK_STREAM)
        file->type = WASI_TYPE_DATAGRAM_SOCKET;
    /* A guest takes a character device that cannot seek for a terminal. */
    file->seekable = S_ISREG(status.st_mode) || S_ISBLK(status.st_mode) ||
                     (S_ISCHR(status.st_mode) && !isatty(fd));
    return WASI_OK;
}

wasi_errno ingot_posix_adopt(int fd, sys_file *file) {
    if (fd < 0)
        return ingot_posix_error(errno);
    wasi_errno error = describe(fd, file);
    if (error)
        close(fd);
    return error;
}

static wasi_errno change_flag(int fd, int flag, bool set) {
    int flags = fcntl(fd, F_GETFL);
    return posix_check(flags < 0 ? flags : fcntl(fd, F_SETFL, set ? flags | flag : flags & ~flag));
}

static void mark_as_hosts(sys_file *file) {
    file->from_host = true;
    file->appends = file->seekable && (fcntl(posix_fd(file), F_GETFL) & O_APPEND);
}

wasi_errno ingot_sys_open_root(const char *path, sys_file *directory) {
    return ingot_posix_adopt(open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC), directory);
}

wasi_errno ingot_sys_borrow_stream(uint32_t number, sys_file *file) {
    wasi_errno error = describe((int)number, file);
    if (error)
        return error;
    mark_as_hosts(file);
    file->borrowed = true;
    return WASI_OK;
}

wasi_errno ingot_sys_duplicate(sys_handle handle, sys_file *file) {
    wasi_errno error = ingot_posix_adopt(fcntl((int)handle, F_DUPFD_CLOEXEC, 3), file);
    if (error)
        return error;
    mark_as_hosts(file);
    /* accept() has no flag that keeps one call from waiting. */
    if (sys_is_socket(file) && socket_option(posix_fd(file), SO_ACCEPTCONN))
        error = change_flag(posix_fd(file), O_NONBLOCK, true);
    if (error)
        ingot_sys_close(file);
    return error;
}

void ingot_sys_close(sys_file *file) {
    if (file->listing)
        closedir(file->listing);
    else if (!file->borrowed)
        close(posix_fd(file));
}

wasi_errno ingot_sys_stat(const sys_file *file, sys_status *status) {
    struct stat native;
    if (fstat(posix_fd(file), &native) != 0)
        return ingot_posix_error(errno);
    *status = ingot_posix_status(&native);
    status->type = file->type;
    return WASI_OK;
}

wasi_errno ingot_sys_seek(const sys_file *file, int64_t distance, uint32_t whence,
                          uint64_t *offset) {
    static const int origins[] = {SEEK_SET, SEEK_CUR, SEEK_END};
    off_t result = lseek(posix_fd(file), distance, origins[whence]);
    *offset = (uint64_t)result;
    return posix_check(result);
}

#ifdef __APPLE__

wasi_errno ingot_sys_sync(const sys_file *file, bool data_only) {
    (void)data_only;
    return posix_check(fsync(posix_fd(file)));
}

wasi_errno ingot_sys_advise(const sys_file *file, int64_t offset, int64_t size, uint32_t advice) {
    (void)file, (void)offset, (void)size, (void)advice;
    return WASI_OK;
}

wasi_errno ingot_sys_allocate(const sys_file *file, int64_t offset, int64_t size) {
    (void)file, (void)offset, (void)size;
    return WASI_ENOTSUP;
}

#else

wasi_errno ingot_sys_sync(const sys_file *file, bool data_only) {
    return posix_check(data_only ? fdatasync(posix_fd(file)) : fsync(posix_fd(file)));
}

wasi_errno ingot_sys_advise(const sys_file *file, int64_t offset, int64_t size, uint32_t advice) {
    static const int kinds[] = {POSIX_FADV_NORMAL,   POSIX_FADV_SEQUENTIAL, POSIX_FADV_RANDOM,
                                POSIX_FADV_WILLNEED, POSIX_FADV_DONTNEED,   POSIX_FADV_NOREUSE};
    int code = posix_fadvise(posix_fd(file), offset, size, kinds[advice]);
    return code ? ingot_posix_error(code) : WASI_OK;
}

wasi_errno ingot_sys_allocate(const sys_file *file, int64_t offset, int64_t size) {
    int code = posix_fallocate(posix_fd(file), offset, size);
    return code ? ingot_posix_error(code) : WASI_OK;
}

#endif

wasi_errno ingot_sys_set_size(const sys_file *file, int64_t size) {
    return posix_check(ftruncate(posix_fd(file), size));
}

wasi_errno ingot_sys_set_times(const sys_file *file, const sys_times *times) {
    struct timespec converted[2];
    ingot_posix_times(times, converted);
    return posix_check(futimens(posix_fd(file), converted));
}

wasi_errno ingot_sys_set_append(sys_file *file, bool appends) {
    wasi_errno error = change_flag(posix_fd(file), O_APPEND, appends);
    if (!error)
        file->appends = appends;
    return error;
}

wasi_errno ingot_sys_read_directory(sys_file *directory, bool rewind, sys_entry *entry) {
    if (!directory->listing)
        directory->listing = fdopendir(posix_fd(directory));
    else if (rewind)
        rewinddir(directory->listing);
    if (!directory->listing)
        return ingot_posix_error(errno);

    errno = 0;
    const struct dirent *found = readdir(directory->listing);
    if (!found) {
        entry->name = NULL;
        return errno ? ingot_posix_error(errno) : WASI_OK;
    }
    *entry = (sys_entry){found->d_name, found->d_ino, type_of_mode((mode_t)DTTOIF(found->d_type))};
    return WASI_OK;
}
