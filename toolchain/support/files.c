#include "support/files.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

/* The paths to remove if the process ends early. Signals are held back while the list changes. */
static VECTOR(char *) temporaries;
static pid_t temporaries_owner;
static pthread_mutex_t temporaries_lock = PTHREAD_MUTEX_INITIALIZER;

static sigset_t lock_temporaries(void) {
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    pthread_mutex_lock(&temporaries_lock);
    return before;
}

static void unlock_temporaries(const sigset_t *before) {
    pthread_mutex_unlock(&temporaries_lock);
    pthread_sigmask(SIG_SETMASK, before, NULL);
}

/* Names a file that is about to be made. Its random part keeps anyone from making it first. */
static char *temporary_new(const char *folder, const char *name) {
    text path = {0};
    unsigned long long random = 0;
    if (name)
        text_printf(&path, "%s/%s", folder, name);
    else if (getentropy(&random, sizeof random) == 0)
        text_printf(&path, "%s/" TEMPORARY_PREFIX "%016llx", folder, random);
    else
        abort();
    sigset_t before = lock_temporaries();
    temporaries_owner = getpid();
    VECTOR_PUSH(temporaries, path.items);
    unlock_temporaries(&before);
    return path.items;
}

static void remove_path(const char *path) {
    if (unlink(path) != 0)
        rmdir(path);
}

static void temporary_free(char *path) {
    remove_path(path);
    sigset_t before = lock_temporaries();
    size_t at = temporaries.count - 1;
    while (temporaries.items[at] != path)
        at--;
    temporaries.count--;
    memmove((void *)&temporaries.items[at], (void *)&temporaries.items[at + 1],
            (temporaries.count - at) * sizeof path);
    unlock_temporaries(&before);
    free(path);
}

void files_remove_temporaries(void) {
    /* Another thread may be changing the list. This one may be too, if memory ran out there. */
    for (int tries = 0; tries < 100 && pthread_mutex_trylock(&temporaries_lock) != 0; tries++)
        nanosleep(&(struct timespec){0, 1000000}, NULL);
    /* A forked child leaves them to its parent. Files come after their folder. */
    if (temporaries_owner == getpid())
        for (size_t i = temporaries.count; i > 0; i--)
            remove_path(temporaries.items[i - 1]);
}

static bool is_standard_stream(const char *path) {
    return strcmp(path, "-") == 0;
}

/* These return 0 or an errno. */

static int read_all(int file, size_t limit, text *contents) {
    struct stat status;
    if (fstat(file, &status) != 0)
        return errno;
    size_t expected = S_ISREG(status.st_mode) ? (size_t)status.st_size : 0;
    if (expected > limit)
        return EFBIG;
    for (VECTOR_RESERVE(*contents, contents->count + expected + 2); contents->count <= limit;) {
        VECTOR_RESERVE(*contents, contents->count + 2);
        char *end = contents->items + contents->count;
        ssize_t moved = read(file, end, contents->capacity - contents->count - 1);
        if (moved == 0) {
            *end = '\0';
            return 0;
        }
        if (moved > 0)
            contents->count += (size_t)moved;
        else if (errno != EINTR)
            return errno;
    }
    return EFBIG;
}

static int write_all(int file, const char *bytes, size_t size) {
    while (size) {
        ssize_t moved = write(file, bytes, size);
        if (moved < 0 && errno != EINTR)
            return errno;
        if (moved > 0) {
            bytes += moved;
            size -= (size_t)moved;
        }
    }
    return 0;
}

static int write_path(const char *path, int flags, mode_t mode, const void *bytes, size_t size) {
    int file = open(path, O_WRONLY | O_CLOEXEC | flags, mode);
    if (file < 0)
        return errno;
    int cause = write_all(file, bytes, size);
    return close(file) != 0 && !cause ? errno : cause;
}

bool file_read(const char *path, size_t limit, text *contents, diagnostic *error) {
    bool standard = is_standard_stream(path);
    int file = standard ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC);
    int cause = file < 0 ? errno : read_all(file, limit, contents);
    if (file >= 0 && !standard)
        close(file);
    if (cause == EFBIG)
        return fail(error, "%s: the file is larger than the limit of %zu bytes", path, limit);
    return !cause || fail(error, "cannot read %s: %s", path, strerror(cause));
}

/* Where a path's file is or will be. A symbolic link is followed, so that it stays a link. */
typedef struct place {
    bool direct; /* not a plain file, so there is nothing to replace */
    char folder[PATH_MAX];
    char path[PATH_MAX + NAME_MAX + 2];
} place;

static int find_place(const char *path, place *result) {
    struct stat status;
    result->direct = is_standard_stream(path);
    if (result->direct)
        return 0;
    char copy[PATH_MAX];
    if (stat(path, &status) == 0) {
        if (S_ISDIR(status.st_mode))
            return EISDIR;
        /* /dev/stdout may lead to a file that no longer has a name. */
        result->direct = !S_ISREG(status.st_mode) || !realpath(path, copy);
        if (result->direct)
            return 0;
    } else if (errno != ENOENT || !*path || path[strlen(path) - 1] == '/') {
        return errno;
    } else {
        snprintf(copy, sizeof copy, "%s", path);
    }
    char name[PATH_MAX];
    memcpy(name, copy, sizeof name);
    if (!realpath(dirname(copy), result->folder))
        return errno;
    int length =
        snprintf(result->path, sizeof result->path, "%s/%s", result->folder, basename(name));
    return length < (int)sizeof result->path ? 0 : ENAMETOOLONG;
}

static bool fail_to_write(diagnostic *error, const char *path, int cause) {
    return fail(error, "cannot write %s: %s",
                is_standard_stream(path) ? "the standard output" : path,
                cause == ENOENT ? "its folder does not exist" : strerror(cause));
}

bool file_check_writable(const char *path, diagnostic *error) {
    place where;
    int cause = find_place(path, &where);
    if (!cause && !where.direct && access(where.folder, W_OK) != 0)
        cause = errno;
    return !cause || fail_to_write(error, path, cause);
}

bool files_are_same(const char *first, const char *second) {
    place a;
    place b;
    return find_place(first, &a) == 0 && find_place(second, &b) == 0 && !a.direct && !b.direct &&
           strcmp(a.path, b.path) == 0;
}

typedef struct staged_file {
    place where;
    char *temporary;
} staged_file;

static int stage(const file_contents *file, staged_file *staged) {
    const text *bytes = file->bytes;
    int cause = find_place(file->path, &staged->where);
    if (cause)
        return cause;
    if (is_standard_stream(file->path))
        return write_all(STDOUT_FILENO, bytes->items, bytes->count);
    if (staged->where.direct)
        return write_path(file->path, 0, 0, bytes->items, bytes->count);
    staged->temporary = temporary_new(staged->where.folder, NULL);
    return write_path(staged->temporary, O_CREAT | O_EXCL, file->executable ? 0777 : 0666,
                      bytes->items, bytes->count);
}

bool files_write(const file_contents *files, size_t count, diagnostic *error) {
    staged_file *staged = ALLOCATE(staged_file, count);
    bool whole = true;
    for (size_t i = 0; whole && i < count; i++) {
        int cause = stage(&files[i], &staged[i]);
        whole = !cause || fail_to_write(error, files[i].path, cause);
    }
    /* No signal comes between an object and its header. */
    sigset_t before = lock_temporaries();
    for (size_t i = 0; whole && i < count; i++)
        if (staged[i].temporary && rename(staged[i].temporary, staged[i].where.path) != 0)
            whole = fail_to_write(error, files[i].path, errno);
    unlock_temporaries(&before);
    for (size_t i = 0; i < count; i++)
        if (staged[i].temporary)
            temporary_free(staged[i].temporary);
    free(staged);
    return whole;
}

const char *scratch_add(scratch_folder *folder, const char *name, const void *bytes, size_t size,
                        diagnostic *error) {
    const char *root = getenv("TMPDIR");
    root = root && *root ? root : P_tmpdir;
    int cause = 0;
    if (!folder->paths.count) {
        VECTOR_PUSH(folder->paths, temporary_new(root, NULL));
        cause = mkdir(folder->paths.items[0], 0700) == 0 ? 0 : errno;
    }
    char *path = temporary_new(folder->paths.items[0], name);
    VECTOR_PUSH(folder->paths, path);
    if (!cause && bytes)
        cause = write_path(path, O_CREAT | O_EXCL, 0600, bytes, size);
    if (!cause)
        return path;
    fail(error, "cannot write a temporary file in %s: %s; set TMPDIR to another folder", root,
         strerror(cause));
    return NULL;
}

void scratch_remove(scratch_folder *folder) {
    while (folder->paths.count)
        temporary_free(VECTOR_POP(folder->paths));
    VECTOR_FREE(folder->paths);
    *folder = (scratch_folder){0};
}
