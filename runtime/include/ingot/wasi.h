/* WASI preview 1 and wasi-threads. A context holds all that a guest may reach, and the host hands
 * it to an instance as `wasi` in ingot_options. Nothing is granted by default: an instance with no
 * context has clocks and random bytes, reads an empty input, and its output is dropped.
 *
 * The freestanding runtime has no contexts; see <ingot/wasi_hooks.h>. */
#ifndef INGOT_WASI_H
#define INGOT_WASI_H

#include <ingot/ingot.h>

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A file descriptor; on Windows a HANDLE or a SOCKET. A context works on a duplicate of its own, so
 * the host keeps the original and may close it at once. */
typedef intptr_t ingot_wasi_handle;

enum {
    INGOT_WASI_NULL,    /* input is empty, and output is dropped */
    INGOT_WASI_INHERIT, /* the same stream of the host process */
    INGOT_WASI_HANDLE,  /* `handle` */
    INGOT_WASI_CALLBACK /* `read` for the input, and `write` for an output */
};

/* A callback returns how many bytes it moved, 0 at the end of input, or -1 for an I/O error. It
 * runs on the guest's threads, one call at a time for each stream, and must not call into the
 * guest. */
typedef struct ingot_wasi_stream {
    uint32_t kind;
    ingot_wasi_handle handle;
    ptrdiff_t (*read)(void *data, void *bytes, size_t size);
    ptrdiff_t (*write)(void *data, const void *bytes, size_t size);
    void *data;
} ingot_wasi_stream;

/* Paths are UTF-8. */
typedef struct ingot_wasi_directory {
    const char *host_path;
    const char *guest_path; /* NULL for the same as `host_path`, except that "." is "/" */
    uint32_t read_only;
} ingot_wasi_directory;

enum { INGOT_WASI_DEFAULT_MAX_OPEN_FILES = 256, INGOT_WASI_DEFAULT_MAX_THREADS = 128 };

/* Zero is the default of every field. Descriptors 0 to 2 are the streams; the directories follow,
 * and then the sockets. */
typedef struct ingot_wasi_options {
    const char *const *arguments; /* the first is the program's name */
    size_t argument_count;
    const char *const *environment; /* each is NAME=VALUE */
    size_t environment_count;
    ingot_wasi_stream streams[3]; /* standard input, output and error */
    const ingot_wasi_directory *directories;
    size_t directory_count;
    const ingot_wasi_handle *sockets; /* connected, or listening: that becomes non-blocking */
    size_t socket_count;
    uint32_t max_open_files;   /* those above included */
    uint32_t max_threads;      /* that the guest has spawned and are still running */
    ingot_allocator allocator; /* called from any of the guest's threads */
} ingot_wasi_options;

typedef struct ingot_wasi ingot_wasi;

/* Makes a context from a copy of `options`, which may be NULL, and opens its directories. On
 * failure *result is NULL, and `error`, unless NULL, says why. Instances that share a context share
 * its descriptors, and only one of them at a time may be of a module that spawns threads. */
ingot_status ingot_wasi_new(const ingot_wasi_options *options, ingot_wasi **result,
                            ingot_error *error);

/* Closes all that the guest left open. Free the context's instances first. NULL is allowed. */
void ingot_wasi_free(ingot_wasi *wasi);

/* An ingot_resolver that offers every call. An instance with a context needs none. One without does
 * if its imports are bound at instantiation, as an image's are. */
bool ingot_wasi_resolve(void *unused, const ingot_item *wanted, ingot_import *definition);

/* The whole `main` of a stand-alone program: runs the module's _start with these arguments and the
 * process's streams. Returns the guest's exit code; or reports on stderr and returns 134 for a
 * trap, and 1 if the module cannot start. The guest gets only what these variables list, with ";"
 * between items:
 *   INGOT_DIRS, INGOT_READ_ONLY_DIRS    HOST or HOST::GUEST
 *   INGOT_ENV                           NAME=VALUE, or NAME to pass on the process's value
 * The freestanding runtime has this function too, with no arguments or variables. */
int ingot_wasi_main(const ingot_module *module, int argc, char **argv);

#ifdef __cplusplus
}
#endif

#endif
