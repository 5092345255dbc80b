/* Makes a context from what the host grants, and frees it. */
#include "context.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void *allocate(const ingot_allocator *allocator, size_t count, size_t size) {
    if (!allocator || !allocator->resize)
        return calloc(count, size);
    void *block =
        count <= SIZE_MAX / size ? allocator->resize(allocator->data, NULL, 0, count * size) : NULL;
    return block ? memset(block, 0, count * size) : NULL;
}

void *ingot_context_allocate(const ingot_wasi *wasi, size_t count, size_t size) {
    return allocate(wasi ? &wasi->allocator : NULL, count, size);
}

void ingot_context_deallocate(const ingot_wasi *wasi, void *block, size_t count, size_t size) {
    if (!wasi || !wasi->allocator.resize)
        free(block);
    else if (block)
        wasi->allocator.resize(wasi->allocator.data, block, count * size, 0);
}

static ingot_status fail(ingot_error *error, ingot_status status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    for (char *c = error->message; *c; c++)
        if ((unsigned char)*c < ' ' || *c == '\x7F')
            *c = '?'; /* a path must not drive the terminal that shows it */
    return error->status = status;
}

static ingot_status out_of_memory(ingot_error *error) {
    return fail(error, INGOT_OUT_OF_MEMORY, "out of memory for the WASI context");
}

static const char *explain(wasi_errno code) {
    switch (code) {
    case WASI_ENOENT: return "it does not exist";
    case WASI_ENOTDIR: return "it is not a directory";
    case WASI_ENOTSOCK: return "it is not a socket";
    case WASI_EISDIR: return "it is a directory";
    case WASI_EBADF: return "it is not open";
    case WASI_EACCES: return "permission denied";
    case WASI_ELOOP: return "too many symbolic links";
    case WASI_ENAMETOOLONG: return "the name is too long";
    case WASI_EILSEQ: return "the name is not UTF-8";
    case WASI_EMFILE: return "too many open files";
    default: return "the system refused";
    }
}

static ingot_status cannot_grant(ingot_error *error, wasi_errno code, const char *kind,
                                 const char *name) {
    if (code == WASI_ENOMEM)
        return out_of_memory(error);
    return fail(error, INGOT_SYSTEM_ERROR, "cannot give the guest %s '%.160s': %s", kind, name,
                explain(code));
}

typedef const char *string_getter(const void *items, size_t index);

static const char *string_at(const void *items, size_t index) {
    return ((const char *const *)items)[index];
}

static const char *guest_path_at(const void *items, size_t index) {
    const ingot_wasi_directory *directory = (const ingot_wasi_directory *)items + index;
    if (!directory->host_path)
        return NULL;
    if (directory->guest_path)
        return directory->guest_path;
    /* wasi-libc takes these names alike, but Go finds no file under a relative one. */
    bool is_current =
        strcmp(directory->host_path, ".") == 0 || strcmp(directory->host_path, "./") == 0;
    return is_current ? "/" : directory->host_path;
}

static ingot_status copy_strings(ingot_wasi *wasi, wasi_strings *strings, string_getter *get,
                                 const void *items, size_t count, ingot_error *error) {
    uint64_t size = 0;
    for (size_t i = 0; i < count; i++) {
        if (!items || !get(items, i))
            return fail(error, INGOT_BAD_ARGUMENT, "a WASI argument, variable or path is NULL");
        size += strlen(get(items, i)) + 1;
    }
    if (size == 0)
        return INGOT_OK;
    char *next = size <= INT32_MAX ? ingot_context_allocate(wasi, (size_t)size, 1) : NULL;
    if (!next)
        return out_of_memory(error);
    *strings = (wasi_strings){next, (uint32_t)size, (uint32_t)count};
    for (size_t i = 0; i < count; i++) {
        size_t item_size = strlen(get(items, i)) + 1;
        memcpy(next, get(items, i), item_size);
        next += item_size;
    }
    return INGOT_OK;
}

/* Closes the file if `refusal` is set. */
static wasi_errno refuse(sys_file *file, wasi_errno refusal) {
    if (refusal)
        ingot_sys_close(file);
    return refusal;
}

static wasi_errno open_stream(wasi_fd *fd, const ingot_wasi_stream *stream, uint32_t number) {
    fd->rights = WASI_STREAM_RIGHTS | (number == 0 ? WASI_RIGHT_READ : WASI_RIGHT_WRITE);
    if (stream->kind == INGOT_WASI_HANDLE) {
        wasi_errno error = ingot_sys_duplicate(stream->handle, &fd->file);
        if (error)
            return error;
    } else if (stream->kind != INGOT_WASI_INHERIT || ingot_sys_borrow_stream(number, &fd->file)) {
        fd->stream = stream; /* an inherited stream that is closed counts as null */
        return WASI_OK;
    }
    /* Even if the stream is a file, the guest cannot truncate it or read back what is there. */
    if (fd->file.seekable)
        fd->rights |= WASI_POSITION_RIGHTS | WASI_SYNC_RIGHTS | WASI_RIGHT_ADVISE;
    fd->flags = fd->file.appends ? WASI_FD_APPEND : 0;
    return refuse(&fd->file, fd->file.type == WASI_TYPE_DIRECTORY ? WASI_EISDIR : WASI_OK);
}

static ingot_status grant_stream(ingot_wasi *wasi, uint32_t number, ingot_error *error) {
    static const char *const names[] = {"stdin", "stdout", "stderr"};
    const ingot_wasi_stream *stream = &wasi->streams[number];
    if (stream->kind > INGOT_WASI_CALLBACK ||
        (stream->kind == INGOT_WASI_CALLBACK && (number == 0 ? !stream->read : !stream->write)))
        return fail(error, INGOT_BAD_ARGUMENT, "the WASI stream %s has no valid kind or callback",
                    names[number]);
    wasi_fd *fd;
    wasi_errno code = ingot_fd_reserve(wasi, &fd);
    if (!code)
        code = ingot_fd_install(fd, open_stream(fd, stream, number), NULL);
    return code ? cannot_grant(error, code, "the stream", names[number]) : INGOT_OK;
}

static wasi_errno grant_directory(ingot_wasi *wasi, const ingot_wasi_directory *directory,
                                  const char *name) {
    wasi_fd *fd;
    wasi_errno error = ingot_fd_reserve(wasi, &fd);
    if (error)
        return error;
    fd->preopened_as = name;
    fd->read_only = directory->read_only;
    fd->rights = WASI_DIRECTORY_RIGHTS;
    fd->inherited = WASI_DIRECTORY_RIGHTS | WASI_FILE_RIGHTS;
    return ingot_fd_install(fd, ingot_sys_open_root(directory->host_path, &fd->file), NULL);
}

static wasi_errno grant_socket(ingot_wasi *wasi, ingot_wasi_handle handle) {
    wasi_fd *fd;
    wasi_errno error = ingot_fd_reserve(wasi, &fd);
    if (error)
        return error;
    fd->rights = fd->inherited = WASI_SOCKET_RIGHTS;
    error = ingot_sys_duplicate(handle, &fd->file);
    if (!error)
        error = refuse(&fd->file, sys_is_socket(&fd->file) ? WASI_OK : WASI_ENOTSOCK);
    return ingot_fd_install(fd, error, NULL);
}

static ingot_status grant_descriptors(ingot_wasi *wasi, const ingot_wasi_options *options,
                                      ingot_error *error) {
    uint64_t count = UINT64_C(3) + options->directory_count + options->socket_count;
    if (count > wasi->max_open_files)
        return fail(error, INGOT_BAD_ARGUMENT,
                    "the streams, directories and sockets need max_open_files of at least %lu",
                    (unsigned long)count);
    for (uint32_t number = 0; number < 3; number++)
        if (grant_stream(wasi, number, error))
            return error->status;

    const char *name = wasi->directory_names.bytes;
    for (size_t i = 0; i < options->directory_count; i++, name += strlen(name) + 1) {
        wasi_errno code = grant_directory(wasi, &options->directories[i], name);
        if (code)
            return cannot_grant(error, code, "the directory", options->directories[i].host_path);
    }
    for (size_t i = 0; i < options->socket_count; i++) {
        wasi_errno code = grant_socket(wasi, options->sockets[i]);
        if (code) {
            char number[24];
            (void)snprintf(number, sizeof number, "%ld", (long)options->sockets[i]);
            return cannot_grant(error, code, "the socket", number);
        }
    }
    return INGOT_OK;
}

static uint32_t or_default(uint32_t value, uint32_t fallback) {
    return value ? value : fallback;
}

ingot_status ingot_wasi_new(const ingot_wasi_options *options, ingot_wasi **result,
                            ingot_error *error) {
    static const ingot_wasi_options nothing;
    ingot_error unwanted;
    options = options ? options : &nothing;
    error = error ? error : &unwanted;
    *error = (ingot_error){.status = INGOT_OK};
    *result = NULL;

    ingot_wasi *wasi = allocate(&options->allocator, 1, sizeof *wasi);
    if (!wasi)
        return out_of_memory(error);
    wasi->extension = ingot_crew_extension;
    wasi->allocator = options->allocator;
    wasi->max_open_files = or_default(options->max_open_files, INGOT_WASI_DEFAULT_MAX_OPEN_FILES);
    wasi->max_threads = or_default(options->max_threads, INGOT_WASI_DEFAULT_MAX_THREADS);
    memcpy(wasi->streams, options->streams, sizeof wasi->streams);
    ingot_sys_lock_init(&wasi->lock);

    if (copy_strings(wasi, &wasi->arguments, string_at, (const void *)options->arguments,
                     options->argument_count, error) ||
        copy_strings(wasi, &wasi->environment, string_at, (const void *)options->environment,
                     options->environment_count, error) ||
        copy_strings(wasi, &wasi->directory_names, guest_path_at, options->directories,
                     options->directory_count, error) ||
        grant_descriptors(wasi, options, error))
        ingot_wasi_free(wasi);
    else
        *result = wasi;
    return error->status;
}

void ingot_wasi_free(ingot_wasi *wasi) {
    if (!wasi)
        return;
    for (uint32_t i = 0; i < wasi->capacity; i++)
        if (wasi->table[i])
            ingot_fd_release(wasi->table[i], WASI_OK);
    ingot_context_deallocate(wasi, (void *)wasi->table, wasi->capacity, sizeof(wasi_fd *));
    ingot_context_deallocate(wasi, wasi->arguments.bytes, wasi->arguments.size, 1);
    ingot_context_deallocate(wasi, wasi->environment.bytes, wasi->environment.size, 1);
    ingot_context_deallocate(wasi, wasi->directory_names.bytes, wasi->directory_names.size, 1);
    ingot_sys_lock_destroy(&wasi->lock);
    ingot_context_deallocate(wasi, wasi, 1, sizeof *wasi);
}
