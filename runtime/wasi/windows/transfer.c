/* Reads, writes, sockets and readiness on Windows. Nothing there waits on sockets, pipes and
 * consoles together, so a wait that has more than sockets looks at each in turn. */
#include "nt.h"

#include <stdlib.h>

static bool is_pipe(const sys_file *file) {
    return file->type == WASI_TYPE_UNKNOWN;
}

static bool is_console(const sys_file *file) {
    return file->type == WASI_TYPE_CHARACTER_DEVICE && !file->seekable;
}

/* A console also queues events that a read would not return, so those are dropped. */
static bool has_keys(HANDLE console) {
    INPUT_RECORD event;
    DWORD count;
    while (PeekConsoleInputW(console, &event, 1, &count) && count) {
        if (event.EventType == KEY_EVENT && event.Event.KeyEvent.bKeyDown &&
            event.Event.KeyEvent.uChar.UnicodeChar)
            return true;
        ReadConsoleInputW(console, &event, 1, &count);
    }
    return false;
}

/* Nothing tells whether a write would wait. */
static void look_at(sys_watch *watch) {
    HANDLE handle = windows_handle(watch->file->handle);
    DWORD size = 0;
    if (!watch->writes && is_pipe(watch->file)) {
        watch->hung_up = !PeekNamedPipe(handle, NULL, 0, NULL, &size, NULL);
        watch->ready = watch->hung_up || size;
    } else {
        watch->ready = watch->writes || !is_console(watch->file) || has_keys(handle);
    }
}

/* In PIPE_NOWAIT mode, a write that does not fit may move nothing. */
static wasi_errno write_what_fits(HANDLE pipe, const sys_buffer *buffer, DWORD *moved) {
    DWORD previous;
    if (!GetNamedPipeHandleStateW(pipe, &previous, NULL, NULL, NULL, NULL, 0))
        previous = PIPE_WAIT;
    DWORD mode = previous | PIPE_NOWAIT;
    SetNamedPipeHandleState(pipe, &mode, NULL, NULL);
    wasi_errno error = WASI_OK;
    for (DWORD size = (DWORD)buffer->size; size && !error && !*moved; size /= 2)
        error = windows_check(WriteFile(pipe, buffer->bytes, size, moved, NULL));
    SetNamedPipeHandleState(pipe, &previous, NULL, NULL);
    if (error || *moved)
        return error;
    Sleep(1); /* the caller's wait for readiness will end at once */
    return WASI_EAGAIN;
}

static wasi_errno move_one(const sys_file *file, const sys_transfer *transfer,
                           const sys_buffer *buffer, int64_t offset, DWORD *moved) {
    HANDLE handle = windows_handle(file->handle);
    /* SYS_AT_POSITION is all ones, which as an offset means the end of the file. */
    OVERLAPPED at = {.Offset = (DWORD)offset, .OffsetHigh = (DWORD)((uint64_t)offset >> 32)};
    OVERLAPPED *where =
        offset != SYS_AT_POSITION || (transfer->writes && file->appends) ? &at : NULL;
    *moved = 0;
    if (transfer->writes && transfer->at_once && is_pipe(file))
        return write_what_fits(handle, buffer, moved);
    if (transfer->writes)
        return windows_check(WriteFile(handle, buffer->bytes, (DWORD)buffer->size, moved, where));
    if (transfer->at_once) {
        sys_watch watch = {.file = file};
        look_at(&watch);
        if (!watch.ready)
            return WASI_EAGAIN;
    }
    return windows_check(ReadFile(handle, buffer->bytes, (DWORD)buffer->size, moved, where) ||
                         GetLastError() == ERROR_HANDLE_EOF || GetLastError() == ERROR_BROKEN_PIPE);
}

static wasi_errno move_each(const sys_file *file, const sys_transfer *transfer, size_t *moved) {
    *moved = 0;
    for (uint32_t i = 0; i < transfer->count; i++) {
        int64_t offset = transfer->offset;
        if (offset != SYS_AT_POSITION)
            offset += (int64_t)*moved;
        DWORD size;
        wasi_errno error = move_one(file, transfer, &transfer->buffers[i], offset, &size);
        if (error)
            return *moved ? WASI_OK : error;
        *moved += size;
        if (size < transfer->buffers[i].size || sys_may_block(file))
            break;
    }
    return WASI_OK;
}

static wasi_errno move_on_socket(SOCKET handle, sys_transfer *transfer, size_t *moved) {
    WSABUF buffers[SYS_MAX_BUFFERS] = {{0}};
    size_t total = 0;
    for (uint32_t i = 0; i < transfer->count; i++) {
        buffers[i] = (WSABUF){(ULONG)transfer->buffers[i].size, (char *)transfer->buffers[i].bytes};
        total += buffers[i].len;
    }
    DWORD count = transfer->count ? transfer->count : 1;
    DWORD size = 0, flags = transfer->peeks ? MSG_PEEK : 0;
    int result = transfer->writes ? WSASend(handle, buffers, count, &size, 0, NULL, NULL)
                                  : WSARecv(handle, buffers, count, &size, &flags, NULL, NULL);
    transfer->truncated = result != 0 && !transfer->writes && GetLastError() == WSAEMSGSIZE;
    *moved = transfer->truncated ? total : size;
    return windows_check(result == 0 || transfer->truncated);
}

wasi_errno ingot_sys_transfer(const sys_file *file, sys_transfer *transfer, size_t *moved) {
    return sys_is_socket(file) ? move_on_socket(windows_socket(file), transfer, moved)
                               : move_each(file, transfer, moved);
}

ptrdiff_t ingot_sys_transfer_regular(const sys_file *file, const sys_transfer *transfer) {
    HANDLE handle = windows_handle(file->handle);
    LARGE_INTEGER position = {.QuadPart = 0};
    AcquireSRWLockExclusive(windows_position_lock(file));
    bool restores = transfer->offset != SYS_AT_POSITION &&
                    SetFilePointerEx(handle, position, &position, FILE_CURRENT);
    size_t moved;
    wasi_errno error = move_each(file, transfer, &moved);
    DWORD code = GetLastError();
    if (restores)
        SetFilePointerEx(handle, position, NULL, FILE_BEGIN);
    ReleaseSRWLockExclusive(windows_position_lock(file));
    SetLastError(code);
    return error ? -1 : (ptrdiff_t)moved;
}

wasi_errno ingot_sys_last_error(void) {
    return windows_check(false);
}

wasi_errno ingot_sys_accept(const sys_file *listener, sys_file *connection) {
    return ingot_windows_adopt_socket(accept(windows_socket(listener), NULL, NULL), connection);
}

wasi_errno ingot_sys_shutdown(const sys_file *file, uint32_t directions) {
    static const int modes[] = {[WASI_SHUTDOWN_READ] = SD_RECEIVE,
                                [WASI_SHUTDOWN_WRITE] = SD_SEND,
                                [WASI_SHUTDOWN_READ | WASI_SHUTDOWN_WRITE] = SD_BOTH};
    return windows_check(shutdown(windows_socket(file), modes[directions]) == 0);
}

static bool watches_socket(const sys_watch *watch) {
    return watch->file && sys_is_socket(watch->file);
}

static wasi_errno poll_sockets(sys_watch *watches, size_t count, int milliseconds) {
    WSAPOLLFD *polled = calloc(count, sizeof *polled), *next = polled;
    if (!polled)
        return WASI_ENOMEM;
    for (size_t i = 0; i < count; i++)
        if (watches_socket(&watches[i]))
            *next++ = (WSAPOLLFD){windows_socket(watches[i].file),
                                  watches[i].writes ? POLLWRNORM : POLLRDNORM, 0};
    wasi_errno error = WASI_OK;
    if (next == polled)
        Sleep((DWORD)milliseconds);
    else
        error = windows_check(WSAPoll(polled, (ULONG)(next - polled), milliseconds) >= 0);
    for (size_t i = count; i-- > 0;) {
        if (watches_socket(&watches[i])) {
            watches[i].ready = (--next)->revents != 0;
            watches[i].hung_up = next->revents & (POLLHUP | POLLERR);
        }
    }
    free(polled);
    return error;
}

wasi_errno ingot_sys_poll(sys_watch *watches, size_t count, uint64_t timeout) {
    for (size_t i = 0; i < count; i++) {
        if (!watches[i].file || watches_socket(&watches[i]))
            continue;
        look_at(&watches[i]);
        uint64_t most = watches[i].ready ? 0 : WASI_MILLISECOND;
        timeout = timeout < most ? timeout : most;
    }
    return poll_sockets(watches, count, sys_milliseconds(timeout));
}

uint64_t ingot_sys_readable_size(const sys_file *file) {
    DWORD size = 0;
    if (sys_is_socket(file))
        ioctlsocket(windows_socket(file), FIONREAD, &size);
    else if (is_pipe(file))
        PeekNamedPipe(windows_handle(file->handle), NULL, 0, NULL, &size, NULL);
    return size;
}
