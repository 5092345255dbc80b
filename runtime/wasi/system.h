/* What WASI needs of an operating system; posix/ and windows/ provide it. This layer knows nothing
 * of guests or rights.
 *
 * Confinement rests on one rule here: a `name` is a single component, never "..", looked up in an
 * open directory, and no function follows a link that it names. Times are in nanoseconds. */
#ifndef INGOT_WASI_SYSTEM_H
#define INGOT_WASI_SYSTEM_H

#include "preview1.h"

#include <stdbool.h>
#include <stddef.h>

#ifdef _WIN32
typedef void *sys_lock; /* an SRWLOCK */
typedef void *sys_thread_id;
#else
#include <pthread.h>
typedef pthread_mutex_t sys_lock;
typedef pthread_t sys_thread_id;
#endif

typedef intptr_t sys_handle;

typedef struct sys_file {
    sys_handle handle;
    void *listing; /* of a directory, once it has been read */
    uint8_t type;
    bool from_host; /* the host shares its position and its flags */
    bool borrowed;  /* and this is the host's own handle, which must stay open */
    bool seekable;
    _Atomic bool appends;
#ifdef _WIN32
    sys_lock position_lock;
#endif
} sys_file;

static inline bool sys_is_socket(const sys_file *file) {
    return file->type == WASI_TYPE_STREAM_SOCKET || file->type == WASI_TYPE_DATAGRAM_SOCKET;
}

/* Whether a transfer can wait for another party, and so for ever. */
static inline bool sys_may_block(const sys_file *file) {
    return file->type != WASI_TYPE_REGULAR_FILE && file->type != WASI_TYPE_DIRECTORY;
}

typedef struct sys_status {
    uint64_t device, inode, links, size, accessed, modified, changed;
    uint8_t type;
} sys_status;

typedef struct sys_times {
    uint64_t accessed, modified;
    uint32_t which; /* WASI_SET_* */
} sys_times;

/* What the host grants. */

wasi_errno ingot_sys_open_root(const char *path, sys_file *directory);
wasi_errno ingot_sys_borrow_stream(uint32_t number, sys_file *file);
wasi_errno ingot_sys_duplicate(sys_handle handle, sys_file *file);

/* Open files. */

void ingot_sys_close(sys_file *file);
wasi_errno ingot_sys_stat(const sys_file *file, sys_status *status);
wasi_errno ingot_sys_seek(const sys_file *file, int64_t distance, uint32_t whence,
                          uint64_t *offset);
wasi_errno ingot_sys_sync(const sys_file *file, bool data_only);
wasi_errno ingot_sys_advise(const sys_file *file, int64_t offset, int64_t size, uint32_t advice);
wasi_errno ingot_sys_allocate(const sys_file *file, int64_t offset, int64_t size);
wasi_errno ingot_sys_set_size(const sys_file *file, int64_t size);
wasi_errno ingot_sys_set_times(const sys_file *file, const sys_times *times);
wasi_errno ingot_sys_set_append(sys_file *file, bool appends);

typedef struct sys_entry {
    const char *name; /* NULL at the end; valid until the next read */
    uint64_t inode;
    uint8_t type;
} sys_entry;

wasi_errno ingot_sys_read_directory(sys_file *directory, bool rewind, sys_entry *entry);

/* Transfers. */

typedef struct sys_buffer {
    uint8_t *bytes;
    size_t size;
} sys_buffer;

enum { SYS_MAX_BUFFERS = 64, SYS_AT_POSITION = -1 };

typedef struct sys_transfer {
    const sys_buffer *buffers; /* none is empty, and the total is at most INT32_MAX */
    uint32_t count;
    int64_t offset; /* or SYS_AT_POSITION */
    bool writes;
    bool peeks;
    bool at_once;   /* give WASI_EAGAIN rather than wait */
    bool truncated; /* set if a datagram did not fit */
} sys_transfer;

/* Each moves some or all of the bytes. The first is for a file that may block, and can give
 * WASI_EAGAIN even without `at_once`. The second is for a regular file. It returns the count, or -1
 * with the reason in ingot_sys_last_error, so that it can end in a tail call. */
wasi_errno ingot_sys_transfer(const sys_file *file, sys_transfer *transfer, size_t *moved);
ptrdiff_t ingot_sys_transfer_regular(const sys_file *file, const sys_transfer *transfer);
wasi_errno ingot_sys_last_error(void);

/* Never waits. */
wasi_errno ingot_sys_accept(const sys_file *listener, sys_file *connection);
wasi_errno ingot_sys_shutdown(const sys_file *file, uint32_t directions);

typedef struct sys_watch {
    const sys_file *file; /* NULL to be passed over */
    bool writes;
    bool ready, hung_up; /* results */
} sys_watch;

#define SYS_FOREVER UINT64_MAX

/* Rounded up, and as many as the system's waits take. */
static inline int32_t sys_milliseconds(uint64_t timeout) {
    if (timeout / WASI_MILLISECOND >= INT32_MAX)
        return INT32_MAX;
    return (int32_t)((timeout + WASI_MILLISECOND - 1) / WASI_MILLISECOND);
}

/* Waits until a file is ready or the time has passed; it may return sooner. */
wasi_errno ingot_sys_poll(sys_watch *watches, size_t count, uint64_t timeout);

/* How many bytes a read would find; 0 if unknown. */
uint64_t ingot_sys_readable_size(const sys_file *file);

/* Names in a directory. */

typedef struct sys_open_mode {
    bool reads, writes;
    uint32_t how;   /* WASI_OPEN_* */
    uint32_t flags; /* WASI_FD_* */
} sys_open_mode;

/* Opens a directory only to look up names in it. */
wasi_errno ingot_sys_enter(sys_handle directory, const char *name, sys_handle *child);

/* The same through several names joined by "/", in one step that follows no link. Gives WASI_ENOSYS
 * where the system cannot promise that. */
wasi_errno ingot_sys_enter_path(sys_handle directory, const char *names, sys_handle *child);
void ingot_sys_leave(sys_handle directory);

/* Never waits, not even for the other end of a FIFO. */
wasi_errno ingot_sys_open(sys_handle directory, const char *name, const sys_open_mode *mode,
                          sys_file *file);
wasi_errno ingot_sys_stat_name(sys_handle directory, const char *name, sys_status *status);
wasi_errno ingot_sys_set_name_times(sys_handle directory, const char *name, const sys_times *times);
wasi_errno ingot_sys_make_directory(sys_handle directory, const char *name);
wasi_errno ingot_sys_remove(sys_handle directory, const char *name, bool is_directory);
wasi_errno ingot_sys_rename(sys_handle directory, const char *name, sys_handle new_directory,
                            const char *new_name);
wasi_errno ingot_sys_link(sys_handle directory, const char *name, sys_handle new_directory,
                          const char *new_name);
wasi_errno ingot_sys_make_symlink(sys_handle directory, const char *name, const char *target,
                                  bool to_directory);

/* Gives as much of the target as fits, with no NUL. An absolute one starts with "/". */
wasi_errno ingot_sys_read_symlink(sys_handle directory, const char *name, char *target,
                                  size_t capacity, size_t *size);

/* The process. */

wasi_errno ingot_sys_clock(uint32_t clock, uint64_t *time);
wasi_errno ingot_sys_clock_resolution(uint32_t clock, uint64_t *time);
wasi_errno ingot_sys_random(uint8_t *bytes, size_t size);
void ingot_sys_yield(void);

/* The process's arguments in UTF-8, given those that main received. They last as long as it does.
 * NULL if there is no memory. */
char **ingot_sys_arguments(int *count, char **arguments);

/* A copy of an environment variable in UTF-8, for free(); NULL if it is not set. */
char *ingot_sys_variable(const char *name);

void ingot_sys_lock_init(sys_lock *lock);
void ingot_sys_lock_destroy(sys_lock *lock);
void ingot_sys_lock(sys_lock *lock);
void ingot_sys_unlock(sys_lock *lock);

typedef struct sys_thread {
    void (*run)(struct sys_thread *);
    sys_thread_id id;
} sys_thread;

bool ingot_sys_start_thread(sys_thread *thread, size_t stack_size);
void ingot_sys_join_thread(sys_thread *thread);

#endif
