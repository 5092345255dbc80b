/* Reads a subcommand's options from one table, which also yields its help. Bad usage exits. */
#ifndef BIN_CLI_H
#define BIN_CLI_H

#include "report.h"

#include <stddef.h>
#include <stdint.h>

/* A key below CLI_LONG_ONLY is also the option's letter. A list ends with a key of 0. */
enum { CLI_LONG_ONLY = 256 };

typedef struct cli_option {
    int key;
    const char *name;  /* without its dashes */
    const char *value; /* how the help shows the value; NULL if there is none */
    const char *help;  /* lines of at most 66 columns; NULL hides the option */
} cli_option;

/* A list ends with NULL options. Keys are unique across a subcommand's groups. */
typedef struct cli_group {
    const char *title;
    const cli_option *options;
} cli_group;

typedef struct cli_syntax {
    const char *usage; /* what follows "ingot" */
    const char *description;
    const cli_group *groups;
    const char *examples;
    bool options_first; /* all that follows the first operand is an operand */
} cli_syntax;

typedef void cli_handler(void *settings, int key, const char *value);

/* Hands each option to `handle`, and answers --help. Moves the operands to the end of `argv`, and
 * returns the index of the first. */
int cli_parse(const cli_syntax *syntax, int argc, char **argv, cli_handler *handle, void *settings);

/* These read the value of the option that is being handled. */

/* Its position among `choices`, which '|' sets apart. */
unsigned cli_choice(const char *value, const char *choices);
uint64_t cli_number(const char *value, uint64_t least, uint64_t most);

/* Bytes, not 0, with an optional K, M or G for a power of 1024. */
uint64_t cli_size(const char *value);

/* A positive decimal number of seconds, in nanoseconds. */
uint64_t cli_duration(const char *value);

/* Not empty. */
const char *cli_string(const char *value);

/* Whether the path ends so, in either case. */
bool cli_has_extension(const char *path, const char *extension);

#endif
