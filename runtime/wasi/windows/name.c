/* Names in a directory on Windows. Each is opened with FILE_OPEN_REPARSE_POINT, and what the call
 * does next it does to that handle. */
#include "nt.h"

#include <stdlib.h>
#include <string.h>
#include <winioctl.h>

enum { NAME_UNITS = 255 };

typedef struct wide_name {
    USHORT size; /* in bytes */
    wchar_t text[NAME_UNITS];
} wide_name;

static bool is_device(const char *name) {
    size_t stem = strcspn(name, ".");
    while (stem > 0 && name[stem - 1] == ' ')
        stem--;
    static const char *const devices[] = {"CON", "PRN", "AUX", "NUL", "CONIN$", "CONOUT$"};
    for (size_t i = 0; i < sizeof devices / sizeof *devices; i++)
        if (stem == strlen(devices[i]) && _strnicmp(name, devices[i], stem) == 0)
            return true;
    return stem == 4 && name[3] >= '1' && name[3] <= '9' &&
           (_strnicmp(name, "COM", 3) == 0 || _strnicmp(name, "LPT", 3) == 0);
}

/* Refuses what Windows would take for a separator, a stream, a pattern or a device, and a final dot
 * or space, which Win32 programs drop. */
static wasi_errno convert_name(const char *name, wide_name *wide) {
    size_t size = strlen(name);
    wide->size = 0;
    if (strcmp(name, ".") == 0)
        return WASI_OK; /* an empty name opens the directory itself */
    for (const char *c = name; *c; c++)
        if ((unsigned char)*c < ' ' || strchr("\\/:*?\"<>|", *c))
            return WASI_ENOTCAPABLE;
    if (name[size - 1] == '.' || name[size - 1] == ' ' || is_device(name))
        return WASI_ENOTCAPABLE;
    int length =
        MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, name, (int)size, wide->text, NAME_UNITS);
    wide->size = (USHORT)((size_t)length * sizeof(wchar_t));
    if (length)
        return WASI_OK;
    return GetLastError() == ERROR_INSUFFICIENT_BUFFER ? WASI_ENAMETOOLONG : WASI_EILSEQ;
}

static wasi_errno nt_check(NTSTATUS status) {
    const NTSTATUS file_is_a_directory = (NTSTATUS)0xC00000BA;
    if (status >= 0)
        return WASI_OK;
    return status == file_is_a_directory ? WASI_EISDIR
                                         : ingot_windows_error(RtlNtStatusToDosError(status));
}

typedef struct nt_mode {
    ACCESS_MASK access;
    ULONG disposition, options;
} nt_mode;

static nt_mode existing(ACCESS_MASK access) {
    return (nt_mode){access, FILE_OPEN, 0};
}

/* A name's own object, even if that is a link. */
typedef struct entry {
    HANDLE handle;
    uint8_t type;
} entry;

static wasi_errno close_entry(const entry *opened, wasi_errno result) {
    CloseHandle(opened->handle);
    return result;
}

static wasi_errno open_entry(sys_handle directory, const char *name, nt_mode mode, entry *opened) {
    wide_name wide;
    wasi_errno error = convert_name(name, &wide);
    if (error)
        return error;
    UNICODE_STRING text = {wide.size, wide.size, wide.text};
    OBJECT_ATTRIBUTES object = {.Length = sizeof object,
                                .RootDirectory = windows_handle(directory),
                                .ObjectName = &text,
                                .Attributes = OBJ_CASE_INSENSITIVE};
    IO_STATUS_BLOCK result;
    error = nt_check(NtCreateFile(
        &opened->handle, mode.access | SYNCHRONIZE | FILE_READ_ATTRIBUTES, &object, &result, NULL,
        FILE_ATTRIBUTE_NORMAL, WINDOWS_SHARE_ALL, mode.disposition,
        mode.options | FILE_OPEN_REPARSE_POINT | FILE_SYNCHRONOUS_IO_NONALERT, NULL, 0));
    if (error)
        return error;
    error = ingot_windows_type(opened->handle, &opened->type);
    return error ? close_entry(opened, error) : WASI_OK;
}

wasi_errno ingot_sys_enter(sys_handle directory, const char *name, sys_handle *child) {
    entry opened;
    wasi_errno error = open_entry(directory, name, existing(FILE_TRAVERSE), &opened);
    if (error)
        return error;
    *child = (sys_handle)opened.handle;
    return opened.type == WASI_TYPE_DIRECTORY ? WASI_OK : close_entry(&opened, WASI_ENOTDIR);
}

wasi_errno ingot_sys_enter_path(sys_handle directory, const char *names, sys_handle *child) {
    (void)directory, (void)names;
    *child = 0;
    return WASI_ENOSYS;
}

void ingot_sys_leave(sys_handle directory) {
    CloseHandle(windows_handle(directory));
}

static wasi_errno check_opened(const sys_open_mode *mode, uint8_t type) {
    if (type == WASI_TYPE_SYMBOLIC_LINK)
        return WASI_ELOOP;
    if (type != WASI_TYPE_DIRECTORY)
        return mode->how & WASI_OPEN_DIRECTORY ? WASI_ENOTDIR : WASI_OK;
    return mode->writes || mode->how & WASI_OPEN_CREATE ? WASI_EISDIR : WASI_OK;
}

wasi_errno ingot_sys_open(sys_handle directory, const char *name, const sys_open_mode *mode,
                          sys_file *file) {
    nt_mode how =
        existing((mode->reads ? FILE_GENERIC_READ : 0) | (mode->writes ? FILE_GENERIC_WRITE : 0));
    if (mode->how & WASI_OPEN_CREATE)
        how.disposition = mode->how & WASI_OPEN_EXCLUSIVE ? FILE_CREATE : FILE_OPEN_IF;
    if (mode->flags & WASI_FD_ANY_SYNC)
        how.options |= FILE_WRITE_THROUGH;
    entry opened;
    wasi_errno error = open_entry(directory, name, how, &opened);
    if (error)
        return error;
    *file = (sys_file){.handle = (sys_handle)opened.handle,
                       .type = opened.type,
                       .seekable = opened.type == WASI_TYPE_REGULAR_FILE};
    file->appends = mode->flags & WASI_FD_APPEND;
    error = check_opened(mode, opened.type);
    if (!error && mode->how & WASI_OPEN_TRUNCATE)
        error = ingot_sys_set_size(file, 0);
    return error ? close_entry(&opened, error) : WASI_OK;
}

wasi_errno ingot_sys_stat_name(sys_handle directory, const char *name, sys_status *status) {
    entry opened;
    wasi_errno error = open_entry(directory, name, existing(0), &opened);
    if (error)
        return error;
    error = ingot_windows_stat(opened.handle, status);
    status->type = opened.type;
    return close_entry(&opened, error);
}

wasi_errno ingot_sys_set_name_times(sys_handle directory, const char *name,
                                    const sys_times *times) {
    entry opened;
    wasi_errno error = open_entry(directory, name, existing(FILE_WRITE_ATTRIBUTES), &opened);
    return error ? error : close_entry(&opened, ingot_windows_set_times(opened.handle, times));
}

wasi_errno ingot_sys_make_directory(sys_handle directory, const char *name) {
    entry opened;
    wasi_errno error =
        open_entry(directory, name, (nt_mode){0, FILE_CREATE, FILE_DIRECTORY_FILE}, &opened);
    return error ? error : close_entry(&opened, WASI_OK);
}

/* From the driver kit. The EX classes, which act at once on a file that is still open, need
 * Windows 10 and NTFS; the plain ones read a boolean from the start of the same flags. */
enum { RENAME = 10, LINK = 11, DISPOSE = 13, DISPOSE_EX = 64, RENAME_EX = 65 };
enum { DELETE_OR_REPLACE = 1, POSIX_SEMANTICS = 2 };

static wasi_errno set_information(HANDLE handle, void *info, size_t size, int kind) {
    IO_STATUS_BLOCK result;
    return nt_check(
        NtSetInformationFile(handle, &result, info, (ULONG)size, (FILE_INFORMATION_CLASS)kind));
}

static wasi_errno dispose(HANDLE handle) {
    ULONG flags = DELETE_OR_REPLACE | POSIX_SEMANTICS;
    if (!set_information(handle, &flags, sizeof flags, DISPOSE_EX))
        return WASI_OK;
    flags = DELETE_OR_REPLACE;
    return set_information(handle, &flags, sizeof(BOOLEAN), DISPOSE);
}

wasi_errno ingot_sys_remove(sys_handle directory, const char *name, bool is_directory) {
    entry opened;
    wasi_errno error = open_entry(directory, name, existing(DELETE), &opened);
    if (error)
        return error;
    if (is_directory != (opened.type == WASI_TYPE_DIRECTORY))
        return close_entry(&opened, is_directory ? WASI_ENOTDIR : WASI_EISDIR);
    return close_entry(&opened, dispose(opened.handle));
}

static wasi_errno give_name(HANDLE handle, sys_handle directory, const char *name, int kind,
                            ULONG flags) {
    wide_name wide;
    wasi_errno error = convert_name(name, &wide);
    if (error)
        return error;
    struct {
        ULONG flags;
        HANDLE directory;
        ULONG size;
        wchar_t text[NAME_UNITS + 1];
    } info = {flags, windows_handle(directory), wide.size, {0}};
    memcpy(info.text, wide.text, wide.size);
    return set_information(handle, &info, sizeof info, kind);
}

static wasi_errno move_entry(const entry *from, sys_handle directory, const char *name) {
    if (!give_name(from->handle, directory, name, RENAME_EX, DELETE_OR_REPLACE | POSIX_SEMANTICS))
        return WASI_OK;
    return give_name(from->handle, directory, name, RENAME, DELETE_OR_REPLACE);
}

/* As on POSIX, like replaces only like, and a directory replaces an empty one. */
static wasi_errno rename_entry(const entry *from, sys_handle directory, const char *name) {
    sys_status source, target;
    if (ingot_sys_stat_name(directory, name, &target) ||
        ingot_windows_stat(from->handle, &source) ||
        (source.device == target.device && source.inode == target.inode))
        return move_entry(from, directory, name);
    if (from->type != WASI_TYPE_DIRECTORY)
        return target.type == WASI_TYPE_DIRECTORY ? WASI_EISDIR : move_entry(from, directory, name);
    wasi_errno error = ingot_sys_remove(directory, name, true);
    if (error)
        return error;
    error = move_entry(from, directory, name);
    if (error)
        (void)ingot_sys_make_directory(directory, name);
    return error;
}

wasi_errno ingot_sys_rename(sys_handle directory, const char *name, sys_handle new_directory,
                            const char *new_name) {
    entry from;
    wasi_errno error = open_entry(directory, name, existing(DELETE), &from);
    return error ? error : close_entry(&from, rename_entry(&from, new_directory, new_name));
}

wasi_errno ingot_sys_link(sys_handle directory, const char *name, sys_handle new_directory,
                          const char *new_name) {
    entry from;
    wasi_errno error = open_entry(directory, name, existing(0), &from);
    if (error)
        return error;
    sys_status status;
    if (!ingot_sys_stat_name(new_directory, new_name, &status))
        return close_entry(&from, WASI_EEXIST);
    if (from.type == WASI_TYPE_DIRECTORY)
        return close_entry(&from, WASI_EPERM);
    return close_entry(&from, give_name(from.handle, new_directory, new_name, LINK, 0));
}

/* REPARSE_DATA_BUFFER for a symbolic link. A junction's has no `flags`. */
typedef struct link_data {
    ULONG tag;
    USHORT size, reserved;
    USHORT target_offset, target_size, display_offset, display_size;
    ULONG flags;
    wchar_t text[MAXIMUM_REPARSE_DATA_BUFFER_SIZE / sizeof(wchar_t)];
} link_data;

enum { RELATIVE_LINK = 1 };

static wasi_errno write_link(HANDLE handle, const char *target, link_data *data) {
    int length = MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, target, (int)strlen(target),
                                     data->text, sizeof data->text / sizeof(wchar_t));
    if (length == 0)
        return windows_check(false);
    for (int i = 0; i < length; i++)
        if (data->text[i] == L'/')
            data->text[i] = L'\\';
    data->tag = IO_REPARSE_TAG_SYMLINK;
    data->flags = RELATIVE_LINK;
    data->target_size = data->display_size = (USHORT)((size_t)length * sizeof(wchar_t));
    DWORD size = (DWORD)offsetof(link_data, text) + data->target_size, returned;
    data->size = (USHORT)(size - offsetof(link_data, target_offset));
    if (!DeviceIoControl(handle, FSCTL_SET_REPARSE_POINT, data, size, NULL, 0, &returned, NULL))
        return windows_check(false);
    /* Wine reports success and leaves a plain file. */
    uint8_t type;
    wasi_errno error = ingot_windows_type(handle, &type);
    return error || type == WASI_TYPE_SYMBOLIC_LINK ? error : WASI_ENOTSUP;
}

wasi_errno ingot_sys_make_symlink(sys_handle directory, const char *name, const char *target,
                                  bool to_directory) {
    if (strpbrk(target, "\\:"))
        return WASI_ENOTCAPABLE;
    const nt_mode mode = {FILE_GENERIC_WRITE | DELETE, FILE_CREATE,
                          to_directory ? FILE_DIRECTORY_FILE : 0};
    entry made;
    wasi_errno error = open_entry(directory, name, mode, &made);
    if (error)
        return error;
    link_data *data = calloc(1, sizeof *data);
    error = data ? write_link(made.handle, target, data) : WASI_ENOMEM;
    free(data);
    if (error)
        (void)dispose(made.handle);
    return close_entry(&made, error);
}

/* An absolute target is an NT path, and so starts with a backslash. */
static wasi_errno read_link(HANDLE handle, link_data *data, char **target) {
    DWORD size;
    if (!DeviceIoControl(handle, FSCTL_GET_REPARSE_POINT, NULL, 0, data,
                         MAXIMUM_REPARSE_DATA_BUFFER_SIZE, &size, NULL))
        return windows_check(false);
    bool is_junction = data->tag == IO_REPARSE_TAG_MOUNT_POINT;
    size_t start = (is_junction ? offsetof(link_data, flags) : offsetof(link_data, text)) +
                   data->target_offset;
    if ((!is_junction && data->tag != IO_REPARSE_TAG_SYMLINK) || start + data->target_size > size)
        return WASI_ENOTSUP;
    *target = ingot_windows_narrow((const void *)((const char *)data + start),
                                   data->target_size / sizeof(wchar_t));
    return *target ? WASI_OK : WASI_ENOMEM;
}

wasi_errno ingot_sys_read_symlink(sys_handle directory, const char *name, char *target,
                                  size_t capacity, size_t *size) {
    entry link;
    wasi_errno error = open_entry(directory, name, existing(0), &link);
    if (error)
        return error;
    if (link.type != WASI_TYPE_SYMBOLIC_LINK)
        return close_entry(&link, WASI_EINVAL);
    char *text = NULL;
    link_data *data = malloc(sizeof *data);
    error = data ? read_link(link.handle, data, &text) : WASI_ENOMEM;
    for (*size = 0; text && text[*size] && *size < capacity; ++*size)
        target[*size] = (char)(text[*size] == '\\' ? '/' : text[*size]);
    free(text);
    free(data);
    return close_entry(&link, error);
}
