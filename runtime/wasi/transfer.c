/* Reads, writes and sockets. Data goes straight between the guest's memory and the system, in one
 * system call where nothing has to wait. */
#include "context.h"

/* After a system call, many CPUs mispredict every return to a frame that was there before it. Each
 * costs about 2% of a small read, so a regular file's transfer has a single frame. */
#define SAME_FRAME inline __attribute__((always_inline))

typedef struct request {
    sys_transfer transfer;
    sys_buffer *buffers; /* what is left to move; `transfer` has their count */
    bool whole;          /* go on until they are all moved */
    uint32_t moved;
} request;

/* Takes as many of the guest's vectors as one transfer holds; a short count tells it the rest. */
static wasi_errno gather(ingot_instance *instance, int32_t address, int32_t count, request *job) {
    if ((uint32_t)count > GUEST_MAX_VECTORS)
        return WASI_EINVAL;
    const uint8_t *vector = guest_vectors(instance, address, count);
    if (!vector)
        return WASI_EFAULT;
    uint32_t room = INT32_MAX, used = 0;
    for (; count && room && used < SYS_MAX_BUFFERS; count--, vector += GUEST_VECTOR_SIZE) {
        uint32_t size;
        uint8_t *bytes = guest_vector(instance, vector, &size);
        if (size == 0)
            continue;
        if (!bytes)
            return WASI_EFAULT;
        size = size < room ? size : room;
        room -= size;
        job->buffers[used++] = (sys_buffer){bytes, size};
    }
    job->transfer.buffers = job->buffers;
    job->transfer.count = used;
    return WASI_OK;
}

static void advance(request *job, size_t size) {
    job->moved += (uint32_t)size;
    if (job->transfer.offset != SYS_AT_POSITION)
        job->transfer.offset += (int64_t)size;
    for (; job->transfer.count && size >= job->buffers->size; job->transfer.count--)
        size -= job->buffers++->size;
    if (job->transfer.count) {
        job->buffers->bytes += size;
        job->buffers->size -= size;
    }
    job->transfer.buffers = job->buffers;
}

static wasi_errno call_stream(const ingot_wasi_stream *stream, const sys_transfer *transfer,
                              size_t *moved) {
    const sys_buffer *buffer = transfer->buffers;
    ptrdiff_t result = transfer->writes ? stream->write(stream->data, buffer->bytes, buffer->size)
                                        : stream->read(stream->data, buffer->bytes, buffer->size);
    *moved = (size_t)result;
    return *moved > buffer->size ? WASI_EIO : WASI_OK;
}

static wasi_errno move_some(wasi_fd *fd, sys_transfer *transfer, size_t *moved) {
    if (fd->stream && fd->stream->kind != INGOT_WASI_CALLBACK) {
        for (uint32_t i = 0; transfer->writes && i < transfer->count; i++)
            *moved += transfer->buffers[i].size;
        return WASI_OK;
    }
    if (!fd->stream && !transfer->at_once)
        return ingot_sys_transfer(&fd->file, transfer, moved);
    /* Another thread could take what a test of readiness has found, and leave this one waiting. */
    ingot_sys_lock(&fd->lock);
    wasi_errno error = fd->stream ? call_stream(fd->stream, transfer, moved)
                                  : ingot_sys_transfer(&fd->file, transfer, moved);
    ingot_sys_unlock(&fd->lock);
    return error;
}

static wasi_errno move_on_stream(ingot_instance *instance, wasi_fd *fd, request *job) {
    bool waits = !(fd->flags & WASI_FD_NONBLOCK);
    job->transfer.at_once = !waits || ingot_wait_is_interruptible(instance);
    for (;;) {
        size_t moved = 0;
        wasi_errno error = move_some(fd, &job->transfer, &moved);
        if (error == WASI_EAGAIN && waits) {
            error = ingot_wait_for_file(instance, &fd->file, job->transfer.writes);
        } else if (!error) {
            advance(job, moved);
            if (!job->whole || moved == 0 || job->transfer.count == 0)
                return WASI_OK;
            error = ingot_wait_check_interrupt(instance);
        }
        if (error)
            return job->moved ? WASI_OK : error;
    }
}

static SAME_FRAME wasi_errno move(ingot_instance *instance, wasi_fd *fd, request *job) {
    if (job->transfer.count == 0 && (fd->stream || fd->file.type != WASI_TYPE_DATAGRAM_SOCKET))
        return WASI_OK;
    if (sys_may_block(&fd->file))
        return move_on_stream(instance, fd, job);
    for (;;) {
        ptrdiff_t moved = ingot_sys_transfer_regular(&fd->file, &job->transfer);
        wasi_errno error = moved < 0 ? ingot_sys_last_error() : WASI_OK;
        job->moved = (uint32_t)moved;
        if (error != WASI_EINTR)
            return error;
    }
}

static SAME_FRAME wasi_errno transfer(ingot_instance *instance, int32_t number, int32_t vectors,
                                      int32_t count, int32_t size_out, request *job) {
    wasi_rights rights = job->transfer.writes ? WASI_RIGHT_WRITE : WASI_RIGHT_READ;
    if (job->transfer.offset != SYS_AT_POSITION)
        rights |= WASI_RIGHT_SEEK;
    wasi_fd *fd;
    wasi_errno error = ingot_fd_acquire(instance, number, rights, &fd);
    if (error)
        return error;
    sys_buffer buffers[SYS_MAX_BUFFERS];
    job->buffers = buffers;
    job->whole = job->transfer.writes || (job->whole && fd->file.type == WASI_TYPE_STREAM_SOCKET);
    uint8_t *out = guest_bytes(instance, size_out, 4);
    error = out ? gather(instance, vectors, count, job) : WASI_EFAULT;
    if (!error)
        error = move(instance, fd, job);
    if (!error)
        guest_store32(out, job->moved);
    job->transfer.buffers = job->buffers = NULL;
    return ingot_fd_release(fd, error);
}

int32_t ingot_wasi_fd_read(ingot_instance *instance, int32_t number, int32_t vectors, int32_t count,
                           int32_t size_out) {
    request job = {.transfer = {.offset = SYS_AT_POSITION}};
    return transfer(instance, number, vectors, count, size_out, &job);
}

int32_t ingot_wasi_fd_write(ingot_instance *instance, int32_t number, int32_t vectors,
                            int32_t count, int32_t size_out) {
    request job = {.transfer = {.offset = SYS_AT_POSITION, .writes = true}};
    return transfer(instance, number, vectors, count, size_out, &job);
}

static bool is_offset(int64_t offset) {
    return offset >= 0 && offset <= INT64_MAX - INT32_MAX;
}

int32_t ingot_wasi_fd_pread(ingot_instance *instance, int32_t number, int32_t vectors,
                            int32_t count, int64_t offset, int32_t size_out) {
    request job = {.transfer = {.offset = offset}};
    return is_offset(offset) ? transfer(instance, number, vectors, count, size_out, &job)
                             : WASI_EINVAL;
}

int32_t ingot_wasi_fd_pwrite(ingot_instance *instance, int32_t number, int32_t vectors,
                             int32_t count, int64_t offset, int32_t size_out) {
    request job = {.transfer = {.offset = offset, .writes = true}};
    return is_offset(offset) ? transfer(instance, number, vectors, count, size_out, &job)
                             : WASI_EINVAL;
}

static wasi_errno check_socket(ingot_instance *instance, int32_t number) {
    wasi_fd *fd;
    wasi_errno error = ingot_fd_acquire(instance, number, 0, &fd);
    return error ? error : ingot_fd_release(fd, sys_is_socket(&fd->file) ? WASI_OK : WASI_ENOTSOCK);
}

int32_t ingot_wasi_sock_recv(ingot_instance *instance, int32_t number, int32_t vectors,
                             int32_t count, int32_t flags, int32_t size_out, int32_t flags_out) {
    uint8_t *out = guest_bytes(instance, flags_out, 2);
    if (!out)
        return WASI_EFAULT;
    if (flags & ~(WASI_RECEIVE_PEEK | WASI_RECEIVE_WAIT_ALL))
        return WASI_EINVAL;
    /* A peek would find the same bytes again, so it gives what is there. */
    request job = {.transfer = {.offset = SYS_AT_POSITION, .peeks = flags & WASI_RECEIVE_PEEK},
                   .whole = flags == WASI_RECEIVE_WAIT_ALL};
    wasi_errno error = check_socket(instance, number);
    if (!error)
        error = transfer(instance, number, vectors, count, size_out, &job);
    out[0] = job.transfer.truncated ? WASI_RECEIVED_TRUNCATED : 0;
    out[1] = 0;
    return error;
}

int32_t ingot_wasi_sock_send(ingot_instance *instance, int32_t number, int32_t vectors,
                             int32_t count, int32_t flags, int32_t size_out) {
    wasi_errno error = flags ? WASI_EINVAL : check_socket(instance, number);
    return error ? error : ingot_wasi_fd_write(instance, number, vectors, count, size_out);
}

static wasi_errno accept_one(ingot_instance *instance, const wasi_fd *listener, sys_file *file) {
    for (;;) {
        wasi_errno error = ingot_sys_accept(&listener->file, file);
        if (error != WASI_EAGAIN || listener->flags & WASI_FD_NONBLOCK)
            return error;
        error = ingot_wait_for_file(instance, &listener->file, false);
        if (error)
            return error;
    }
}

int32_t ingot_wasi_sock_accept(ingot_instance *instance, int32_t number, int32_t flags,
                               int32_t fd_out) {
    uint8_t *out = guest_bytes(instance, fd_out, 4);
    if (!out)
        return WASI_EFAULT;
    if (flags & ~WASI_FD_NONBLOCK)
        return WASI_EINVAL;
    wasi_fd *listener, *connection;
    wasi_errno error = ingot_fd_acquire(instance, number, WASI_RIGHT_ACCEPT, &listener);
    if (error)
        return error;
    error = ingot_fd_reserve(listener->owner, &connection);
    if (!error) {
        connection->rights = listener->inherited & ~(wasi_rights)WASI_RIGHT_ACCEPT;
        connection->flags = (uint32_t)flags;
        error =
            ingot_fd_install(connection, accept_one(instance, listener, &connection->file), out);
    }
    return ingot_fd_release(listener, error);
}

int32_t ingot_wasi_sock_shutdown(ingot_instance *instance, int32_t number, int32_t directions) {
    wasi_fd *fd;
    wasi_errno error = ingot_fd_acquire(instance, number, WASI_RIGHT_SHUTDOWN, &fd);
    if (error)
        return error;
    if (!directions || directions & ~(WASI_SHUTDOWN_READ | WASI_SHUTDOWN_WRITE))
        return ingot_fd_release(fd, WASI_EINVAL);
    return ingot_fd_release(fd, ingot_sys_shutdown(&fd->file, (uint32_t)directions));
}
