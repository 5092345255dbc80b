/* A release: one archive for each target, manifest.json and SHA256SUMS. It is gathered in memory
 * and written at once, so a failure leaves the previous release whole. */
#ifndef PACKAGE_RELEASE_H
#define PACKAGE_RELEASE_H

#include "analysis/options.h"
#include "package/tarball.h"

/* Set the first four, and zero the rest. */
typedef struct release {
    const char *name, *version, *kind;
    const text *wasm;
    tarball outputs; /* only as a list of files */
    struct json_t *archives;
} release;

/* Adds STEM.tar.gz, which holds `files` as they were compiled with `options`. */
MUST_USE bool release_add(release *self, const char *stem, const compile_options *options,
                          tarball *files, diagnostic *error);
MUST_USE bool release_write(release *self, const char *folder, diagnostic *error);
void release_free(release *self);

#endif
