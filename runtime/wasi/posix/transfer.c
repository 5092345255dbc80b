/* Reads, writes, sockets and readiness on POSIX. A file that the guest opened is non-blocking. One
 * from the host keeps the host's mode, so it is polled before a transfer that must not wait. */
#include "posix.h"

#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/uio.h>

/* Converts at most `limit` bytes' worth of buffers, and returns how many vectors that took. */
static int to_vectors(const sys_transfer *transfer, size_t limit, struct iovec *vectors) {
    int count = 0;
    for (; (uint32_t)count < transfer->count && limit; count++) {
        const sys_buffer *buffer = &transfer->buffers[count];
        size_t size = buffer->size < limit ? buffer->size : limit;
        vectors[count] = (struct iovec){.iov_base = buffer->bytes, .iov_len = size};
        limit -= size;
    }
    return count;
}

static ssize_t move_one(int fd, const sys_transfer *transfer, uint8_t *bytes, size_t size) {
    if (transfer->offset == SYS_AT_POSITION)
        return transfer->writes ? write(fd, bytes, size) : read(fd, bytes, size);
    return transfer->writes ? pwrite(fd, bytes, size, transfer->offset)
                            : pread(fd, bytes, size, transfer->offset);
}

/* Kept apart, since its array would cost `move` its tail calls. */
static __attribute__((noinline)) ssize_t move_many(int fd, const sys_transfer *transfer,
                                                   size_t limit) {
    struct iovec vectors[SYS_MAX_BUFFERS];
    int count = to_vectors(transfer, limit, vectors);
    if (transfer->offset == SYS_AT_POSITION)
        return transfer->writes ? writev(fd, vectors, count) : readv(fd, vectors, count);
    return transfer->writes ? pwritev(fd, vectors, count, transfer->offset)
                            : preadv(fd, vectors, count, transfer->offset);
}

static ssize_t move(int fd, const sys_transfer *transfer, size_t limit) {
    if (transfer->count == 1 && transfer->buffers->size <= limit)
        return move_one(fd, transfer, transfer->buffers->bytes, transfer->buffers->size);
    return move_many(fd, transfer, limit);
}

ptrdiff_t ingot_sys_transfer_regular(const sys_file *file, const sys_transfer *transfer) {
    return move(posix_fd(file), transfer, SIZE_MAX);
}

wasi_errno ingot_sys_last_error(void) {
    return ingot_posix_error(errno);
}

static ssize_t move_on_socket(int fd, sys_transfer *transfer) {
    struct iovec vectors[SYS_MAX_BUFFERS];
    struct msghdr message = {.msg_iov = vectors};
    message.msg_iovlen = (uint8_t)to_vectors(transfer, SIZE_MAX, vectors);
    int flags = transfer->at_once ? MSG_DONTWAIT : 0;
    if (transfer->writes)
        return sendmsg(fd, &message, flags | MSG_NOSIGNAL);
    ssize_t result = recvmsg(fd, &message, flags | (transfer->peeks ? MSG_PEEK : 0));
    transfer->truncated = result >= 0 && (message.msg_flags & MSG_TRUNC);
    return result;
}

/* A guest can close the reading end of a FIFO, and SIGPIPE would then end the host. */
static ssize_t write_without_signal(int fd, const sys_transfer *transfer, size_t limit) {
    sigset_t pipe_signal, previous, pending;
    sigemptyset(&pipe_signal);
    sigaddset(&pipe_signal, SIGPIPE);
    pthread_sigmask(SIG_BLOCK, &pipe_signal, &previous);
    ssize_t result = move(fd, transfer, limit);
    int code = errno, taken;
    /* A write that the reader's leaving cuts short raises the signal too. */
    if (!sigismember(&previous, SIGPIPE) && sigpending(&pending) == 0 &&
        sigismember(&pending, SIGPIPE))
        sigwait(&pipe_signal, &taken);
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    errno = code;
    return result;
}

static ssize_t move_on_stream(const sys_file *file, const sys_transfer *transfer) {
    size_t limit = SIZE_MAX;
    if (transfer->at_once && file->from_host) {
        struct pollfd watch = {.fd = posix_fd(file), .events = transfer->writes ? POLLOUT : POLLIN};
        if (poll(&watch, 1, 0) <= 0) {
            errno = EAGAIN;
            return -1;
        }
        /* All that readiness promises room for. */
        if (transfer->writes)
            limit = file->type == WASI_TYPE_CHARACTER_DEVICE && isatty(watch.fd) ? 1 : PIPE_BUF;
    }
    /* On the process's own streams, the signal is as much the host's choice as for printf. */
    if (transfer->writes && !file->borrowed)
        return write_without_signal(posix_fd(file), transfer, limit);
    return move(posix_fd(file), transfer, limit);
}

wasi_errno ingot_sys_transfer(const sys_file *file, sys_transfer *transfer, size_t *moved) {
    ssize_t result;
    do
        result = sys_is_socket(file) ? move_on_socket(posix_fd(file), transfer)
                                     : move_on_stream(file, transfer);
    while (result < 0 && errno == EINTR);
    *moved = (size_t)result;
    return posix_check(result);
}

wasi_errno ingot_sys_accept(const sys_file *listener, sys_file *connection) {
#ifdef SOCK_CLOEXEC
    int fd = accept4(posix_fd(listener), NULL, NULL, SOCK_CLOEXEC);
#else
    int fd = accept(posix_fd(listener), NULL, NULL);
    if (fd >= 0)
        fcntl(fd, F_SETFD, FD_CLOEXEC);
#endif
    return ingot_posix_adopt(fd, connection);
}

wasi_errno ingot_sys_shutdown(const sys_file *file, uint32_t directions) {
    static const int modes[] = {[WASI_SHUTDOWN_READ] = SHUT_RD,
                                [WASI_SHUTDOWN_WRITE] = SHUT_WR,
                                [WASI_SHUTDOWN_READ | WASI_SHUTDOWN_WRITE] = SHUT_RDWR};
    return posix_check(shutdown(posix_fd(file), modes[directions]));
}

wasi_errno ingot_sys_poll(sys_watch *watches, size_t count, uint64_t timeout) {
    enum { FEW = 16 };
    struct pollfd few[FEW];
    struct pollfd *polled = count <= FEW ? few : calloc(count, sizeof *polled);
    if (!polled)
        return WASI_ENOMEM;
    nfds_t used = 0;
    for (size_t i = 0; i < count; i++)
        if (watches[i].file)
            polled[used++] = (struct pollfd){.fd = posix_fd(watches[i].file),
                                             .events = watches[i].writes ? POLLOUT : POLLIN};

    /* A short sleep needs a finer unit than poll() has. */
    struct timespec duration = posix_time(timeout);
    int result = used == 0 && timeout < WASI_SECOND ? nanosleep(&duration, NULL)
                                                    : poll(polled, used, sys_milliseconds(timeout));
    wasi_errno error = result < 0 && errno != EINTR ? ingot_posix_error(errno) : WASI_OK;

    const struct pollfd *next = polled;
    for (size_t i = 0; i < count && result > 0; i++) {
        if (!watches[i].file)
            continue;
        watches[i].ready = next->revents != 0;
        watches[i].hung_up = next->revents & (POLLHUP | POLLERR);
        next++;
    }
    if (polled != few)
        free(polled);
    return error;
}

uint64_t ingot_sys_readable_size(const sys_file *file) {
    int size = 0;
    return ioctl(posix_fd(file), FIONREAD, &size) == 0 && size > 0 ? (uint64_t)size : 0;
}
