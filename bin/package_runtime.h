/* The runtime that goes into a package: one of the SDK's, or one built with a toolchain file. Each
 * is a folder with libingot.a and a pkg-config file, which states the target that it is for. */
#ifndef BIN_PACKAGE_RUNTIME_H
#define BIN_PACKAGE_RUNTIME_H

#include "settings.h"
#include "support/files.h"

/* Zero-initialise. */
typedef struct package_runtime {
    text folder;
    text flags; /* the driver's options for its target, each ended by a NUL */
    text system_libs;
    scratch_folder scratch; /* holds a build */
} package_runtime;

MUST_USE bool package_runtime_find(package_runtime *runtime, const char *sdk, const target *wanted,
                                   diagnostic *error);

/* Runs CMake. */
MUST_USE bool package_runtime_build(package_runtime *runtime, const char *sdk,
                                    const char *toolchain, diagnostic *error);

/* After package_runtime_build: links a WASI command's object with the same toolchain. */
MUST_USE bool package_runtime_link(package_runtime *runtime, const char *name, const text *object,
                                   text *program, diagnostic *error);

/* Applies `flags`, which `chosen` then borrows, and resolves them into `result`. */
MUST_USE bool package_runtime_target(const package_runtime *runtime, settings *chosen,
                                     target *result, diagnostic *error);

MUST_USE bool package_runtime_read(const package_runtime *runtime, const char *file, text *bytes,
                                   diagnostic *error);
void package_runtime_free(package_runtime *runtime);

#endif
