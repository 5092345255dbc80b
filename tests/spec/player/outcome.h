/* Compares what a command did with what its script expects. */
#ifndef SPEC_OUTCOME_H
#define SPEC_OUTCOME_H

#include "player/reader.h"

#include <ingot/ingot.h>

typedef struct outcome {
    ingot_status status;
    const char *message; /* unless the status is INGOT_OK */
    const ingot_type *types;
    ingot_value values[BUNDLE_MAX_VALUES];
    uint32_t count;
} outcome;

/* Takes a count and that many values. */
void take_arguments(reader *in, ingot_value *values);

bool outcome_matches(reader expected, const outcome *actual);

/* Prints "expected ..., got ..." and ends the line. */
void outcome_print(reader expected, const outcome *actual);

#endif
