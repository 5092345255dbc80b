/* Compiles a module to any kind of output, in memory, with the jobs that can be had. */
#ifndef BIN_BUILD_H
#define BIN_BUILD_H

#include "input.h"
#include "output/executable.h"
#include "settings.h"

/* Each reason names the input. `header` may be NULL. */
MUST_USE bool build_output(const input *file, const settings *chosen, output_kind kind, text *bytes,
                           text *header, diagnostic *error);

/* `runtimes` of `linking` is filled in from where the driver is. */
MUST_USE bool build_executable(const input *file, const settings *chosen,
                               executable_options linking, text *bytes, diagnostic *error);

#endif
