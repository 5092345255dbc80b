/* Runs a tool in a child process, where it can neither crash the compiler nor change its state. */
#ifndef OUTPUT_PROCESS_H
#define OUTPUT_PROCESS_H

#include "support/text.h"

/* The first is the tool's name. The strings are borrowed. Zero-initialise; VECTOR_FREE releases. */
typedef VECTOR(const char *) command_line;

void command_append(command_line *command, const char *const *words, size_t count);
#define COMMAND_ADD(command, ...)                               \
    command_append(command, (const char *const[]){__VA_ARGS__}, \
                   COUNT_OF(((const char *const[]){__VA_ARGS__})))

/* Each appends the tool's standard output to `printed`. After a failure the reason holds what the
 * tool wrote to its standard error. */

/* The ELF linker that is built into this program. */
MUST_USE bool process_run_lld(const command_line *command, text *printed, diagnostic *error);

/* A program on PATH. */
MUST_USE bool process_run(const command_line *command, text *printed, diagnostic *error);

bool process_is_on_path(const char *program);

#endif
