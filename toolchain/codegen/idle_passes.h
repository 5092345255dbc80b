/* Passes of the back end that would cost time and find nothing in a unit. */
#ifndef CODEGEN_IDLE_PASSES_H
#define CODEGEN_IDLE_PASSES_H

#include "lower/unit.h"

enum { MAX_IDLE_PASSES = 16 };

/* Their names, then NULL. */
typedef struct idle_passes {
    const char *names[MAX_IDLE_PASSES];
} idle_passes;

/* For a unit that has been optimised. */
idle_passes find_idle_passes(const unit *u);

#endif
