/* The WASI functions that the runtime provides. The compiler checks an import against its row and
 * links it to the C function ingot_wasi_NAME, which takes the instance first.
 *
 * A row is X(name, result, parameters). A result is I32 or VOID, and a parameter is P(I32, name) or
 * P(I64, name). None of these functions unwinds: one that ends the guest sets `pending`. */
#ifndef INGOT_ABI_WASI_H
#define INGOT_ABI_WASI_H

#include <stdint.h>

/* Each of INGOT_WASI_CALLS is imported from this module under its own name. */
#define INGOT_WASI_MODULE "wasi_snapshot_preview1"

/* The import that is the one row of INGOT_WASI_THREAD_CALLS. */
#define INGOT_WASI_THREADS_MODULE "wasi"
#define INGOT_WASI_THREAD_SPAWN "thread-spawn"

/* clang-format off */

/* The calls that work without an operating system. */
#define INGOT_WASI_BASIC_CALLS(X, P) \
    X(args_get, I32, P(I32, pointers) P(I32, buffer)) \
    X(args_sizes_get, I32, P(I32, count_out) P(I32, size_out)) \
    X(environ_get, I32, P(I32, pointers) P(I32, buffer)) \
    X(environ_sizes_get, I32, P(I32, count_out) P(I32, size_out)) \
    X(clock_res_get, I32, P(I32, clock) P(I32, time_out)) \
    X(clock_time_get, I32, P(I32, clock) P(I64, precision) P(I32, time_out)) \
    X(fd_fdstat_get, I32, P(I32, fd) P(I32, status_out)) \
    X(fd_prestat_get, I32, P(I32, fd) P(I32, status_out)) \
    X(fd_read, I32, P(I32, fd) P(I32, vectors) P(I32, count) P(I32, size_out)) \
    X(fd_write, I32, P(I32, fd) P(I32, vectors) P(I32, count) P(I32, size_out)) \
    X(proc_exit, VOID, P(I32, code)) \
    X(random_get, I32, P(I32, buffer) P(I32, size)) \
    X(sched_yield, I32, )

#define INGOT_WASI_HOSTED_CALLS(X, P) \
    X(fd_advise, I32, P(I32, fd) P(I64, offset) P(I64, size) P(I32, advice)) \
    X(fd_allocate, I32, P(I32, fd) P(I64, offset) P(I64, size)) \
    X(fd_close, I32, P(I32, fd)) \
    X(fd_datasync, I32, P(I32, fd)) \
    X(fd_fdstat_set_flags, I32, P(I32, fd) P(I32, flags)) \
    X(fd_fdstat_set_rights, I32, P(I32, fd) P(I64, rights) P(I64, inherited)) \
    X(fd_filestat_get, I32, P(I32, fd) P(I32, status_out)) \
    X(fd_filestat_set_size, I32, P(I32, fd) P(I64, size)) \
    X(fd_filestat_set_times, I32, P(I32, fd) P(I64, accessed) P(I64, modified) P(I32, which)) \
    X(fd_pread, I32, P(I32, fd) P(I32, vectors) P(I32, count) P(I64, offset) P(I32, size_out)) \
    X(fd_prestat_dir_name, I32, P(I32, fd) P(I32, buffer) P(I32, size)) \
    X(fd_pwrite, I32, P(I32, fd) P(I32, vectors) P(I32, count) P(I64, offset) P(I32, size_out)) \
    X(fd_readdir, I32, P(I32, fd) P(I32, buffer) P(I32, size) P(I64, cookie) P(I32, size_out)) \
    X(fd_renumber, I32, P(I32, fd) P(I32, to)) \
    X(fd_seek, I32, P(I32, fd) P(I64, distance) P(I32, whence) P(I32, offset_out)) \
    X(fd_sync, I32, P(I32, fd)) \
    X(fd_tell, I32, P(I32, fd) P(I32, offset_out)) \
    X(path_create_directory, I32, P(I32, fd) P(I32, path) P(I32, path_size)) \
    X(path_filestat_get, I32, P(I32, fd) P(I32, lookup) P(I32, path) P(I32, path_size) \
                              P(I32, status_out)) \
    X(path_filestat_set_times, I32, P(I32, fd) P(I32, lookup) P(I32, path) P(I32, path_size) \
                                    P(I64, accessed) P(I64, modified) P(I32, which)) \
    X(path_link, I32, P(I32, fd) P(I32, lookup) P(I32, path) P(I32, path_size) \
                      P(I32, new_fd) P(I32, new_path) P(I32, new_path_size)) \
    X(path_open, I32, P(I32, fd) P(I32, lookup) P(I32, path) P(I32, path_size) P(I32, how) \
                      P(I64, rights) P(I64, inherited) P(I32, flags) P(I32, fd_out)) \
    X(path_readlink, I32, P(I32, fd) P(I32, path) P(I32, path_size) P(I32, buffer) P(I32, size) \
                          P(I32, size_out)) \
    X(path_remove_directory, I32, P(I32, fd) P(I32, path) P(I32, path_size)) \
    X(path_rename, I32, P(I32, fd) P(I32, path) P(I32, path_size) \
                        P(I32, new_fd) P(I32, new_path) P(I32, new_path_size)) \
    X(path_symlink, I32, P(I32, target) P(I32, target_size) \
                         P(I32, fd) P(I32, path) P(I32, path_size)) \
    X(path_unlink_file, I32, P(I32, fd) P(I32, path) P(I32, path_size)) \
    X(poll_oneoff, I32, P(I32, subscriptions) P(I32, events) P(I32, count) P(I32, count_out)) \
    X(proc_raise, I32, P(I32, number)) \
    X(sock_accept, I32, P(I32, fd) P(I32, flags) P(I32, fd_out)) \
    X(sock_recv, I32, P(I32, fd) P(I32, vectors) P(I32, count) P(I32, flags) P(I32, size_out) \
                      P(I32, flags_out)) \
    X(sock_send, I32, P(I32, fd) P(I32, vectors) P(I32, count) P(I32, flags) P(I32, size_out)) \
    X(sock_shutdown, I32, P(I32, fd) P(I32, directions))

#define INGOT_WASI_THREAD_CALLS(X, P) X(thread_spawn, I32, P(I32, argument))

/* clang-format on */

#define INGOT_WASI_CALLS(X, P) INGOT_WASI_BASIC_CALLS(X, P) INGOT_WASI_HOSTED_CALLS(X, P)

#define INGOT_WASI_TYPE_VOID void
#define INGOT_WASI_TYPE_I32 int32_t
#define INGOT_WASI_TYPE_I64 int64_t
#define INGOT_WASI_PARAMETER(type, name) , INGOT_WASI_TYPE_##type name
#define INGOT_WASI_DECLARE(name, result, parameters) \
    INGOT_WASI_TYPE_##result ingot_wasi_##name(struct ingot_instance *instance parameters);

#ifdef __cplusplus
extern "C" {
#endif

struct ingot_instance;
INGOT_WASI_CALLS(INGOT_WASI_DECLARE, INGOT_WASI_PARAMETER)
INGOT_WASI_THREAD_CALLS(INGOT_WASI_DECLARE, INGOT_WASI_PARAMETER)

#ifdef __cplusplus
}
#endif

#endif
