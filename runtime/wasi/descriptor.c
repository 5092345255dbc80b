/* The table of descriptors and their rights. The table holds one use of each entry and a running
 * call holds another, so a close on one thread never frees a handle that another is using. */
#include "context.h"

#include <string.h>

/* Nothing writes to these, since every instance without a context shares them. */
static const ingot_wasi_stream null_stream;
static wasi_fd null_fds[] = {
    {.stream = &null_stream, .rights = WASI_RIGHT_READ | WASI_RIGHT_STAT | WASI_RIGHT_POLL},
    {.stream = &null_stream, .rights = WASI_RIGHT_WRITE | WASI_RIGHT_STAT | WASI_RIGHT_POLL}};

static bool grow_table(ingot_wasi *wasi) {
    uint32_t capacity = wasi->capacity ? 2 * wasi->capacity : 8;
    wasi_fd **table = (wasi_fd **)ingot_context_allocate(wasi, capacity, sizeof(wasi_fd *));
    if (!table)
        return false;
    for (uint32_t i = 0; i < wasi->capacity; i++)
        table[i] = wasi->table[i];
    ingot_context_deallocate(wasi, (void *)wasi->table, wasi->capacity, sizeof(wasi_fd *));
    wasi->table = table;
    wasi->capacity = capacity;
    return true;
}

wasi_errno ingot_fd_reserve(ingot_wasi *wasi, wasi_fd **fd) {
    wasi_errno error = WASI_ENOMEM;
    ingot_sys_lock(&wasi->lock);
    if (wasi->open_count == wasi->max_open_files) {
        error = WASI_EMFILE;
    } else if (wasi->open_count < wasi->capacity || grow_table(wasi)) {
        *fd = ingot_context_allocate(wasi, 1, sizeof **fd);
        if (*fd) {
            (*fd)->owner = wasi;
            wasi->open_count++;
            error = WASI_OK;
        }
    }
    ingot_sys_unlock(&wasi->lock);
    return error;
}

static void unreserve(wasi_fd *fd) {
    ingot_wasi *wasi = fd->owner;
    ingot_sys_lock(&wasi->lock);
    ingot_context_deallocate(wasi, fd, 1, sizeof *fd);
    wasi->open_count--;
    ingot_sys_unlock(&wasi->lock);
}

wasi_errno ingot_fd_install(wasi_fd *fd, wasi_errno error, uint8_t *number) {
    if (error) {
        unreserve(fd);
        return error;
    }
    ingot_wasi *wasi = fd->owner;
    ingot_sys_lock_init(&fd->lock);
    ingot_sys_lock(&wasi->lock);
    while (wasi->table[wasi->first_free])
        wasi->first_free++;
    if (number)
        guest_store32(number, wasi->first_free);
    wasi->table[wasi->first_free++] = fd;
    fd->users = 1;
    ingot_sys_unlock(&wasi->lock);
    return WASI_OK;
}

/* Under the lock. */
static wasi_fd *find(const ingot_wasi *wasi, int32_t number) {
    return (uint32_t)number < wasi->capacity ? wasi->table[number] : NULL;
}

/* The error that POSIX would give where it has one, since that is what guests test for. */
static wasi_errno check_rights(const wasi_fd *fd, wasi_rights needed) {
    wasi_rights missing = needed & ~atomic_load_explicit(&fd->rights, memory_order_relaxed);
    if (!missing) {
        /* A read-only directory keeps its rights. A guest's libc asks only for those it sees, and
         * would otherwise report success for an open for writing. */
        return fd->read_only && (needed & (WASI_EDIT_RIGHTS | WASI_RIGHT_SET_TIMES)) ? WASI_EROFS
                                                                                     : WASI_OK;
    }
    if (missing & (WASI_RIGHT_READ | WASI_RIGHT_WRITE))
        return fd->file.type == WASI_TYPE_DIRECTORY ? WASI_EISDIR : WASI_EBADF;
    if (missing & (WASI_LOOKUP_RIGHTS | WASI_EDIT_RIGHTS) && fd->file.type != WASI_TYPE_DIRECTORY)
        return WASI_ENOTDIR;
    if (missing & WASI_POSITION_RIGHTS && !fd->file.seekable && sys_may_block(&fd->file))
        return WASI_ESPIPE;
    if (missing & (WASI_RIGHT_ACCEPT | WASI_RIGHT_SHUTDOWN) && !sys_is_socket(&fd->file))
        return WASI_ENOTSOCK;
    return WASI_ENOTCAPABLE;
}

wasi_errno ingot_fd_acquire(ingot_instance *instance, int32_t number, wasi_rights rights,
                            wasi_fd **fd) {
    ingot_wasi *wasi = ingot_instance_wasi(instance);
    if (!wasi) {
        *fd = &null_fds[number != 0];
        return (uint32_t)number < 3 ? check_rights(*fd, rights) : WASI_EBADF;
    }
    ingot_sys_lock(&wasi->lock);
    *fd = find(wasi, number);
    wasi_errno error = *fd ? check_rights(*fd, rights) : WASI_EBADF;
    if (!error)
        (*fd)->users++;
    ingot_sys_unlock(&wasi->lock);
    return error;
}

wasi_errno ingot_fd_release(wasi_fd *fd, wasi_errno result) {
    ingot_wasi *wasi = fd->owner;
    if (!wasi)
        return result;
    ingot_sys_lock(&wasi->lock);
    bool unused = --fd->users == 0;
    ingot_sys_unlock(&wasi->lock);
    if (unused) {
        if (!fd->stream)
            ingot_sys_close(&fd->file);
        ingot_sys_lock_destroy(&fd->lock);
        unreserve(fd);
    }
    return result;
}

/* Closes `to`, and moves `from` there unless the two are the same. */
static wasi_errno close_and_move(ingot_instance *instance, int32_t from, int32_t to) {
    ingot_wasi *wasi = ingot_instance_wasi(instance);
    if (!wasi)
        return (uint32_t)from < 3 && (uint32_t)to < 3 ? WASI_ENOTCAPABLE : WASI_EBADF;
    ingot_sys_lock(&wasi->lock);
    wasi_fd *closed = find(wasi, from) ? find(wasi, to) : NULL;
    if (closed) {
        wasi->table[to] = wasi->table[from];
        wasi->table[from] = NULL;
        if ((uint32_t)from < wasi->first_free)
            wasi->first_free = (uint32_t)from;
    }
    ingot_sys_unlock(&wasi->lock);
    return closed ? ingot_fd_release(closed, WASI_OK) : WASI_EBADF;
}

int32_t ingot_wasi_fd_close(ingot_instance *instance, int32_t number) {
    return close_and_move(instance, number, number);
}

int32_t ingot_wasi_fd_renumber(ingot_instance *instance, int32_t number, int32_t to) {
    if (number != to)
        return close_and_move(instance, number, to);
    wasi_fd *fd;
    wasi_errno error = ingot_fd_acquire(instance, number, 0, &fd);
    return error ? error : ingot_fd_release(fd, WASI_OK);
}

int32_t ingot_wasi_fd_fdstat_get(ingot_instance *instance, int32_t number, int32_t status_out) {
    wasi_fd *fd;
    wasi_errno error = ingot_fd_acquire(instance, number, 0, &fd);
    if (error)
        return error;
    return ingot_fd_release(fd, guest_put_fdstat(instance, status_out, fd->file.type, fd->flags,
                                                 fd->rights, fd->inherited));
}

int32_t ingot_wasi_fd_fdstat_set_rights(ingot_instance *instance, int32_t number, int64_t rights,
                                        int64_t inherited) {
    wasi_fd *fd;
    wasi_errno error = ingot_fd_acquire(instance, number, 0, &fd);
    if (error)
        return error;
    if (!fd->owner || (uint64_t)rights & ~(uint64_t)fd->rights ||
        (uint64_t)inherited & ~(uint64_t)fd->inherited)
        return ingot_fd_release(fd, WASI_ENOTCAPABLE);
    fd->rights &= (wasi_rights)rights;
    fd->inherited &= (wasi_rights)inherited;
    return ingot_fd_release(fd, WASI_OK);
}

/* WASI_FD_NONBLOCK is kept here alone, so it never shows on a file that the host shares. */
static wasi_errno set_flags(wasi_fd *fd, uint32_t flags) {
    uint32_t changed = flags ^ fd->flags;
    if (flags & ~(uint32_t)WASI_FD_FLAGS)
        return WASI_EINVAL;
    if (changed & flags & WASI_FD_ANY_SYNC)
        return WASI_ENOTSUP;
    if (changed & WASI_FD_APPEND && fd->file.type == WASI_TYPE_REGULAR_FILE) {
        wasi_errno error = fd->file.from_host
                               ? WASI_ENOTCAPABLE
                               : ingot_sys_set_append(&fd->file, flags & WASI_FD_APPEND);
        if (error)
            return error;
    }
    fd->flags = flags | (fd->flags & WASI_FD_ANY_SYNC);
    return WASI_OK;
}

int32_t ingot_wasi_fd_fdstat_set_flags(ingot_instance *instance, int32_t number, int32_t flags) {
    wasi_fd *fd;
    wasi_errno error = ingot_fd_acquire(instance, number, WASI_RIGHT_SET_FLAGS, &fd);
    if (error)
        return error;
    ingot_sys_lock(&fd->lock);
    error = set_flags(fd, (uint32_t)flags);
    ingot_sys_unlock(&fd->lock);
    return ingot_fd_release(fd, error);
}

/* The name belongs to the context, so it outlasts the descriptor. */
static const char *preopened_name(ingot_instance *instance, int32_t number) {
    wasi_fd *fd;
    if (ingot_fd_acquire(instance, number, 0, &fd))
        return NULL;
    const char *name = fd->preopened_as;
    ingot_fd_release(fd, WASI_OK);
    return name;
}

int32_t ingot_wasi_fd_prestat_get(ingot_instance *instance, int32_t number, int32_t status_out) {
    const char *name = preopened_name(instance, number);
    /* A prestat is {u8 kind, u32 size}, and kind 0 is a directory. */
    return name ? guest_put64(instance, status_out, (uint64_t)strlen(name) << 32) : WASI_EBADF;
}

int32_t ingot_wasi_fd_prestat_dir_name(ingot_instance *instance, int32_t number, int32_t buffer,
                                       int32_t size) {
    const char *name = preopened_name(instance, number);
    if (!name)
        return WASI_EBADF;
    size_t name_size = strlen(name);
    uint8_t *out = guest_bytes(instance, buffer, (uint32_t)size);
    if (!out)
        return WASI_EFAULT;
    if (name_size > (uint32_t)size)
        return WASI_ENAMETOOLONG;
    memcpy(out, name, name_size); /* NOLINT(bugprone-not-null-terminated-result) */
    return WASI_OK;
}
