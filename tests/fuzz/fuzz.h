/* What the libFuzzer targets share. */
#ifndef FUZZ_FUZZ_H
#define FUZZ_FUZZ_H

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#define REQUIRE(condition) \
    ((condition)           \
         ? (void)0         \
         : (fprintf(stderr, "%s:%d: failed: %s\n", __FILE__, __LINE__, #condition), abort()))

/* Takes the next digit, in base `choices`, from a number. */
static inline unsigned choose(uint64_t *number, size_t choices) {
    unsigned choice = (unsigned)(*number % choices);
    *number /= choices;
    return choice;
}

/* Choices follow from an input's size, so that it can be a plain module and still replay alone. */
static inline uint64_t choices_of(size_t size) {
    return size * UINT64_C(0x9E3779B97F4A7C15) >> 24;
}

#endif
