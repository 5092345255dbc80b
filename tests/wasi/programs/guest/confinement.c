/* No path leaves its directory. Beside the box stands "outside", which holds "secret"; the host
 * checks afterwards that it is untouched. */
#include "check.h"

/* Every call that takes a path, on one that leads outside. */
static void refuse_all(const char *path) {
    uint8_t target[8];
    __wasi_size_t size;
    FAILS(try_open(BOX, path, 0, READING), NOTCAPABLE);
    FAILS(try_open(BOX, path, CREATE | __WASI_OFLAGS_TRUNC, ALL_RIGHTS), NOTCAPABLE);
    FAILS(try_stat(path), NOTCAPABLE);
    FAILS(__wasi_path_filestat_set_times(BOX, FOLLOW, path, 0, 0, __WASI_FSTFLAGS_MTIM),
          NOTCAPABLE);
    FAILS(__wasi_path_create_directory(BOX, path), NOTCAPABLE);
    FAILS(__wasi_path_remove_directory(BOX, path), NOTCAPABLE);
    FAILS(__wasi_path_unlink_file(BOX, path), NOTCAPABLE);
    FAILS(__wasi_path_readlink(BOX, path, target, sizeof target, &size), NOTCAPABLE);
    FAILS(__wasi_path_symlink("file", BOX, path), NOTCAPABLE);
    FAILS(__wasi_path_rename(BOX, path, BOX, "taken"), NOTCAPABLE);
    FAILS(__wasi_path_rename(BOX, "file", BOX, path), NOTCAPABLE);
    FAILS(__wasi_path_link(BOX, 0, path, BOX, "taken"), NOTCAPABLE);
    FAILS(__wasi_path_link(BOX, 0, "file", BOX, path), NOTCAPABLE);
}

static void make_tree(void) {
    OK(__wasi_path_create_directory(BOX, "a"));
    OK(__wasi_path_create_directory(BOX, "a/b"));
    make_file("file", "inside");
}

TEST(dots) {
    make_tree();
    static const char *const paths[] = {"..",
                                        "../",
                                        "../outside/secret",
                                        "../box/file",
                                        "./../outside/new",
                                        "a/b/../../../outside/secret",
                                        "a//..//..",
                                        "/",
                                        "/box/file"};
    for (size_t i = 0; i < sizeof paths / sizeof *paths; i++)
        refuse_all(paths[i]);
    /* A directory that the guest opens is a root too. */
    __wasi_fd_t inner = open_at(BOX, "a", __WASI_OFLAGS_DIRECTORY, READING);
    FAILS(try_open(inner, "../file", 0, READING), NOTCAPABLE);
    FAILS(__wasi_path_rename(BOX, "a/..", BOX, "a/moved"), BUSY);
    FAILS(__wasi_path_remove_directory(BOX, "."), INVAL);
}

TEST(windows_names) {
    make_tree();
    static const char *const paths[] = {"..\\outside\\secret",
                                        "a\\..\\..\\outside\\secret",
                                        "C:",
                                        "file:stream",
                                        ".. /outside/secret",
                                        "...",
                                        "NUL",
                                        "con.txt",
                                        "a/COM1",
                                        "fil?",
                                        "\\??\\C:"};
    for (size_t i = 0; i < sizeof paths / sizeof *paths; i++)
        refuse_all(paths[i]);
}

/* The host has made "absolute", a link to the full path of "outside". */
TEST(links) {
    make_tree();
    OK(__wasi_path_symlink("../outside", BOX, "out"));
    OK(__wasi_path_symlink("../..", BOX, "a/b/top"));
    OK(__wasi_path_symlink("a/b/top/out", BOX, "chain"));
    static const char *const paths[] = {"out/secret", "out/new",      "absolute/secret",
                                        "a/b/top/..", "chain/secret", "a/b/top/../outside/secret",
                                        "out/."};
    for (size_t i = 0; i < sizeof paths / sizeof *paths; i++)
        refuse_all(paths[i]);
    CHECK(holds(BOX, "a/b/top/a/b/top/file", "inside"));
    FAILS(__wasi_path_symlink("/", BOX, "root"), NOTCAPABLE);

    /* A link that is the last name may be handled, but not followed. */
    OK(__wasi_path_symlink("../outside/secret", BOX, "last"));
    OK(__wasi_path_symlink("../outside/new", BOX, "dangling"));
    __wasi_filestat_t status;
    __wasi_fd_t fd;
    FAILS(try_open(BOX, "last", 0, READING), NOTCAPABLE);
    FAILS(try_open(BOX, "dangling", CREATE, ALL_RIGHTS), NOTCAPABLE);
    FAILS(try_open(BOX, "dangling", CREATE | __WASI_OFLAGS_EXCL, ALL_RIGHTS), EXIST);
    FAILS(__wasi_path_open(BOX, 0, "last", __WASI_OFLAGS_TRUNC, ALL_RIGHTS, 0, 0, &fd), LOOP);
    FAILS(__wasi_path_filestat_get(BOX, 0, "out/", &status), NOTCAPABLE);
    FAILS(__wasi_path_link(BOX, FOLLOW, "last", BOX, "copy"), NOTCAPABLE);
    FAILS(__wasi_path_remove_directory(BOX, "out/"), NOTDIR);
    OK(__wasi_path_filestat_set_times(BOX, 0, "last", 0, 0, __WASI_FSTFLAGS_MTIM));
    OK(__wasi_path_link(BOX, 0, "last", BOX, "copy"));
    OK(__wasi_path_filestat_get(BOX, 0, "copy", &status));
    EQUAL(status.filetype, __WASI_FILETYPE_SYMBOLIC_LINK);
    uint8_t target[5];
    __wasi_size_t size;
    OK(__wasi_path_readlink(BOX, "copy", target, sizeof target, &size));
    CHECK(size == 5 && memcmp(target, "../ou", 5) == 0);
    OK(__wasi_path_unlink_file(BOX, "last"));

    OK(__wasi_path_symlink("loop", BOX, "loop"));
    FAILS(try_stat("loop"), LOOP);
    OK(__wasi_path_symlink("inner", BOX, "to-create"));
    make_file("to-create", "through");
    CHECK(holds(BOX, "inner", "through"));
}

/* Links whose text sends a walk up and down a deep tree must not keep the host busy. */
TEST(long_walks) {
    static char path[4096], target[2048];
    char *end = path;
    for (int depth = 0; depth < 200; depth++) {
        end = stpcpy(end, "d/");
        OK(__wasi_path_create_directory(BOX, path));
    }
    OK(try_stat(path));
    char *target_end = target;
    for (int i = 0; i < 400; i++)
        target_end = stpcpy(target_end, "../d/");
    stpcpy(target_end, ".");
    stpcpy(end, "l");
    OK(__wasi_path_symlink(target, BOX, path));
    stpcpy(end, "l/l/l");
    FAILS(try_stat(path), LOOP);
}

/* The host is meanwhile moving "a/b" in and out, and swapping "c" with a link that leads out. */
TEST(races) {
    static const char *const paths[] = {"a/b/../secret", "a/b/../../a/secret", "c/secret",
                                        "a/../c/./secret", "d/c/secret"};
    for (size_t i = 0; i < 3000; i++) {
        __wasi_fd_t fd;
        if (i % 25 == 0)
            OK(__wasi_sched_yield()); /* so that the two take turns even on one core */
        if (__wasi_path_open(BOX, FOLLOW, paths[i % 5], 0, READING, 0, 0, &fd))
            continue;
        CHECK(reads(fd, "decoy"));
        OK(__wasi_fd_close(fd));
    }
}

TEST(read_only) {
    CHECK(holds(READ_ONLY, "secret", "secret"));
    make_file("file", "");
    __wasi_fd_t again = open_at(READ_ONLY, ".", __WASI_OFLAGS_DIRECTORY, READING);
    const __wasi_fd_t directories[] = {READ_ONLY, again};
    for (size_t i = 0; i < 2; i++) {
        __wasi_fd_t fd = directories[i];
        FAILS(try_open(fd, "secret", 0, ALL_RIGHTS), ROFS);
        FAILS(try_open(fd, "secret", 0, __WASI_RIGHTS_FD_FILESTAT_SET_SIZE), ROFS);
        FAILS(try_open(fd, "secret", __WASI_OFLAGS_TRUNC, READING), ROFS);
        FAILS(try_open(fd, "new", CREATE, READING), ROFS);
        FAILS(__wasi_path_create_directory(fd, "new"), ROFS);
        FAILS(__wasi_path_remove_directory(fd, "secret"), ROFS);
        FAILS(__wasi_path_unlink_file(fd, "secret"), ROFS);
        FAILS(__wasi_path_symlink("secret", fd, "new"), ROFS);
        FAILS(__wasi_path_rename(fd, "secret", BOX, "new"), ROFS);
        FAILS(__wasi_path_rename(BOX, "file", fd, "secret"), ROFS);
        FAILS(__wasi_path_link(fd, 0, "secret", BOX, "new"), ROFS);
        FAILS(__wasi_path_link(BOX, 0, "file", fd, "new"), ROFS);
        FAILS(__wasi_path_filestat_set_times(fd, 0, "secret", 0, 0, __WASI_FSTFLAGS_MTIM), ROFS);
        FAILS(__wasi_fd_filestat_set_times(fd, 0, 0, __WASI_FSTFLAGS_MTIM), ROFS);
        __wasi_fd_t file = open_at(fd, "secret", 0, READING);
        FAILS(__wasi_fd_filestat_set_times(file, 0, 0, __WASI_FSTFLAGS_MTIM), ROFS);
        FAILS(__wasi_fd_filestat_set_size(file, 0), NOTCAPABLE);
    }
}

/* Each pointer in turn crosses the end of memory, and a call that fails so has no effect. */
TEST(bad_pointers) {
    void *edge = (void *)(__builtin_wasm_memory_size(0) * 65536 - 1);
    __wasi_size_t size;
    __wasi_fd_t fd = open_at(BOX, "file", CREATE, ALL_RIGHTS);
    uint8_t bytes[64];
    const __wasi_ciovec_t good = {bytes, 2}, bad[] = {good, {edge, 2}}, wraps = {bytes, UINT32_MAX};
    FAILS(__wasi_fd_write(fd, edge, 1, &size), FAULT);
    FAILS(__wasi_fd_write(fd, bad, 2, &size), FAULT);
    FAILS(__wasi_fd_write(fd, &wraps, 1, &size), FAULT);
    FAILS(__wasi_fd_write(fd, &good, 1, edge), FAULT);
    FAILS(__wasi_fd_write(fd, &good, 1U << 29, &size), INVAL);
    FAILS(__wasi_fd_read(fd, &(__wasi_iovec_t){edge, 2}, 1, &size), FAULT);
    CHECK(holds(BOX, "file", ""));
    FAILS(__wasi_path_open(BOX, 0, "new", CREATE, ALL_RIGHTS, 0, 0, edge), FAULT);
    FAILS(try_stat("new"), NOENT);
    FAILS(__wasi_args_sizes_get(edge, &size), FAULT);
    FAILS(__wasi_args_get(edge, bytes), FAULT);
    FAILS(__wasi_environ_get((uint8_t **)bytes, edge), FAULT);
    FAILS(__wasi_clock_time_get(__WASI_CLOCKID_REALTIME, 0, edge), FAULT);
    FAILS(__wasi_random_get(edge, 2), FAULT);
    FAILS(__wasi_fd_fdstat_get(fd, edge), FAULT);
    FAILS(__wasi_fd_filestat_get(fd, edge), FAULT);
    FAILS(__wasi_fd_tell(fd, edge), FAULT);
    FAILS(__wasi_fd_prestat_get(BOX, edge), FAULT);
    FAILS(__wasi_fd_prestat_dir_name(BOX, edge, 4), FAULT);
    FAILS(__wasi_fd_readdir(BOX, edge, 64, 0, &size), FAULT);
    FAILS(__wasi_path_filestat_get(BOX, 0, "file", edge), FAULT);
    FAILS(__wasi_path_readlink(BOX, "file", edge, 2, &size), FAULT);
    FAILS(__wasi_poll_oneoff(edge, (__wasi_event_t *)bytes, 1, &size), FAULT);
    FAILS(__wasi_poll_oneoff((__wasi_subscription_t *)bytes, edge, 1, &size), FAULT);
    FAILS(__wasi_sock_accept(fd, 0, edge), FAULT);
}
