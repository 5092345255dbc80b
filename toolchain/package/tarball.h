/* Makes a .tar.gz in memory. Its bytes depend on the files' names and contents alone: not on the
 * time, the user or the order in which they were added. */
#ifndef PACKAGE_TARBALL_H
#define PACKAGE_TARBALL_H

#include "support/text.h"

typedef struct tarball_file {
    text path, bytes;
    bool executable;
} tarball_file;

/* Zero-initialise. */
typedef VECTOR(tarball_file) tarball;

/* Adds an empty file, for the caller to fill before the next is added. */
tarball_file *tarball_add(tarball *files, const char *path);

/* Appends the archive, with every file under the folder `root`. */
MUST_USE bool tarball_write(tarball *files, const char *root, text *out, diagnostic *error);
void tarball_free(tarball *files);

#endif
