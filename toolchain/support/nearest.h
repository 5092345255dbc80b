/* Finds the right spelling that is most like a wrong one. */
#ifndef SUPPORT_NEAREST_H
#define SUPPORT_NEAREST_H

#include <stdbool.h>
#include <stddef.h>

/* Set `misspelled`, and zero the rest. Of equally near candidates the first stays. */
typedef struct nearest {
    const char *misspelled;
    const char *best;
    size_t distance;
} nearest;

void nearest_consider(nearest *search, const char *candidate);

/* Whether `best` is like enough to be worth suggesting: half of the longer word is the same. */
bool nearest_is_close(const nearest *search);

#endif
