/* What goes into one target's archive, beside the compiled module. */
#ifndef PACKAGE_CONTENTS_H
#define PACKAGE_CONTENTS_H

#include "package/tarball.h"
#include "target/target.h"

/* These go into CMake and pkg-config files as they are. */
typedef struct package_facts {
    const char *sdk;     /* the SDK's root */
    const char *name;    /* a C identifier */
    const char *version; /* digits and dots */
    const target *target;
    const char *system_libs; /* the linker options that the runtime needs */
} package_facts;

/* Adds a file with no contents yet. Here and below, @name@ in a path is the module's name. */
tarball_file *contents_add(tarball *files, const package_facts *facts, const char *path);

/* Adds the runtime's headers, and the CMake and pkg-config files of a library. */
MUST_USE bool contents_add_build_files(tarball *files, const package_facts *facts,
                                       diagnostic *error);

/* Adds the licence of the runtime's code. */
MUST_USE bool contents_add_licence(tarball *files, const package_facts *facts, diagnostic *error);

#endif
