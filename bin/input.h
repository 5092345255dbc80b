/* A module read from a file. */
#ifndef BIN_INPUT_H
#define BIN_INPUT_H

#include "analysis/profile.h"
#include "wasm/module.h"

/* Zero-initialise. */
typedef struct input {
    const char *path;
    text bytes;
    wasm_module module;
} input;

/* The one operand from `first` on. Exits if there is none, or more. */
const char *input_operand(int argc, char **argv, int first);

/* Two steps, so that a caller can stop at the bytes. Each reason names the file. */
MUST_USE bool input_read(input *file, const char *path, diagnostic *error);
MUST_USE bool input_validate(input *file, diagnostic *error);

/* Reads a profile file, and adds it to `merged`. */
MUST_USE bool input_add_profile(profile *merged, const char *path, diagnostic *error);

void input_free(input *file);

#endif
