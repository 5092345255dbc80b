/* The calls on an open file or directory that move none of a file's data. */
#include "context.h"

#include <string.h>

/* A filestat is eight u64 words, of which the type fills only the low byte. */
void ingot_store_filestat(uint8_t *out, const sys_status *status) {
    const uint64_t words[] = {status->device, status->inode,    status->type,     status->links,
                              status->size,   status->accessed, status->modified, status->changed};
    for (size_t i = 0; i < GUEST_FILESTAT_SIZE / 8; i++)
        guest_store64(out + 8 * i, words[i]);
}

wasi_errno ingot_make_times(int64_t accessed, int64_t modified, int32_t which, sys_times *times) {
    *times = (sys_times){(uint64_t)accessed, (uint64_t)modified, (uint32_t)which};
    bool conflicts = (which & WASI_SET_ACCESSED && which & WASI_SET_ACCESSED_NOW) ||
                     (which & WASI_SET_MODIFIED && which & WASI_SET_MODIFIED_NOW);
    return conflicts || which & ~WASI_SET_FLAGS ? WASI_EINVAL : WASI_OK;
}

int32_t ingot_wasi_fd_filestat_get(ingot_instance *instance, int32_t number, int32_t status_out) {
    uint8_t *out = guest_bytes(instance, status_out, GUEST_FILESTAT_SIZE);
    wasi_fd *fd;
    wasi_errno error = out ? ingot_fd_acquire(instance, number, WASI_RIGHT_STAT, &fd) : WASI_EFAULT;
    if (error)
        return error;
    sys_status status = {0};
    if (!fd->stream)
        error = ingot_sys_stat(&fd->file, &status);
    if (!error)
        ingot_store_filestat(out, &status);
    return ingot_fd_release(fd, error);
}

int32_t ingot_wasi_fd_filestat_set_size(ingot_instance *instance, int32_t number, int64_t size) {
    wasi_fd *fd;
    wasi_errno error = ingot_fd_acquire(instance, number, WASI_RIGHT_SET_SIZE, &fd);
    if (error)
        return error;
    return ingot_fd_release(fd, size < 0 ? WASI_EINVAL : ingot_sys_set_size(&fd->file, size));
}

int32_t ingot_wasi_fd_filestat_set_times(ingot_instance *instance, int32_t number, int64_t accessed,
                                         int64_t modified, int32_t which) {
    sys_times times;
    wasi_fd *fd;
    wasi_errno error = ingot_make_times(accessed, modified, which, &times);
    if (!error)
        error = ingot_fd_acquire(instance, number, WASI_RIGHT_SET_TIMES, &fd);
    return error ? error : ingot_fd_release(fd, ingot_sys_set_times(&fd->file, &times));
}

int32_t ingot_wasi_fd_advise(ingot_instance *instance, int32_t number, int64_t offset, int64_t size,
                             int32_t advice) {
    if (offset < 0 || size < 0 || (uint32_t)advice > WASI_ADVICE_NO_REUSE)
        return WASI_EINVAL;
    wasi_fd *fd;
    wasi_errno error = ingot_fd_acquire(instance, number, WASI_RIGHT_ADVISE, &fd);
    if (error)
        return error;
    return ingot_fd_release(fd, ingot_sys_advise(&fd->file, offset, size, (uint32_t)advice));
}

int32_t ingot_wasi_fd_allocate(ingot_instance *instance, int32_t number, int64_t offset,
                               int64_t size) {
    if (offset < 0 || size <= 0)
        return WASI_EINVAL;
    if (size > INT64_MAX - offset)
        return WASI_EFBIG;
    wasi_fd *fd;
    wasi_errno error = ingot_fd_acquire(instance, number, WASI_RIGHT_ALLOCATE, &fd);
    return error ? error : ingot_fd_release(fd, ingot_sys_allocate(&fd->file, offset, size));
}

static wasi_errno synchronize(ingot_instance *instance, int32_t number, wasi_rights right) {
    wasi_fd *fd;
    wasi_errno error = ingot_fd_acquire(instance, number, right, &fd);
    if (error)
        return error;
    return ingot_fd_release(fd, ingot_sys_sync(&fd->file, right == WASI_RIGHT_DATASYNC));
}

int32_t ingot_wasi_fd_sync(ingot_instance *instance, int32_t number) {
    return synchronize(instance, number, WASI_RIGHT_SYNC);
}

int32_t ingot_wasi_fd_datasync(ingot_instance *instance, int32_t number) {
    return synchronize(instance, number, WASI_RIGHT_DATASYNC);
}

int32_t ingot_wasi_fd_seek(ingot_instance *instance, int32_t number, int64_t distance,
                           int32_t whence, int32_t offset_out) {
    uint8_t *out = guest_bytes(instance, offset_out, 8);
    if (!out)
        return WASI_EFAULT;
    if ((uint32_t)whence > WASI_WHENCE_END)
        return WASI_EINVAL;
    wasi_fd *fd;
    wasi_errno error = ingot_fd_acquire(instance, number, WASI_RIGHT_SEEK, &fd);
    if (error && distance == 0 && whence == WASI_WHENCE_CURRENT)
        error = ingot_fd_acquire(instance, number, WASI_RIGHT_TELL, &fd);
    if (error)
        return error;
    uint64_t offset;
    error = ingot_sys_seek(&fd->file, distance, (uint32_t)whence, &offset);
    if (!error)
        guest_store64(out, offset);
    return ingot_fd_release(fd, error);
}

int32_t ingot_wasi_fd_tell(ingot_instance *instance, int32_t number, int32_t offset_out) {
    return ingot_wasi_fd_seek(instance, number, 0, WASI_WHENCE_CURRENT, offset_out);
}

/* Directory entries. A cookie counts them, so going on from the last call costs nothing, and going
 * back reads the directory again from its start. */

typedef struct output {
    uint8_t *next;
    size_t room;
} output;

/* Returns whether all of it fitted. */
static bool append(output *out, const void *bytes, size_t size) {
    size_t copied = size < out->room ? size : out->room;
    memcpy(out->next, bytes, copied);
    out->next += copied;
    out->room -= copied;
    return copied == size;
}

/* A dirent is {u64 next cookie, u64 inode, u32 size, u8 type}, and then the name. */
static bool append_entry(output *out, const sys_entry *entry, uint64_t next_cookie) {
    uint8_t header[24];
    size_t name_size = strlen(entry->name);
    guest_store64(header, next_cookie);
    guest_store64(header + 8, entry->inode);
    guest_store32(header + 16, (uint32_t)name_size);
    guest_store32(header + 20, entry->type);
    return append(out, header, sizeof header) && append(out, entry->name, name_size);
}

static wasi_errno list(wasi_fd *fd, uint64_t cookie, output *out) {
    bool rewind = cookie == 0 || cookie < fd->cookie;
    if (rewind) {
        fd->cookie = 0;
        fd->held.name = NULL;
    }
    while (out->room || rewind) {
        if (!fd->held.name) {
            wasi_errno error = ingot_sys_read_directory(&fd->file, rewind, &fd->held);
            if (error || !fd->held.name)
                return error;
            rewind = false;
        }
        if (fd->cookie >= cookie && !append_entry(out, &fd->held, fd->cookie + 1))
            break;
        fd->cookie++;
        fd->held.name = NULL;
    }
    return WASI_OK;
}

int32_t ingot_wasi_fd_readdir(ingot_instance *instance, int32_t number, int32_t buffer,
                              int32_t size, int64_t cookie, int32_t size_out) {
    output out = {guest_bytes(instance, buffer, (uint32_t)size), (uint32_t)size};
    uint8_t *used = guest_bytes(instance, size_out, 4);
    if (!out.next || !used)
        return WASI_EFAULT;
    wasi_fd *fd;
    wasi_errno error = ingot_fd_acquire(instance, number, WASI_RIGHT_READDIR, &fd);
    if (error)
        return error;
    ingot_sys_lock(&fd->lock);
    error = list(fd, (uint64_t)cookie, &out);
    ingot_sys_unlock(&fd->lock);
    guest_store32(used, (uint32_t)size - (uint32_t)out.room);
    return ingot_fd_release(fd, error);
}
