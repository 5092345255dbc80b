/* Open files and directories on Windows. */
#include "nt.h"

#include <stdlib.h>

wasi_errno ingot_windows_error(DWORD code) {
    switch (code) {
    case ERROR_FILE_NOT_FOUND:
    case ERROR_PATH_NOT_FOUND:
    case ERROR_INVALID_NAME:
    case ERROR_DELETE_PENDING: return WASI_ENOENT;
    case ERROR_FILE_EXISTS:
    case ERROR_ALREADY_EXISTS: return WASI_EEXIST;
    case ERROR_ACCESS_DENIED:
    case WSAEACCES: return WASI_EACCES;
    case ERROR_PRIVILEGE_NOT_HELD: return WASI_EPERM;
    case ERROR_SHARING_VIOLATION:
    case ERROR_LOCK_VIOLATION: return WASI_EBUSY;
    case ERROR_DIRECTORY: return WASI_ENOTDIR;
    case ERROR_DIR_NOT_EMPTY: return WASI_ENOTEMPTY;
    case ERROR_NOT_SAME_DEVICE: return WASI_EXDEV;
    case ERROR_WRITE_PROTECT: return WASI_EROFS;
    case ERROR_DISK_FULL:
    case ERROR_HANDLE_DISK_FULL: return WASI_ENOSPC;
    case ERROR_TOO_MANY_LINKS: return WASI_EMLINK;
    case ERROR_CANT_RESOLVE_FILENAME: return WASI_ELOOP;
    case ERROR_FILENAME_EXCED_RANGE: return WASI_ENAMETOOLONG;
    case ERROR_NO_UNICODE_TRANSLATION: return WASI_EILSEQ;
    case ERROR_NOT_ENOUGH_MEMORY:
    case ERROR_OUTOFMEMORY: return WASI_ENOMEM;
    case ERROR_TOO_MANY_OPEN_FILES:
    case WSAEMFILE: return WASI_EMFILE;
    case ERROR_INVALID_HANDLE: return WASI_EBADF;
    case ERROR_INVALID_PARAMETER:
    case ERROR_NEGATIVE_SEEK:
    case ERROR_NOT_A_REPARSE_POINT:
    case WSAEINVAL: return WASI_EINVAL;
    case ERROR_NOT_SUPPORTED:
    case ERROR_INVALID_FUNCTION:
    case WSAEOPNOTSUPP: return WASI_ENOTSUP;
    case ERROR_BROKEN_PIPE:
    case ERROR_NO_DATA:
    case WSAESHUTDOWN: return WASI_EPIPE;
    case WSAEWOULDBLOCK: return WASI_EAGAIN;
    case WSAENOTSOCK: return WASI_ENOTSOCK;
    case WSAEMSGSIZE: return WASI_EMSGSIZE;
    case WSAENOTCONN: return WASI_ENOTCONN;
    case WSAECONNRESET: return WASI_ECONNRESET;
    case WSAECONNABORTED: return WASI_ECONNABORTED;
    case WSAETIMEDOUT: return WASI_ETIMEDOUT;
    default: return WASI_EIO;
    }
}

/* Junctions and symbolic links are links. Other reparse points hold a file's own data. */
static uint8_t type_of(DWORD attributes, DWORD tag) {
    if (attributes & FILE_ATTRIBUTE_REPARSE_POINT && (!tag || IsReparseTagNameSurrogate(tag)))
        return WASI_TYPE_SYMBOLIC_LINK;
    return attributes & FILE_ATTRIBUTE_DIRECTORY ? WASI_TYPE_DIRECTORY : WASI_TYPE_REGULAR_FILE;
}

wasi_errno ingot_windows_type(HANDLE handle, uint8_t *type) {
    FILE_ATTRIBUTE_TAG_INFO info = {0};
    wasi_errno error = windows_check(
        GetFileInformationByHandleEx(handle, FileAttributeTagInfo, &info, sizeof info));
    *type = type_of(info.FileAttributes, info.ReparseTag);
    return error;
}

/* Of a handle of the host's, which is of where any links have led. */
static wasi_errno describe(HANDLE handle, sys_file *file) {
    *file = (sys_file){.handle = (sys_handle)handle};
    BY_HANDLE_FILE_INFORMATION info;
    DWORD mode;
    switch (GetFileType(handle)) {
    case FILE_TYPE_DISK:
        file->seekable = !GetFileInformationByHandle(handle, &info) ||
                         !(info.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY);
        file->type = file->seekable ? WASI_TYPE_REGULAR_FILE : WASI_TYPE_DIRECTORY;
        return WASI_OK;
    case FILE_TYPE_CHAR:
        /* A guest takes a character device that cannot seek for a terminal, and NUL is none. */
        file->type = WASI_TYPE_CHARACTER_DEVICE;
        file->seekable = !GetConsoleMode(handle, &mode);
        return WASI_OK;
    case FILE_TYPE_PIPE: return WASI_OK;
    default: return WASI_EBADF;
    }
}

static wasi_errno adopt(HANDLE handle, sys_file *file) {
    if (handle == INVALID_HANDLE_VALUE)
        return windows_check(false);
    wasi_errno error = describe(handle, file);
    if (error)
        CloseHandle(handle);
    return error;
}

static int socket_type(SOCKET handle) {
    int type = 0, size = sizeof type;
    return getsockopt(handle, SOL_SOCKET, SO_TYPE, (char *)&type, &size) == 0 ? type : 0;
}

/* Winsock has no flag that keeps one call from waiting, so every socket is non-blocking. */
wasi_errno ingot_windows_adopt_socket(SOCKET handle, sys_file *file) {
    if (handle == INVALID_SOCKET)
        return windows_check(false);
    u_long on = 1;
    wasi_errno error = windows_check(ioctlsocket(handle, (long)FIONBIO, &on) == 0);
    *file = (sys_file){.handle = (sys_handle)handle,
                       .type = socket_type(handle) == SOCK_STREAM ? WASI_TYPE_STREAM_SOCKET
                                                                  : WASI_TYPE_DATAGRAM_SOCKET};
    if (error)
        closesocket(handle);
    return error;
}

wasi_errno ingot_sys_open_root(const char *path, sys_file *directory) {
    wchar_t *wide = ingot_windows_widen(path);
    if (!wide)
        return windows_check(false);
    wasi_errno error = adopt(CreateFileW(wide, GENERIC_READ, WINDOWS_SHARE_ALL, NULL, OPEN_EXISTING,
                                         FILE_FLAG_BACKUP_SEMANTICS, NULL),
                             directory);
    free(wide);
    if (error || directory->type == WASI_TYPE_DIRECTORY)
        return error;
    ingot_sys_close(directory);
    return WASI_ENOTDIR;
}

wasi_errno ingot_sys_borrow_stream(uint32_t number, sys_file *file) {
    static const DWORD streams[] = {STD_INPUT_HANDLE, STD_OUTPUT_HANDLE, STD_ERROR_HANDLE};
    wasi_errno error = describe(GetStdHandle(streams[number]), file);
    file->from_host = file->borrowed = true;
    return error;
}

static SOCKET duplicate_socket(SOCKET handle) {
    WSAPROTOCOL_INFOW info;
    if (WSADuplicateSocketW(handle, GetCurrentProcessId(), &info) != 0)
        return INVALID_SOCKET;
    return WSASocketW(FROM_PROTOCOL_INFO, FROM_PROTOCOL_INFO, FROM_PROTOCOL_INFO, &info, 0,
                      WSA_FLAG_OVERLAPPED | WSA_FLAG_NO_HANDLE_INHERIT);
}

static HANDLE duplicate_handle(HANDLE handle) {
    HANDLE copy, self = GetCurrentProcess();
    return DuplicateHandle(self, handle, self, &copy, 0, FALSE, DUPLICATE_SAME_ACCESS)
               ? copy
               : INVALID_HANDLE_VALUE;
}

wasi_errno ingot_sys_duplicate(sys_handle handle, sys_file *file) {
    wasi_errno error = socket_type((SOCKET)handle)
                           ? ingot_windows_adopt_socket(duplicate_socket((SOCKET)handle), file)
                           : adopt(duplicate_handle(windows_handle(handle)), file);
    file->from_host = true;
    return error;
}

/* Each pass has a handle of its own, since Wine restarts one from what it saw the first time. */
typedef struct listing {
    sys_file pass;
    const FILE_ID_BOTH_DIR_INFO *next;
    char *name;
    uint64_t records[1024];
} listing;

static void end_listing(sys_file *directory) {
    listing *list = directory->listing;
    if (!list)
        return;
    CloseHandle(windows_handle(list->pass.handle));
    free(list->name);
    free(list);
    directory->listing = NULL;
}

static wasi_errno start_listing(sys_file *directory) {
    end_listing(directory);
    listing *list = calloc(1, sizeof *list);
    const sys_open_mode mode = {.reads = true};
    wasi_errno error =
        list ? ingot_sys_open(directory->handle, ".", &mode, &list->pass) : WASI_ENOMEM;
    if (error)
        free(list);
    else
        directory->listing = list;
    return error;
}

void ingot_sys_close(sys_file *file) {
    end_listing(file);
    if (file->borrowed)
        return;
    if (sys_is_socket(file))
        closesocket(windows_socket(file));
    else
        CloseHandle(windows_handle(file->handle));
}

wasi_errno ingot_sys_read_directory(sys_file *directory, bool rewind, sys_entry *entry) {
    wasi_errno error = rewind || !directory->listing ? start_listing(directory) : WASI_OK;
    if (error)
        return error;
    listing *list = directory->listing;
    entry->name = NULL;
    if (!list->next) {
        if (!GetFileInformationByHandleEx(windows_handle(list->pass.handle),
                                          FileIdBothDirectoryInfo, list->records,
                                          sizeof list->records))
            return windows_check(GetLastError() == ERROR_NO_MORE_FILES);
        list->next = (const void *)list->records;
    }
    const FILE_ID_BOTH_DIR_INFO *found = list->next;
    list->next = found->NextEntryOffset
                     ? (const void *)((const char *)found + found->NextEntryOffset)
                     : NULL;
    free(list->name);
    list->name = ingot_windows_narrow(found->FileName, found->FileNameLength / sizeof(wchar_t));
    /* A reparse point has its tag in place of EaSize. */
    *entry = (sys_entry){list->name, (uint64_t)found->FileId.QuadPart,
                         type_of(found->FileAttributes, found->EaSize)};
    return windows_check(list->name);
}

wasi_errno ingot_windows_stat(HANDLE handle, sys_status *status) {
    BY_HANDLE_FILE_INFORMATION info;
    FILE_BASIC_INFO times;
    if (!GetFileInformationByHandle(handle, &info) ||
        !GetFileInformationByHandleEx(handle, FileBasicInfo, &times, sizeof times))
        return windows_check(false);
    *status = (sys_status){.device = info.dwVolumeSerialNumber,
                           .inode = (uint64_t)info.nFileIndexHigh << 32 | info.nFileIndexLow,
                           .links = info.nNumberOfLinks,
                           .size = (uint64_t)info.nFileSizeHigh << 32 | info.nFileSizeLow,
                           .accessed = windows_nanoseconds(times.LastAccessTime.QuadPart),
                           .modified = windows_nanoseconds(times.LastWriteTime.QuadPart),
                           .changed = windows_nanoseconds(times.ChangeTime.QuadPart)};
    return WASI_OK;
}

wasi_errno ingot_sys_stat(const sys_file *file, sys_status *status) {
    *status = (sys_status){0};
    wasi_errno error =
        sys_may_block(file) ? WASI_OK : ingot_windows_stat(windows_handle(file->handle), status);
    status->type = file->type;
    return error;
}

wasi_errno ingot_sys_seek(const sys_file *file, int64_t distance, uint32_t whence,
                          uint64_t *offset) {
    static const DWORD origins[] = {FILE_BEGIN, FILE_CURRENT, FILE_END};
    LARGE_INTEGER by = {.QuadPart = distance}, result = {.QuadPart = 0};
    AcquireSRWLockExclusive(windows_position_lock(file));
    wasi_errno error =
        windows_check(SetFilePointerEx(windows_handle(file->handle), by, &result, origins[whence]));
    ReleaseSRWLockExclusive(windows_position_lock(file));
    *offset = (uint64_t)result.QuadPart;
    return error;
}

/* A handle that cannot write has nothing to flush, and is refused. */
wasi_errno ingot_sys_sync(const sys_file *file, bool data_only) {
    (void)data_only;
    return windows_check(FlushFileBuffers(windows_handle(file->handle)) ||
                         GetLastError() == ERROR_ACCESS_DENIED);
}

wasi_errno ingot_sys_advise(const sys_file *file, int64_t offset, int64_t size, uint32_t advice) {
    (void)file, (void)offset, (void)size, (void)advice;
    return WASI_OK;
}

wasi_errno ingot_sys_set_size(const sys_file *file, int64_t size) {
    FILE_END_OF_FILE_INFO info = {.EndOfFile.QuadPart = size};
    return windows_check(SetFileInformationByHandle(windows_handle(file->handle), FileEndOfFileInfo,
                                                    &info, sizeof info));
}

/* A file that is not sparse has space for all of its size. */
wasi_errno ingot_sys_allocate(const sys_file *file, int64_t offset, int64_t size) {
    LARGE_INTEGER now;
    if (!GetFileSizeEx(windows_handle(file->handle), &now))
        return windows_check(false);
    return offset + size > now.QuadPart ? ingot_sys_set_size(file, offset + size) : WASI_OK;
}

/* Zero leaves a time as it is. */
static LARGE_INTEGER time_to_set(uint64_t time, bool given, bool now) {
    if (now)
        (void)ingot_sys_clock(WASI_CLOCK_REALTIME, &time);
    int64_t ticks = (int64_t)(time / WINDOWS_TICK) + WINDOWS_TICKS_TO_1970;
    return (LARGE_INTEGER){.QuadPart = given || now ? ticks : 0};
}

wasi_errno ingot_windows_set_times(HANDLE handle, const sys_times *times) {
    FILE_BASIC_INFO info = {
        .LastAccessTime = time_to_set(times->accessed, times->which & WASI_SET_ACCESSED,
                                      times->which & WASI_SET_ACCESSED_NOW),
        .LastWriteTime = time_to_set(times->modified, times->which & WASI_SET_MODIFIED,
                                     times->which & WASI_SET_MODIFIED_NOW)};
    return windows_check(SetFileInformationByHandle(handle, FileBasicInfo, &info, sizeof info));
}

/* A handle for reading lacks the access, and "." opens its file again. */
wasi_errno ingot_sys_set_times(const sys_file *file, const sys_times *times) {
    wasi_errno error = ingot_windows_set_times(windows_handle(file->handle), times);
    return error == WASI_EACCES ? ingot_sys_set_name_times(file->handle, ".", times) : error;
}

wasi_errno ingot_sys_set_append(sys_file *file, bool appends) {
    file->appends = appends;
    return WASI_OK;
}
