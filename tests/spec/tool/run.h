/* What the parts of the tool share: its settings, and the state of one script. */
#ifndef SPEC_RUN_H
#define SPEC_RUN_H

#include "analysis/options.h"
#include "support/text.h"

typedef struct settings {
    compile_options compile;
    const char *cache;  /* a folder for images */
    const char *folder; /* for bundles */
    char **player;      /* a command that takes a bundle's path; ends with NULL */
} settings;

typedef struct tally {
    unsigned long passed, failed, did_not_fit, superseded;
} tally;

/* In memory that the parent process shares, so that it outlasts a crash. */
typedef struct progress {
    tally plain, with_constants;
    uint32_t line;
} progress;

typedef struct run {
    const settings *settings;
    const char *path;    /* of the JSON script */
    bool with_constants; /* only the calls that had their operands compiled in count */
    text name;           /* of the .wast that it was made from, for messages */
    tally *tally;
    uint32_t *line; /* of the command in hand */
} run;

/* Prints a failure at the present line and counts it. */
void run_fail(run *self, const char *format, ...) PRINTF_LIKE(2);

/* Checks the commands that need no target, and appends a bundle of the others. Returns false if
 * none of those would count. */
bool script_to_bundle(run *self, text *bundle);

/* Appends the image of a valid module. Equal modules are compiled once. */
MUST_USE bool compile_cached(const settings *settings, const text *wasm, text *image,
                             diagnostic *error);

/* Has the player run the bundle, and adds to the tally. */
void play_bundle(run *self, text *bundle);

#endif
