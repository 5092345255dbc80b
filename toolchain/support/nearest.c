#include "support/nearest.h"

#include <ctype.h>
#include <string.h>

enum { COMPARED_LENGTH = 64 };

static size_t smaller(size_t a, size_t b) {
    return a < b ? a : b;
}

/* Levenshtein's, one row at a time, with no regard to case. */
static size_t edit_distance(const char *from, const char *to) {
    size_t from_length = strnlen(from, COMPARED_LENGTH);
    size_t to_length = strnlen(to, COMPARED_LENGTH);
    size_t row[COMPARED_LENGTH + 1];
    for (size_t j = 0; j <= to_length; j++)
        row[j] = j;
    for (size_t i = 0; i < from_length; i++) {
        size_t diagonal = row[0]++;
        for (size_t j = 0; j < to_length; j++) {
            size_t replaced =
                diagonal + (tolower((unsigned char)from[i]) != tolower((unsigned char)to[j]));
            diagonal = row[j + 1];
            row[j + 1] = smaller(replaced, smaller(row[j], diagonal) + 1);
        }
    }
    return row[to_length];
}

void nearest_consider(nearest *search, const char *candidate) {
    size_t distance = edit_distance(search->misspelled, candidate);
    if (!search->best || distance < search->distance) {
        search->best = candidate;
        search->distance = distance;
    }
}

bool nearest_is_close(const nearest *search) {
    size_t edits = 2 * search->distance;
    return search->best && (edits <= strlen(search->misspelled) || edits <= strlen(search->best));
}
