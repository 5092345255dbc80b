/* Files, directories and descriptors. */
#include "check.h"

#include <stdlib.h>

static __wasi_filesize_t position(__wasi_fd_t fd) {
    __wasi_filesize_t offset;
    OK(__wasi_fd_tell(fd, &offset));
    return offset;
}

static __wasi_filestat_t status_of(__wasi_fd_t fd) {
    __wasi_filestat_t status;
    OK(__wasi_fd_filestat_get(fd, &status));
    return status;
}

TEST(transfers) {
    __wasi_fd_t fd = open_at(BOX, "caf\xC3\xA9 file", CREATE, ALL_RIGHTS);
    const __wasi_ciovec_t parts[] = {
        {(const uint8_t *)"one\r\n", 5}, {NULL, 0}, {(const uint8_t *)"two\n", 4}};
    __wasi_size_t size;
    __wasi_filesize_t offset;
    OK(__wasi_fd_write(fd, parts, 3, &size));
    EQUAL(size, 9);
    OK(__wasi_fd_pwrite(fd, &parts[2], 1, 1, &size));
    EQUAL(position(fd), 9);

    uint8_t first[3], second[16];
    const __wasi_iovec_t halves[] = {{first, sizeof first}, {second, sizeof second}};
    OK(__wasi_fd_pread(fd, halves, 2, 2, &size));
    CHECK(size == 7 && memcmp(first, "wo\n", 3) == 0 && memcmp(second, "two\n", 4) == 0);
    CHECK(reads(fd, ""));
    OK(__wasi_fd_seek(fd, -3, __WASI_WHENCE_END, &offset));
    CHECK(offset == 6 && reads(fd, "wo\n"));
    FAILS(__wasi_fd_seek(fd, -1, __WASI_WHENCE_SET, &offset), INVAL);
    FAILS(__wasi_fd_seek(fd, 0, 3, &offset), INVAL);
    FAILS(__wasi_fd_pread(fd, halves, 2, UINT64_MAX, &size), INVAL);

    /* More vectors than one transfer takes give a short count. */
    __wasi_ciovec_t many[100];
    for (size_t i = 0; i < 100; i++)
        many[i] = parts[2];
    OK(__wasi_fd_write(fd, many, 100, &size));
    CHECK(size > 0 && position(fd) == 9 + size);
    OK(__wasi_fd_sync(fd));
    OK(__wasi_fd_datasync(fd));
    OK(__wasi_fd_advise(fd, 0, 9, __WASI_ADVICE_SEQUENTIAL));
    FAILS(__wasi_fd_advise(fd, 0, 9, 6), INVAL);

    const __wasi_filesize_t far = UINT64_C(5) << 30;
    OK(__wasi_fd_seek(fd, (__wasi_filedelta_t)far, __WASI_WHENCE_SET, &offset));
    CHECK(offset == far && reads(fd, ""));
    OK(__wasi_fd_pread(fd, halves, 2, UINT64_C(1) << 32, &size));
    EQUAL(size, 0);
}

TEST(appending) {
    make_file("log", "a");
    __wasi_fd_t fd;
    __wasi_filesize_t offset;
    OK(__wasi_path_open(BOX, 0, "log", 0, ALL_RIGHTS, 0, __WASI_FDFLAGS_APPEND, &fd));
    OK(try_write(fd, "b"));
    OK(__wasi_fd_fdstat_set_flags(fd, 0));
    OK(__wasi_fd_seek(fd, 0, __WASI_WHENCE_SET, &offset));
    OK(try_write(fd, "A"));
    OK(__wasi_fd_fdstat_set_flags(fd, __WASI_FDFLAGS_APPEND));
    OK(try_write(fd, "c"));
    CHECK(holds(BOX, "log", "Abc"));
    FAILS(__wasi_fd_fdstat_set_flags(fd, __WASI_FDFLAGS_SYNC), NOTSUP);
    FAILS(try_open(BOX, "log", CREATE | __WASI_OFLAGS_EXCL, ALL_RIGHTS), EXIST);
    make_file("log", "x");
    CHECK(holds(BOX, "log", "x"));
}

TEST(sizes_and_times) {
    const __wasi_timestamp_t early = UINT64_C(1000000000123456700),
                             late = UINT64_C(2000000000) * 1000000000;
    __wasi_fd_t fd = open_at(BOX, "file", CREATE, ALL_RIGHTS);
    OK(__wasi_fd_allocate(fd, 90, 10));
    OK(__wasi_fd_allocate(fd, 0, 10));
    EQUAL(status_of(fd).size, 100);
    OK(__wasi_fd_filestat_set_size(fd, 7));
    OK(__wasi_fd_filestat_set_times(fd, late, early, __WASI_FSTFLAGS_ATIM | __WASI_FSTFLAGS_MTIM));
    __wasi_filestat_t status = status_of(fd);
    CHECK(status.size == 7 && status.nlink == 1 && status.filetype == __WASI_FILETYPE_REGULAR_FILE);
    CHECK(status.atim == late && status.mtim == early);

    __wasi_fd_t reader = open_at(BOX, "file", 0, READING);
    OK(__wasi_fd_filestat_set_times(reader, 0, late, __WASI_FSTFLAGS_MTIM));
    EQUAL(status_of(fd).mtim, late);
    __wasi_timestamp_t before = now(__WASI_CLOCKID_REALTIME) - 1000000000;
    OK(__wasi_path_filestat_set_times(BOX, 0, "file", 0, 0, __WASI_FSTFLAGS_MTIM_NOW));
    __wasi_filestat_t by_name;
    OK(__wasi_path_filestat_get(BOX, 0, "file", &by_name));
    CHECK(by_name.ino == status.ino && by_name.dev == status.dev && by_name.atim == late);
    CHECK(by_name.mtim >= before && by_name.mtim <= now(__WASI_CLOCKID_REALTIME));
    FAILS(__wasi_fd_filestat_set_times(fd, 0, 0, __WASI_FSTFLAGS_ATIM | __WASI_FSTFLAGS_ATIM_NOW),
          INVAL);
}

TEST(names) {
    OK(__wasi_path_create_directory(BOX, "dir/"));
    FAILS(__wasi_path_create_directory(BOX, "dir"), EXIST);
    FAILS(__wasi_path_create_directory(BOX, "none/dir"), NOENT);
    make_file("dir/file", "text");
    FAILS(try_stat("dir/file/"), NOTDIR);
    FAILS(try_stat("dir/file/../file"), NOTDIR);
    FAILS(try_stat("none/../dir"), NOENT);
    FAILS(try_stat(""), NOENT);
    CHECK(holds(BOX, "./dir//..//dir/./file", "text"));
    FAILS(try_open(BOX, "dir", 0, ALL_RIGHTS), ISDIR);
    FAILS(try_open(BOX, "dir/file", __WASI_OFLAGS_DIRECTORY, READING), NOTDIR);

    OK(__wasi_path_link(BOX, 0, "dir/file", BOX, "twin"));
    FAILS(__wasi_path_link(BOX, 0, "dir/file", BOX, "twin"), EXIST);
    make_file("other", "replaced");
    OK(__wasi_path_rename(BOX, "twin", BOX, "other"));
    CHECK(holds(BOX, "other", "text"));
    FAILS(try_stat("twin"), NOENT);
    FAILS(__wasi_path_rename(BOX, "other", BOX, "new/"), NOTDIR);
    FAILS(__wasi_path_rename(BOX, "other", BOX, "dir"), ISDIR);
    OK(__wasi_path_create_directory(BOX, "empty"));
    FAILS(__wasi_path_rename(BOX, "empty", BOX, "dir"), NOTEMPTY);
    OK(__wasi_path_rename(BOX, "dir", BOX, "empty/"));

    FAILS(__wasi_path_remove_directory(BOX, "empty"), NOTEMPTY);
    FAILS(__wasi_path_remove_directory(BOX, "other"), NOTDIR);
    FAILS(__wasi_path_unlink_file(BOX, "empty"), ISDIR);
    OK(__wasi_path_unlink_file(BOX, "empty/file"));
    FAILS(__wasi_path_remove_directory(BOX, "empty/."), INVAL);
    OK(__wasi_path_remove_directory(BOX, "empty"));
    FAILS(try_stat("empty"), NOENT);

    static char long_path[5000];
    memset(long_path, 'x', 1000);
    FAILS(try_stat(long_path), NAMETOOLONG);
    memset(long_path, '/', sizeof long_path - 1);
    FAILS(try_stat(long_path), NAMETOOLONG);
}

enum { FILES = 100 };

/* Returns the numbers in the names, summed, and removes each file as it goes if asked. */
static int list(__wasi_fd_t fd, __wasi_dircookie_t cookie, __wasi_size_t room, bool removes) {
    int sum = 0;
    for (__wasi_size_t size = room; size == room;) {
        uint8_t buffer[4096];
        OK(__wasi_fd_readdir(fd, buffer, room, cookie, &size));
        __wasi_dirent_t entry;
        for (size_t at = 0; at + sizeof entry <= size; at += entry.d_namlen) {
            memcpy(&entry, buffer + at, sizeof entry);
            at += sizeof entry;
            if (at + entry.d_namlen > size)
                break;
            char name[16] = {0};
            memcpy(name, buffer + at, entry.d_namlen);
            EQUAL(entry.d_type,
                  name[0] == '.' ? __WASI_FILETYPE_DIRECTORY : __WASI_FILETYPE_REGULAR_FILE);
            sum += (int)strtol(name, NULL, 10);
            cookie = entry.d_next;
            if (removes && name[0] != '.')
                OK(__wasi_path_unlink_file(fd, name));
        }
    }
    return sum;
}

TEST(listing) {
    OK(__wasi_path_create_directory(BOX, "dir"));
    for (int i = 1; i <= FILES; i++) {
        char name[16];
        (void)snprintf(name, sizeof name, "dir/%d", i);
        make_file(name, "");
    }
    __wasi_fd_t fd = open_at(BOX, "dir", __WASI_OFLAGS_DIRECTORY, READING);
    const int total = FILES * (FILES + 1) / 2;
    for (__wasi_size_t room = 27; room < 4096; room *= 3)
        EQUAL(list(fd, 0, room, false), total);
    int tail = list(fd, 50, 4096, false);
    CHECK(tail > 0 && tail < total && list(fd, 50, 40, false) == tail);
    EQUAL(list(fd, 1000, 64, false), 0);
    EQUAL(list(fd, 0, 64, true), total);
    EQUAL(list(fd, 0, 64, false), 0);
    make_file("dir/500", "");
    EQUAL(list(fd, 0, 64, false), 500);
}

TEST(descriptors) {
    __wasi_prestat_t preopen;
    uint8_t name[4];
    OK(__wasi_fd_prestat_get(BOX, &preopen));
    OK(__wasi_fd_prestat_dir_name(BOX, name, 4));
    CHECK(preopen.u.dir.pr_name_len == 4 && memcmp(name, "/box", 4) == 0);
    FAILS(__wasi_fd_prestat_dir_name(BOX, name, 3), NAMETOOLONG);
    FAILS(__wasi_fd_prestat_get(1, &preopen), BADF);

    make_file("a", "a");
    make_file("b", "b");
    __wasi_fd_t a = open_at(BOX, "a", 0, ALL_RIGHTS), b = open_at(BOX, "b", 0, READING);
    CHECK(a == READ_ONLY + 1 && b == a + 1);
    FAILS(try_write(b, "x"), BADF);
    FAILS(try_read(BOX), ISDIR);
    FAILS(try_open(a, "b", 0, READING), NOTDIR);
    FAILS(__wasi_fd_renumber(a, 99), BADF);
    OK(__wasi_fd_renumber(a, a));
    OK(__wasi_fd_renumber(a, b));
    CHECK(reads(b, "a"));
    FAILS(__wasi_fd_close(a), BADF);
    FAILS(__wasi_fd_close(-1), BADF);
    EQUAL(open_at(BOX, "b", 0, READING), a);

    OK(__wasi_fd_fdstat_set_rights(b, __WASI_RIGHTS_FD_TELL, 0));
    FAILS(__wasi_fd_fdstat_set_rights(b, __WASI_RIGHTS_FD_READ, 0), NOTCAPABLE);
    FAILS(try_read(b), BADF);
    FAILS(__wasi_fd_filestat_set_size(b, 0), NOTCAPABLE);
    EQUAL(position(b), 1);
    OK(__wasi_fd_fdstat_set_rights(BOX, __WASI_RIGHTS_PATH_OPEN, __WASI_RIGHTS_FD_READ));
    FAILS(try_open(BOX, "a", 0, ALL_RIGHTS), NOTCAPABLE);
    FAILS(try_open(BOX, "c", CREATE, READING), NOTCAPABLE);
    CHECK(holds(BOX, "a", "a"));
}

/* The host allows eight. */
TEST(open_file_limit) {
    for (int i = READ_ONLY + 1; i < 8; i++)
        open_at(BOX, "file", CREATE, ALL_RIGHTS);
    FAILS(try_open(BOX, "another", CREATE, ALL_RIGHTS), MFILE);
    FAILS(try_stat("another"), NOENT);
    OK(__wasi_fd_close(7));
    OK(try_open(BOX, "another", CREATE, ALL_RIGHTS));
}

/* The host fails one allocation. Any call may report that, and none may do worse. */
TEST(short_of_memory) {
    __wasi_fd_t fd;
    __wasi_size_t count;
    for (int i = 0; i < 6; i++) {
        __wasi_errno_t error = __wasi_path_open(BOX, 0, "file", CREATE, ALL_RIGHTS, 0, 0, &fd);
        CHECK(!error || error == __WASI_ERRNO_NOMEM);
    }
    __wasi_errno_t error = __wasi_path_rename(BOX, "none", BOX, "other");
    CHECK(error == __WASI_ERRNO_NOENT || error == __WASI_ERRNO_NOMEM);
    error = __wasi_path_symlink("file", BOX, "file");
    CHECK(error == __WASI_ERRNO_EXIST || error == __WASI_ERRNO_NOMEM);
    error = __wasi_poll_oneoff(&(__wasi_subscription_t){0}, &(__wasi_event_t){0}, 1, &count);
    CHECK(!error || error == __WASI_ERRNO_NOMEM);
}
