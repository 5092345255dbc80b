/* Reading files, and writing them so that a failure or a kill leaves what was there before. Every
 * message names the path. */
#ifndef SUPPORT_FILES_H
#define SUPPORT_FILES_H

#include "support/text.h"

#include <sys/types.h>

/* How the name of every temporary file and folder starts. */
#define TEMPORARY_PREFIX ".ingot-"

/* Appends the whole file, which may be a pipe; "-" is the standard input. */
MUST_USE bool file_read(const char *path, size_t limit, text *contents, diagnostic *error);

/* A file to be written; "-" is the standard output. */
typedef struct file_contents {
    const char *path;
    const text *bytes;
    bool executable;
} file_contents;

/* Writes each beside its place, and moves them there only when all are whole. A device or a pipe is
 * written directly. */
MUST_USE bool files_write(const file_contents *files, size_t count, diagnostic *error);

/* Finds before a long compile what files_write would find after it. */
MUST_USE bool file_check_writable(const char *path, diagnostic *error);

/* Whether two paths name one plain file, which need not exist yet. */
bool files_are_same(const char *first, const char *second);

/* A private folder under TMPDIR for the inputs of other tools. Zero-initialise. */
typedef struct scratch_folder {
    VECTOR(char *) paths; /* the folder's, then its files' */
} scratch_folder;

/* Writes a file there, or only reserves its name if `bytes` is NULL. Returns its path, which lasts
 * as long as the folder, or NULL. */
const char *scratch_add(scratch_folder *folder, const char *name, const void *bytes, size_t size,
                        diagnostic *error);
void scratch_remove(scratch_folder *folder);

/* Removes every file and folder that is still temporary, for a process that is about to end. Safe
 * in a signal handler. */
void files_remove_temporaries(void);

#endif
