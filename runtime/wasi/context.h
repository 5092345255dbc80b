/* The state behind an ingot_wasi, and what the files of the hosted WASI share. Every thread of a
 * guest uses the one context. An instance may have none, so `ingot_instance_wasi` can be NULL. */
#ifndef INGOT_WASI_CONTEXT_H
#define INGOT_WASI_CONTEXT_H

#include "guest.h"
#include "system.h"

#include <ingot/backtrace.h>
#include <ingot/wasi.h>

#include <stdatomic.h>

/* An open descriptor. It lives until it has left the table and the last call using it returns. */
typedef struct wasi_fd {
    sys_file file;
    const ingot_wasi_stream *stream; /* set in place of `file` for a null or a callback stream */
    ingot_wasi *owner;               /* NULL for the streams of an instance with no context */
    const char *preopened_as;
    _Atomic wasi_rights rights, inherited;
    _Atomic uint32_t flags;
    uint32_t users; /* under the owner's lock */
    bool read_only;

    sys_lock lock;   /* for what follows, and for steps that must not interleave */
    uint64_t cookie; /* of the directory entry that comes next */
    sys_entry held;  /* that entry, if it has been read but has not reached the guest whole */
} wasi_fd;

/* Strings that stand one after another, each with its NUL. */
typedef struct wasi_strings {
    char *bytes;
    uint32_t size, count;
} wasi_strings;

typedef struct wasi_thread wasi_thread;

/* An instance that can spawn threads, and those threads; see threads.c. */
typedef struct wasi_crew {
    ingot_instance *_Atomic leader;
    _Atomic bool lacks_memory;
    ingot_extern memory; /* if the context made it */
    wasi_thread *threads;
    uint32_t running;
    int32_t last_id;
    uint64_t spare_fuel;
    size_t memory_share, table_share, heap_share; /* of the leader's limits, for each thread */
    ingot_status cause;                           /* why they are being stopped, or INGOT_OK */
    int32_t exit_code;
    ingot_backtrace backtrace; /* of the cause, if that arose in a spawned thread */
    ingot_site sites[INGOT_USUAL_SITES];
} wasi_crew;

struct ingot_wasi {
    ingot_extension extension;
    ingot_allocator allocator;
    wasi_strings arguments, environment, directory_names;
    ingot_wasi_stream streams[3];
    uint32_t max_open_files, max_threads;
    wasi_crew crew;

    sys_lock lock; /* for what follows; never held across a call that can wait */
    wasi_fd **table;
    uint32_t capacity;   /* of `table`; at least `open_count` */
    uint32_t open_count; /* in the table or not */
    uint32_t first_free; /* no slot below it is free */
};

enum {
    WASI_STREAM_RIGHTS = WASI_RIGHT_SET_FLAGS | WASI_RIGHT_STAT | WASI_RIGHT_POLL,
    WASI_POSITION_RIGHTS = WASI_RIGHT_SEEK | WASI_RIGHT_TELL,
    WASI_SYNC_RIGHTS = WASI_RIGHT_SYNC | WASI_RIGHT_DATASYNC,
    WASI_RESIZE_RIGHTS = WASI_RIGHT_ALLOCATE | WASI_RIGHT_SET_SIZE,
    WASI_FILE_RIGHTS = WASI_STREAM_RIGHTS | WASI_POSITION_RIGHTS | WASI_SYNC_RIGHTS |
                       WASI_RESIZE_RIGHTS | WASI_RIGHT_READ | WASI_RIGHT_WRITE | WASI_RIGHT_ADVISE |
                       WASI_RIGHT_SET_TIMES,
    WASI_SOCKET_RIGHTS = WASI_STREAM_RIGHTS | WASI_RIGHT_READ | WASI_RIGHT_WRITE |
                         WASI_RIGHT_SHUTDOWN | WASI_RIGHT_ACCEPT,
    /* Those that only a directory has, split by whether a read-only one honours them. */
    WASI_LOOKUP_RIGHTS =
        WASI_RIGHT_PATH_OPEN | WASI_RIGHT_READDIR | WASI_RIGHT_PATH_READLINK | WASI_RIGHT_PATH_STAT,
    WASI_EDIT_RIGHTS =
        WASI_RIGHT_PATH_CREATE_DIRECTORY | WASI_RIGHT_PATH_CREATE_FILE |
        WASI_RIGHT_PATH_LINK_SOURCE | WASI_RIGHT_PATH_LINK_TARGET | WASI_RIGHT_PATH_RENAME_SOURCE |
        WASI_RIGHT_PATH_RENAME_TARGET | WASI_RIGHT_PATH_SET_SIZE | WASI_RIGHT_PATH_SET_TIMES |
        WASI_RIGHT_PATH_SYMLINK | WASI_RIGHT_PATH_REMOVE_DIRECTORY | WASI_RIGHT_PATH_UNLINK_FILE,
    WASI_DIRECTORY_RIGHTS = WASI_LOOKUP_RIGHTS | WASI_EDIT_RIGHTS | WASI_SYNC_RIGHTS |
                            WASI_RIGHT_SET_FLAGS | WASI_RIGHT_STAT | WASI_RIGHT_SET_TIMES
};

/* context.c. With a NULL context these use the C library's heap. */

void *ingot_context_allocate(const ingot_wasi *wasi, size_t count, size_t size); /* zeroed */
void ingot_context_deallocate(const ingot_wasi *wasi, void *block, size_t count, size_t size);

/* descriptor.c */

/* Reserves a descriptor, so that nothing can fail between opening its file and installing it. */
wasi_errno ingot_fd_reserve(ingot_wasi *wasi, wasi_fd **fd);

/* Gives a reserved descriptor the lowest free number, and stores that at `number` unless it is
 * NULL. If `error` is set, gives up the reservation instead. Returns `error`. */
wasi_errno ingot_fd_install(wasi_fd *fd, wasi_errno error, uint8_t *number);

/* Finds a descriptor that has all of `rights`, and keeps it open until it is released. */
wasi_errno ingot_fd_acquire(ingot_instance *instance, int32_t number, wasi_rights rights,
                            wasi_fd **fd);

/* Returns `result`, so that a call can end with it. */
wasi_errno ingot_fd_release(wasi_fd *fd, wasi_errno result);

/* file.c */

enum { GUEST_FILESTAT_SIZE = 64 };
void ingot_store_filestat(uint8_t *out, const sys_status *status);
wasi_errno ingot_make_times(int64_t accessed, int64_t modified, int32_t which, sys_times *times);

/* poll.c */

/* Whether waiting for ever in the system would keep the instance from being interrupted. */
bool ingot_wait_is_interruptible(const ingot_instance *instance);

/* If the instance has been interrupted, raises that trap and returns WASI_EINTR. */
wasi_errno ingot_wait_check_interrupt(ingot_instance *instance);

/* Returns when a transfer is worth trying again. */
wasi_errno ingot_wait_for_file(ingot_instance *instance, const sys_file *file, bool writes);

/* threads.c */

extern const ingot_extension ingot_crew_extension;

#endif
