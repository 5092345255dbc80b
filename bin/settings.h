/* The options that shape compiled code, shared by every subcommand that compiles. */
#ifndef BIN_SETTINGS_H
#define BIN_SETTINGS_H

#include "analysis/options.h"
#include "analysis/profile.h"
#include "cli.h"
#include "output/output.h"

/* A subcommand numbers its own long options from here. */
enum { SETTINGS_NEXT_KEY = CLI_LONG_ONLY + 64 };

extern const cli_option settings_code_options[];   /* -O, -g, -j, --bounds, --cpu ... */
extern const cli_option settings_target_options[]; /* --target, --target-abi, --pic ... */
extern const cli_option settings_module_options[]; /* --name, --imports, --fuel ... */

typedef enum bounds_choice { BOUNDS_DEFAULT, BOUNDS_GUARD, BOUNDS_CHECK } bounds_choice;

/* `options` points into it once resolved, so do not copy it after that. */
typedef struct settings {
    target_request request;
    bounds_choice bounds;
    bool imports_linked;     /* because the user said so */
    compile_options options; /* `jobs` stays 0 unless -j is given */
    target target;
    profile profile;
    VECTOR(const char *) profile_paths;
    VECTOR(const char *) kept_sections;
    arena storage;
} settings;

#define SETTINGS_DEFAULT ((settings){.options.optimization = OPTIMIZE_2})

/* Takes an option of the three lists above. */
void settings_apply(settings *chosen, int key, const char *value);

/* Completes `options` for this input file. Exits if the options do not go together. */
void settings_resolve(settings *chosen, const char *input);

/* Bad usage: some were given for a file that is native code. */
_Noreturn void settings_refuse(const char *compiled);

void settings_free(settings *chosen);

#endif
