/* Runs a loaded module as `ingot run` was asked to. */
#ifndef BIN_GUEST_H
#define BIN_GUEST_H

#include "support/memory.h"

#include <ingot/wasi.h>

typedef struct guest_request {
    const char *const *words; /* the module's path, and then its arguments */
    size_t word_count;
    const char *function; /* takes the arguments; NULL runs _start, and WASI has them */
    VECTOR(ingot_wasi_directory) directories;
    VECTOR(const char *) environment;
    const char *profile; /* the file to write the counts to, or NULL */
    uint64_t timeout;    /* in nanoseconds; this and the rest are 0 for no limit */
    uint64_t fuel;
    uint64_t max_memory;
} guest_request;

/* Reports any failure, and returns the driver's exit status. */
int guest_run(const ingot_module *module, const guest_request *request);

#endif
